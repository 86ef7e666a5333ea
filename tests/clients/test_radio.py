"""Commands and plans in the Python SDK."""

import asyncio

import pytest
from msgspec.structs import replace

from furball import IllegalCommand, View
from furball.protocol import Radio
from furball_clients import connect
from tests.clients.helpers import FLEE, until
from tests.clients.relay import relaying


class Wingman:
    def __init__(self, obeys):
        self.obeys_commands, self.turns = obeys, []

    def order(self, view):
        self.turns.append(view.turn)
        return replace(FLEE, defensive=view.me.command is not None)


async def blue_team(client):
    created = await client.create("dogfight")
    seats = [await client.join(created.match, seat) for seat in ("blue-1", "blue-2")]
    await client.start(created)
    await until(lambda: all(seat.view for seat in seats))
    return seats


@pytest.mark.parametrize("obeys", [True, False])
async def test_only_a_pilot_that_obeys_orders_again_after_a_command(server, obeys):
    async with connect(server.url) as client:
        (leader, wingman), pilot = await blue_team(client), Wingman(obeys)
        flight = asyncio.create_task(wingman.fly(pilot))
        await until(lambda: wingman.pending)
        await leader.command("break-off")
        assert leader.view.aircraft["blue-2"].command.kind == "break-off"
        await until(lambda: wingman.pending.defensive == obeys)
        await asyncio.gather(flight, leader.fly(Wingman(False)))
        replay = await client.replay(leader.match)
    assert [replay.orders(turn)["blue-2"].defensive for turn in (1, 2)] == [obeys, True]
    assert pilot.turns.count(1) == 1 + obeys


async def test_a_command_that_was_missed_in_a_drop_comes_as_radio_and_not_as_a_second_view(server):
    async with relaying(server) as relay, connect(relay.url, codec="json") as client:
        leader, wingman = await blue_team(client)
        relay.cut = lambda message: message["type"] == "radio" and not relay.cuts
        await leader.command("cover")
        await until(lambda: wingman.view.me.command)
        await wingman.leave()
        kinds = [type(update) async for update in wingman.updates()]
    assert (relay.cuts, kinds.count(View), kinds.count(Radio)) == (1, 1, 1)


async def test_a_seat_that_asks_has_its_ai_teammates_plans_and_a_wrong_command_raises(server):
    async with connect(server.url, plans=True) as client:
        created = await client.create("dogfight")
        leader = await client.join(created.match, "blue-1")
        await client.start(created)
        await until(lambda: leader.plans)
        assert [(seat, len(plan.path)) for seat, plan in leader.plans.items()] == [("blue-2", 11)]
        for command, message in [(["dance"], "the choices are"), (["attack"], "needs a target")]:
            with pytest.raises(IllegalCommand, match=message):
                await leader.command(*command)
