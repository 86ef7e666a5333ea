"""A connection to a server, and the seats that it holds."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal

from furball import FurballError, Replay
from furball import protocol as wire
from furball_clients.address import websocket_url
from furball_clients.download import download_replay
from furball_clients.link import Answer, Disconnected, Link, open_socket
from furball_clients.seat import Seat

CODECS = {codec.name: codec for codec in wire.CODECS.values()}


@asynccontextmanager
async def connect(
    url: str,
    *,
    name: str = "guest",
    codec: Literal["msgpack", "json"] = "msgpack",
    events: bool = True,
    ordered: bool = False,
) -> AsyncIterator["Client"]:
    """Connect for the length of the block.

    Without `events`, views come with none. With `ordered`, a roster arrives whenever a seat orders.
    """
    if codec not in CODECS:
        raise FurballError(f"unknown codec {codec!r}: give {' or '.join(CODECS)}")
    hello = wire.Hello(name=name, events=events, ordered=ordered, batch=True)
    client = Client(websocket_url(url), CODECS[codec], hello)
    await client._open()
    try:
        yield client
    finally:
        await client._link.close()


class Client:
    """Made by `connect`. It can hold any number of seats, in any number of matches."""

    welcome: wire.Welcome
    _link: Link

    def __init__(self, url: str, codec: wire.Codec, hello: wire.Hello) -> None:
        self.url = url
        self._codec = codec
        self._hello = hello
        self._seats: dict[str, dict[str | None, Seat]] = {}  # by match, then seat; None is a watcher
        self._joined: dict[
            wire.RequestId | None, Seat
        ] = {}  # until `join` wakes, by when the match may be over

    async def matches(self) -> list[wire.MatchInfo]:
        return (await self._ask(wire.ListMatches(), wire.Matches)).matches

    async def create(
        self,
        scenario: str = "dogfight",
        *,
        turn_seconds: float | None = None,
        fill: str | dict[str, str] | None = None,
        password: str | None = None,
    ) -> wire.Created:
        """Open a match. The answer's `match` is the id to join; `start` takes the answer itself."""
        request = wire.Create(scenario=scenario, turn_seconds=turn_seconds, fill=fill, password=password)
        return await self._ask(request, wire.Created)

    async def join(self, match: str, seat: str | None = None, *, password: str | None = None) -> Seat:
        """Take a seat, or any open one."""
        answer = await self._ask(wire.Join(match=match, seat=seat, password=password), wire.Seated)
        return self._joined.pop(answer.id)

    async def start(self, created: wire.Created) -> None:
        """Give the empty seats to AI pilots and begin, unless the match has filled and begun by itself."""
        try:
            await self._ask(wire.Start(match=created.match, token=created.token), wire.Started)
        except wire.Refusal as refusal:
            if refusal.code not in (wire.ErrorCode.ALREADY_STARTED, wire.ErrorCode.MATCH_OVER):
                raise

    async def resume(self, match: str, seat: str, token: str) -> Seat:
        """Take back a seat that an earlier connection held, by its `Seat.token`."""
        return await self._follow(wire.Resume(match=match, seat=seat, token=token), seat, token)

    async def watch(self, match: str, *, password: str | None = None) -> Seat:
        """Follow a match as a spectator: a `Seat` with no name, which gives no orders."""
        return await self._follow(wire.Watch(match=match, password=password), None, "")

    async def replay(self, match: str, *, password: str | None = None) -> Replay:
        """Download a finished match's replay. A server keeps it only for a while."""
        return await asyncio.to_thread(download_replay, self.url, match, password)

    async def _open(self) -> None:
        self._link = Link(
            await open_socket(self.url, self._codec), self._codec, self._route, self._drop_seats
        )
        try:
            self.welcome = await self._ask(self._hello, wire.Welcome)
        except BaseException:
            await self._link.close()
            raise

    async def _ask(self, request: wire.Request, kind: type[Answer]) -> Answer:
        return await self._link.ask(request, kind)

    async def _follow(self, request: wire.Resume | wire.Watch, name: str | None, token: str) -> Seat:
        # The seat must exist before the answer comes, since events may come ahead of it.
        held = name in self._seats.get(request.match, {})
        seat = self._seat(request.match, name, token)
        try:
            await self._ask(request, wire.Message)  # a snapshot, or a roster before the start
        except FurballError:
            if not held:
                self._forget(request.match, name)
            raise
        return seat

    def _seat(self, match: str, name: str | None, token: str) -> Seat:
        return self._seats.setdefault(match, {}).setdefault(name, Seat(self, match, name, token))

    def _forget(self, match: str, name: str | None) -> None:
        seats = self._seats.get(match, {})
        seats.pop(name, None)
        if not seats:
            self._seats.pop(match, None)

    def _route(self, reply: wire.Reply) -> None:
        if isinstance(reply, wire.Seated):
            seat = self._joined[reply.id] = self._seat(reply.match, reply.seat, reply.token)
            seat.seed = reply.seed
        elif isinstance(reply, wire.Roster):
            for seat in self._seats.get(reply.match, {}).values():
                seat._receive(reply)
        elif isinstance(reply, wire.Snapshot | wire.Delta | wire.Events | wire.Ended | wire.Left):
            if held := self._seats.get(reply.match, {}).get(reply.seat):
                held._receive(reply)
            if isinstance(reply, wire.Ended | wire.Left):
                self._forget(reply.match, reply.seat)

    def _drop_seats(self, error: Disconnected) -> None:
        for seats in self._seats.values():
            for seat in seats.values():
                seat._end(error)
        self._seats.clear()
