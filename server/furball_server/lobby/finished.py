"""Loads finished matches from the archive, and remembers the connections that still follow them."""

import msgspec

from furball_server.effects import Effects, Peer
from furball_server.journal.rows import ArchiveReader, FinishMatch
from furball_server.match.base import HostedMatch
from furball_server.match.finished_match import FinishedMatch
from furball_server.match.stored import RecoveryError

MAX_FOLLOWED = 16  # by one connection, so that a fleet's memory stays flat


class FinishedMatches:
    """Of a finished match, only its followers stay in memory between requests."""

    def __init__(self, archive: ArchiveReader) -> None:
        self.followers: dict[str, list[tuple[Peer, str | None]]] = {}  # by match; each with its seat's id
        self._archive = archive

    def find(self, match_id: str, effects: Effects) -> FinishedMatch | None:
        """Load a match with its followers. A row in `effects` is newer than any in the archive."""
        rows = (
            row for row in reversed(effects.rows) if isinstance(row, FinishMatch) and row.match == match_id
        )
        row = next(rows, None) or self._archive.finished(match_id)
        if row is None:
            return None
        try:
            match = FinishedMatch(row)
        except (RecoveryError, msgspec.DecodeError, ValueError) as error:
            self._archive.set_aside(match_id, error)
            return None
        for peer, seat in self.followers.get(match_id, ()):
            if seat is None:
                match.seating.watchers[peer] = False
            else:
                match.seating.seats[seat].peer = peer
        return match

    def save(self, match: FinishedMatch, effects: Effects) -> None:
        """Keep what a request has changed in a match that `find` gave."""
        self.keep_followers(match)
        if match.changed:
            effects.rows.append(match.to_row())

    def keep_followers(self, match: HostedMatch) -> None:
        """Remember who follows a match that is over, and move it from their `matches` to their `finished`."""
        for peer, _ in self.followers.pop(match.id, ()):
            if match.id in peer.finished:
                peer.finished.remove(match.id)
        if match.host.peer:
            match.host.peer.matches.discard(match.id)
        if followers := match.seating.followers():
            self.followers[match.id] = [(peer, seat.id if seat else None) for peer, seat in followers]
        for peer in match.seating.peers():
            peer.matches.discard(match.id)
            peer.finished.append(match.id)
            if len(peer.finished) > MAX_FOLLOWED:
                self._unfollow(peer, peer.finished[0])

    def disconnect(self, peer: Peer) -> None:
        for match_id in list(peer.finished):
            self._unfollow(peer, match_id)

    def _unfollow(self, peer: Peer, match_id: str) -> None:
        peer.finished.remove(match_id)
        if others := [follower for follower in self.followers.pop(match_id) if follower[0] is not peer]:
            self.followers[match_id] = others
