"""Reads each connection's frames into the tray, no faster than it may send them."""

import asyncio
from contextlib import suppress
from functools import partial

from structlog.typing import FilteringBoundLogger
from websockets import CloseCode
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from furball.protocol import CODECS, JSON
from furball_server.callers import identify
from furball_server.connection import Connection
from furball_server.doorkeeper import Doorkeeper
from furball_server.host import Host
from furball_server.line import Line
from furball_server.listener import CLOSE_SECONDS, address_of
from furball_server.metrics import Metrics, Tally
from furball_server.settings import Settings
from furball_server.shortcut import Socket
from furball_server.tray import Tray
from furball_server.visitors import Visitors

ROUND_SECONDS = 0.5
ROUNDS_PER_SWEEP = 60


class Reception:
    def __init__(
        self, settings: Settings, host: Host, doorkeeper: Doorkeeper, tally: Tally, log: FilteringBoundLogger
    ) -> None:
        self.settings = settings
        self.host = host
        self.tally = tally
        self.metrics = Metrics(host, tally)
        self.visitors = Visitors(settings)
        self.tray = Tray(host, tally)
        self._doorkeeper = doorkeeper
        self._log = log
        self._closings: set[asyncio.Task[None]] = set()

    async def attend(self, socket: Socket) -> None:
        """One connection, from its opening to its close."""
        assert socket.request is not None
        caller = identify(address_of(socket), socket.request.headers, self.settings)
        line = Line(caller, self.visitors.at(caller.address), self.settings)
        line.peer.codec = CODECS.get(socket.subprotocol or "", JSON)
        self._doorkeeper.lines[line.peer] = line
        connection = self.host.connect(line.peer, socket)
        try:
            await self._read(line, socket, connection)
        except ConnectionClosed as closed:
            if closed.sent and closed.sent.code == CloseCode.MESSAGE_TOO_BIG:
                self.tally.refusals["frame-too-big"] += 1
        finally:
            self.tray.empty()  # its last frames still count
            line.hang_up()
            del self._doorkeeper.lines[line.peer]
            self.host.disconnect(line.peer)

    async def make_rounds(self) -> None:
        """Until cancelled."""
        loop = asyncio.get_running_loop()
        while True:
            for _ in range(ROUNDS_PER_SWEEP):
                due = loop.time() + ROUND_SECONDS
                await asyncio.sleep(ROUND_SECONDS)
                self.metrics.lag.observe(max(loop.time() - due, 0))
                self.make_round()
            self.visitors.forget_idle(loop.time())

    def make_round(self) -> None:
        self._doorkeeper.refresh()
        for line in self._doorkeeper.revoked():
            line.dismissed = True
            self._log.info("access revoked", name=line.peer.name)
            closing = asyncio.create_task(_turn_out(self.host.connections[line.peer].socket))
            self._closings.add(closing)
            closing.add_done_callback(self._closings.discard)
        for connection in self.host.connections.values():
            # websockets answers pings by itself, and so past the bound on what the host writes.
            transport = connection.socket.transport
            if transport.get_write_buffer_size() > connection.backlog_bytes and not connection.behind:
                transport.abort()

    async def _read(self, line: Line, socket: Socket, connection: Connection) -> None:
        take = partial(self.tray.take, line, connection)
        while True:
            await self.tray.put_in_turn(line, connection, await socket.next_declined(take))


async def _turn_out(socket: ServerConnection) -> None:
    with suppress(TimeoutError):
        closing = socket.close(CloseCode.POLICY_VIOLATION, "the access token was revoked")
        await asyncio.wait_for(closing, CLOSE_SECONDS)
    socket.transport.abort()
