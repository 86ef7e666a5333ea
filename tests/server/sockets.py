"""Real servers on loopback, and clients that speak JSON and HTTP to them without the SDK."""

import asyncio
import json
import socket
import sys
import threading
from contextlib import asynccontextmanager, contextmanager
from subprocess import PIPE
from typing import NamedTuple

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from furball import View
from furball.game import straight_on
from furball.patch import apply_patch
from furball_server import Settings, running

SEATS = ("blue-1", "red-1")


class StraightPilot:
    instant = True

    def order(self, view):
        return straight_on(view)


def running_server(pilots=(), **settings):
    defaults = {"port": 0, "seed": 1, "log": False, "messages_per_second": 0, "default_pilot": "straight"}
    return running(Settings(pilots={"straight": StraightPilot, **dict(pilots)}, **defaults | settings))


def skip_time(server, seconds):
    """Put the server's clock forward, and wake every match that has an alarm."""
    clock, now = server.runtime.clock, server.runtime.clock.now
    clock.now = lambda: now() + seconds
    for match in [*clock.timers]:
        clock.set_alarm(match, 0)


class HttpAnswer(NamedTuple):
    status: int
    head: str
    body: bytes


def open_socket(url, *, forwarded=None, **options):
    headers = {"X-Forwarded-For": forwarded} if forwarded else {}
    return connect(url, proxy=None, additional_headers=headers, **options)


def open_socket_as(port, name, **options):
    """As if DNS gave 127.0.0.1 for the name. Nothing is looked up."""
    return open_socket(
        f"ws://{name}:{port}/ws", sock=socket.create_connection(("127.0.0.1", port)), **options
    )


async def refused_handshake(opening):
    with pytest.raises(InvalidStatus) as refused:
        await opening
    return refused.value.response


async def ask(ws, kind, **fields):
    await ws.send(json.dumps({"type": kind, "id": "asked"} | fields))
    return await receive_until(ws, lambda message: message.get("id") == "asked")


async def receive_until(ws, wanted):
    async with asyncio.timeout(60):
        while not wanted(message := json.loads(await ws.recv())):
            pass
    return message


async def finished_match(ws, **terms):
    created = await ask(ws, "create", scenario="duel", fill="pursuit", **terms)
    await ask(ws, "watch", match=created["match"], **terms)
    await ws.send(json.dumps({"type": "start", "match": created["match"], "token": created["token"]}))
    await receive_until(ws, lambda message: message["type"] == "result")
    return created["match"]


async def http_get(port, path, method="GET", **headers):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    headers = {"Host": f"127.0.0.1:{port}", "Connection": "close"} | headers
    lines = [f"{method} {path} HTTP/1.1", *(f"{key.replace('_', '-')}: {headers[key]}" for key in headers)]
    writer.write("\r\n".join([*lines, "", ""]).encode())
    head, _, body = (await reader.read()).partition(b"\r\n\r\n")
    writer.close()
    return HttpAnswer(int(head.split()[1]), head.decode(), body)


@asynccontextmanager
async def process(*command, **options):
    started = await asyncio.create_subprocess_exec(*map(str, command), stdout=PIPE, **options)
    try:
        yield started
    finally:
        if started.returncode is None:
            started.kill()
        await started.wait()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def serve_command(*flags, **options):
    return process(sys.executable, "-m", "furball_cli", "serve", "--port", "0", *flags, **options)


async def url_of(started):
    return (await started.stdout.readline()).decode().split()[-1]


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


def token(seat):
    return f"the-token-of-seat-{seat}"


class RawClient:
    def __init__(self, ws):
        self.ws, self.received, self.seats = ws, [], {}

    async def send(self, kind, **fields):
        await self.ws.send(json.dumps({"type": kind} | fields))

    async def receive(self, *kinds):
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
        return await self.receive(answer)

    async def duel(self, seats=SEATS, **terms):
        """A started match in which this connection flies these seats."""
        created = await self.ask("create", "created", scenario="duel", **terms)
        match = created["match"]
        for seat in seats:
            await self.ask("join", "seated", match=match, seat=seat, token=token(seat))
        await self.send("start", match=match, token=created["token"], id="start")
        await self.receive("started")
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
            await self.receive("delta")

    async def play_out(self, match, seats=SEATS):
        while self.seats[match, seats[0]][1].get("awaiting"):
            await self.play_turn(match, seats)
        return await self.receive("result")

    async def is_silent(self):
        """Whether nothing has come by the time that a ping is answered."""
        await (await self.ws.ping())
        return not len(self.ws.recv_messages.frames)

    def _note(self, message):
        self.received.append(message)
        key = message.get("match"), message.get("seat")
        if message["type"] == "snapshot":
            self.seats[key] = message["turn"], message["view"]
        elif message["type"] == "delta":
            self.seats[key] = message["turn"], apply_patch(self.seats[key][1], message["patch"])


@asynccontextmanager
async def raw_client(server, **options):
    async with open_socket(server.url, **options) as ws:
        yield RawClient(ws)


@contextmanager
def stalled_disk(server):
    """Hold every commit until the block ends."""
    journal, gate = server.runtime.journal, threading.Event()
    commit = journal.commit
    journal.commit = lambda statements: gate.wait(30) and commit(statements)
    try:
        yield
    finally:
        del journal.commit
        gate.set()
