"""Giving and getting commands in the terminal."""

from furball_clients import connect
from furball_clients.terminal import PlayerSeat, TerminalClient
from furball_clients.terminal.widgets import Plot
from tests.clients.helpers import (
    BAIL_OUT,
    CIRCLE,
    screen_text,
    start_duel,
    start_three_against_two,
    until,
    wait_for_text,
)
from tests.clients.relay import relaying


def commands_of(seat):
    aircraft = seat.view.aircraft.items()
    return {name: (one.command.kind, one.command.target) for name, one in aircraft if one.command}


async def test_one_key_commands_the_team_or_a_wingman_and_each_answers(server):
    async with connect(server.url, plans=True) as client:
        me, friend = await start_three_against_two(client)
        app = TerminalClient(PlayerSeat(client, me))
        async with app.run_test(size=(80, 24)) as player:
            await wait_for_text(app, "1 attack red-2  2 cover me")
            await player.press("t", "t", "1")
            await wait_for_text(app, "blue-2: attack red-1, sent.  blue-3: attack red-1, acknowledged.")
            await until(lambda: me.plans and me.plans["blue-3"].target == "red-1")
            await player.press("enter", "6", "6")
            attacking = app.screen.query_one(Plot).render().plain
            await player.press("5", "5")
            await wait_for_text(app, "blue-3: break off, acknowledged.")
            await until(lambda: me.plans and me.plans["blue-3"].defensive)
            await until(lambda: app.screen.query_one(Plot).render().plain != attacking)
            assert commands_of(me) == {"blue-2": ("attack", "red-1"), "blue-3": ("break-off", None)}

            await friend.command("cover")
            await wait_for_text(app, "blue-2 to you: cover me")
            await friend.order(BAIL_OUT)
            await wait_for_text(app, "blue-2 to you: cover me (unable: the leader is lost)")
            await wait_for_text(app, "blue-3: cover me (from blue-2), unable: ")
            assert "6 to" not in screen_text(app)
            await player.press("v")
            await wait_for_text(app, "blue-2 to blue-3: cover me")
            assert "unable" not in screen_text(app)


async def test_a_pilot_that_does_not_obey_does_not_acknowledge_and_nothing_is_sent_offline(server):
    async with relaying(server) as relay, connect(relay.url, codec="json") as client:
        me, _ = await start_three_against_two(client, fill="pursuit")
        app = TerminalClient(PlayerSeat(client, me))
        async with app.run_test(size=(140, 40)) as player:
            await wait_for_text(app, "A safe flight")
            await player.press("3", "3")
            await wait_for_text(app, "blue-3: its pilot does not obey commands.")
            assert screen_text(app).count("blue-1 to blue-3: form up") == 1
            assert "acknowledged" not in screen_text(app)
            relay.cut = lambda message: True
            await player.press("2")
            await until(lambda: not me.connected)
            await player.press("5")
            await wait_for_text(app, "Not sent: there is no connection.  Sending…")
            relay.cut = lambda message: False
            await wait_for_text(app, "blue-2: cover me, sent.")


async def test_there_is_no_radio_without_a_teammate(server):
    async with connect(server.url) as client:
        blue, red = await start_duel(client)
        app = TerminalClient(PlayerSeat(client, blue))
        async with app.run_test(size=(80, 24)) as player:
            await wait_for_text(app, "A safe flight")
            await player.press("2", "6", "enter")
            await red.order(CIRCLE)
            await wait_for_text(app, "turn 2/60")
            assert "cover me" not in screen_text(app) and "Not sent" not in screen_text(app)
