"""Who holds each seat of a match, and who watches it."""

from collections.abc import Collection
from dataclasses import dataclass, field

from msgspec import convert
from msgspec.structs import asdict

from furball.protocol import ErrorCode, Refusal, SeatInfo
from furball_server.credentials import fits
from furball_server.match.standing import StoredSeat
from furball_server.outbox import Peer


@dataclass(eq=False, slots=True, kw_only=True)
class Seat:
    """A client holds a seat from `join` to `leave`, connected or not."""

    id: str
    team: str
    pilot: str
    bank_seconds: float = 0  # what is left of it
    name: str | None = None
    verified: bool = False
    token_digest: bytes | None = None
    times_left: int = 0
    taken_over: bool = False  # its client missed a deadline, and has not been back
    creators: bool = False  # its client created the match
    reserved: bool = False  # for whoever held it in the match before, in a rematch
    lines_before: int = 0  # of chat, when it was taken
    faults: int = 0  # in a rated match
    fault_turn: int = 0  # of the last one
    resigned: bool = False  # it has left a rated match, which ends before anything is stored
    peer: Peer | None = None
    missed_turn: int = 0  # when it was last taken over; it matters only while connected, so is not stored
    token: str = field(default="", repr=False)  # only while connected, to answer `move`; never stored

    @property
    def held(self) -> bool:
        return self.token_digest is not None

    def vacate(self) -> None:
        self.name = self.token_digest = self.peer = None
        self.verified = self.taken_over = self.creators = self.reserved = False
        self.token = ""
        self.times_left += 1


Listener = tuple[Peer, Seat | None]


class Seating:
    __slots__ = ("seats", "watchers")

    def __init__(self, seats: list[StoredSeat]) -> None:
        self.seats = {seat.id: Seat(**asdict(seat)) for seat in seats}
        self.watchers: dict[Peer, bool] = {}  # whether each is all-seeing

    def stored(self) -> list[StoredSeat]:
        return [convert(seat, StoredSeat, from_attributes=True) for seat in self.seats.values()]

    def named(self, seat_id: str) -> Seat:
        if seat_id not in self.seats:
            raise Refusal(ErrorCode.UNKNOWN_SEAT, f"no seat {seat_id!r}: there are {', '.join(self.seats)}")
        return self.seats[seat_id]

    def flown_by(self, peer: Peer, seat_id: str) -> Seat:
        seat = self.named(seat_id)
        if seat.peer is not peer:
            raise Refusal(ErrorCode.WRONG_SEAT, f"{seat.id} is not this connection's: join or resume it")
        return seat

    def held_with(self, token: str | None, seat_id: str | None) -> Seat | None:
        """The seat that an earlier `join` with this token took."""
        seats = self.seats.values() if seat_id is None else [self.named(seat_id)]
        return next((seat for seat in seats if fits(token, seat.token_digest)), None)

    def unlocked_by(self, token: str, seat_id: str) -> Seat:
        if seat := self.held_with(token, seat_id):
            return seat
        raise Refusal(ErrorCode.WRONG_TOKEN, f"that is not the token of {seat_id}")

    def free(self, seat_id: str | None, lost: Collection[str] = ()) -> Seat:
        """The named seat, or the first free one still in the fight on the team with the fewest clients."""
        free = self.open_seats()
        if not free and seat_id is None:
            raise Refusal(ErrorCode.SEAT_TAKEN, "every seat is taken")
        if seat_id is None:
            manned = [seat.team for seat in self.seats.values() if seat.held]
            return min(map(self.named, free), key=lambda seat: (seat.id in lost, manned.count(seat.team)))
        seat = self.named(seat_id)
        if seat.id not in free:
            advice = f"try {', '.join(free)}" if free else "so is every other"
            raise Refusal(ErrorCode.SEAT_TAKEN, f"{seat.id} is taken: {advice}")
        return seat

    def open_seats(self) -> list[str]:
        return [seat.id for seat in self.seats.values() if not seat.held and not seat.reserved]

    def names(self) -> dict[str, str]:
        return {seat.id: seat.name or seat.pilot for seat in self.seats.values()}

    def seats_of(self, peer: Peer) -> list[Seat]:
        return [seat for seat in self.seats.values() if seat.peer is peer]

    def attended(self) -> bool:
        for seat in self.seats.values():
            if seat.peer:
                return True
        return bool(self.watchers)

    def listeners(self) -> list[Listener]:
        """Everyone who follows the match: once for each seat, and once for watching."""
        listeners: list[Listener] = [(seat.peer, seat) for seat in self.seats.values() if seat.peer]
        return listeners + [(peer, None) for peer in self.watchers] if self.watchers else listeners

    def peers(self) -> list[Peer]:
        return list(dict.fromkeys(peer for peer, _ in self.listeners()))

    def describe(self, ordered: Collection[str] | None) -> dict[str, SeatInfo]:
        """Only held seats say `ordered`: a pilot's silence would show that an unseen enemy is helpless."""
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
