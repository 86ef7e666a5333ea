"""Who has the host's powers in a match. `succession` passes them on."""

from dataclasses import dataclass
from math import inf

from furball_server.auth.identity import Identity
from furball_server.effects import Peer
from furball_server.match.seats import Seating, SeatState
from furball_server.match.stored import StoredHost


@dataclass(eq=False, slots=True, kw_only=True)
class Host:
    """The host of a match, who at first is its creator. A quick or rated match has neither."""

    identity: Identity | None = None
    name: str | None = None
    creator: Identity | None = None  # until they leave; they are the host again whenever they come back
    inherited: bool = False  # the powers were passed on, and their holder has not used them yet
    # The rest is not stored.
    peer: Peer | None = None  # the connection that last used the powers, while it lasts
    away_since: float = inf
    passes_at: float = inf  # when the powers go to someone else

    def to_stored(self) -> StoredHost:
        return StoredHost(
            identity=self.identity, name=self.name, creator=self.creator, inherited=self.inherited
        )

    def holds(self, seat: SeatState) -> bool:
        return seat.belongs_to(self.identity)

    def includes(self, peer: Peer, seating: Seating) -> bool:
        """Whether a peer has the host's powers."""
        return peer is self.peer or seating.acts_for(peer, self.identity)

    def is_present(self, seating: Seating) -> bool:
        return self.peer is not None or any(seating.acts_for(peer, self.identity) for peer in seating.peers())
