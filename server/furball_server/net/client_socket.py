"""One accepted socket: an HTTP request, and then either its response or a websocket.

websockets' Sans-I/O layer does all the parsing. Its asyncio layer is not used, because that wakes a task for
every message, which costs a tenth of a turn's CPU.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import cast

from websockets import CloseCode, Frame, Opcode, Request, Response, ServerProtocol, State

OPEN_SECONDS = 10.0  # for a request and its response
PING_SECONDS = 20.0  # between pings, and for a pong
CLOSE_SECONDS = 1.0

MESSAGE_OPCODES = frozenset((Opcode.TEXT, Opcode.BINARY, Opcode.CONT))


class ClientSocket(asyncio.Protocol):
    """Joins a transport to websockets' parser. It always has a timer, so a silent client is dropped."""

    transport: asyncio.Transport
    request: Request  # once `read_request` has returned it

    def __init__(self, protocol: ServerProtocol, on_accepted: Callable[["ClientSocket"], None]) -> None:
        self.protocol = protocol
        self.loop = asyncio.get_running_loop()
        self.remote_address = ""
        self.closed = False
        self._on_accepted = on_accepted
        self._timer: asyncio.TimerHandle | None = None
        self._changed = asyncio.Event()  # a request or a message is waiting, or the socket has closed
        self._take: Callable[[bytes], bool] | None = None  # only while `_messages` is empty
        self._messages: deque[bytes] = deque()  # reading is paused while there are any
        self._fragments = bytearray()
        self._awaiting_pong = False

    async def read_request(self) -> Request | None:
        """Return the HTTP request, or None if the socket closes first."""
        await self._wait_until(lambda: hasattr(self, "request"))
        return None if self.closed else self.request

    def respond(self, response: Response) -> None:
        """Send the response to the request. Any but 101 Switching Protocols ends the connection."""
        if self.protocol.state is not State.CONNECTING or self.protocol.close_expected():
            return
        self.protocol.send_response(response)
        self._write_pending()
        if self.is_open:
            self._set_timer(PING_SECONDS, self._ping)

    @property
    def is_open(self) -> bool:
        """Whether messages can be sent."""
        return self.protocol.state is State.OPEN and not self.transport.is_closing()

    async def next_declined(self, take: Callable[[bytes], bool]) -> bytes | None:
        """Offer messages to `take` as they arrive. Return the first it declines, or None once closed."""
        while self._messages:
            if not take(message := self._messages.popleft()):
                return message
        self._take = take
        if not self.closed:
            self.transport.resume_reading()
        await self._wait_until(lambda: bool(self._messages))
        return self._messages.popleft() if self._messages else None

    def close(self, code: CloseCode, reason: str) -> None:
        """Send a close frame, and abort if the client has not closed within `CLOSE_SECONDS`."""
        if self.is_open:
            self.protocol.send_close(code, reason)
            self._write_pending()
        self._set_timer(CLOSE_SECONDS, self.transport.abort)

    async def wait_closed(self) -> None:
        await self._wait_until(lambda: False)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        if address := transport.get_extra_info("peername"):
            self.remote_address = str(address[0])
        self._set_timer(OPEN_SECONDS, self.transport.abort)
        self._on_accepted(self)

    def data_received(self, data: bytes) -> None:
        self.protocol.receive_data(data)
        for event in self.protocol.events_received():
            if not isinstance(event, Frame):
                self.request = cast(Request, event)
                self._changed.set()
            elif event.opcode in MESSAGE_OPCODES:
                self._receive_fragment(event)
            elif event.opcode is Opcode.PONG:
                self._awaiting_pong = False
        self._write_pending()

    def connection_lost(self, exc: Exception | None) -> None:
        self.protocol.receive_eof()
        self.closed, self._take = True, None
        self._changed.set()
        if self._timer:
            self._timer.cancel()

    def _receive_fragment(self, frame: Frame) -> None:
        if not frame.fin:
            self._fragments += frame.data
            return
        message = bytes(frame.data)
        if self._fragments:
            message, self._fragments = bytes(self._fragments) + message, bytearray()
        if not (self._take and self._take(message)):
            self._take = None
            self._messages.append(message)
            self.transport.pause_reading()
            self._changed.set()

    def _write_pending(self) -> None:
        """Write what the parser has to send. Empty bytes are its signal for the end of the stream."""
        for data in self.protocol.data_to_send():
            if self.transport.is_closing():
                return
            if data:
                self.transport.write(data)
            elif self.transport.can_write_eof():
                with suppress(OSError):  # the client has already gone
                    self.transport.write_eof()
            else:  # TLS
                self.transport.close()

    def _ping(self) -> None:
        if self._awaiting_pong or not self.is_open:
            self.close(CloseCode.INTERNAL_ERROR, "keepalive ping timeout")
            return
        self._awaiting_pong = True
        self.protocol.send_ping(b"")
        self._write_pending()
        self._set_timer(PING_SECONDS, self._ping)

    def _set_timer(self, seconds: float, callback: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        if not self.closed:
            self._timer = self.loop.call_later(seconds, callback)

    async def _wait_until(self, condition: Callable[[], bool]) -> None:
        """Wait until the condition holds or the socket has closed."""
        while not (self.closed or condition()):
            self._changed.clear()
            await self._changed.wait()
