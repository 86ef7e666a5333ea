"""A websocket that can hand over a message as it arrives, which costs far less than waking a task."""

from collections.abc import Callable

from websockets.asyncio.server import ServerConnection
from websockets.frames import BINARY, CONT, TEXT, Frame
from websockets.protocol import Event


class Socket(ServerConnection):
    _take: Callable[[bytes], bool] | None = None  # only while no earlier message is queued

    async def next_declined(self, take: Callable[[bytes], bool]) -> bytes:
        """Offer messages to `take`, in order, and return the first that it declines or cannot be offered."""
        self._take = take
        try:
            return await self.recv(decode=False)
        finally:
            self._take = None

    def process_event(self, event: Event) -> None:
        if self._take and type(event) is Frame and event.opcode in (BINARY, TEXT, CONT):
            if event.fin and event.opcode is not CONT and self._take(bytes(event.data)):
                return
            self._take = None
        super().process_event(event)
