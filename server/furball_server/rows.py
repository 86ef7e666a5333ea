"""What the state machines ask the journal to keep, and what they get back from it.

Times are on the server's clock, which runs only while the journal takes rows, and goes on after a restart
from its last stored reading. So a stored deadline never comes nearer while nobody can play.
"""

from typing import NamedTuple, Protocol

from furball.protocol import MatchInfo


class SaveStanding(NamedTuple):
    """Replaces all that a replay does not tell: terms, secret, seats, tokens' digests, banks and chat."""

    match: str
    standing: bytes


class SaveOrder(NamedTuple):
    """A seat's pending order. It replaces the seat's last, and is of no use once its turn is saved."""

    match: str
    turn: int
    seat: str
    order: bytes
    at: float


class SaveEntry(NamedTuple):
    """A line of the replay. The header is turn 0."""

    match: str
    turn: int
    entry: bytes
    at: float


class LadderRow(NamedTuple):
    """Replaces a name's record, so that writing it twice counts nothing twice."""

    scenario: str
    name: str
    record: str


class Finish(NamedTuple):
    """Replaces all the rows of a match that is over. A second one for the match replaces the first."""

    match: str
    info: MatchInfo
    listed: bool
    standing: bytes
    replay: bytes
    ladder: tuple[LadderRow, ...] = ()  # a rated match's result, which outlives the rest


class Drop(NamedTuple):
    """Forgets a match that has nothing to show."""

    match: str


Row = SaveStanding | SaveOrder | SaveEntry | Finish | Drop


class OpenMatch(NamedTuple):
    """The committed rows of a match that is not over."""

    match: str
    standing: bytes
    entries: list[SaveEntry]  # in order
    orders: list[SaveOrder]  # of the open turn


class Archive(Protocol):
    """Finished matches, from the moment that their row leaves in an outbox."""

    def finished(self, match_id: str) -> Finish | None: ...

    def listing(self, before: str | None, limit: int) -> tuple[list[MatchInfo], int]:
        """Listed matches, newest first, and how many there are in all."""

    def ladder(self) -> list[LadderRow]:
        """Only those that are committed: it is read once, at the start."""
