"""What open and finished matches have in common: terms, seats, watchers and chat."""

import hmac
from abc import ABC, abstractmethod
from enum import StrEnum

from furball.protocol import ErrorCode, MatchInfo, Peeked, Refusal, RequestId, Roster, Seated
from furball.secret import commitment
from furball_server.credentials import password_fits
from furball_server.match.seating import Seat, Seating
from furball_server.match.standing import STANDING_FORMAT, Standing, StoredClock
from furball_server.outbox import Outbox, Peer

PILOT_SEED_BYTES = 4


class State(StrEnum):
    WAITING = "waiting"
    PLAYING = "playing"
    OVER = "over"


class Room(ABC):
    """Whatever changes the standing sets `changed`, and the lobby then saves it."""

    __slots__ = ("changed", "chat", "creator", "id", "scenario", "seating", "secret", "state", "terms")

    def __init__(self, match_id: str, standing: Standing, state: State) -> None:
        self.id = match_id
        self.state = state
        self.terms = standing.terms
        self.scenario = standing.scenario
        self.secret = standing.secret
        self.seating = Seating(standing.seats)
        self.chat = list(standing.chat)
        self.creator: Peer | None = None
        self.changed = False

    @abstractmethod
    def info(self) -> MatchInfo: ...

    @abstractmethod
    def roster(self, peer: Peer, now: float, request_id: RequestId | None = None) -> Roster: ...

    @abstractmethod
    def peek(self, seat: Seat, request_id: RequestId | None, now: float) -> Peeked: ...

    @abstractmethod
    def free_seat(self, seat_id: str | None) -> Seat:
        """The seat that a newcomer would get."""

    @abstractmethod
    def hand_back(self, seat: Seat, now: float) -> None:
        """The seat's client is here, so its pilot stands down."""

    @abstractmethod
    def catch_up(
        self, peer: Peer, seat: Seat | None, request_id: RequestId | None, now: float, out: Outbox
    ) -> None:
        """A snapshot for a seat or a watcher, and the result if there is one."""

    @property
    def commitment(self) -> str:
        return commitment(self.secret)

    @property
    def lines_said(self) -> int:
        return self.chat[-1].number if self.chat else 0

    def seed_of(self, seat: Seat) -> int:
        """New after each `leave`, or a player could sit in an enemy seat, go, and foresee its pilot."""
        salt = f"pilot seed {seat.id} {seat.times_left}".encode()
        return int.from_bytes(hmac.digest(self.secret, salt, "sha256")[:PILOT_SEED_BYTES])

    def seated(self, seat: Seat, request_id: RequestId | None) -> Seated:
        seed = self.seed_of(seat)
        return Seated(
            id=request_id,
            match=self.id,
            seat=seat.id,
            token=seat.token,
            seed=seed,
            commitment=self.commitment,
        )

    def send_roster(self, now: float, out: Outbox, but: Peer | None = None) -> None:
        for peer in self.seating.peers():
            if peer is not but:
                out.send(peer, self.roster(peer, now))

    def check_password(self, password: str | None) -> None:
        if not (expected := self.terms.password_hash):
            return
        if not password:
            raise Refusal(ErrorCode.WRONG_PASSWORD, "the match needs a password")
        if not password_fits(password, expected):
            raise Refusal(ErrorCode.WRONG_PASSWORD, "wrong password")

    def standing(self, clock: StoredClock | None = None) -> Standing:
        return Standing(
            format=STANDING_FORMAT,
            terms=self.terms,
            scenario=self.scenario,
            secret=self.secret,
            seats=self.seating.stored(),
            chat=self.chat,
            clock=clock,
        )


def match_over() -> Refusal:
    return Refusal(ErrorCode.MATCH_OVER, "the match is over")
