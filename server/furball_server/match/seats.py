"""Who holds each seat of a match, and who watches it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import convert
from msgspec.structs import asdict

from furball.protocol import ErrorCode, Refusal, SeatInfo
from furball_server.auth.hashing import digest, token_matches
from furball_server.auth.identity import Identity
from furball_server.effects import Peer
from furball_server.match.stored import StoredSeatState

MAX_TOKENS = 8  # of one seat: its first, and the latest others
MAX_FLYERS = 8


class SeatPilots(NamedTuple):
    """The server's pilots for one seat of a new match, as `SeatState` explains them."""

    pilot: str
    wingman: str | None = None


@dataclass(eq=False, slots=True, kw_only=True)
class SeatState:
    """One seat of a hosted match. A player holds it from `join` to `leave`, connected or not."""

    id: str
    team: str
    pilot: str  # the server's pilot, which flies the seat when it is empty or late
    wingman: str | None = None  # flies it in place of `pilot` while it is empty and a teammate's is held
    bank_seconds: float = 0  # what is left of its extra time
    name: str | None = None
    verified: bool = False
    holder: Identity | None = None  # whose it is, or for whom it is reserved
    flyers: list[Identity] = field(default_factory=list)  # others who have flown it, and the holder elsewhere
    token_digests: list[bytes] = field(default_factory=list)  # any of these tokens proves that it is yours
    times_left: int = 0  # how often a client has given it up
    taken_over: bool = False  # its client missed a deadline, and has not been back
    reserved: bool = False  # in a rematch, for whoever held it in the match before
    lines_before: int = 0  # how many chat lines had been said when it was taken
    faults: int = 0  # in a rated match
    fault_turn: int = 0  # of the last fault
    first_missed_turn: int | None = None  # its client has given no order since it missed this turn
    # The rest is not stored.
    resigned: bool = False  # its client has left a rated match, which then ends at once
    peer: Peer | None = None
    missed_turn: int = 0  # when it was last taken over; it matters only while connected
    token: str = field(default="", repr=False)  # only while connected, to answer `move`

    @property
    def held(self) -> bool:
        return self.holder is not None and not self.reserved

    def belongs_to(self, identity: Identity | None) -> bool:
        return self.holder is not None and identity is not None and self.holder.player == identity.player

    def is_owned_by(self, peer: Peer) -> bool:
        return peer.is_player(self.holder)

    def identities(self) -> list[Identity]:
        return [self.holder, *self.flyers] if self.holder else []

    def has_token(self, token: str | None) -> bool:
        return any(token_matches(token, expected) for expected in self.token_digests)

    def add_token(self, token: str) -> bool:
        """Let one more token prove the seat. Return whether it is new."""
        if self.has_token(token):
            return False
        first, others = self.token_digests[:1], self.token_digests[1:]
        self.token_digests = [*first, *others[2 - MAX_TOKENS :], digest(token)]
        return True

    def add_flyer(self, identity: Identity) -> bool:
        """Note someone who flies the seat. Return whether they are new."""
        is_known = identity.local_guest or any(known.covers(identity) for known in self.identities())
        if is_known or len(self.flyers) >= MAX_FLYERS:
            return False
        self.flyers = [*self.flyers, identity]
        return True

    def take_over_from(self, old: "SeatState") -> None:
        """Seat the player of another seat here, with their tokens and their connection."""
        self.name, self.verified, self.holder, self.flyers = old.name, old.verified, old.holder, old.flyers
        self.token_digests, self.peer, self.token = old.token_digests, old.peer, old.token

    def vacate(self) -> None:
        self.name = self.holder = self.peer = self.first_missed_turn = None
        self.verified = self.taken_over = self.reserved = False
        self.flyers, self.token_digests, self.token = [], [], ""
        self.times_left += 1


Follower = tuple[Peer, SeatState | None]  # a watcher has no seat


