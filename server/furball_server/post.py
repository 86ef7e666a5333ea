"""When a message may leave: after the rows that it tells of, and after its connection's earlier messages."""

from collections import defaultdict

from furball.protocol import Matches, Reply, Standings
from furball_server.connection import Connection
from furball_server.encoding import encode
from furball_server.journal.writer import Group, Writer
from furball_server.outbox import Outbox, Peer


def post(out: Outbox, connections: dict[Peer, Connection], writer: Writer) -> None:
    """Send each message of an outbox whose rows the writer has, or leave it with the group that it awaits."""
    ready: defaultdict[Connection, list[bytes]] = defaultdict(list)
    for index, (peer, message) in enumerate(out.messages):
        connection = connections.get(peer)
        if connection is None:
            continue
        connection.batch = peer.wants_batches
        try:
            parts = encode(message, connection.codec)
        except Exception as error:
            connection.fail(error)
            continue
        has_rows = out.rows and index not in out.rowless
        group = writer.gathering if has_rows else _awaited(message, connection, writer)
        if group is None:
            ready[connection] += parts
            continue
        group.held[connection] += parts
        for part in parts:
            connection.held_bytes += len(part)
            group.size_bytes += len(part)
    for connection, encoded in ready.items():
        connection.write(encoded)


def release(group: Group) -> None:
    for connection, encoded in group.held.items():
        connection.held_bytes -= sum(map(len, encoded))
        connection.write(encoded)


def _awaited(message: Reply, connection: Connection, writer: Writer) -> Group | None:
    match_id = getattr(message, "match", None)
    for group in (writer.gathering, writer.writing):
        if (
            group
            and group.matches
            and (
                connection in group.held
                or match_id in group.matches
                or isinstance(message, Matches | Standings)
            )
        ):
            return group
    return None
