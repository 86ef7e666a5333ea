"""Encodes outgoing messages, and holds each one until the rows that it depends on are committed."""

from collections import defaultdict

from msgspec import Raw
from msgspec.structs import replace

from furball.protocol import (
    MAX_FRAME_BYTES,
    Codec,
    Delta,
    Events,
    Matches,
    Recalled,
    Reply,
    Snapshot,
    Standings,
)
from furball.protocol.codec import split_by_size
from furball_server.effects import Effects, Peer
from furball_server.journal.writer import CommitGroup, JournalWriter
from furball_server.net.connection import Connection
from furball_server.scheduler import Scheduler

ENVELOPE_BYTES = 1024  # more than an `events` message needs around its events

EncodedMessages = defaultdict[Connection, list[bytes]]


class SendQueue:
    """A message leaves after the rows that it tells of, and after its connection's earlier messages."""

    def __init__(
        self, connections: dict[Peer, Connection], writer: JournalWriter, scheduler: Scheduler
    ) -> None:
        self._connections = connections
        self._writer = writer
        self._scheduler = scheduler
        self._ready: EncodedMessages = defaultdict(list)
        self._held = defaultdict[CommitGroup, EncodedMessages](lambda: defaultdict(list))

    def add(self, effects: Effects) -> None:
        """Keep each message for `flush` or for a commit. The writer must already have `effects.rows`."""
        for index, (peer, message) in enumerate(effects.messages):
            connection = self._connections.get(peer)
            if connection is None or connection.socket.closed:
                continue
            connection.batch = peer.wants_batches
            try:
                parts = encode_reply(message, connection.codec)
            except Exception as error:
                connection.fail(error)
                continue
            has_rows = effects.rows and index not in effects.without_rows
            group = self._writer.pending if has_rows else self._group_to_wait_for(message, connection)
            (self._ready if group is None else self._held[group])[connection] += parts
            connection.hold(sum(map(len, parts)))

    def flush(self) -> None:
        """Send the messages that wait for no commit."""
        if self._ready:
            ready, self._ready = self._ready, defaultdict(list)
            for connection, encoded in ready.items():
                connection.write(encoded)

    def release(self, group: CommitGroup) -> None:
        """Send the messages that were held for a group, which is now committed, at their readers' cost."""
        scheduler = self._scheduler
        now = scheduler.cpu_clock()
        for connection, encoded in self._held.pop(group, {}).items():
            connection.write(encoded)
            started, now = now, scheduler.cpu_clock()
            scheduler.charge(connection.account.requests, now - started)

    def _group_to_wait_for(self, message: Reply, connection: Connection) -> CommitGroup | None:
        """Find the latest uncommitted group that a message with no rows of its own must follow."""
        match_id = getattr(message, "match", None)
        for group in self._writer.uncommitted():
            if (
                connection in self._held.get(group, ())
                or match_id in group.matches
                or isinstance(message, Matches | Standings)  # these tell of any match
            ):
                return group
        return None


def encode_reply(message: Reply, codec: Codec) -> list[bytes]:
    """Encode a message. If a turn is too big for a frame, its events go first, in `events` messages."""
    encoded = codec.encode(message)
    if len(encoded) <= MAX_FRAME_BYTES or not isinstance(message, Delta | Snapshot | Recalled):
        return [encoded]
    envelope = Events(match=message.match, seat=message.seat, turn=message.turn, events=[])
    events = codec.split_array(codec.encode(message.events))
    parts = split_by_size(map(bytes, events), MAX_FRAME_BYTES - ENVELOPE_BYTES)
    ahead = [replace(envelope, events=Raw(codec.array(part))) for part in parts]
    return [codec.encode(part) for part in (*ahead, replace(message, events=[]))]
