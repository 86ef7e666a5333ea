import asyncio
import json
import socket

import pytest

from furball import Leg, Order, load_replay
from furball.scenario.load import DATA
from furball_cli import main
from furball_clients import connect
from furball_server import Settings, running
from tests.server.sockets import finished_match, open_socket

CHATTY_RUNNER = """
from furball import Leg, Order

class Runner:
    def order(self, view):
        print("so long")
        return Order(legs=[Leg(forward=view.me.points)], bursts=0)
"""


def test_with_no_terminal_the_default_pilot_flies_and_the_result_is_printed(capsys):
    assert main(["play", "--seed", "1"]) == 0
    out, err = capsys.readouterr()
    assert out.startswith(("Team ", "A draw"))
    assert "no terminal" in err


def test_json_is_all_that_is_printed_with_a_scenario_and_pilots_of_ones_own(tmp_path, capsys):
    scenario, bot = tmp_path / "short.toml", tmp_path / "runner.py"
    scenario.write_text(
        (DATA / "scenarios/dogfight.toml").read_text().replace("turn_limit = 60", "turn_limit = 1")
    )
    bot.write_text(CHATTY_RUNNER)
    spec = f"{bot}:Runner"
    assert (
        main(["play", "--scenario", str(scenario), "--pilot", f"{spec}+{spec}", "--fill", spec, "--json"])
        == 0
    )
    out, err = capsys.readouterr()
    result = json.loads(out)
    assert (set(result), result["reason"], result["turns"]) == (
        {"winner", "reason", "turns"},
        "turn-limit",
        1,
    )
    assert "Flying blue-1 and blue-2" in err
    assert err.count("so long") == 4


@pytest.mark.parametrize(
    ("arguments", "wingman", "enemy"),
    [
        ([], "champion", "tactician"),
        (["--wingman", "runner.py"], "your runner.py", "tactician"),
        (["--wingman", "pursuit", "--fill", "random"], "pursuit", "fill-1 random"),
        (["--fill", "random"], "fill-1 random", "fill-1 random"),
    ],
)
def test_a_wingman_flies_on_your_side_only(tmp_path, monkeypatch, arguments, wingman, enemy):
    monkeypatch.chdir(tmp_path)
    text = (DATA / "scenarios/dogfight.toml").read_text()
    (tmp_path / "short.toml").write_text(text.replace("turn_limit = 60", "turn_limit = 1"))
    (tmp_path / "runner.py").write_text(CHATTY_RUNNER)
    play = ["play", "--scenario", "short.toml", "--seat", "red-2", "--replay", "it.furball"]
    assert main([*play, *arguments]) == 0
    pilots = load_replay("it.furball").pilots
    assert [pilots[seat] for seat in ("red-1", "blue-1", "blue-2")] == [wingman, enemy, enemy]


def test_a_broken_fill_pilot_is_reported_once(tmp_path, capsys):
    bot = tmp_path / "broken.py"
    bot.write_text("class Broken:\n    def order(self, view):\n        return 1 / 0\n")
    assert main(["play", "--scenario", "duel", "--pilot", "pursuit", "--fill", f"{bot}:Broken"]) == 0
    [report] = [line for line in capsys.readouterr().err.splitlines() if "failed" in line]
    assert "red-1 failed on turn 1" in report
    assert "division by zero" in report


async def test_a_pilot_joins_a_match_on_a_server(capsys):
    async with running(Settings(port=0, log=False)) as server, connect(server.url) as client:
        created = await client.create("duel", password="swordfish")
        seat = await client.join(created.match, "blue-1", password="swordfish")
        arguments = [f"127.0.0.1:{server.port}", "--match", created.match, "--password", "swordfish"]
        guest = asyncio.create_task(asyncio.to_thread(main, ["play", *arguments, "--pilot", "pursuit"]))
        async for view in seat.views():
            if "blue-1" in view.awaiting:
                await seat.order(Order(legs=[Leg(forward=22)], bail_out=True))
        assert await guest == 0
    assert seat.roster.seats["red-1"].name == "pursuit"
    assert capsys.readouterr().out == "Team red wins by elimination after 1 turn.\n"


@pytest.mark.parametrize("route", ["watch", "replay"])
async def test_a_spectators_link_watches_its_match_and_creates_none(capsys, route):
    async with running(Settings(port=0, log=False)) as server, open_socket(server.url) as ws:
        link = f"http://127.0.0.1:{server.port}/#{route}={await finished_match(ws)}"
        assert await asyncio.to_thread(main, ["play", link]) == 0
    assert f"Watching match {link.partition('=')[2]}" in capsys.readouterr().err


def refusal(capsys, *arguments):
    assert main(["play", *arguments]) == 2
    out, err = capsys.readouterr()
    assert out == ""
    [line] = err.splitlines()
    return line


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--scenario", "nope"], "unknown scenario 'nope'"),
        (["--pilot", "nope"], "nope"),
        (["--wingman", "nope"], "nope"),
        (["127.0.0.1", "--match", "1-abc", "--wingman", "random"], "--wingman cannot go with --match"),
        (["--seat", "green-1"], "green-1"),
        (["--match", "1-abc"], "--match needs the URL"),
        (["--turn-seconds", "-3"], "--turn-seconds is from 0"),
        (["--quick"], "--quick needs the URL"),
        (["--bank-seconds", "nan"], "--bank-seconds is from 0"),
        (["127.0.0.1", "--watch"], "--watch needs --match"),
        (["127.0.0.1", "--quick", "--turn-seconds", "0"], "--turn-seconds cannot go with --quick"),
        (["--name", "x" * 41], "41 characters"),
        (["127.0.0.1", "--password", "x" * 129], "--password has 129 characters, and 128 are allowed"),
        (["127.0.0.1", "--token", "x" * 129], "--token has 129 characters"),
        (["--scenario", "duel", "--pilot", "random+random"], "2 pilots for team blue, which has room for 1"),
    ],
)
def test_a_mistake_is_one_line(capsys, arguments, words):
    assert words in refusal(capsys, *arguments)


def test_an_unreachable_server_is_one_line(capsys):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert f"cannot reach a Furball server at ws://{address}/ws" in refusal(capsys, address)
