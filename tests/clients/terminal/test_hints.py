"""Hints and the next difficulty in the terminal."""

import pytest

from furball import Game, load_scenario
from furball_agents.debrief import hints
from furball_clients import connect
from furball_clients.terminal import PlayerSeat, TerminalClient
from furball_clients.terminal.order_draft import OrderDraft
from tests.clients.helpers import BAIL_OUT, start_duel, until, wait_for_text


@pytest.mark.slow
@pytest.mark.parametrize("scenario", ["duel", "gunship"])
def test_an_adopted_hint_plays_as_the_hint_does(scenario):
    game = Game(load_scenario(scenario), seed=1)
    while game.awaiting and game.turn < 9:
        orders = {seat: hints(game.view(seat))[0].order for seat in game.awaiting}
        drafts = {seat: OrderDraft.first(game.view(seat)) for seat in orders}
        for seat, draft in drafts.items():
            draft.adopt(orders[seat])
        (adopted := game.copy()).step({seat: draft.order for seat, draft in drafts.items()})
        game.step(orders)
        assert adopted.heard_events() == game.heard_events()


@pytest.mark.slow
async def test_one_key_steps_through_the_hints_and_another_flies_the_next_difficulty(
    server, no_hint_deadline
):
    async with connect(server.url) as client:
        created = await client.create("duel")
        seat = await client.join(created.match)
        await client.start(created)
        offered = await seat.hints()
        app = TerminalClient(PlayerSeat(client, seat))
        async with app.run_test(size=(100, 30)) as player:
            await wait_for_text(app, "hint")
            for number, hint in enumerate(offered[:2], 1):
                await player.press("i")
                await wait_for_text(app, f"Hint {number} of")
                assert app.screen.draft.order.legs == hint.order.legs
            await seat.order(BAIL_OUT)
            await wait_for_text(app, "N difficulty")
            await player.press("N")
            await until(lambda: app.return_value and app.return_value.roster)
        assert app.return_value.roster.seats["red-1"].pilot == seat.next_difficulty


async def test_a_refused_hint_says_why(server):
    async with connect(server.url) as client:
        app = TerminalClient(PlayerSeat(client, (await start_duel(client))[0]))
        async with app.run_test(size=(100, 30)) as player:
            await wait_for_text(app, "enter send")
            await player.press("i")
            await wait_for_text(app, "No hints:")
