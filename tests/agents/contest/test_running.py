"""Whole contests, with real workers and sandboxes."""

import shutil

import psutil
import pytest

from furball.replay.reader import Replay
from furball.replay.resimulate import verify_replay
from furball_agents.contest import (
    ContestError,
    Outcome,
    Phase,
    VersionState,
    back_up,
    matchmaking,
    running,
    schedule,
    trial_queue,
    uploads,
)
from tests.agents.contest.helpers import (
    DAY,
    MISBEHAVING_BOT,
    SHORT_DUEL,
    bot_zip,
    end_trial,
    open_contest,
    verdict,
    wait_until,
    zip_of,
)

pytestmark = [pytest.mark.slow, pytest.mark.timeout(300)]

# It does not repeat itself, and it puts its own text in its orders.
UNREPEATABLE_BOT = MISBEHAVING_BOT.replace(
    '"turn": 1}]}', '"turn": os.urandom(1)[0] % 3 - 1}], "target": "a secret"}\n        note(mine=1)'
)
HANGING_BOT = MISBEHAVING_BOT.replace("sleep(60)", "sleep(600)")
SETTINGS = f"scenarios = '{SHORT_DUEL}'\nturn_seconds = 600\nstartup_seconds = 600\n"
FROM_WINDOWS = {
    "My Bot\\bot.toml": "\ufeffrun = './run.sh'\r\nbuild = 'cp bot.py built.py'\r\n",
    # A bot that uses Furball is given its compiled code, which it would have no time to make.
    "My Bot\\run.sh": "#!/bin/sh\r\ntest -d $FURBALL_CACHE_DIR && exec python3 -S built.py circle\r\n",
    "My Bot\\search.py": "import furball\r\n",
    "My Bot\\bot.py": UNREPEATABLE_BOT,
    "My Bot\\.git\\HEAD": "",
    "My Bot\\target\\junk": "",
    "__MACOSX/My Bot/._bot.toml": "",
}


@pytest.fixture(autouse=True)
def _short_season(monkeypatch):
    monkeypatch.setattr(matchmaking, "MAX_PAIRS", 1)  # so a version needs only one chunk
    monkeypatch.setattr(schedule, "CHUNK_PAIRS", 3)
    monkeypatch.setattr(running, "POLL_SECONDS", 0.1)


