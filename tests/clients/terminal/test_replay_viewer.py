from msgspec.structs import replace

from furball import load_replay
from furball_clients.terminal.dialogs import TextPage
from furball_clients.terminal.replay_viewer import ReplayViewer
from tests.core.replay.recorded_matches import RAID


async def test_the_viewer_steps_both_ways_and_changes_sides():
    replay = load_replay(RAID)
    app = ReplayViewer(replay)
    async with app.run_test(size=(80, 24)) as keys:
        await keys.press("left", "right", "right", "left")
        assert app.view == replay.view(1)
        await keys.press("t", "t", "a")
        assert app.view == replace(replay.view(1, "red"), seat="red-1")
        await keys.press("v", "right")
        assert (type(app.screen), app.turn) == (TextPage, 1)
        await keys.press("escape", "end", "left", "space")
        app.tick()
        app.tick()
        assert (app.turn, app.playing) == (replay.turns, False)
