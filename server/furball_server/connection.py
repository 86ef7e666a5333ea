"""Writing to one socket without ever waiting for it."""

from dataclasses import dataclass

from websockets.asyncio.server import ServerConnection, broadcast

from furball.protocol import Codec


@dataclass(slots=True)
class Connection:
    socket: ServerConnection
    codec: Codec
    backlog_bytes: int

    def write(self, encoded: list[bytes], batch: bool) -> bool:
        """False if this cut off a reader that had fallen too far behind. It can resume."""
        transport = self.socket.transport
        for frame in self.codec.frames(encoded) if batch else encoded:
            if transport.is_closing():
                break
            broadcast((self.socket,), frame, text=self.codec.text)
            if transport.get_write_buffer_size() > self.backlog_bytes:
                transport.abort()  # a polite close would wait behind the backlog
                return False
        return True