def test_a_contest_from_the_first_upload_to_a_final_played_from_a_backup(tmp_path, clock, monkeypatch):
    before = set(psutil.Process().children(recursive=True))
    settings = f"{SETTINGS}final_games = 6\nunpacked_mib = 1"
    with open_contest(tmp_path, clock, settings) as contest:
        contest.start()
        queries = contest.queries
        ada, bo, cy = (contest.add_entrant(name).id for name in ("Ada", "Bo", "Cy"))
        with open_contest(tmp_path, clock, settings) as second, pytest.raises(ContestError, match="already"):
            second.start()

        endless = contest.upload(cy, bot_zip(build="sleep 600"))
        assert verdict(contest, contest.upload(ada, zip_of(FROM_WINDOWS)))[0] == VersionState.PLAYING
        for broken, cause in (
            (bot_zip("crash 1"), "out of ideas"),
            (bot_zip(build="head -c 5000000 /dev/zero > large"), "over 4 MiB once built"),
            (bot_zip(build="mkdir $(seq 1100)"), "over 4 MiB once built"),
            (bot_zip(build=f"cat {contest.folder}/contest.sqlite"), "No such file"),
            (
                zip_of({"bot.toml": "run = 'true'\nsandbox = false"}),
                "upload.zip/bot.toml: unknown key 'sandbox'",
            ),
            (zip_of({"inner.zip": bot_zip()}), "unpack the bot's zip file"),
        ):
            state, log = verdict(contest, contest.upload(ada, broken))
            assert (state, cause in log) == (VersionState.FAILED, True), log
            assert log.startswith("Failed") and "builds" not in log
        assert queries.version(ada, 1).state == VersionState.PLAYING
        assert queries.version(cy, 1).state == VersionState.ON_TRIAL
        monkeypatch.setattr(trial_queue, "OVERTAKE_SECONDS", 0)
        assert verdict(contest, contest.upload(cy, bot_zip()))[0] == VersionState.PLAYING
        assert verdict(contest, endless)[0] == VersionState.SKIPPED
        wait_until(lambda: queries.version(ada, 1).rating and queries.version(cy, 2).rating)
        builds = set((contest.folder / "builds").iterdir())

        # A bot that hangs after its trial holds the only worker, and the next version is rated all the same.
        monkeypatch.setattr(schedule, "MAX_CHUNK_SECONDS", 0)
        hanging = contest.upload(bo, bot_zip("hang 6", code=HANGING_BOT))
        assert verdict(contest, hanging)[0] == VersionState.PLAYING
        contest.upload(cy, bot_zip("noise"))
        wait_until(lambda: queries.version(cy, 3).rating or contest.status().problems)
        assert queries.version(bo, 1).games.total == 0
        wait_until(lambda: len(builds & set((contest.folder / "builds").iterdir())) == 1)
        contest.set_disqualified(cy, True)
        assert contest.status().problems == []
    assert set(psutil.Process().children(recursive=True)) == before

    with open_contest(tmp_path, clock, settings) as contest:
        contest.upload(bo, bot_zip("crash 6"))
        back_up(contest.folder, tmp_path / "backup")
    clock.now += DAY
    monkeypatch.setattr(matchmaking, "MAX_PAIRS", 0)  # each game starts the crashing bot again
    with open_contest(tmp_path, clock, settings, tmp_path / "backup") as contest:
        assert contest.status().phase == Phase.CLOSING
        contest.start()
        wait_until(lambda: contest.status().phase == Phase.FINISHED)
    queries = contest.queries
    assert [(rank.name, rank.games.total) for rank in queries.final().ranks] == [("Ada", 6), ("Bo", 6)]

    games = queries.games(limit=500).games
    final = [game for game in games if game.in_final]
    replays = {game.id: queries.replay(game.id) for game in [*final, *games[-6:]]}
    assert len({Replay(saved).ending.secret for saved in replays.values()}) == len(replays) / 2
    for game, saved in replays.items():
        verify_replay(replay := Replay(saved))
        summary = queries.game(game)
        winners = [side.name for side in summary.sides if side.outcome == Outcome.WON]
        seats = [
            seat
            for team in contest.scenarios[0].teams
            if team.name == replay.result.winner
            for seat in team.seats
        ]
        assert [replay.pilots[seat] for seat in seats] == winners
        assert (replay.result.reason, replay.result.turns) == (summary.reason, summary.turns)
        assert "a secret" not in str([replay.orders(entry.turn) for entry in replay.entries])
    for game in final:
        assert "mine" in str(queries.game_log(game.id, ada))
        assert "mine" not in str(queries.game_log(game.id, bo))


def test_the_final_waits_for_a_full_disk_and_for_a_bot_that_no_longer_builds(tmp_path, clock, monkeypatch):
    usage = shutil.disk_usage(tmp_path)
    free = [usage.free]
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=free[0]))
    monkeypatch.setattr(running, "RETRY_SECONDS", 0.1)
    monkeypatch.setattr(matchmaking, "MAX_PAIRS", 0)
    (gates := tmp_path / "gates").mkdir()
    build = f"until test -e {gates}/full; do sleep 0.05; done; test -e {gates}/freed"
    with open_contest(tmp_path, clock, f"{SETTINGS}final_games = 2\nallow_read = '{gates}'") as contest:
        ada, bo = (contest.add_entrant(name).id for name in ("Ada", "Bo"))
        last = contest.upload(ada, bot_zip(build=build))
        clock.now += DAY
        contest.start()

        # The disk fills during the last upload's trial, whose build then fails.
        wait_until(lambda: contest.queries.version(ada, 1).state == VersionState.ON_TRIAL)
        free[0] = 0
        (gates / "full").touch()
        wait_until(lambda: contest.queries.version(ada, 1).state != VersionState.ON_TRIAL)
        wait_until(lambda: "trials are held up: the disk" in str(contest.status().problems))
        assert contest.queries.version(ada, 1).state == VersionState.WAITING
        assert contest.status().phase == Phase.CLOSING

        clock.now -= DAY
        with monkeypatch.context() as patched:
            patched.setattr(uploads, "check_room", lambda *_: None)
            end_trial(contest, contest.upload(bo, bot_zip(build="false")))
        clock.now += DAY
        (gates / "freed").touch()
        free[0] = usage.free
        assert verdict(contest, last)[0] == VersionState.PLAYING
        wait_until(lambda: "the bot of Bo passed its trial, and now cannot" in str(contest.status().problems))
        wait_until(lambda: contest.status().phase == Phase.FINAL)
        assert contest.queries.final().ranks is None

        contest.set_disqualified(bo, True)
        wait_until(lambda: contest.status().phase == Phase.FINISHED and not contest.status().problems)
        assert [rank.name for rank in contest.queries.final().ranks] == ["Ada"]
