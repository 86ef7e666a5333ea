"""Writes to one websocket without waiting for it, and closes it if its reader falls too far behind."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from struct import Struct

from furball.protocol import Codec
from furball_server.net.client_socket import ClientSocket

STALLED_SECONDS = 2.0
CATCH_UP_POLL_SECONDS = 0.01

# RFC 6455's headers of a whole, unmasked frame. websockets would make a system call for each frame.
TEXT_FRAME, BINARY_FRAME = 0x81, 0x82
SHORT_FOLLOWS, LONG_FOLLOWS = 126, 127
_tiny_header, _short_header, _long_header = (Struct(form).pack for form in ("!BB", "!BBH", "!BBQ"))


@dataclass(eq=False, slots=True)
class Connection:
    """The sending side of a websocket.

    One write may take the unsent bytes past `backlog_bytes`. The connection is then closed unless they shrink
    every `STALLED_SECONDS`, and at once if they grow by another `backlog_bytes`. The client can resume.
    """

    socket: ClientSocket
    codec: Codec
    backlog_bytes: int
    batch: bool = False
    held_bytes: int = 0  # waiting in the send queue for a commit
    on_cut_off: Callable[[], None] | None = None
    on_failure: Callable[[Exception], None] | None = None
    _ceiling_bytes: int = 0  # the most unsent bytes allowed while it is past its backlog; otherwise 0

    @property
    def behind(self) -> bool:
        return self._ceiling_bytes > 0 or self.held_bytes > self.backlog_bytes

    async def catch_up(self) -> None:
        """Wait until the backlog is within its limit, or the socket is closing."""
        while self.behind and not self.socket.transport.is_closing():
            await asyncio.sleep(CATCH_UP_POLL_SECONDS)
            if self.socket.transport.get_write_buffer_size() <= self.backlog_bytes:
                self._ceiling_bytes = 0

    def write(self, encoded: list[bytes]) -> None:
        """Send encoded messages in one write."""
        transport = self.socket.transport
        if not self.socket.is_open:
            return
        try:
            payloads = list(self.codec.frames(encoded)) if self.batch else encoded
            transport.write(websocket_frames(payloads, self.codec.text))
        except Exception as error:
            self.fail(error)
            return
        unsent_bytes = transport.get_write_buffer_size()
        if unsent_bytes <= self.backlog_bytes:
            self._ceiling_bytes = 0
        elif not self._ceiling_bytes:
            self._ceiling_bytes = unsent_bytes + self.backlog_bytes
            self._check_later(unsent_bytes)
        elif unsent_bytes > self._ceiling_bytes:
            self._cut_off()

    def fail(self, error: Exception) -> None:
        """Drop the connection after an error in the server. It has missed a message, so it must resume."""
        self.socket.transport.abort()
        if self.on_failure:
            self.on_failure(error)

    def _check_later(self, unsent_bytes: int) -> None:
        self.socket.loop.call_later(STALLED_SECONDS, self._check_progress, unsent_bytes, self._ceiling_bytes)

    def _check_progress(self, unsent_bytes_before: int, ceiling_bytes: int) -> None:
        if ceiling_bytes != self._ceiling_bytes or self.socket.transport.is_closing():
            return
        unsent_bytes = self.socket.transport.get_write_buffer_size()
        if unsent_bytes <= self.backlog_bytes:
            self._ceiling_bytes = 0
        elif unsent_bytes < unsent_bytes_before:
            self._check_later(unsent_bytes)
        else:
            self._cut_off()

    def _cut_off(self) -> None:
        self.socket.transport.abort()  # a close frame would wait behind the backlog
        if self.on_cut_off:
            self.on_cut_off()


def websocket_frames(payloads: list[bytes], text: bool) -> bytes:
    """Put each payload in a websocket frame, and join the frames."""
    kind = TEXT_FRAME if text else BINARY_FRAME
    parts: list[bytes] = []
    for payload in payloads:
        size = len(payload)
        if size < SHORT_FOLLOWS:
            parts += _tiny_header(kind, size), payload
        elif size < 1 << 16:
            parts += _short_header(kind, SHORT_FOLLOWS, size), payload
        else:
            parts += _long_header(kind, LONG_FOLLOWS, size), payload
    return b"".join(parts)
