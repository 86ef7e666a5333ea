"""A websocket that can hand over a message as it arrives, which costs far less than waking a task."""

from collections.abc import Callable

from websockets.asyncio.server import ServerConnection
from websockets.frames import BINARY, CONT, TEXT, Frame, apply_mask  # type: ignore[attr-defined]
from websockets.protocol import OPEN, Event

from furball_server.connection import BINARY_FRAME, LONG_FOLLOWS, SHORT_FOLLOWS, TEXT_FRAME

MASKED = 0x80
MASK_BYTES = 4
LONGEST_LONE_BYTES = 1024  # no server's limit on a frame is lower


def _header(kind: int, size: int) -> bytes:
    """A client's, up to its mask, with the length in as few bytes as RFC 6455 demands."""
    if size < SHORT_FOLLOWS:
        return bytes((kind, MASKED | size))
    if size < 1 << 16:
        return bytes((kind, MASKED | SHORT_FOLLOWS)) + size.to_bytes(2)
    return bytes((kind, MASKED | LONG_FOLLOWS)) + size.to_bytes(8)


def _lone_headers() -> dict[int, tuple[tuple[bytes, bytes], int]]:
    """By the length of a read: how it starts if it is just one whole message, and where its mask then is."""
    lone = {}
    for size in range(LONGEST_LONE_BYTES + 1):
        binary, text = _header(BINARY_FRAME, size), _header(TEXT_FRAME, size)
        lone[len(binary) + MASK_BYTES + size] = (binary, text), len(binary)
    return lone


LONE_HEADERS = _lone_headers()


class Socket(ServerConnection):
    _take: Callable[[bytes], bool] | None = None  # only while no earlier message is queued
    _unparsed_bytes = 0  # of frames that websockets has only a part of

    async def next_declined(self, take: Callable[[bytes], bool]) -> bytes:
        """Offer messages to `take`, in order, and return the first that it declines or cannot be offered."""
        self._take = take
        try:
            return await self.recv(decode=False)
        finally:
            self._take = None

    def data_received(self, data: bytes) -> None:
        """Most reads are one short message. websockets parses all the others, and judges every fault."""
        if self._take and not self._unparsed_bytes and (lone := LONE_HEADERS.get(len(data))):
            headers, mask_at = lone
            if data.startswith(headers) and self.protocol.state is OPEN:
                start = mask_at + MASK_BYTES
                if self._take(apply_mask(data[start:], data[mask_at:start])):
                    return
        if self.request is not None:
            self._unparsed_bytes += len(data)
        super().data_received(data)

    def process_event(self, event: Event) -> None:
        if type(event) is Frame:
            size = len(event.data)
            self._unparsed_bytes -= len(_header(BINARY_FRAME, size)) + MASK_BYTES + size
            if self._take and event.opcode in (BINARY, TEXT, CONT):
                if event.fin and event.opcode is not CONT and self._take(bytes(event.data)):
                    return
                self._take = None
        super().process_event(event)
