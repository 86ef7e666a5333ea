"""Writes to one websocket without waiting for it, and closes it if its reader falls too far behind."""

from collections.abc import Callable
from dataclasses import dataclass
from struct import Struct

from furball.protocol import Codec
from furball_server.net.accounts import Account
from furball_server.net.client_socket import ClientSocket

STALLED_SECONDS = 2.0

# RFC 6455's headers of a whole, unmasked frame. websockets would make a system call for each frame.
TEXT_FRAME, BINARY_FRAME = 0x81, 0x82
SHORT_FOLLOWS, LONG_FOLLOWS = 126, 127
_tiny_header, _short_header, _long_header = (Struct(form).pack for form in ("!BB", "!BBH", "!BBQ"))


@dataclass(eq=False, slots=True)
class Connection:
    """The sending side of a websocket.

    One write may take the unsent bytes past `backlog_bytes`. The connection is then closed unless they shrink
    every `STALLED_SECONDS`, and at once if they grow by another `backlog_bytes`. So is one that has unsent
    bytes and gets more while its client's or the server's backlog is twice its limit. The client can resume.
    """

    socket: ClientSocket
    codec: Codec
    backlog_bytes: int
    account: Account
    batch: bool = False
    held_bytes: int = 0  # waiting in the send queue
    unsent_bytes: int = 0  # in the transport, when last counted
    on_room: Callable[[], None] | None = None  # it may no longer be `behind`
    on_cut_off: Callable[[], None] | None = None
    on_failure: Callable[[Exception], None] | None = None
    _ceiling_bytes: int = 0  # the most unsent bytes allowed while it is past its backlog; otherwise 0

    @property
    def behind(self) -> bool:
        """Whether its requests must wait. They never do while it has no backlog of its own."""
        own_bytes = self.held_bytes + self.unsent_bytes
        return own_bytes > 0 and (own_bytes > self.backlog_bytes or self._shared_backlog_exceeds(1))

    def move_to(self, account: Account) -> None:
        """Count its backlog as another client's."""
        own_bytes = self.held_bytes + self.unsent_bytes
        self.account.backlog.size_bytes -= own_bytes
        account.backlog.size_bytes += own_bytes
        self.account = account

    def hold(self, size_bytes: int) -> None:
        """Count bytes that are to be passed to `write` later."""
        self.held_bytes += size_bytes
        self._add_to_shared_backlogs(size_bytes)

    def write(self, encoded: list[bytes]) -> None:
        """Send held messages in one write."""
        self.hold(-sum(map(len, encoded)))
        if self.unsent_bytes and self._shared_backlog_exceeds(2):
            self._cut_off()
        if self.socket.is_open:
            try:
                payloads = list(self.codec.frames(encoded)) if self.batch else encoded
                self.socket.transport.write(websocket_frames(payloads, self.codec.text))
            except Exception as error:
                self.fail(error)
        self.count_unsent()

    def count_unsent(self) -> None:
        """Bring `unsent_bytes` up to date, and act on it."""
        unsent_bytes = 0 if self.socket.closed else self.socket.transport.get_write_buffer_size()
        if unsent_bytes != self.unsent_bytes:
            self._add_to_shared_backlogs(unsent_bytes - self.unsent_bytes)
            self.unsent_bytes = unsent_bytes
        if unsent_bytes <= self.backlog_bytes:
            self._ceiling_bytes = 0
            if self.on_room:
                self.on_room()
        elif not self._ceiling_bytes:
            self._ceiling_bytes = unsent_bytes + self.backlog_bytes
            self._check_later()
        elif unsent_bytes > self._ceiling_bytes:
            self._cut_off()

    def fail(self, error: Exception) -> None:
        """Drop the connection after an error in the server. It has missed a message, so it must resume."""
        self.socket.transport.abort()
        if self.on_failure:
            self.on_failure(error)

    def _add_to_shared_backlogs(self, size_bytes: int) -> None:
        self.account.backlog.size_bytes += size_bytes
        self.account.server_backlog.size_bytes += size_bytes

    def _shared_backlog_exceeds(self, times: int) -> bool:
        client, server = self.account.backlog, self.account.server_backlog
        return (
            client.size_bytes > times * client.limit_bytes or server.size_bytes > times * server.limit_bytes
        )

    def _check_later(self) -> None:
        self.socket.loop.call_later(
            STALLED_SECONDS, self._check_progress, self.unsent_bytes, self._ceiling_bytes
        )

    def _check_progress(self, unsent_bytes_before: int, ceiling_bytes: int) -> None:
        self.count_unsent()
        if ceiling_bytes != self._ceiling_bytes:
            return
        if self.unsent_bytes < unsent_bytes_before:
            self._check_later()
        else:
            self._cut_off()

    def _cut_off(self) -> None:
        if self.socket.transport.is_closing():
            return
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
