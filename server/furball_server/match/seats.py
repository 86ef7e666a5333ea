"""Who holds each seat of a match, and who watches it."""

from collections.abc import Collection
from dataclasses import dataclass, field

from msgspec import convert
from msgspec.structs import asdict

from furball.protocol import ErrorCode, Refusal, SeatInfo
from furball_server.auth.hashing import token_matches
from furball_server.effects import Peer
from furball_server.match.stored import StoredSeatState


@dataclass(eq=False, slots=True, kw_only=True)
class SeatState:
    """One seat of a hosted match. A client holds it from `join` to `leave`, connected or not."""

    id: str
    team: str
    pilot: str  # the server's pilot, which flies the seat when it is empty or late
    bank_seconds: float = 0  # what is left of its extra time
    name: str | None = None
    verified: bool = False
    token_digest: bytes | None = None
    times_left: int = 0  # how often a client has given it up
    taken_over: bool = False  # its client missed a deadline, and has not been back
    held_by_creator: bool = False
    reserved: bool = False  # in a rematch, for whoever held it in the match before
    lines_before: int = 0  # how many chat lines had been said when it was taken
    faults: int = 0  # in a rated match
    fault_turn: int = 0  # of the last fault
    # The rest is not stored.
    resigned: bool = False  # its client has left a rated match, which then ends at once
    peer: Peer | None = None
    missed_turn: int = 0  # when it was last taken over; it matters only while connected
    token: str = field(default="", repr=False)  # only while connected, to answer `move`

    @property
    def held(self) -> bool:
        return self.token_digest is not None

    def vacate(self) -> None:
        self.name = self.token_digest = self.peer = None
        self.verified = self.taken_over = self.held_by_creator = self.reserved = False
        self.token = ""
        self.times_left += 1


Follower = tuple[Peer, SeatState | None]  # a watcher has no seat


class Seating:
    """The seats and watchers of one match. A lookup that fails raises `Refusal`."""

    __slots__ = ("seats", "watchers")

    def __init__(self, seats: list[StoredSeatState]) -> None:
        self.seats = {seat.id: SeatState(**asdict(seat)) for seat in seats}
        self.watchers: dict[Peer, bool] = {}  # whether each is all-seeing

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
        return next((seat for seat in seats if token_matches(token, seat.token_digest)), None)

    def unlock(self, token: str, seat_id: str) -> SeatState:
        """Return a seat, which must be held with this token."""
        if seat := self.find_by_token(token, seat_id):
            return seat
        raise Refusal(ErrorCode.WRONG_TOKEN, f"that is not the token of {seat_id}")

    def choose_free(self, seat_id: str | None, lost: Collection[str] = ()) -> SeatState:
        """Return the named seat if it is free. With no name, choose one on the team with the fewest clients.

        Seats in `lost`, whose aircraft are out of the fight, are chosen last.
        """
        free = self.open_seats()
        if not free and seat_id is None:
            raise Refusal(ErrorCode.SEAT_TAKEN, "every seat is taken")
        if seat_id is None:
            held_teams = [seat.team for seat in self.seats.values() if seat.held]
            return min(map(self.get, free), key=lambda seat: (seat.id in lost, held_teams.count(seat.team)))
        seat = self.get(seat_id)
        if seat.id not in free:
            advice = f"try {', '.join(free)}" if free else "so is every other"
            raise Refusal(ErrorCode.SEAT_TAKEN, f"{seat.id} is taken: {advice}")
        return seat

    def open_seats(self) -> list[str]:
        return [seat.id for seat in self.seats.values() if not seat.held and not seat.reserved]

    def names(self) -> dict[str, str]:
        """Return who flies each seat: its client's name, or else its pilot's."""
        return {seat.id: seat.name or seat.pilot for seat in self.seats.values()}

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

    def describe(self, ordered: Collection[str] | None) -> dict[str, SeatInfo]:
        """Describe the seats for a roster. `ordered` has those that have ordered, if the peer wants to know.

        Only held seats show it: a pilot that gave no order would reveal that an unseen enemy is helpless.
        """
        return {
            seat.id: SeatInfo(
                team=seat.team,
                pilot=seat.pilot,
                name=seat.name,
                verified=seat.verified,
                connected=seat.peer is not None,
                taken_over=seat.taken_over,
                faults=seat.faults,
                ordered=seat.id in ordered if seat.held and ordered is not None else None,
            )
            for seat in self.seats.values()
        }
