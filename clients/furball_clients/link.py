"""A lasting connection to one node: when its socket drops, it opens another and asks again."""

import asyncio
import time
from typing import Protocol

from furball import protocol as wire
from furball_clients.address import on_node
from furball_clients.backoff import LONGEST_WAIT_SECONDS, Backoff
from furball_clients.channel import Answer, Channel, OnAnswer
from furball_clients.dialling import Manner, open_socket
from furball_clients.errors import BUSY, Disconnected, Dropped, RepeatRefused

MAX_SENDS = 20  # of one request, in case it is what makes the server hang up


class Listener(Protocol):
    def receive(self, reply: wire.Reply) -> None: ...

    async def restore(self, node: str, channel: Channel) -> None:
        """Take back what the last socket held, before any other request goes."""

    def lose(self, node: str, error: Disconnected) -> None: ...


class Link:
    welcome: wire.Welcome
    _channel: Channel
    _keeper: asyncio.Task[None]

    def __init__(self, url: str, manner: Manner, listener: Listener) -> None:
        self._url = url
        self._manner = manner
        self._listener = listener
        self._settled = asyncio.Event()  # clear while it reconnects
        self._ending: Disconnected | None = None

    @property
    def connected(self) -> bool:
        return self._settled.is_set() and self._channel.is_open

    @property
    def lost(self) -> bool:
        return self._ending is not None

    async def open(self, node: str | None = None) -> None:
        """It tries once: a wrong address should be told at once."""
        await self._greet(node)
        self._url = on_node(self._url, self.welcome.node)
        self._settled.set()
        self._keeper = asyncio.create_task(self._keep())

    async def close(self) -> None:
        self._keeper.cancel()
        await asyncio.wait([self._keeper])
        self._end(Disconnected("the connection is closed"))
        await self._channel.close()

    async def ask(
        self, request: wire.Request, kind: type[Answer], on_answer: OnAnswer[Answer] = None
    ) -> Answer:
        """The request must be safe to repeat."""
        for sends in range(MAX_SENDS):
            await self._settled.wait()
            if self._ending:
                raise self._ending
            channel = self._channel
            try:
                return await channel.ask(request, kind, on_answer)
            except Dropped:
                if channel is self._channel and not self._ending:
                    self._settled.clear()
            except wire.Refusal as refusal:
                if sends:
                    raise RepeatRefused(refusal.code, str(refusal), refusal.rule) from None
                raise
        raise Disconnected(f"the connection dropped each of the {MAX_SENDS} times that a request was sent")

    async def _greet(self, node: str | None) -> None:
        self._channel = Channel(
            await open_socket(self._url, self._manner), self._manner, self._listener.receive
        )
        try:
            welcome = await self._channel.ask(self._manner.hello, wire.Welcome)
            if node not in (None, welcome.node):
                problem = f"node {node!r} was asked for, and {self._url} leads to node {welcome.node!r}"
                raise wire.Refusal(wire.ErrorCode.WRONG_NODE, problem)
        except BaseException:
            await self._channel.close()
            raise
        self.welcome, self._channel.limits = welcome, welcome.limits

    async def _keep(self) -> None:
        backoff = Backoff(self._manner.reconnect_seconds)
        ending = Disconnected("the client failed while reading from the server")
        try:
            while True:
                since = time.monotonic()
                cause = await self._channel.ended()
                self._settled.clear()
                # A server that greets and then hangs up must not be tried ever faster.
                if time.monotonic() - since > LONGEST_WAIT_SECONDS:
                    backoff = Backoff(self._manner.reconnect_seconds)
                backoff.renew_patience()
                await self._reconnect(cause, backoff)
                self._settled.set()
        except Disconnected as error:
            ending = error
        except asyncio.CancelledError:
            ending = Disconnected("the connection is closed")
            raise
        finally:
            self._end(ending)

    async def _reconnect(self, cause: Disconnected, backoff: Backoff) -> None:
        node = self.welcome.node
        while isinstance(cause, Dropped) and await backoff.wait():
            try:
                await self._channel.close()
                await self._greet(node)
                return await self._listener.restore(node, self._channel)
            except Dropped as error:
                cause = error
            except wire.Refusal as refusal:
                passing = refusal.code in (*BUSY, wire.ErrorCode.SERVER_FULL)
                cause = (Dropped if passing else Disconnected)(f"the server refused to reconnect: {refusal}")
        if isinstance(cause, Dropped) and (seconds := self._manner.reconnect_seconds):
            raise Disconnected(f"gave up reconnecting after {seconds:g} seconds: {cause}")
        raise Disconnected(str(cause))

    def _end(self, error: Disconnected) -> None:
        if self._ending is None:
            self._ending = error
            self._settled.set()
            self._listener.lose(self.welcome.node, error)
