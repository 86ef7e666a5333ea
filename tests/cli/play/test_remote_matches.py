import asyncio
import json
import stat

import pytest

from furball import load_replay
from furball.scenario.load import DATA
from furball_cli import main
from furball_cli.play.stored_seats import seats_folder
from furball_server import Settings, running
from furball_server.auth.tokens import AccessFile
from furball_server.settings import ACCESS_FILE
from tests.cli.play.test_stored_seats import GOLDEN
from tests.server.sockets import ask, open_socket

FRAGILE = """
import os
from furball import Leg, Order

class Fragile:
    def order(self, view):
        assert view.turn < int(os.environ["CRASH_ON_TURN"])
        print("ordering turn", view.turn)
        return Order(legs=[Leg(forward=22)], bail_out=view.turn == 3)
"""


@pytest.fixture
async def server(tmp_path):
    async with running(Settings(port=0, data=tmp_path, turn_seconds=0, quick_seconds=0, log=False)) as server:
        yield server


@pytest.fixture
def run(capsys):
    async def run(*arguments):
        status = await asyncio.to_thread(main, list(map(str, arguments)))
        return status, *capsys.readouterr()

    return run


async def test_the_same_command_gets_the_seat_back_after_a_crash(server, run, tmp_path, monkeypatch):
    (tmp_path / "bot.py").write_text(FRAGILE)
    command = ["play", server.url, "--scenario", "duel", "--pilot", f"{tmp_path}/bot.py:Fragile", "--json"]
    monkeypatch.setenv("CRASH_ON_TURN", "2")
    status, _, err = await run(*command)
    assert (status, "Your seat is kept" in err) == (2, True)
    [stored] = seats_folder().glob("*.json")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (stored, stored.parent)] == [0o600, 0o700]
    [listed] = json.loads((await run("play", server.url, "--list", *command[4:]))[1])["matches"]
    assert listed["mine"]["owing"] == ["blue-1"]
    monkeypatch.setenv("CRASH_ON_TURN", "99")
    assert "ordering turn 1" in (await run(*command, "--new"))[2]
    status, out, err = await run(*command)
    assert (status, json.loads(out)["turns"]) == (0, 3)
    assert "Back in match" in err
    assert "ordering turn 1" not in err
    assert list(seats_folder().iterdir()) == []


async def test_a_custom_match_is_played_under_a_token_then_listed_watched_and_fetched(
    server, run, tmp_path, monkeypatch
):
    file = tmp_path / "short.toml"
    file.write_text((DATA / "scenarios/duel.toml").read_text().replace("turn_limit = 60", "turn_limit = 2"))
    token = AccessFile(tmp_path / ACCESS_FILE).add("ann")
    monkeypatch.setenv("FURBALL_TOKEN", token)
    _, played, _ = await run("play", server.url, "--scenario", file, "--pilot", "random", "--fill", "pursuit")
    [info] = json.loads((await run("matches", server.url, "--finished", "--json"))[1])["matches"]
    assert info["names"] == {"blue-1": "ann", "red-1": "pursuit"}
    assert "✓ann, pursuit" in (await run("matches", server.url, "--finished"))[1]
    link = f"http://127.0.0.1:{server.port}/#match={info['match']}"
    assert (await run("play", link, "--watch"))[:2] == (0, played)
    await run("replay", "fetch", link, "--out", tmp_path / "got.furball")
    assert load_replay(tmp_path / "got.furball").result.turns == 2


async def test_a_quick_match_is_filled_and_flown(server, run):
    status, out, _ = await run(
        "play", server.url, "--quick", "--scenario", "duel", "--pilot", "pursuit", "--json"
    )
    assert (status, json.loads(out)["turns"] > 0) == (0, True)


async def test_a_seat_stored_with_its_creators_token_and_no_key_is_resumed_and_started(server, run):
    async with open_socket(server.url) as ws:
        match = (await ask(ws, "create", scenario="duel", token="the-token-of-the-creator"))["match"]
        await ask(ws, "join", match=match, token="the-token-of-the-seat")
    stored = json.loads(GOLDEN.read_text().replace("1-5f3a9c", match))
    # The digest is that of `--scenario duel`, as format 1 has it.
    stored |= {"server": server.url, "flier": "pursuit pursuit", "setup": "12f52d69cafdb79ea945102f"}
    seats_folder().mkdir(parents=True)
    (seats_folder() / "kept.json").write_text(json.dumps(stored))
    status, _, err = await run("play", server.url, "--scenario", "duel", "--pilot", "pursuit")
    assert (status, f"Back in match {match}" in err) == (0, True)
