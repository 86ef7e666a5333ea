"""Orders, a pilot and waits that the tests of the SDK and the terminal client share."""

import asyncio
import threading

from furball import Leg, Order
from furball.scenario.load import scenario_from_text

CIRCLE = Order(legs=[Leg(forward=22, turn=2)])
FLEE = Order(legs=[Leg(forward=100)], bursts=0)
BAIL_OUT = Order(legs=[Leg(forward=40)], bail_out=True)
THREE_AGAINST_TWO = """
format = 1
name = "Three against two"
turn_limit = 20
arena_radius_m = 9000
[[teams]]
name = "blue"
aircraft = [{ card = "p-51d", x_m = 0, y_m = 0, level = 50, facing = 0, count = 3 }]
[[teams]]
name = "red"
aircraft = [{ card = "p-51d", x_m = 0, y_m = 900, level = 50, facing = 0, count = 2 }]
"""


class FleeingPilot:
    """Flies straight out of the arena, and records how it was called."""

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


async def start_duel(client, **options):
    """Create a duel and take both of its seats."""
    created = await client.create("duel", **options)
    return [await client.join(created.match, seat) for seat in ("blue-1", "red-1")]


async def start_three_against_two(client, fill="tactician"):
    """Start a match in which blue has two held seats and an AI pilot's. Return the held ones."""
    created = await client.create(scenario_from_text(THREE_AGAINST_TWO, "three"), fill=fill)
    seats = [await client.join(created.match, seat) for seat in ("blue-1", "blue-2")]
    await client.start(created)
    await until(lambda: all(seat.view for seat in seats))
    return seats


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


def screen_text(app):
    # Textual has no public way to read the screen as text.
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def wait_for_text(app, words):
    for _ in range(1000):
        if words in screen_text(app):
            return
        await asyncio.sleep(0.01)
    raise AssertionError(f"no {words!r} in\n{screen_text(app)}")
