from msgspec.structs import replace

from furball import load_replay
from furball_clients.terminal.dialogs import TextPage
from furball_clients.terminal.replay_viewer import ReplayViewer
from tests.clients.helpers import screen_text, wait_for_text
from tests.core.replay.recorded_matches import RADIO, RAID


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


async def test_the_viewer_shows_the_commands_that_its_side_knew():
    app = ReplayViewer(load_replay(RADIO), turn=4)
    async with app.run_test(size=(100, 40)) as keys:
        await wait_for_text(app, "red-2 to red-1: break off")
        await keys.press("t")
        await wait_for_text(app, "as blue saw it")
        shown = screen_text(app)
    assert "blue-1 to blue-2: form up" in shown and "radio: form up" in shown
    assert "break off" not in shown
