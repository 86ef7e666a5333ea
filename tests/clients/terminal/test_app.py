import asyncio
from contextlib import asynccontextmanager

from furball.narration import deciding_rule
from furball_agents import load_pilot
from furball_clients import Disconnected, connect
from furball_clients.terminal import PlayerSeat, TerminalClient
from tests.clients.helpers import CIRCLE, screen_text, start_duel, until, wait_for_text
from tests.clients.relay import relaying
from tests.server.sockets import skip_time


@asynccontextmanager
async def relayed_duel(server):
    """Give a relay, a terminal that flies through it, its seat and its rival's."""
    async with (
        relaying(server) as relay,
        connect(relay.url, codec="json") as client,
        connect(server.url) as rival,
    ):
        match = (await client.create("duel")).match
        blue, red = await client.join(match), await rival.join(match)
        yield relay, TerminalClient(PlayerSeat(client, blue)), blue, red


async def test_an_order_is_built_previewed_sent_and_flown(server):
    async with connect(server.url, name="ann", ordered=True) as client:
        blue, red = await start_duel(client)
        app = TerminalClient(PlayerSeat(client, blue))
        async with app.run_test(size=(80, 24)) as player:
            await wait_for_text(app, "A safe flight")
            await player.press("right", "right", "w")
            await wait_for_text(app, "45 forward, right 60°, up 5")
            await wait_for_text(app, "speed 52/102, 3.4 G")
            await wait_for_text(app, "blackout risk 5%")
            await player.press("n", "s")
            await wait_for_text(app, "may climb or descend, not both")
            await player.press("x", "enter")
            await wait_for_text(app, "Order sent.  Waiting for ann.")
            await red.order(CIRCLE)
            await wait_for_text(app, "turn 2/60")
            await wait_for_text(app, "level 105  speed 52  heading 060")
            await player.press("v")
            await wait_for_text(app, "blue-1 flies at speed 52")
            await player.press("escape", "question_mark")
            await wait_for_text(app, "turn 30°")
            await player.press("escape", "e", "enter")
            await wait_for_text(app, "Order sent.")
            await red.order(CIRCLE)
            await wait_for_text(app, "DEFEAT")


async def test_the_waiting_room_shows_names_as_text_and_lets_the_creator_start(server):
    async with connect(server.url, name="[bold]ann[/]") as client:
        created = await client.create("duel", turn_seconds=90)
        app = TerminalClient(PlayerSeat(client, await client.join(created.match), created, "the invitation"))
        async with app.run_test(size=(140, 40)) as player:
            await wait_for_text(app, "[bold]ann[/] (you)")
            await wait_for_text(app, "the invitation")
            await wait_for_text(app, "Clock: 1:30 a turn.")
            await player.press("enter")
            await wait_for_text(app, "turn 1/60")
            await player.press("q")
            await wait_for_text(app, "Leave the match?")


async def test_an_edited_order_goes_in_the_last_second(server, monkeypatch):
    async with connect(server.url) as client:
        blue, _ = await start_duel(client, turn_seconds=600)
        app = TerminalClient(PlayerSeat(client, blue))
        async with app.run_test() as player:
            await wait_for_text(app, "A safe flight")
            await player.press("left")
            monkeypatch.setattr(type(blue), "seconds_left", 0.9)
            await wait_for_text(app, "Order sent.")
            await wait_for_text(app, "0:01")


async def test_a_double_press_sends_one_order_and_what_will_not_be_flown_is_said(server, monkeypatch):
    monkeypatch.setattr("furball_clients.terminal.cockpit.DOUBLE_PRESS_SECONDS", 600)
    async with relayed_duel(server) as (relay, app, blue, red), app.run_test(size=(140, 40)) as player:
        await wait_for_text(app, "A safe flight")
        await red.order(CIRCLE, 1)
        await player.press("enter")
        await wait_for_text(app, "turn 2/60")
        await player.press("enter", "w")
        await wait_for_text(app, "A safe flight")
        assert blue.pending is None and "earlier order" not in screen_text(app)
        await player.press("enter", "e")
        await wait_for_text(app, "Your earlier order flies unless enter replaces it.  YOU WILL ABANDON")
        await player.press(*"s" * 20)
        await wait_for_text(app, "TOO LOW TO BAIL OUT")
        await red.order(CIRCLE, 2)
        await wait_for_text(app, "Your last change was not sent")
        await wait_for_text(app, "A safe flight")
        relay.cut = lambda message: True
        await player.press("right")
        await wait_for_text(app, "this order's risks are not known yet")
        assert "A safe flight" not in screen_text(app)
        await until(lambda: not blue.connected)
        await player.press("enter")
        await wait_for_text(app, "Not sent. Waiting for the server")
        relay.cut = lambda message: False
        await wait_for_text(app, "right 30°")
        await until(lambda: "Waiting for the server" not in screen_text(app))
        assert blue.pending is None


async def test_a_change_that_reaches_the_server_too_late_is_not_passed_off_as_flown(server):
    async with relayed_duel(server) as (relay, app, _, red), app.run_test(size=(140, 40)) as player:
        await wait_for_text(app, "A safe flight")
        await player.press("enter")
        await wait_for_text(app, "Order sent.")
        relay.clients[0].transport.pause_reading()
        await player.press("w", "enter")
        await red.order(CIRCLE, 1)
        await wait_for_text(app, "turn 2/60")
        relay.clients[0].transport.resume_reading()
        await wait_for_text(app, "Your last change was not confirmed in time")


