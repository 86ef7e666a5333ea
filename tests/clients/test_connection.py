import asyncio
from contextlib import AsyncExitStack
from itertools import chain, count, repeat

import pytest

from furball import Leg, Order
from furball_clients import Disconnected, Refusal, backoff, connect
from furball_server import Settings, running
from tests.clients.helpers import CIRCLE, FleeingPilot, start_duel, until
from tests.clients.relay import relaying

BAIL_OUT = Order(legs=[Leg(forward=22)], bail_out=True)


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(backoff, "FIRST_WAIT_SECONDS", 0.002)


async def make_every_request(client, rival):
    """Make every request that changes something. The rival's connection never drops."""
    before = {info.match for info in await rival.matches()}
    created = await client.create("duel")
    assert {info.match for info in await rival.matches()} - before == {created.match}
    await (await client.join(created.match)).leave()
    blue = await client.join(created.match, "red-1")
    await blue.move("blue-1")
    await client.fill(created, "red-1", "pursuit")
    watcher = await client.watch(created.match)
    red = await rival.join(created.match, "red-1")
    await blue.say("good luck")
    await client.pause(created)
    await client.pause(created, False)
    turns = []
    async for view in blue.views():
        turns.append(view.turn)
        if "blue-1" in view.awaiting:
            await red.order(CIRCLE, view.turn)
            await blue.order(CIRCLE if view.turn == 1 else BAIL_OUT)
    assert turns == [1, 2, 3]
    watched = [view.turn for view in [view async for view in watcher.views()]]
    assert (watched, watched[-1]) == (sorted(set(watched)), 3)
    assert blue.result == watcher.result == await red.ended()
    assert [said.text for said in red.chat] == [said.text for said in blue.chat] == ["good luck"]
    rematch = await blue.rematch()
    assert rematch.match == (await red.rematch()).match


@pytest.mark.parametrize("stride", [11, pytest.param(1, marks=pytest.mark.slow)])
async def test_a_drop_at_any_message_loses_nothing_and_repeats_nothing(server, stride):
    async with relaying(server) as relay:
        for number in count():
            async with connect(relay.url, codec="json") as client, connect(server.url) as rival:
                relay.cut_at(number * stride)
                await asyncio.wait_for(make_every_request(client, rival), 30)
                relay.cut = lambda message: False
            if relay.cuts == number:
                break
    assert relay.cuts * stride > 30


async def test_seats_and_orders_outlast_a_restart(tmp_path):
    async with AsyncExitStack() as clients:
        async with running(Settings(port=0, data=tmp_path, turn_seconds=0, log=False)) as first:
            client = await clients.enter_async_context(connect(first.url))
            blue, red = await start_duel(client)
            watcher = await client.watch(blue.match)
            await blue.order(CIRCLE)
        await until(lambda: not red.connected)
        flight = asyncio.create_task(red.fly(FleeingPilot()))
        async with running(Settings(port=first.port, data=tmp_path, log=False)):
            turns = []
            async for view in blue.views():
                turns.append(view.turn)
                if view.turn > 1 and "blue-1" in view.awaiting:
                    await blue.order(CIRCLE)
            assert await flight == blue.result == await watcher.ended()
    assert turns == list(range(1, blue.result.turns + 2))


async def test_it_gives_up_after_the_stated_time():
    async with AsyncExitStack() as clients:
        async with running(Settings(port=0, log=False)) as server:
            client = await clients.enter_async_context(connect(server.url, reconnect_seconds=0.1))
            blue, _ = await start_duel(client)
        with pytest.raises(Disconnected, match=r"gave up reconnecting after 0\.1 seconds"):
            await blue.fly(FleeingPilot())
        with pytest.raises(Disconnected, match="gave up"):
            await client.matches()


async def test_a_request_that_always_drops_the_connection_is_given_up(server, monkeypatch):
    monkeypatch.setattr(backoff, "LONGEST_WAIT_SECONDS", 0.002)
    async with relaying(server) as relay, connect(relay.url, codec="json") as client:
        relay.cut = lambda message: message["type"] == "list"
        with pytest.raises(Disconnected, match="each of the 20 times"):
            await client.matches()


async def test_a_seat_kicked_while_away_ends_and_the_others_go_on(server):
    async with (
        relaying(server) as relay,
        connect(relay.url, codec="json") as client,
        connect(server.url) as host,
    ):
        created, other = await host.create("dogfight"), await host.create("dogfight")
        kicked, kept = await client.join(created.match), await client.join(other.match)
        relay.cut = lambda message: True
        await host.kick(created, kicked.name)
        await until(lambda: relay.cuts)
        relay.cut = lambda message: False
        with pytest.raises(Disconnected, match="lost while away"):
            await anext(kicked.views())
        await host.start(other)
        assert (await anext(kept.views())).turn == 1


async def test_fly_retries_a_busy_server(server):
    async with relaying(server) as relay, connect(relay.url, codec="json") as client:
        seats = await start_duel(client)
        codes = chain(["too-fast", "unavailable"] * 4, repeat(None))
        relay.refuse = lambda request: next(codes)
        blue, red = await asyncio.gather(*(seat.fly(FleeingPilot()) for seat in seats))
    assert blue == red
    assert next(codes) is None


async def test_a_server_that_stays_busy_is_reported_but_fly_waits(server):
    async with relaying(server) as relay, connect(relay.url, codec="json", reconnect_seconds=0) as client:
        seats = await start_duel(client)
        codes = chain(["unavailable"] * 3, repeat(None))
        relay.refuse = lambda request: next(codes)
        with pytest.raises(Refusal, match="unavailable"):
            await seats[0].order(CIRCLE)
        blue, red = await asyncio.gather(*(seat.fly(FleeingPilot()) for seat in seats))
    assert blue == red


async def test_a_match_on_another_node_is_followed_there_and_back_after_a_drop(server):
    async with running(Settings(port=0, node="2", log=False)) as second, connect(second.url) as host:
        created = await host.create("duel", fill="pursuit")
        async with relaying(server, second) as relay, connect(relay.url, codec="json") as client:
            near, far = await start_duel(client), await client.join(created.match)
            relay.cut_at(3)
            await host.start(created)
            await asyncio.gather(*(seat.fly(FleeingPilot()) for seat in (far, *near)))
        assert (client.welcome.node, far.match[:2], relay.cuts) == ("1", "2-", 1)
        assert far.result.turns > 1


async def test_a_node_that_nothing_routes_to_is_refused(server):
    async with connect(server.url) as client:
        with pytest.raises(Refusal, match="leads to node '1'") as refusal:
            await client.join("2-abcdef")
    assert refusal.value.code == "wrong-node"
