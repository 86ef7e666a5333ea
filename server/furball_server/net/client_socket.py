"""One accepted socket: an HTTP request, and then either its response or a websocket.

websockets' Sans-I/O layer does all the parsing. Its asyncio layer is not used, because that wakes a task for
every message, which costs a tenth of a turn's CPU, and parses whatever arrives however busy the server is.
"""

import asyncio
import re
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from socket import SO_SNDBUF, SOL_SOCKET
from typing import cast

from websockets import CloseCode, Frame, Opcode, Request, Response, ServerProtocol, State

OPEN_SECONDS = 10.0  # for a request and its response
PART_SECONDS = 60.0  # for each part of a long response
PING_SECONDS = 20.0  # between pings, and for a pong
CLOSE_SECONDS = 1.0

READ_BYTES = 32 * 1024  # of one read; reading is paused while so many are not yet parsed
PARSE_BYTES = 1024  # at once: it may be 170 pings
SEND_BUFFER_BYTES = 192 * 1024  # the kernel's, for a long response
MAX_HEAD_BYTES = 256 * 1024  # of an HTTP request; Chromium sends no more
END_OF_HEAD = re.compile(rb"\n\r?\n")
COOKIE_LINE = re.compile(rb"\ncookie:[^\n]*", re.IGNORECASE)

MESSAGE_OPCODES = frozenset((Opcode.TEXT, Opcode.BINARY, Opcode.CONT))


def _do_nothing() -> None:
    pass