async def test_a_returning_player_is_told_that_an_ai_pilot_flew(server):
    async with connect(server.url) as client, connect(server.url) as rival:
        created = await client.create("duel", turn_seconds=600)
        blue, red = await client.join(created.match), await rival.join(created.match)
        await until(lambda: red.view)
        await red.order(CIRCLE, 1)
        skip_time(server, 600)
        await until(lambda: red.view.turn > 1)
        await client.pause(created)
        async with connect(server.url) as returning:
            app = TerminalClient(
                PlayerSeat(returning, await returning.resume(blue.match, blue.name, blue.token))
            )
            async with app.run_test(size=(200, 40)):
                await wait_for_text(app, "an AI pilot flew for you")


async def test_a_lost_connection_ends_the_client_with_its_cause(server):
    async with connect(server.url) as client:
        blue, _ = await start_duel(client)
    app = TerminalClient(PlayerSeat(client, blue))
    assert isinstance(await app.run_async(headless=True), Disconnected)


async def test_the_host_moves_fills_kicks_and_chats_in_the_waiting_room(server):
    async with connect(server.url, name="ann") as client, connect(server.url, name="bob") as guest:
        created = await client.create("dogfight", fill="pursuit", reveal_after_turns=3)
        ann, bob = await client.join(created.match, "blue-1"), await guest.join(created.match, "red-1")
        app = TerminalClient(PlayerSeat(client, ann, invitation="come"))
        async with app.run_test(size=(80, 24)) as player:
            await wait_for_text(app, "Watchers may see everything, 3 turns late.")
            await bob.say("[red]hi[/]")
            await wait_for_text(app, "bob (red-1): [red]hi[/]")
            await player.press("c", *"qf", "enter")
            await wait_for_text(app, "ann (blue-1): qf")
            await player.press("down", "m")
            await wait_for_text(app, "> blue-2       ann (you)")
            await player.press("down", "k")
            await wait_for_text(app, "> red-1        open (pursuit")
            await player.press("f")
            await until(lambda: ann.roster.seats["red-1"].pilot != "pursuit")
            await player.press("c", "w")
            await client.start(created)
            await wait_for_text(app, "turn 1/60")
            await player.press("s", "enter")
            await wait_for_text(app, "ann (blue-2): ws")


async def test_the_hosts_keys_pass_to_a_guest_when_the_host_leaves(server):
    async with connect(server.url, name="ann") as host, connect(server.url, name="bob") as guest:
        match = (await host.create("dogfight")).match
        hosts_seat = await host.join(match)
        app = TerminalClient(PlayerSeat(guest, await guest.join(match)))
        async with app.run_test(size=(80, 24)) as player:
            await wait_for_text(app, "ann (host)")
            assert "kick" not in screen_text(app)
            await hosts_seat.leave()
            await wait_for_text(app, "kick")
            await player.press("enter")
            await wait_for_text(app, "turn 1/60")


async def test_the_cockpit_shows_the_bank_a_pause_and_a_reconnection_and_offers_a_rematch(server):
    async with (
        relaying(server) as relay,
        connect(relay.url, codec="json") as client,
        connect(server.url) as rival,
    ):
        created = await client.create("duel", turn_seconds=600, bank_seconds=90)
        blue, red = await client.join(created.match), await rival.join(created.match)
        app = TerminalClient(PlayerSeat(client, blue, created, "come"))
        async with app.run_test(size=(80, 24)) as player:
            await wait_for_text(app, " + 1:30")
            await player.press("p")
            await wait_for_text(app, "Paused")
            await player.press("e")
            await wait_for_text(app, "YOU WILL ABANDON")
            relay.cut = lambda message: True
            await player.press("p")
            await wait_for_text(app, "Reconnecting")
            await player.press("enter")
            await wait_for_text(app, "Sending…")
            relay.cut = lambda message: False
            await wait_for_text(app, "Order sent.")
            await red.order(CIRCLE)
            await wait_for_text(app, "DEFEAT")
            rematch = await red.rematch()
            await wait_for_text(app, "offers a rematch")
            await player.press("R")
            await until(lambda: app.return_value)
    assert (app.return_value.match, app.return_value.name) == (rematch.match, "blue-1")


async def test_a_returning_player_gets_the_whole_log_and_a_watcher_hears_of_a_rematch(server):
    async with connect(server.url) as client, connect(server.url) as other:
        blue, red = await start_duel(client)
        for turn in (1, 2):
            await asyncio.gather(blue.order(CIRCLE, turn), red.order(CIRCLE, turn))
            await until(lambda turn=turn: blue.result or blue.view.turn > turn)
        pilot = load_pilot("pursuit")()
        blue = await other.resume(blue.match, blue.name, blue.token)
        app = TerminalClient(PlayerSeat(other, blue))
        async with app.run_test(size=(140, 50)) as player:
            await wait_for_text(app, "Turn 1: ")
            await player.press("v")
            await wait_for_text(app, "Turn 1: ")
        app = TerminalClient(PlayerSeat(other, await other.watch(blue.match)))
        async with app.run_test(size=(140, 50)):
            await blue.order(pilot.order(blue.view))
            await asyncio.gather(blue.fly(pilot), red.fly(load_pilot("pursuit")()))
            await wait_for_text(app, f"offers a rematch: --match {(await red.rematch()).match} --watch")
            await wait_for_text(app, deciding_rule(red.result, red.view))


async def test_a_watcher_follows_the_turns(server):
    async with connect(server.url) as client:
        blue, red = await start_duel(client)
        app = TerminalClient(PlayerSeat(client, await client.watch(blue.match)))
        async with app.run_test(size=(80, 24)):
            await wait_for_text(app, "You are watching. Players cannot hear you")
            await asyncio.gather(blue.order(CIRCLE), red.order(CIRCLE))
            await wait_for_text(app, "turn 2/60")
