"""Floods a server as one client, from 16 connections that read their answers and 16 that do not."""

import asyncio
import json
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice
from urllib.parse import urlsplit

from websockets import Frame, Opcode
from websockets.exceptions import WebSocketException

from furball.protocol import JSON, MAX_FRAME_BYTES, MAX_FRAME_MESSAGES
from furball.protocol.codec import ARRAY_OVERHEAD_BYTES, split_by_size
from furball_cli.bench.floods.client import Client, Message
from furball_cli.bench.floods.samples import ROUTE_SAMPLES, Flooder, Sample, Targets
from furball_cli.bench.server_process import BenchError
from furball_server import Settings
from furball_server.http.routes import Route
from furball_server.net.rate_limit import BURST_SECONDS

CONNECTIONS = 32  # the even ones read
ADDRESS = "192.0.2.1"  # only ever named in a header
POLL_SECONDS = 0.02
READ_BYTES = 1024 * 1024


@dataclass(frozen=True)
class FloodedServer:
    """A running server, and what a flood needs to know of it."""

    url: str
    access_token: str
    targets: Targets


class Flood(ABC):
    """One kind of flood."""

    @abstractmethod
    async def prepare(self, flooded: FloodedServer) -> None:
        """Set up, and raise `BenchError` unless the server accepts what is to be sent."""

    @abstractmethod
    async def run(self, flooded: FloodedServer, number: int) -> None:
        """Flood from one connection until cancelled. One that the server closes comes back."""


class _Discard(asyncio.BufferedProtocol):
    """Reads without parsing, so that the driver keeps ahead of the server."""

    buffer = bytearray(READ_BYTES)

    def get_buffer(self, sizehint: int) -> bytearray:
        return self.buffer

    def buffer_updated(self, nbytes: int) -> None:
        pass


class RequestFlood(Flood):
    """Sends a sample in the fullest frames, as fast as the default rate limit allows."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._ready: dict[int, tuple[Client, list[Message]]] = {}

    async def prepare(self, flooded: FloodedServer) -> None:
        self._ready = {number: await self._connect(flooded, number) for number in range(CONNECTIONS)}
        await self._check(*self._ready[0])

    async def run(self, flooded: FloodedServer, number: int) -> None:
        while True:
            with suppress(BenchError, OSError, WebSocketException):
                ready = self._ready.pop(number, None)
                client, requests = ready or await self._connect(flooded, number)
                await _send_until_closed(client.socket.transport, self._frames(requests), number % 2 == 0)
            await asyncio.sleep(POLL_SECONDS)

    async def _check(self, client: Client, requests: list[Message]) -> None:
        await client.ask(requests[0])

    def _frames(self, requests: list[Message]) -> list[tuple[bytes, int]]:
        """Return whole websocket frames, each with the number of messages in it."""
        encoded = [json.dumps(request, separators=(",", ":")).encode() for request in requests]
        repeated = encoded * max(MAX_FRAME_MESSAGES // len(encoded), 1)
        runs = split_by_size(repeated, MAX_FRAME_BYTES - ARRAY_OVERHEAD_BYTES)
        return [(Frame(Opcode.TEXT, JSON.array(run)).serialize(mask=True), len(run)) for run in runs]

    async def _connect(self, flooded: FloodedServer, number: int) -> tuple[Client, list[Message]]:
        client = await Client.open(flooded.url, ADDRESS, flooded.access_token)
        try:
            requests = await self._sample(Flooder(client, f"flood {number}", flooded.targets))
            await client.ask(client.hello(events=True))
        except BaseException:
            client.socket.transport.abort()
            raise
        return client, requests


class InvalidFlood(RequestFlood):
    """Sends messages that are no requests, which take longer to decode than any that are."""

    def __init__(self) -> None:
        super().__init__(self._malformed)

    async def _malformed(self, flooder: Flooder) -> list[Message]:
        return [{"type": "order", "id": 1, "match": "m", "seat": "s"}]

    async def _check(self, client: Client, requests: list[Message]) -> None:
        if (await client.answer_to(requests[0])).get("code") != "bad-message":
            raise BenchError("the server did not refuse a malformed request")


class PingFlood(InvalidFlood):
    """Sends the shortest pings, on which there is no rate limit."""

    def _frames(self, requests: list[Message]) -> list[tuple[bytes, int]]:
        return [(Frame(Opcode.PING, b"").serialize(mask=True) * 10_000, 0)]


async def _send_until_closed(
    transport: asyncio.Transport, frames: list[tuple[bytes, int]], reads: bool
) -> None:
    rate, started, sent = Settings.messages_per_second, time.monotonic(), 0
    parser = transport.get_protocol()
    transport.set_protocol(_Discard())
    if reads:
        transport.resume_reading()
    else:
        transport.pause_reading()
    try:
        for frame, messages in cycle(frames):
            sent += messages
            await asyncio.sleep(max(started + sent / rate - BURST_SECONDS - time.monotonic(), 0))
            while transport.get_write_buffer_size():  # noqa: ASYNC110
                await asyncio.sleep(POLL_SECONDS)
            if transport.is_closing():
                return
            transport.write(frame)
    finally:
        transport.abort()
        parser.connection_lost(None)


class RouteFlood(Flood):
    """Asks for one HTTP route again and again. A connection that does not read holds its request a while."""

    def __init__(self, route: Route) -> None:
        self._route = route

    async def prepare(self, flooded: FloodedServer) -> None:
        for request in islice(self._requests(flooded), 2):
            reader, writer = await _send_request(flooded, request)
            status = (await reader.readline()).decode().strip()
            writer.transport.abort()
            if status.split()[1:2] not in (["200"], ["202"], ["101"]):
                raise BenchError(f"the server answered {self._route.value} with {status!r}")

    async def run(self, flooded: FloodedServer, number: int) -> None:
        for request in self._requests(flooded):
            with suppress(OSError):
                reader, writer = await _send_request(flooded, request)
                try:
                    if number % 2:
                        await asyncio.sleep(1)
                    while not number % 2 and await reader.read(READ_BYTES):
                        if self._route is Route.WEBSOCKET:
                            break
                finally:
                    writer.transport.abort()

    def _requests(self, flooded: FloodedServer) -> Iterator[bytes]:
        # The metrics are refused to whatever comes through a proxy.
        forwarded = "" if self._route is Route.METRICS else f"X-Forwarded-For: {ADDRESS}\r\n"
        return cycle(
            f"GET {path} HTTP/1.1\r\nHost: localhost\r\n{forwarded}{headers}\r\n".encode()
            for path, headers in ROUTE_SAMPLES[self._route](flooded.targets)
        )


async def _send_request(
    flooded: FloodedServer, request: bytes
) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    address = urlsplit(flooded.url)
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    writer.write(request)
    return reader, writer