class ClientSocket(asyncio.BufferedProtocol):
    """Joins a transport to websockets' parser. It always has a timer, so a silent client is dropped.

    A websocket's bytes are only stored as they arrive. `next_message` parses them, in the client's turn.
    """

    transport: asyncio.Transport
    request: Request  # once `read_request` has returned it

    def __init__(
        self, protocol: ServerProtocol, read_buffer: memoryview, on_accepted: Callable[["ClientSocket"], None]
    ) -> None:
        self.protocol = protocol
        self.loop = asyncio.get_running_loop()
        self.remote_address = ""
        self.closed = False
        self.head_seconds = 0.0  # the CPU time spent on reading the request
        self.on_input: Callable[[], None] = _do_nothing  # bytes have come, or the socket has closed
        self.on_drained: Callable[[], None] = _do_nothing  # all that was written has been sent
        self._read_buffer = read_buffer  # shared by all the sockets of one event loop
        self._on_accepted = on_accepted
        self._timer: asyncio.TimerHandle | None = None
        self._waiter: asyncio.Future[None] | None = None  # of the one task that serves it
        self._has_head = False
        self._unparsed = bytearray()
        self._reading_paused = False
        self._messages: list[bytes] = []  # of one parse; an empty deque alone takes 760 bytes
        self._fragments = bytearray()
        self._awaiting_pong = False
        self._unsent_at_ping_bytes = 0

    async def read_request(self) -> Request | None:
        """Return the HTTP request, or None if the socket closes first."""
        await self._wait_until(lambda: hasattr(self, "request"))
        return None if self.closed else self.request

    def respond(self, response: Response) -> None:
        """Send the response to the request. Any but 101 Switching Protocols ends the connection."""
        if self.protocol.state is not State.CONNECTING or self.protocol.close_expected():
            return
        response.headers["Server"] = "Furball"
        self.protocol.send_response(response)
        self._write_pending()
        if self.is_open:
            self.request.headers.clear()  # they would take 2.5 KB for as long as it is open
            self._set_timer(PING_SECONDS, self._ping)

    def abort_after(self, seconds: float) -> None:
        """Drop the socket after so long, in place of whatever its timer was set to do."""
        self._set_timer(seconds, self.transport.abort)

    def start_parts(self, head: bytes) -> None:
        """Send the head of a response that is too long for `respond`."""
        if not self.transport.is_closing():
            # Left alone, the kernel buffers megabytes, and a slow reader seems stalled until it has a third.
            self.transport.get_extra_info("socket").setsockopt(SOL_SOCKET, SO_SNDBUF, SEND_BUFFER_BYTES)
            self.write_part(head)

    def write_part(self, part: bytes | memoryview) -> None:
        """Send a part of the body, after `start_parts`. Close the transport after the last."""
        if not self.transport.is_closing():
            self.transport.write(part)
            self.abort_after(PART_SECONDS)

    @property
    def is_open(self) -> bool:
        """Whether messages can be sent."""
        return self.protocol.state is State.OPEN and not self.transport.is_closing()

    @property
    def has_input(self) -> bool:
        return bool(self._messages or self._unparsed)

    def next_message(self) -> bytes | None:
        """Return the next message, or None if parsing up to `PARSE_BYTES` more does not complete one."""
        if not self._messages:
            self._parse_frames()
        return self._messages.pop(0) if self._messages else None

    def close(self, code: CloseCode, reason: str) -> None:
        """Send a close frame, and abort if the client has not closed within `CLOSE_SECONDS`."""
        if self.is_open:
            self.protocol.send_close(code, reason)
            self._write_pending()
        self.abort_after(CLOSE_SECONDS)

    async def wait_drained(self) -> None:
        await self._wait_until(lambda: not self.transport.get_write_buffer_size())

    async def wait_closed(self) -> None:
        await self._wait_until(lambda: False)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.transport.set_write_buffer_limits(high=1, low=0)  # so `resume_writing` means that it is empty
        if address := transport.get_extra_info("peername"):
            self.remote_address = str(address[0])
        self.abort_after(OPEN_SECONDS)
        self._on_accepted(self)

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._read_buffer

    def buffer_updated(self, nbytes: int) -> None:
        self._unparsed += self._read_buffer[:nbytes]
        if not self._has_head:
            started = time.thread_time()
            self._parse_head(nbytes)
            self.head_seconds += time.thread_time() - started
            return
        if len(self._unparsed) >= READ_BYTES and not self._reading_paused:
            self._reading_paused = True
            self.transport.pause_reading()
        self.on_input()

    def resume_writing(self) -> None:
        self._wake()
        self.on_drained()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed = True
        self._wake()
        if self._timer:
            self._timer.cancel()
        self.on_drained()
        self.on_input()
        self.on_drained = self.on_input = _do_nothing  # they refer back to this socket

    def _parse_head(self, new_bytes: int) -> None:
        """Parse the request once all of it has come. Drop its cookies, which are other programs' own."""
        unparsed = self._unparsed
        end = END_OF_HEAD.search(unparsed, max(len(unparsed) - new_bytes - 2, 0))
        if end is None and len(unparsed) <= MAX_HEAD_BYTES:
            return
        self._has_head = True
        if end is None:
            self._unparsed = bytearray()
            problem = f"the request's headers are longer than {MAX_HEAD_BYTES} bytes\n"
            self.respond(self.protocol.reject(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, problem))
            return
        self._unparsed = unparsed[end.end() :]
        self.protocol.receive_data(COOKIE_LINE.sub(b"", unparsed[: end.end()]))
        for event in self.protocol.events_received():
            self.request = cast(Request, event)
            self._wake()
        self._write_pending()

    def _parse_frames(self) -> None:
        unparsed = self._unparsed
        self.protocol.receive_data(unparsed[:PARSE_BYTES])
        del unparsed[:PARSE_BYTES]
        for frame in cast(list[Frame], self.protocol.events_received()):
            if frame.opcode in MESSAGE_OPCODES:
                self._receive_fragment(frame)
            elif frame.opcode is Opcode.PONG:
                self._awaiting_pong = False
        self._write_pending()
        if unparsed:
            self._awaiting_pong = False  # the pong may be behind frames that the server has yet to reach
        elif self._reading_paused and not self.transport.is_closing():
            self._reading_paused = False
            self.transport.resume_reading()

    def _receive_fragment(self, frame: Frame) -> None:
        if not frame.fin:
            self._fragments += frame.data
            return
        message = bytes(frame.data)
        if self._fragments:
            message, self._fragments = bytes(self._fragments) + message, bytearray()
        self._messages.append(message)

    def _write_pending(self) -> None:
        """Write what the parser has to send. Empty bytes are its signal for the end of the stream."""
        parts = self.protocol.data_to_send()
        if not parts or self.transport.is_closing():
            return
        self.transport.write(b"".join(parts))
        if parts[-1]:
            return
        if self.transport.can_write_eof():
            with suppress(OSError):  # the client has already gone
                self.transport.write_eof()
        else:  # TLS
            self.transport.close()

    def _ping(self) -> None:
        if not self.is_open or (self._awaiting_pong and not self._pong_may_be_held_up()):
            self.close(CloseCode.INTERNAL_ERROR, "keepalive ping timeout")
            return
        self._awaiting_pong = True
        self.protocol.send_ping(b"")
        self._write_pending()
        self._unsent_at_ping_bytes = self.transport.get_write_buffer_size()
        self._set_timer(PING_SECONDS, self._ping)

    def _pong_may_be_held_up(self) -> bool:
        """Whether the client is still reading its way to the ping, or the server its way to the pong."""
        unsent_bytes = self.transport.get_write_buffer_size()
        return unsent_bytes < self._unsent_at_ping_bytes or (not unsent_bytes and bool(self._unparsed))

    def _set_timer(self, seconds: float, callback: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        if not self.closed:
            self._timer = self.loop.call_later(seconds, callback)

    async def _wait_until(self, condition: Callable[[], bool]) -> None:
        """Wait until the condition holds or the socket has closed."""
        while not (self.closed or condition()):
            self._waiter = self.loop.create_future()
            await self._waiter

    def _wake(self) -> None:
        """Let the task look again: the request has come, or the socket has drained or closed."""
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)
