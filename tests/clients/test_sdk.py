import asyncio
import re
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from websockets.asyncio.server import serve

from furball import Game, IllegalOrder, Leg, Order, PilotError, load_scenario
from furball_clients import Disconnected, Refusal, connect

CIRCLE = Order(legs=[Leg(forward=22, turn=2)])
FLEE = Order(legs=[Leg(forward=100)], bursts=0)


class Runner:
    """Leaves the arena in a few turns."""

    def __init__(self, instant=False):
        self.instant = instant
        self.threads = []

    def start(self, seat, seed):
        self.seat = seat

    def order(self, view):
        self.threads.append(threading.current_thread())
        return FLEE

    def finish(self, result):
        self.result = result


async def duel(client, **options):
    created = await client.create("duel", **options)
    return [await client.join(created.match, seat) for seat in ("blue-1", "red-1")]


async def test_the_bot_in_the_docs_plays_a_match(server, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/clients/sdk.md").read_text()
    bot = re.search(r"```python\n(.*?)```", manual, re.S)[1].replace("8765", str(server.port))
    run = await asyncio.to_thread(
        subprocess.run, [sys.executable, "-c", bot], capture_output=True, text=True, timeout=120
    )
    assert run.stdout.startswith("Result(winner="), run.stderr


def test_the_clients_load_no_compiler():
    check = "import sys, furball_clients.terminal; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.parametrize("codec", ["msgpack", "json"])
async def test_patched_views_equal_those_of_the_same_game_played_locally(server, codec):
    game = Game(load_scenario("duel"), seed=1)
    async with connect(server.url, codec=codec) as client:
        blue, red = await duel(client)
        async for view in blue.views():
            assert view == game.view("blue-1")
            if not game.result:
                game.step({"blue-1": CIRCLE, "red-1": FLEE})
                await blue.order(CIRCLE)
                await red.order(FLEE)
    assert blue.result == game.result
    assert game.result.turns > 2


async def test_one_connection_flies_many_seats_and_only_instant_pilots_think_on_the_loop(server):
    pilots = [Runner(instant=True), Runner(), Runner(), Runner()]
    async with connect(server.url) as client:
        seats = await duel(client) + await duel(client)
        results = await asyncio.gather(*(seat.fly(pilot) for seat, pilot in zip(seats, pilots, strict=True)))
    assert [pilot.seat for pilot in pilots] == ["blue-1", "red-1"] * 2
    assert [pilot.result for pilot in pilots] == results
    assert set(pilots[0].threads[1:]) == {threading.current_thread()}
    assert threading.current_thread() not in pilots[1].threads


async def test_a_pilot_that_misses_a_deadline_flies_on(server):
    async with connect(server.url) as client:
        created = await client.create("duel", turn_seconds=0.2)
        seat, watcher = await client.join(created.match), await client.watch(created.match)
        await client.start(created)
        pilot, turn_flown = Runner(), threading.Event()
        pilot.order = lambda view: turn_flown.wait(30) and FLEE
        flight = asyncio.create_task(seat.fly(pilot))
        async for view in watcher.views():
            if view.turn == 2:
                turn_flown.set()
        assert await flight == watcher.result


async def test_an_order_is_for_the_view_that_was_read_not_a_newer_one(server):
    async with connect(server.url) as client:
        blue, red = await duel(client)
        await anext(blue.views())
        await blue.order(CIRCLE)
        await red.order(CIRCLE)
        with pytest.raises(Refusal) as refusal:
            await blue.order(CIRCLE)
    assert refusal.value.code == "wrong-turn"


async def test_an_illegal_order_names_the_rule_and_the_numbers(server):
    async with connect(server.url) as client:
        blue, _ = await duel(client)
        with pytest.raises(IllegalOrder, match="104 points ordered, 102 available") as error:
            await blue.order(Order(legs=[Leg(forward=104)]))
        assert error.value.rule == "3.1"
        assert (await blue.preview(CIRCLE)).speed == 24


@pytest.mark.parametrize(
    ("order", "words"),
    [
        (lambda view: 1 / 0, "ZeroDivisionError"),
        (lambda view: None, "returned NoneType"),
        (lambda view: Order(legs=[Leg(forward=104)]), "illegal order on turn 1"),
    ],
)
async def test_a_failing_pilot_is_reported(server, order, words):
    pilot = Runner()
    pilot.order = order
    async with connect(server.url) as client:
        blue, _ = await duel(client)
        with pytest.raises(PilotError, match=words):
            await blue.fly(pilot)


async def test_a_seat_resumes_on_another_connection_and_the_first_is_told(server):
    async with connect(server.url) as first, connect(server.url) as second:
        blue, _ = await duel(first)
        with pytest.raises(Refusal, match="token"):
            await second.resume(blue.match, "blue-1", "wrong")
        again = await second.resume(blue.match, "blue-1", blue.token)
        assert (again.view, again.seed) == (blue.view, blue.seed)
        with pytest.raises(Disconnected, match="replaced"):
            [view async for view in blue.views()]


async def test_a_closed_connection_ends_every_wait(server):
    async with connect(server.url) as client:
        blue, _ = await duel(client)
    with pytest.raises(Disconnected):
        [view async for view in blue.views()]
    with pytest.raises(Disconnected):
        await blue.order(CIRCLE)


async def test_loopback_ignores_a_proxy(server, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ws_proxy", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        async with connect(server.url) as client:
            assert "duel" in client.welcome.scenarios


async def test_a_server_that_talks_nonsense_is_reported():
    async def babble(peer):
        await peer.recv()
        await peer.send("hello there")
        await peer.wait_closed()

    async with serve(babble, "127.0.0.1", 0) as stranger:
        with pytest.raises(Disconnected, match="cannot read"):
            async with connect(f"127.0.0.1:{stranger.sockets[0].getsockname()[1]}"):
                pass
