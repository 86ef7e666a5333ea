"""Orders, a pilot and waits that the tests of the SDK and the terminal client share."""

import asyncio
import threading

from furball import Leg, Order

CIRCLE = Order(legs=[Leg(forward=22, turn=2)])
FLEE = Order(legs=[Leg(forward=100)], bursts=0)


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
