"""Lasting connections to a server's nodes, which reconnect after a drop and resend their requests."""

import asyncio
import time

from furball import protocol as wire
from furball_clients.address import node_of, on_node
from furball_clients.backoff import LONGEST_WAIT_SECONDS, Backoff
from furball_clients.channel import Answer, ConnectionOptions, OnAnswer, RequestChannel, open_socket
from furball_clients.errors import BUSY, Disconnected, RetryRefused, SocketDropped
from furball_clients.seat_registry import SeatRegistry

MAX_SENDS = 20  # of one request, in case it is what makes the server hang up


class NodeConnection:
    """A connection to one node. When its socket drops, it opens another and restores the seats on it."""

    welcome: wire.Welcome
    _channel: RequestChannel
    _reconnector: asyncio.Task[None]

    def __init__(self, url: str, options: ConnectionOptions, seats: SeatRegistry) -> None:
        self._url = url
        self._options = options
        self._seats = seats
        self._ready = asyncio.Event()  # not set during a reconnect
        self._final_error: Disconnected | None = None

    @property
    def connected(self) -> bool:
        return self._ready.is_set() and self._channel.is_open

    @property
    def lost(self) -> bool:
        """Whether it has closed or given up for good."""
        return self._final_error is not None

    async def open(self, node: str | None = None) -> None:
        """Connect. It tries only once, so that a wrong address fails at once."""
        await self._handshake(node)
        self._url = on_node(self._url, self.welcome.node)
        self._ready.set()
        self._reconnector = asyncio.create_task(self._keep_connected())

    async def close(self) -> None:
        self._reconnector.cancel()
        await asyncio.wait([self._reconnector])
        self._end(Disconnected("the connection is closed"))
        await self._channel.close()

    async def ask(
        self, request: wire.Request, kind: type[Answer], on_answer: OnAnswer[Answer] = None
    ) -> Answer:
        """Send a request, and send it again after each drop. It must be safe to repeat."""
        for sends in range(MAX_SENDS):
            await self._ready.wait()
            if self._final_error:
                raise self._final_error
            channel = self._channel
            try:
                return await channel.ask(request, kind, on_answer)
            except SocketDropped:
                if channel is self._channel and not self._final_error:
                    self._ready.clear()
            except wire.Refusal as refusal:
                if sends:
                    raise RetryRefused(refusal.code, str(refusal), refusal.rule) from None
                raise
        raise Disconnected(f"the connection dropped each of the {MAX_SENDS} times that a request was sent")

    async def _handshake(self, node: str | None) -> None:
        """Open a socket and say hello. If `node` is given, check that it is the one that answers."""
        self._channel = RequestChannel(
            await open_socket(self._url, self._options), self._options, self._seats.receive
        )
        try:
            welcome = await self._channel.ask(self._options.hello, wire.Welcome)
            if node not in (None, welcome.node):
                problem = f"node {node!r} was asked for, and {self._url} leads to node {welcome.node!r}"
                raise wire.Refusal(wire.ErrorCode.WRONG_NODE, problem)
        except BaseException:
            await self._channel.close()
            raise
        self.welcome, self._channel.limits = welcome, welcome.limits

    async def _keep_connected(self) -> None:
        """Reconnect after each drop, until that fails or the connection is closed."""
        backoff = Backoff(self._options.reconnect_seconds)
        final_error = Disconnected("the client failed while reading from the server")
        try:
            while True:
                since = time.monotonic()
                cause = await self._channel.ended()
                self._ready.clear()
                # Only a socket that lasted resets the waits: a server may accept and then hang up.
                if time.monotonic() - since > LONGEST_WAIT_SECONDS:
                    backoff = Backoff(self._options.reconnect_seconds)
                backoff.reset_deadline()
                await self._reconnect(cause, backoff)
                self._ready.set()
        except Disconnected as error:
            final_error = error
        except asyncio.CancelledError:
            final_error = Disconnected("the connection is closed")
            raise
        finally:
            self._end(final_error)

    async def _reconnect(self, cause: Disconnected, backoff: Backoff) -> None:
        """Retry until there is a new socket with the seats restored, or raise Disconnected."""
        node = self.welcome.node
        while isinstance(cause, SocketDropped) and await backoff.wait():
            try:
                await self._channel.close()
                await self._handshake(node)
                return await self._seats.restore(node, self._channel)
            except SocketDropped as error:
                cause = error
            except wire.Refusal as refusal:
                temporary = refusal.code in (*BUSY, wire.ErrorCode.SERVER_FULL)
                cause = (SocketDropped if temporary else Disconnected)(
                    f"the server refused to reconnect: {refusal}"
                )
        if isinstance(cause, SocketDropped) and (seconds := self._options.reconnect_seconds):
            raise Disconnected(f"gave up reconnecting after {seconds:g} seconds: {cause}")
        raise Disconnected(str(cause))

    def _end(self, error: Disconnected) -> None:
        if self._final_error is None:
            self._final_error = error
            self._ready.set()
            self._seats.end_all(self.welcome.node, error)


class NodeRouter:
    """A client's connections, one for each node that it has needed, and the seats on them."""

    def __init__(self, url: str, options: ConnectionOptions) -> None:
        self.seats = SeatRegistry()
        self.home = NodeConnection(url, options, self.seats)
        self._url = url
        self._options = options
        self._others: dict[str, NodeConnection] = {}
        self._connecting = asyncio.Lock()

    def connection_for(self, match: str) -> NodeConnection:
        return self._others.get(node_of(match), self.home)

    async def ask(
        self, request: wire.Request, kind: type[Answer], on_answer: OnAnswer[Answer] = None
    ) -> Answer:
        """Send a request to the node of its match, connecting to that node if the first one refuses."""
        for_ladder = isinstance(request, wire.Queue | wire.AskLadder)
        node = wire.LADDER_NODE if for_ladder else node_of(getattr(request, "match", ""))
        if node in self._others and self._others[node].lost:
            await self._others.pop(node).close()
        try:
            return await self._others.get(node, self.home).ask(request, kind, on_answer)
        except wire.Refusal as refusal:
            if refusal.code != wire.ErrorCode.WRONG_NODE:
                raise
        await self._connect_to(node)
        return await self._others[node].ask(request, kind, on_answer)

    async def close(self) -> None:
        await asyncio.gather(*(connection.close() for connection in (self.home, *self._others.values())))

    async def _connect_to(self, node: str) -> None:
        async with self._connecting:
            if node not in self._others:
                connection = NodeConnection(on_node(self._url, node), self._options, self.seats)
                await connection.open(node)
                self._others[node] = connection
