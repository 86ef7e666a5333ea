"""Reads each connection's frames, and hands the lobby those messages that it can afford."""

import asyncio
from contextlib import suppress

from structlog.typing import FilteringBoundLogger
from websockets import CloseCode
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from furball.protocol import CODECS, JSON, Codec, Refusal
from furball_server.callers import identify
from furball_server.connection import Connection
from furball_server.doorkeeper import Doorkeeper
from furball_server.errors import error_reply
from furball_server.host import Host
from furball_server.line import Line
from furball_server.listener import CLOSE_SECONDS, address_of
from furball_server.metrics import Metrics, Tally
from furball_server.outbox import Outbox
from furball_server.settings import Settings
from furball_server.visitors import Visitors

FRAMES_IN_A_ROW = 32  # then others get a turn: `recv` never yields while frames are queued
BYTES_PER_MESSAGE = 1024  # a frame costs at least a message for each of these
REFUSAL_SECONDS = 0.001  # of not reading, for each message refused, so that refusing a flood is cheap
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
        self.stopping = False
        self._doorkeeper = doorkeeper
        self._log = log
        self._closings: set[asyncio.Task[None]] = set()

    async def attend(self, socket: ServerConnection) -> None:
        """One connection, from its opening to its close."""
        assert socket.request is not None
        caller = identify(address_of(socket), socket.request.headers, self.settings)
        line = Line(caller, self.visitors.at(caller.address), self.settings)
        codec = CODECS.get(socket.subprotocol or "", JSON)
        self._doorkeeper.lines[line.peer] = line
        connection = self.host.connect(line.peer, socket, codec)
        try:
            await self._read(line, connection)
        except ConnectionClosed as closed:
            if closed.sent and closed.sent.code == CloseCode.MESSAGE_TOO_BIG:
                self.tally.refusals["frame-too-big"] += 1
        finally:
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

    async def _read(self, line: Line, connection: Connection) -> None:
        socket, codec, clock = connection.socket, connection.codec, asyncio.get_running_loop().time
        while True:
            for _ in range(FRAMES_IN_A_ROW):
                frame = await socket.recv(decode=False)
                if self.stopping or line.dismissed:
                    continue
                if refused := self._receive(line, codec, frame, clock()):
                    await asyncio.sleep(refused * REFUSAL_SECONDS)
                if connection.behind:
                    await connection.catch_up()
                if len(frame) > BYTES_PER_MESSAGE:
                    break
            await asyncio.sleep(0)

    def _receive(self, line: Line, codec: Codec, frame: bytes, real_now: float) -> int:
        """Returns how many messages it refused. Allowances go by real time, as the host's may stand still."""
        host, peer, out, refused = self.host, line.peer, Outbox(), 0
        try:
            messages = codec.decode(frame)
        except Refusal as refusal:
            messages = []
            self._refuse(line, None, refusal, out)
        now = host.now()
        for data in messages:
            try:
                guessing = line.pay(data, real_now)
            except Refusal as refusal:
                refused += 1
                self._refuse(line, data, refusal, out)
                continue
            first_answer = len(out.messages)
            host.receive(peer, data, now, out)
            if guessing:
                line.settle(out, first_answer)
        host.carry_out(out)
        self.tally.messages += len(messages)
        self.tally.received_bytes += len(frame)
        weight = len(frame) // BYTES_PER_MESSAGE
        if not messages or refused:
            return max(refused, weight, 1)
        if weight > len(messages):
            line.messages.charge(weight - len(messages))
        return 0

    def _refuse(self, line: Line, data: object, refusal: Refusal, out: Outbox) -> None:
        self.tally.refusals[refusal.code] += 1
        out.send(line.peer, error_reply(data, refusal))


async def _turn_out(socket: ServerConnection) -> None:
    with suppress(TimeoutError):
        closing = socket.close(CloseCode.POLICY_VIOLATION, "the access token was revoked")
        await asyncio.wait_for(closing, CLOSE_SECONDS)
    socket.transport.abort()
