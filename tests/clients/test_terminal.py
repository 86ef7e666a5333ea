import asyncio
from functools import partial

from furball import Leg, Order
from furball_clients import Disconnected, connect
from furball_clients.terminal import TerminalClient

CIRCLE = Order(legs=[Leg(forward=22, turn=2)])


def screen_of(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def shows(app, words):
    for _ in range(1000):
        if words in screen_of(app):
            return
        await asyncio.sleep(0.01)
    raise AssertionError(f"no {words!r} in\n{screen_of(app)}")


async def duel(client, **options):
    created = await client.create("duel", **options)
    return [await client.join(created.match, seat) for seat in ("blue-1", "red-1")]


async def test_an_order_is_built_previewed_sent_and_flown(server):
    async with connect(server.url, name="ann", ordered=True) as client:
        blue, red = await duel(client)
        app = TerminalClient(blue)
        async with app.run_test(size=(80, 24)) as player:
            await shows(app, "A safe flight")
            await player.press("right", "right", "w")
            await shows(app, "45 forward, right 60°, up 5")
            await shows(app, "speed 52/102, 233 mph, 3.4 G")
            await shows(app, "blackout risk 5%")
            await player.press("n", "s")
            await shows(app, "may climb or descend, not both")
            await player.press("x", "enter")
            await shows(app, "Order sent.  Waiting for ann.")
            await red.order(CIRCLE)
            await shows(app, "turn 2/60")
            await shows(app, "level 105  speed 52  heading 060")
            await player.press("v")
            await shows(app, "blue-1 flies at speed 52")
            await player.press("escape", "question_mark")
            await shows(app, "turn 30°")
            await player.press("escape", "e", "enter")
            await shows(app, "Order sent.")
            await red.order(CIRCLE)
            await shows(app, "DEFEAT")


async def test_the_waiting_room_shows_names_as_text_and_lets_the_creator_start(server):
    async with connect(server.url, name="[bold]ann[/]") as client:
        created = await client.create("duel")
        app = TerminalClient(
            await client.join(created.match), "the invitation", partial(client.start, created)
        )
        async with app.run_test(size=(140, 40)) as player:
            await shows(app, "[bold]ann[/] (you)")
            await shows(app, "the invitation")
            await player.press("enter")
            await shows(app, "turn 1/60")
            await player.press("q")
            await shows(app, "Leave the match?")


async def test_an_edited_order_goes_in_the_last_second(server, monkeypatch):
    async with connect(server.url) as client:
        blue, _ = await duel(client, turn_seconds=600)
        app = TerminalClient(blue)
        async with app.run_test() as player:
            await shows(app, "A safe flight")
            await player.press("left")
            monkeypatch.setattr(type(blue), "seconds_left", 0.9)
            await shows(app, "Order sent.")
            await shows(app, "0:01")


async def test_a_lost_connection_ends_the_client_with_its_cause(server):
    async with connect(server.url) as client:
        blue, _ = await duel(client)
    app = TerminalClient(blue)
    assert isinstance(await app.run_async(headless=True), Disconnected)
