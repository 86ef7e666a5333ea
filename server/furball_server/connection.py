"""Writing to one socket without ever waiting for it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from struct import Struct

from websockets.asyncio.server import ServerConnection
from websockets.protocol import OPEN

from furball.protocol import Codec

STALLED_SECONDS = 2.0
CATCH_UP_POLL_SECONDS = 0.01

# RFC 6455's headers of a whole, unmasked frame. websockets would make a system call for each frame.
TEXT_FRAME, BINARY_FRAME = 0x81, 0x82
SHORT_FOLLOWS, LONG_FOLLOWS = 126, 127
_tiny_header, _short_header, _long_header = (Struct(form).pack for form in ("!BB", "!BBH", "!BBQ"))


@dataclass(eq=False, slots=True)
class Connection:
    """A reader may pass its backlog by one burst. It must then gain ground, or be cut off; it can resume."""

    socket: ServerConnection
    codec: Codec
    backlog_bytes: int
    batch: bool = False
    held_bytes: int = 0  # waiting for a commit
    on_cut_off: Callable[[], None] | None = None
    on_failure: Callable[[Exception], None] | None = None
    _ceiling_bytes: int = 0  # while it is past its backlog

    @property
    def behind(self) -> bool:
        return self._ceiling_bytes > 0 or self.held_bytes > self.backlog_bytes

    async def catch_up(self) -> None:
        """Take no more requests from a client until it has read the answers to its last."""
        while self.behind and not self.socket.transport.is_closing():
            await asyncio.sleep(CATCH_UP_POLL_SECONDS)
            if self.socket.transport.get_write_buffer_size() <= self.backlog_bytes:
                self._ceiling_bytes = 0

    def write(self, encoded: list[bytes]) -> None:
        transport = self.socket.transport
        if self.socket.protocol.state is not OPEN or transport.is_closing():
            return
        try:
            payloads = list(self.codec.frames(encoded)) if self.batch else encoded
            transport.write(framed(payloads, self.codec.text))
        except Exception as error:
            self.fail(error)
            return
        unsent_bytes = transport.get_write_buffer_size()
        if unsent_bytes <= self.backlog_bytes:
            self._ceiling_bytes = 0
        elif not self._ceiling_bytes:
            self._ceiling_bytes = unsent_bytes + self.backlog_bytes
            self._watch(unsent_bytes)
        elif unsent_bytes > self._ceiling_bytes:
            self._cut_off()

    def fail(self, error: Exception) -> None:
        """It has missed a message through our fault, and must resume. No other connection is the worse."""
        self.socket.transport.abort()
        if self.on_failure:
            self.on_failure(error)

    def _watch(self, unsent_bytes: int) -> None:
        self.socket.loop.call_later(STALLED_SECONDS, self._check, unsent_bytes, self._ceiling_bytes)

    def _check(self, unsent_bytes_before: int, ceiling_bytes: int) -> None:
        if ceiling_bytes != self._ceiling_bytes or self.socket.transport.is_closing():
            return
        unsent_bytes = self.socket.transport.get_write_buffer_size()
        if unsent_bytes <= self.backlog_bytes:
            self._ceiling_bytes = 0
        elif unsent_bytes < unsent_bytes_before:
            self._watch(unsent_bytes)
        else:
            self._cut_off()

    def _cut_off(self) -> None:
        self.socket.transport.abort()  # a polite close would wait behind the backlog
        if self.on_cut_off:
            self.on_cut_off()


def framed(payloads: list[bytes], text: bool) -> bytes:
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
