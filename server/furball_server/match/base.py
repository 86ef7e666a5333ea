"""What open and finished matches have in common: options, seats, watchers and chat."""

import hmac
from abc import ABC, abstractmethod
from enum import StrEnum

from msgspec.structs import asdict

from furball.dice_secret import commitment
from furball.protocol import ErrorCode, MatchInfo, Peeked, Refusal, RequestId, Roster, Seated
from furball_server.auth.hashing import password_matches
from furball_server.effects import Effects, Peer
from furball_server.match.host import Host
from furball_server.match.seats import Seating, SeatState
from furball_server.match.stored import STORED_MATCH_FORMAT, MatchOptions, StoredClock, StoredMatch

PILOT_SEED_BYTES = 4


class MatchState(StrEnum):
    WAITING = "waiting"
    PLAYING = "playing"
    OVER = "over"


class HostedMatch(ABC):
    """A match on this server.

    Code that changes what `to_stored` returns sets `changed`, so that it is saved.
    """

    __slots__ = (
        "changed",
        "chat",
        "earlier_dice",
        "host",
        "id",
        "kicked",
        "options",
        "past_access",
        "scenario",
        "seating",
        "secret",
        "state",
    )

    def __init__(self, match_id: str, stored: StoredMatch, state: MatchState) -> None:
        self.id = match_id
        self.state = state
        self.options = stored.options
        self.scenario = stored.scenario
        self.secret, self.earlier_dice = stored.secret, stored.earlier_dice
        self.seating = Seating(stored.seats)
        self.chat = list(stored.chat)
        self.host = Host(**asdict(stored.host))
        self.kicked = list(stored.kicked)
        self.past_access = list(stored.past_access)  # of those who have given up a seat, or seen everything
        self.changed = False

    @abstractmethod
    def info(self) -> MatchInfo:
        """Return the match's summary, as it is listed."""

    @abstractmethod
    def roster(self, peer: Peer, now: float, request_id: RequestId | None = None) -> Roster:
        """Return the `roster` message for one peer."""

    @abstractmethod
    def peek(self, seat: SeatState, request_id: RequestId | None, now: float) -> Peeked:
        """Return the answer to `peek`."""

    @property
    def open_to_strangers(self) -> bool:
        """Whether anyone can find the match and ask for a seat."""
        options = self.options
        return not (options.private or options.password_hash or options.rated)

    @property
    def commitment(self) -> str:
        return commitment(self.secret, self.earlier_dice)

    @property
    def lines_said(self) -> int:
        return self.chat[-1].number if self.chat else 0

    def pilot_seed(self, seat: SeatState) -> int:
        """Return the seed for whoever flies a seat.

        It changes after each `leave`, or a player could join an enemy seat, leave, and predict its pilot.
        """
        salt = f"pilot seed {seat.id} {seat.times_left}".encode()
        return int.from_bytes(hmac.digest(self.secret, salt, "sha256")[:PILOT_SEED_BYTES])

    def seated(self, seat: SeatState, request_id: RequestId | None) -> Seated:
        """Return the `seated` message for a connected seat."""
        return Seated(
            id=request_id,
            match=self.id,
            seat=seat.id,
            token=seat.token,
            seed=self.pilot_seed(seat),
            commitment=self.commitment,
        )

    def send_roster(self, now: float, effects: Effects, except_to: Peer | None = None) -> None:
        for peer in self.seating.peers():
            if peer is not except_to:
                effects.send(peer, self.roster(peer, now))

    def detach_if_unused(self, peer: Peer) -> None:
        """Take the match out of `peer.matches`, unless the peer still flies it, watches it or hosts it."""
        if (
            peer is not self.host.peer
            and peer not in self.seating.watchers
            and not self.seating.seats_of(peer)
        ):
            peer.matches.discard(self.id)

    def to_stored(self, clock: StoredClock | None = None) -> StoredMatch:
        return StoredMatch(
            format=STORED_MATCH_FORMAT,
            options=self.options,
            scenario=self.scenario,
            secret=self.secret,
            earlier_dice=self.earlier_dice,
            seats=self.seating.to_stored(),
            host=self.host.to_stored(),
            kicked=self.kicked,
            past_access=self.past_access,
            chat=self.chat,
            clock=clock,
        )


def check_password(options: MatchOptions, password: str | None) -> None:
    """Raise `Refusal` if a match has a password and this is not it."""
    if not (expected := options.password_hash):
        return
    if not password:
        raise Refusal(ErrorCode.WRONG_PASSWORD, "the match needs a password")
    if not password_matches(password, expected):
        raise Refusal(ErrorCode.WRONG_PASSWORD, "wrong password")


def match_over() -> Refusal:
    return Refusal(ErrorCode.MATCH_OVER, "the match is over")
