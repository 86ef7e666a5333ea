"""What a release stored opens in every later one. A new version adds a file; none is ever made again.

`python -m tests.server.test_golden_journal` makes the file of the current version.
"""

import asyncio
import gzip
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from furball import RULES_VERSION
from furball.debrief import DEBRIEF_FORMAT, Debrief
from furball.replay.reader import Replay
from furball.replay.resimulate import verify_replay
from furball_server.auth.tokens import AccessFile
from furball_server.journal.backup import back_up
from furball_server.journal.data_folder import JOURNAL_FILE
from furball_server.journal.schema import JOURNAL_FORMAT
from furball_server.settings import ACCESS_FILE
from tests.server.sockets import SEATS, http_get, raw_client, running_server, token, until

GOLDEN = Path(__file__).parent / "golden"
CREATOR = "the-token-of-the-creator"
PASSWORD = "tally-ho"
KEY = "the-key-of-a-guest"


async def make(path):
    """A finished match, one in its third turn with an order pending, and one waiting behind a password.

    Before them, Ada forfeits to Bo on the ladder, and Bo makes a fault in a rated match that is still open.
    """
    with TemporaryDirectory() as folder:
        data = Path(folder, "data")
        await make_private_matches(data)
        async with (
            running_server(data=data, default_pilot="pursuit", ladder_turn_seconds=3600) as server,
            raw_client(server) as player,
        ):
            await make_ladder(server, data)
            await player.ask("hello", "welcome", name="Zoë")
            await player.play_out(await player.duel())
            match = await player.duel(turn_seconds=3600, bank_seconds=90)
            await player.ask("chat", "done", match=match, seat="red-1", text="check six")
            for _ in range(2):
                await player.play_turn(match)
            await player.order(match, "blue-1")
            created = await player.ask("create", "created", scenario="duel", password=PASSWORD, token=CREATOR)
            seat = {"seat": "red-1", "token": token("red-1")}
            await player.ask("join", "seated", match=created["match"], password=PASSWORD, **seat)
            back_up(data, Path(folder, "copy"))
        shutil.copyfile(Path(folder, "copy", JOURNAL_FILE), path)


async def make_private_matches(data):
    """From version 2: a guest's finished match with later chat, and an idle one in its second turn.

    From version 3, the finished one has its debrief.
    """
    async with running_server(data=data, default_pilot="pursuit", idle_seconds=0) as server:
        async with raw_client(server) as player:
            await player.ask("hello", "welcome", name="Cy", key=KEY)
            await player.play_out(match := await player.duel(private=True))
            await player.ask("chat", "done", match=match, seat="red-1", text="good game")
            while (await http_get(server.port, f"/debriefs/{match}")).status != 200:
                pass
            await player.ask("hello", "welcome", name="Cy", key=KEY)  # `duel` said it without
            await player.play_turn(match := await player.duel(private=True, turn_seconds=0))
            await player.order(match, "blue-1")
            await player.receive("accepted")
        await until(lambda: not server.runtime.lobby.matches)


async def make_ladder(server, data):
    async with raw_client(server) as ada, raw_client(server) as bo:
        for name, player in (("Ada", ada), ("Bo", bo)):
            await player.ask("hello", "welcome", token=AccessFile(data / ACCESS_FILE).add(name))
            seated = await player.ask("queue", "seated")
        await ada.ask("leave", "left", match=seated["match"])
        for player in (ada, bo):
            seated = await player.ask("queue", "seated")
        await bo.ask("order", "error", match=seated["match"], seat=seated["seat"], turn=1, order={"legs": 0})


async def check_ladder(player, expected):
    while (ladder := await player.ask("ladder", "standings")).get("updating"):  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    rows = [row for row in ladder["standings"] if "anchor" not in row]
    assert {row["name"]: (row["wins"], row["losses"], row["faults"]) for row in rows} == expected


