"""The ladder over real sockets, with a real journal."""

import asyncio
import json
import sqlite3
import sys
import threading
from contextlib import asynccontextmanager, closing

import pytest

from furball import IllegalOrder, Leg, Order
from furball_cli import main
from furball_clients import connect
from furball_clients.terminal import PlayerSeat, TerminalClient
from furball_server.auth.tokens import AccessFile
from furball_server.journal.backup import back_up
from furball_server.ladder import results
from tests.clients.helpers import wait_for_text
from tests.clients.relay import relaying
from tests.server.sockets import raw_client, running_server, until

FLIES_ONCE = """
from furball import Leg, Order

class Once:
    over = False

    def order(self, view):
        assert not self.over
        return Order(legs=[Leg(forward=9_999)])

    def finish(self, result):
        self.over = True
"""


class IllegalPilot:
    def order(self, view):
        return Order(legs=[Leg(forward=9_999)])


@pytest.fixture
def access(tmp_path):
    return AccessFile(tmp_path / "access.sqlite")


async def scores(client):
    while (ladder := await client.ladder()).updating:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    return {it.name: (it.wins, it.losses, it.faults) for it in ladder.standings if not it.anchor}


async def ada_loses_to_bo(url, tokens):
    async with connect(url, token=tokens[0]) as ada, connect(url, token=tokens[1]) as bo:
        loser, winner = await ada.queue(), await bo.queue()
        await loser.leave()
        assert (await winner.ended()).reason == "forfeit"


async def command(*words):
    return await asyncio.to_thread(main, list(words))


async def test_standings_outlive_expiry_and_a_backup_and_hide_a_revoked_name(tmp_path, access):
    async with running_server(data=tmp_path, keep_days=1e-9) as server, connect(server.url) as guest:
        await ada_loses_to_bo(server.url, [access.add("ada"), access.add("bo")])
        await until(lambda: server.runtime.journal.archive.listing(None, 1) == ([], 0))
        back_up(tmp_path, tmp_path / "copy")
        assert "ada" in await scores(guest)
        before = (await guest.ladder()).standings
        access.revoke("ada")
        server.sessions.check_connections()
        assert (await guest.ladder()).standings == [it for it in before if it.name != "ada"]
        async with connect(server.url, token=access.add("ada")) as ada:
            assert "ada" in await scores(ada)
    async with running_server(data=tmp_path / "copy") as server, connect(server.url) as guest:
        assert await scores(guest) == {"ada": (0, 1, 0), "bo": (1, 0, 0)}


async def test_chat_in_the_same_commit_as_the_end_does_not_lose_the_result(tmp_path, access):
    async with running_server(data=tmp_path, ladder_wait_seconds=0) as server, raw_client(server) as ada:
        await ada.ask("hello", "welcome", token=access.add("ada"))
        match = (await ada.ask("queue", "seated"))["match"]
        frame = [{"type": "leave"}, {"type": "watch"}, {"type": "chat", "text": "oops"}]
        await ada.ws.send(json.dumps([message | {"match": match} for message in frame]))
        await ada.receive("said")
        assert not server.runtime.journal.archive.uncommitted
    with closing(sqlite3.connect(tmp_path / "journal.sqlite")) as journal:
        assert journal.execute("SELECT name FROM ladder").fetchall() == [("ada",)]


async def test_the_ladder_is_reached_from_another_node_through_a_drop(tmp_path, access):
    async with (
        running_server(data=tmp_path, ladder_wait_seconds=0) as first,
        running_server(node="2", access_file=access.path) as second,
        relaying(first, second) as relay,
        connect(f"{relay.url}/ws?node=2", token=access.add("ada"), codec="json") as ada,
    ):
        relay.cut = lambda message: message["type"] == "seated" and not relay.cuts
        result = await (await ada.queue()).fly(IllegalPilot())
        assert (ada.welcome.node, relay.cuts, result.reason) == ("2", 1, "forfeit")
        assert await scores(ada) == {"ada": (0, 1, 3)}


async def test_the_server_goes_on_while_the_fit_is_stuck(tmp_path, access, monkeypatch):
    free, fit_leaderboard = threading.Event(), results.fit_leaderboard
    monkeypatch.setattr(results, "REST_PER_WORK", 0)
    async with running_server(data=tmp_path) as server, connect(server.url) as guest:
        monkeypatch.setattr(
            results, "fit_leaderboard", lambda *given: free.wait(20) and fit_leaderboard(*given)
        )
        tokens = [access.add("ada"), access.add("bo")]
        for _ in range(2):
            await ada_loses_to_bo(server.url, tokens)
        assert (await guest.ladder()).updating
        free.set()
        assert await scores(guest) == {"ada": (0, 2, 0), "bo": (2, 0, 0)}


