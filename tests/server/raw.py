"""A real server, and clients that speak JSON to it with nothing in between."""

import asyncio
import json
from contextlib import asynccontextmanager
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from websockets.asyncio.client import connect

from furball import View
from furball.game import straight_on
from furball.patch import apply_patch
from furball_server import Settings, running

SEATS = ("blue-1", "red-1")


class Straight:
    instant = True

    def order(self, view):
        return straight_on(view)


def serving(pilots=(), **settings):
    defaults = {"port": 0, "seed": 1, "log": False, "messages_per_second": 0, "default_pilot": "straight"}
    return running(Settings(pilots={"straight": Straight, **dict(pilots)}, **defaults | settings))


def raw(server, **options):
    return connect(server.url, proxy=None, **options)


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


async def get(server, path):
    def fetch():
        try:
            with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{server.port}{path}") as response:
                return response.status, response.read()
        except HTTPError as error:
            return error.code, b""

    return await asyncio.to_thread(fetch)


def token(seat):
    return f"the-token-of-seat-{seat}"


class Caller:
    def __init__(self, ws):
        self.ws, self.heard, self.seats = ws, [], {}

    async def send(self, kind, **fields):
        await self.ws.send(json.dumps({"type": kind} | fields))

    async def hear(self, *kinds):
        """The next message of one of these kinds. An error that is not expected fails the test."""
        async with asyncio.timeout(20):
            while True:
                message = json.loads(await self.ws.recv())
                self._note(message)
                if message["type"] in kinds:
                    return message
                assert message["type"] != "error", message

    async def ask(self, kind, answer, **fields):
        await self.send(kind, **fields)
        return await self.hear(answer)

    async def duel(self, seats=SEATS, **terms):
        """A started match in which this connection flies these seats."""
        created = await self.ask("create", "created", scenario="duel", **terms)
        match = created["match"]
        for seat in seats:
            await self.ask("join", "seated", match=match, seat=seat, token=token(seat))
        await self.send("start", match=match, token=created["token"], id="start")
        await self.hear("started")
        await self.ask("hello", "welcome")
        return match

    async def resume(self, match, seat):
        return await self.ask("resume", "snapshot", match=match, seat=seat, token=token(seat))

    async def order(self, match, seat, **fields):
        turn, view = self.seats[match, seat]
        order = straight_on(View.from_data(view)).to_data()
        await self.send("order", match=match, seat=seat, turn=turn, order=order, **fields)
        return order

    async def play_turn(self, match, seats=SEATS):
        for seat in seats:
            await self.order(match, seat)
        for _ in seats:
            await self.hear("delta")

    async def play_out(self, match, seats=SEATS):
        while self.seats[match, seats[0]][1].get("awaiting"):
            await self.play_turn(match, seats)
        return await self.hear("result")

    def _note(self, message):
        self.heard.append(message)
        key = message.get("match"), message.get("seat")
        if message["type"] == "snapshot":
            self.seats[key] = message["turn"], message["view"]
        elif message["type"] == "delta":
            self.seats[key] = message["turn"], apply_patch(self.seats[key][1], message["patch"])


@asynccontextmanager
async def calling(server, **options):
    async with raw(server, **options) as ws:
        yield Caller(ws)
