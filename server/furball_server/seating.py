"""Who holds each seat of a match, and who watches it."""

from collections.abc import Collection
from dataclasses import dataclass

from furball.protocol import ErrorCode, Refusal, SeatInfo
from furball_server.credentials import fits
from furball_server.outbox import Peer


@dataclass(eq=False, slots=True)
class Seat:
    """A client holds a seat from `join` to `leave`, connected or not."""

    id: str
    team: str
    pilot: str
    name: str | None = None
    token_digest: bytes | None = None
    peer: Peer | None = None
    times_left: int = 0

    @property
    def held(self) -> bool:
        return self.token_digest is not None

    def vacate(self) -> None:
        self.name = self.token_digest = self.peer = None
        self.times_left += 1


class Seating:
    __slots__ = ("seats", "watchers")

    def __init__(self, seats: list[Seat]) -> None:
        self.seats = {seat.id: seat for seat in seats}
        self.watchers: dict[Peer, None] = {}  # a set that keeps its order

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

    def free(self, seat_id: str | None) -> Seat:
        """The named seat, or the first free one on the team that has the fewest clients."""
        if seat_id is not None:
            seat = self.named(seat_id)
            if seat.held:
                raise Refusal(ErrorCode.SEAT_TAKEN, f"{seat.id} is taken: try {', '.join(self.open_seats())}")
            return seat
        # A full match has started, so one that still takes joins has a free seat.
        manned = [seat.team for seat in self.seats.values() if seat.held]
        return min(map(self.named, self.open_seats()), key=lambda seat: manned.count(seat.team))

    def open_seats(self) -> list[str]:
        return [seat.id for seat in self.seats.values() if not seat.held]

    def seats_of(self, peer: Peer) -> list[Seat]:
        return [seat for seat in self.seats.values() if seat.peer is peer]

    def listeners(self) -> list[tuple[Peer, Seat | None]]:
        """Everyone who follows the match: once for each seat, and once for watching."""
        listeners: list[tuple[Peer, Seat | None]] = [
            (seat.peer, seat) for seat in self.seats.values() if seat.peer
        ]
        return listeners + [(peer, None) for peer in self.watchers]

    def peers(self) -> list[Peer]:
        return list(dict.fromkeys(peer for peer, _ in self.listeners()))

    def describe(self, ordered: Collection[str] | None) -> dict[str, SeatInfo]:
        """Only held seats say `ordered`: a pilot's silence would show that an unseen enemy is helpless."""
        return {
            seat.id: SeatInfo(
                team=seat.team,
                pilot=seat.pilot,
                name=seat.name,
                connected=seat.peer is not None,
                ordered=seat.id in ordered if seat.held and ordered is not None else None,
            )
            for seat in self.seats.values()
        }