async def test_a_person_makes_no_fault_by_a_slip_and_can_go_on_to_the_next_match(tmp_path, access):
    async with running_server(data=tmp_path) as server, connect(server.url, token=access.add("ada")) as ada:
        app = TerminalClient(PlayerSeat(ada, seat := await ada.queue()))
        async with app.run_test(size=(80, 24)) as player, connect(server.url, token=access.add("bo")) as bo:
            await wait_for_text(app, "Looking for a rival")
            rival = await bo.queue()
            await wait_for_text(app, "A safe flight")
            await player.press("w", "n", "s", "enter")
            await wait_for_text(app, "may climb or descend, not both")
            await player.press("x", "enter")
            await wait_for_text(app, "Order sent.")
            await rival.leave()
            await wait_for_text(app, "VICTORY")
            await wait_for_text(app, "next match")
            await player.press("R")
            await until(lambda: app.return_value)
        assert app.return_value.match != seat.match
        assert (await scores(ada))["ada"] == (1, 0, 0)


async def test_the_commands_enter_a_bot_and_show_the_table(tmp_path, access, capsys):
    async with running_server(
        data=tmp_path, ladder_wait_seconds=0, pilots={"search": IllegalPilot, "trained": IllegalPilot}
    ) as server:
        entry = ["--ladder", "--pilot", "pursuit", "--token", access.add("[red]ada"), "--json"]
        assert (
            await command("play", server.url, *entry, "--games", "2", "--replay", str(tmp_path / "g.furball"))
            == 0
        )
        report = json.loads(capsys.readouterr().out)
        outcomes = [game["outcome"] for game in report["games"]]
        assert (len(outcomes), len(list(tmp_path.glob("g*.furball")))) == (2, 2)
        assert (report["standing"]["games"], report["standing"]["wins"]) == (2, outcomes.count("win"))
        assert await command("ladder", server.url, "--json") == 0
        assert report["standing"] in json.loads(capsys.readouterr().out)["standings"]
        assert await command("ladder", server.url) == 0
        assert "[red]ada" in capsys.readouterr().out


async def test_each_game_has_a_new_pilot_and_three_faults_lose_it(tmp_path, access, capsys):
    (tmp_path / "once.py").write_text(FLIES_ONCE)
    async with running_server(data=tmp_path, ladder_wait_seconds=0) as server:
        entry = ["--ladder", "--pilot", f"{tmp_path / 'once.py'}:Once", "--token", access.add("ada")]
        assert await command("play", server.url, *entry, "--games", "2", "--json") == 0
    games = json.loads(capsys.readouterr().out)["games"]
    assert [(it["outcome"], it["reason"], it["faults"]) for it in games] == [("loss", "forfeit", 3)] * 2


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        ("--ladder", "needs the URL"),
        ("127.0.0.1:1 --ladder --token t", "a terminal or --pilot"),
        ("127.0.0.1:1 --ladder --pilot random", "access token"),
        ("127.0.0.1:1 --pilot random --games 2", "--games goes with"),
        ("127.0.0.1:1 --ladder --pilot random --games 0", "1 or more"),
        ("127.0.0.1:1 --ladder --scenario jets", "--scenario cannot go with --ladder"),
    ],
)
def test_options_that_do_not_fit_are_refused_before_connecting(words, problem, capsys):
    assert main(["play", *words.split()]) == 2
    assert problem in capsys.readouterr().err


@asynccontextmanager
async def killed_afterwards(data):
    words = ["-m", "furball_cli", "serve", "--port", "0", "--data", data]
    process = await asyncio.create_subprocess_exec(sys.executable, *words, stdout=asyncio.subprocess.PIPE)
    try:
        yield (await process.stdout.readline()).split()[-1].decode()
    finally:
        process.kill()
        await process.wait()


@pytest.mark.slow
async def test_results_and_faults_survive_kill_9(tmp_path, access):
    tokens = [access.add("ada"), access.add("bo")]
    async with killed_afterwards(tmp_path) as url:
        await ada_loses_to_bo(url, tokens)
        async with connect(url, token=tokens[0]) as ada, connect(url, token=tokens[1]) as bo:
            before, _ = await ada.queue(), await bo.queue()
            with pytest.raises(IllegalOrder):
                await before.order(IllegalPilot().order(None))
    async with killed_afterwards(tmp_path) as url, connect(url, token=tokens[0]) as ada:
        assert await scores(ada) == {"ada": (0, 1, 0), "bo": (1, 0, 0)}
        seat = await ada.queue()
        assert seat.match == before.match
        await seat.leave()
    async with killed_afterwards(tmp_path) as url, connect(url) as guest:
        assert await scores(guest) == {"ada": (0, 2, 1), "bo": (2, 0, 0)}
