import asyncio
import threading

import pytest

from furball import Game, IllegalOrder, Leg, Order, PilotError, load_scenario
from furball_clients import Disconnected, Refusal, connect
from tests.clients.helpers import CIRCLE, FLEE, FleeingPilot, start_duel, until
from tests.server.sockets import ask, open_socket


@pytest.mark.parametrize("codec", ["msgpack", "json"])
async def test_patched_views_equal_those_of_the_same_game_played_locally(server, codec):
    game = Game(load_scenario("duel"), seed=1)
    async with connect(server.url, codec=codec) as client:
        blue, red = await start_duel(client)
        async for view in blue.views():
            assert view == game.view("blue-1")
            if not game.result:
                game.step({"blue-1": CIRCLE, "red-1": FLEE})
                await blue.order(CIRCLE)
                await red.order(FLEE)
    assert blue.result == game.result
    assert game.result.turns > 2


async def test_one_connection_flies_many_seats_and_only_instant_pilots_run_on_the_event_loop(server):
    pilots = [FleeingPilot(instant=True), FleeingPilot(), FleeingPilot(), FleeingPilot()]
    async with connect(server.url) as client:
        seats = await start_duel(client) + await start_duel(client)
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
        pilot, turn_flown = FleeingPilot(), threading.Event()
        pilot.order = lambda view: turn_flown.wait(30) and FLEE
        flight = asyncio.create_task(seat.fly(pilot))
        async for view in watcher.views():
            if view.turn > 1:
                turn_flown.set()
        assert await flight == watcher.result


async def test_an_order_is_for_the_view_that_was_read_not_a_newer_one(server):
    async with connect(server.url) as client:
        blue, red = await start_duel(client)
        await anext(blue.views())
        await blue.order(CIRCLE)
        await red.order(CIRCLE)
        with pytest.raises(Refusal) as refusal:
            await blue.order(CIRCLE)
    assert refusal.value.code == "wrong-turn"


async def test_an_illegal_order_names_the_rule_and_the_numbers(server):
    async with connect(server.url) as client:
        blue, _ = await start_duel(client)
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
    pilot = FleeingPilot()
    pilot.order = order
    async with connect(server.url) as client:
        blue, _ = await start_duel(client)
        with pytest.raises(PilotError, match=words):
            await blue.fly(pilot)


async def test_a_seat_resumes_on_another_connection_and_the_first_is_told(server):
    async with connect(server.url) as first, connect(server.url) as second:
        blue, _ = await start_duel(first)
        with pytest.raises(Refusal, match="token"):
            await second.resume(blue.match, "blue-1", "wrong")
        again = await second.resume(blue.match, "blue-1", blue.token)
        assert (again.view, again.seed) == (blue.view, blue.seed)
        with pytest.raises(Disconnected, match="replaced"):
            [view async for view in blue.views()]


async def test_a_closed_connection_ends_every_wait(server):
    async with connect(server.url) as client:
        blue, _ = await start_duel(client)
    with pytest.raises(Disconnected):
        [view async for view in blue.views()]
    with pytest.raises(Disconnected):
        await blue.order(CIRCLE)


async def test_a_hosts_pilot_starts_a_listed_match_that_a_stranger_has_filled(server):
    async with connect(server.url) as host, open_socket(server.url, forwarded="203.0.113.9") as stranger:
        match = (await host.create("duel", turn_seconds=0.05)).match
        seat = await host.join(match)
        await ask(stranger, "join", match=match)
        await until(lambda: seat.waits_for_host)
        assert (await seat.fly(FleeingPilot())).turns > 0
