"""Finished matches, which are in the archive, and the connections that still follow them."""

from furball_server.match.finished import Finished
from furball_server.match.room import Room
from furball_server.outbox import Outbox, Peer
from furball_server.rows import Archive, Finish

MOST_FOLLOWED = 16  # by one connection, so that a fleet's memory stays flat


class Gallery:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.followers: dict[str, list[tuple[Peer, str | None]]] = {}  # each with its seat

    def find(self, match_id: str, out: Outbox) -> Finished | None:
        """The archive has yet to hear of what is in this outbox."""
        unsent = (row for row in reversed(out.rows) if isinstance(row, Finish) and row.match == match_id)
        row = next(unsent, None) or self.archive.finished(match_id)
        if row is None:
            return None
        finished = Finished(row)
        for peer, seat in self.followers.get(match_id, ()):
            if seat is None:
                finished.seating.watchers[peer] = False
            else:
                finished.seating.seats[seat].peer = peer
        return finished

    def remember(self, room: Room) -> None:
        """Keep who follows a finished match, and nothing else of it."""
        for peer, _ in self.followers.pop(room.id, ()):
            if room.id in peer.finished:
                peer.finished.remove(room.id)
        if room.creator:
            room.creator.matches.discard(room.id)
        if listeners := room.seating.listeners():
            self.followers[room.id] = [(peer, seat.id if seat else None) for peer, seat in listeners]
        for peer in room.seating.peers():
            peer.matches.discard(room.id)
            peer.finished.append(room.id)
            if len(peer.finished) > MOST_FOLLOWED:
                self.leave(peer, peer.finished[0], None)

    def leave(self, peer: Peer, match_id: str, seat: str | None) -> None:
        """With no seat, all of the peer's places. A seat's token stays good."""
        places = self.followers.pop(match_id, [])
        if staying := [(who, at) for who, at in places if who is not peer or seat not in (None, at)]:
            self.followers[match_id] = staying
        if match_id in peer.finished and not any(who is peer for who, _ in staying):
            peer.finished.remove(match_id)

    def disconnect(self, peer: Peer) -> None:
        for match_id in list(peer.finished):
            self.leave(peer, match_id, None)