class Seating:
    """The seats and watchers of one match. A lookup that fails raises `Refusal`."""

    __slots__ = ("all_seeing", "seats", "watchers")

    def __init__(self, seats: list[StoredSeatState]) -> None:
        self.seats = {seat.id: SeatState(**asdict(seat)) for seat in seats}
        self.watchers: dict[Peer, bool] = {}  # whether each is all-seeing
        self.all_seeing: dict[Peer, Identity] = {}  # as each was when it began to watch

    def to_stored(self) -> list[StoredSeatState]:
        return [convert(seat, StoredSeatState, from_attributes=True) for seat in self.seats.values()]

    def get(self, seat_id: str) -> SeatState:
        if seat_id not in self.seats:
            raise Refusal(ErrorCode.UNKNOWN_SEAT, f"no seat {seat_id!r}: there are {', '.join(self.seats)}")
        return self.seats[seat_id]

    def flown_by(self, peer: Peer, seat_id: str) -> SeatState:
        """Return a seat, which must be connected to this peer."""
        seat = self.get(seat_id)
        if seat.peer is not peer:
            raise Refusal(ErrorCode.WRONG_SEAT, f"{seat.id} is not this connection's: join or resume it")
        return seat

    def find_by_token(self, token: str | None, seat_id: str | None) -> SeatState | None:
        """Find the seat that is held with this token. With a `seat_id`, look only at that one."""
        seats = self.seats.values() if seat_id is None else [self.get(seat_id)]
        return next((seat for seat in seats if seat.has_token(token)), None)

    def owned_by(self, peer: Peer, seat_id: str | None = None) -> list[SeatState]:
        """Return the seats of a peer's player, reserved ones too. With a `seat_id`, look only at that one."""
        seats = self.seats.values() if seat_id is None else [self.get(seat_id)]
        return [seat for seat in seats if seat.is_owned_by(peer)]

    def unlock(self, peer: Peer, token: str | None, seat_id: str | None) -> SeatState:
        """Return the seat of a token or, with none, a seat that is the peer's own or that it flies."""
        if token is not None:
            if seat := self.find_by_token(token, seat_id):
                return seat
            raise Refusal(ErrorCode.WRONG_TOKEN, f"that is not the token of {seat_id or 'any seat'}")
        flown = [seat for seat in self.seats_of(peer) if seat_id in (None, seat.id)]
        if seats := self.owned_by(peer, seat_id) or flown:
            return seats[0]
        problem = f"{seat_id} is not yours" if seat_id else "you have no seat in this match"
        raise Refusal(ErrorCode.WRONG_TOKEN, problem)

    def has_seat(self, peer: Peer) -> bool:
        return any(seat.peer is peer or seat.is_owned_by(peer) for seat in self.seats.values())

    def acts_for(self, peer: Peer, identity: Identity | None) -> bool:
        """Whether a peer is this player, or flies one of their seats."""
        return peer.is_player(identity) or any(seat.belongs_to(identity) for seat in self.seats_of(peer))

    def free_seats(self, seat_id: str | None, lost: Collection[str] = ()) -> list[SeatState]:
        """Return the named seat if it is free. With no name, return all the free ones, the best first.

        That is one on the team with the fewest clients. Seats in `lost`, out of the fight, come last.
        """
        free = self.open_seats()
        if not free and seat_id is None:
            raise Refusal(ErrorCode.SEAT_TAKEN, "every seat is taken")
        if seat_id is None:
            held_teams = [seat.team for seat in self.held()]
            return sorted(
                map(self.get, free), key=lambda seat: (seat.id in lost, held_teams.count(seat.team))
            )
        seat = self.get(seat_id)
        if seat.id not in free:
            advice = f"try {', '.join(free)}" if free else "so is every other"
            raise Refusal(ErrorCode.SEAT_TAKEN, f"{seat.id} is taken: {advice}")
        return [seat]

    def held(self) -> list[SeatState]:
        return [seat for seat in self.seats.values() if seat.held]

    def open_seats(self) -> list[str]:
        return [seat.id for seat in self.seats.values() if seat.holder is None]

    def pilot_of(self, seat: SeatState) -> str:
        """Return the server's pilot that flies a seat, or would if its client were late."""
        if seat.wingman and not seat.held:
            for other in self.seats.values():
                if other.team == seat.team and other.held:
                    return seat.wingman
        return seat.pilot

    def names(self) -> dict[str, str]:
        """Return who flies each seat: its client's name, or else its pilot's."""
        return {seat.id: seat.name or self.pilot_of(seat) for seat in self.seats.values()}

    def verified(self) -> list[str]:
        return [seat.id for seat in self.seats.values() if seat.verified]

    def add_watcher(self, peer: Peer, all_seeing: bool) -> None:
        self.all_seeing.pop(peer, None)
        self.watchers[peer] = all_seeing
        if all_seeing:
            self.all_seeing[peer] = peer.identity

    def remove_watcher(self, peer: Peer) -> None:
        self.watchers.pop(peer, None)
        self.all_seeing.pop(peer, None)

    def seats_of(self, peer: Peer) -> list[SeatState]:
        return [seat for seat in self.seats.values() if seat.peer is peer]

    def anyone_connected(self) -> bool:
        for seat in self.seats.values():
            if seat.peer:
                return True
        return bool(self.watchers)

    def followers(self) -> list[Follower]:
        """Return everyone who is connected: once for each seat that they fly, and once if they watch."""
        followers: list[Follower] = [(seat.peer, seat) for seat in self.seats.values() if seat.peer]
        return followers + [(peer, None) for peer in self.watchers] if self.watchers else followers

    def peers(self) -> list[Peer]:
        """Return everyone who is connected, once each."""
        return list(dict.fromkeys(peer for peer, _ in self.followers()))

    def describe(
        self, peer: Peer, host: Identity | None, ordered: Collection[str] | None
    ) -> dict[str, SeatInfo]:
        """Describe the seats for a roster. `ordered` has those that have ordered, if the peer wants to know.

        Only held seats show it: a pilot that gave no order would reveal that an unseen enemy is helpless.
        """
        return {
            seat.id: SeatInfo(
                team=seat.team,
                pilot=self.pilot_of(seat),
                name=seat.name,
                verified=seat.verified,
                connected=seat.peer is not None,
                taken_over=seat.taken_over,
                faults=seat.faults,
                first_missed_turn=seat.first_missed_turn,
                ordered=seat.id in ordered if seat.held and ordered is not None else None,
                reserved=seat.reserved,
                host=seat.belongs_to(host),
                yours=seat.peer is peer or seat.is_owned_by(peer),
            )
            for seat in self.seats.values()
        }