@pytest.mark.parametrize("version", range(1, JOURNAL_FORMAT.version + 1))
async def test_a_journal_of_each_version_opens_resumes_and_verifies(tmp_path, version):
    shutil.copyfile(GOLDEN / f"journal-{version}.sqlite", tmp_path / JOURNAL_FILE)
    async with running_server(data=tmp_path) as server, raw_client(server) as player:

        async def listed(**which):
            infos = (await player.ask("list", "matches", **which))["matches"]
            return [info for info in infos if "rated" not in info]

        async def replay_of(info):
            return Replay((await http_get(server.port, f"/replays/{info['match']}")).body)

        await check_ladder(player, {"Bo": (1, 0, 0), "Ada": (0, 1, 0)})
        *cut_short, finished = await listed(finished=True)
        replay = await replay_of(finished)
        assert (finished["names"], finished["reason"]) == (dict.fromkeys(SEATS, "Zoë"), replay.result.reason)
        if replay.rules_version != RULES_VERSION:
            stopped = [await replay_of(info) for info in cut_short if not info["locked"]]
            assert [(one.turns, one.result.reason) for one in stopped] == [(2, "rules-changed")]
            return
        verify_replay(replay)

        waiting, running = await listed()
        match = running["match"]
        blue, red = [await player.resume(match, seat) for seat in SEATS]
        assert (blue["turn"], blue["bank_ms"], "order" in red) == (3, 90_000, False)
        assert 3_500_000 < blue["deadline_ms"] <= 3_600_000
        assert (await player.receive("said"))["text"] == "check six"
        await player.order(match, "red-1")
        for _ in SEATS:
            await player.receive("delta")
        await player.play_out(match)
        replay = await replay_of(running)
        verify_replay(replay)
        assert replay.orders(3)["blue-1"].to_data() == blue["order"]

        match = waiting["match"]
        assert (await player.ask("join", "error", match=match, password="wrong"))["code"] == "wrong-password"
        await player.ask("join", "seated", match=match, password=PASSWORD, token=token("blue-1"))
        await player.ask("pause", "done", match=match, token=CREATOR, paused=False)
        await player.resume(match, "red-1")
        await player.play_turn(match)

        await player.ask("hello", "welcome", token=AccessFile(tmp_path / ACCESS_FILE).add("Bo"))
        await player.ask("leave", "left", match=(await player.ask("queue", "seated"))["match"])
        await check_ladder(player, {"Bo": (1, 1, 1), "Ada": (1, 1, 0)})


async def test_a_match_of_the_first_release_is_flown_again(tmp_path):
    shutil.copyfile(GOLDEN / "journal-1.sqlite", tmp_path / JOURNAL_FILE)
    async with running_server(data=tmp_path) as server, raw_client(server) as player:
        finished = (await player.ask("list", "matches", finished=True))["matches"]
        old = [info["match"] for info in finished if "rated" not in info][-1]
        request = {"match": old, "seat": "red-1", "turn": 2, "token": token("red-1")}
        if Replay(server.runtime.lobby.replay(old, None)).rules_version != RULES_VERSION:
            assert "rules version" in (await player.ask("fly-again", "error", **request))["message"]
            return
        created = await player.ask("fly-again", "created", **request)
        snapshot = await player.resume(created["match"], "red-1")
        assert (snapshot["turn"], snapshot["commitment"]) == (2, created["commitment"])


@pytest.mark.parametrize("version", range(2, JOURNAL_FORMAT.version + 1))
async def test_a_players_idle_and_finished_matches_open(tmp_path, version):
    shutil.copyfile(GOLDEN / f"journal-{version}.sqlite", tmp_path / JOURNAL_FILE)
    async with running_server(data=tmp_path) as server, raw_client(server) as player:
        await player.ask("hello", "welcome", key=KEY)
        (idle,) = (await player.ask("list", "matches", mine=True))["matches"]
        (finished,) = (await player.ask("list", "matches", mine=True, finished=True))["matches"]
        await player.resume(finished["match"], "blue-1")
        assert (await player.receive("said"))["text"] == "good game"
        kept = server.runtime.journal.archive.debrief(finished["match"])
        assert bool(kept) == (version >= 3 and DEBRIEF_FORMAT == 1)
        assert not kept or Debrief.from_json(gzip.decompress(kept)).result.winner == finished.get("winner")
        assert idle["match"] not in server.runtime.lobby.matches
        blue, red = [await player.resume(idle["match"], seat) for seat in SEATS]
        assert (blue["turn"], "order" in blue, "order" in red) == (2, True, False)


if __name__ == "__main__":
    asyncio.run(make(GOLDEN / f"journal-{JOURNAL_FORMAT.version}.sqlite"))
