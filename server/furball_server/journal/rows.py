"""The rows that the lobby asks the journal to store, and what it reads back.

Times are on the server's clock, which runs only while the journal can be written, and goes on after a restart
from its last stored reading. So a stored deadline never comes nearer while nobody can play.
"""

from typing import NamedTuple, Protocol

from furball.protocol import MatchInfo


class SaveMatch(NamedTuple):
    """Replaces a live match's `StoredMatch`: options, secret, seats, tokens' digests, banks and chat."""

    match: str
    stored: bytes


class SaveOrder(NamedTuple):
    """A seat's pending order. It replaces the seat's last, and is stale once its turn is saved."""

    match: str
    turn: int
    seat: str
    order: bytes
    at: float


class SaveReplayEntry(NamedTuple):
    """A line of the replay. The header is turn 0."""

    match: str
    turn: int
    entry: bytes
    at: float


class LadderRow(NamedTuple):
    """Replaces a name's whole record, so that writing it twice counts nothing twice."""

    scenario: str
    name: str
    record: str


Players = tuple[tuple[str, MatchInfo], ...]  # each player, with the match as it is listed to them


class FinishMatch(NamedTuple):
    """Replaces all the rows of a match that is over. A later one changes only `stored`."""

    match: str
    info: MatchInfo
    listed: bool
    stored: bytes
    replay: bytes  # empty in a later one, and as `finished` reads it back
    ladder: tuple[LadderRow, ...] = ()  # a rated match's result, which is kept after the rest expires
    players: Players = ()  # for whom the match is listed; it is not read back


class DropMatch(NamedTuple):
    """Deletes a match that never started."""

    match: str


class SaveIdleMatch(NamedTuple):
    """Replaces all the rows of a live match that leaves memory. It is not loaded at the start."""

    match: str
    stored: bytes
    entries: list[SaveReplayEntry]
    orders: list[SaveOrder]
    wake_at: float
    players: Players


class DropIdleMatch(NamedTuple):
    """Deletes a match's `SaveIdleMatch`. The rows that take its place follow in the same commit."""

    match: str


class SaveDebrief(NamedTuple):
    """A finished match's debrief, which is deleted with its replay."""

    match: str
    debrief: bytes  # gzipped JSON


Row = (
    SaveMatch
    | SaveOrder
    | SaveReplayEntry
    | FinishMatch
    | DropMatch
    | SaveIdleMatch
    | DropIdleMatch
    | SaveDebrief
)


class MatchRows(NamedTuple):
    """The committed rows of a live match."""

    match: str
    stored: bytes
    entries: list[SaveReplayEntry]  # in order
    orders: list[SaveOrder]  # of the open turn


class ArchiveReader(Protocol):
    """Reads finished and idle matches. A match is there as soon as its row is queued, before the commit.

    One whose row is damaged is set aside, and is not found.
    """

    def finished(self, match_id: str) -> FinishMatch | None: ...

    def replay(self, match_id: str) -> bytes | None: ...

    def listing(self, before: str | None, limit: int) -> tuple[list[MatchInfo], int]:
        """Return a page of the listed matches, newest first, and how many there are in all."""

    def finished_of(self, player: str, before: str | None, limit: int) -> tuple[list[MatchInfo], int]:
        """Return a page of a player's finished matches, private ones too, as `listing` does."""

    def idle(self, match_id: str) -> MatchRows | None: ...

    def idle_due(self, now: float, limit: int) -> list[str]:
        """Return some of the idle matches whose `wake_at` has come."""

    def idle_of(self, player: str, before: str | None, limit: int) -> tuple[list[MatchInfo], int]:
        """Return a page of a player's idle matches, as `listing` does."""

    def set_aside(self, match_id: str, why: object) -> None:
        """Report a finished or idle match that was found and cannot be used. It is never due again."""

    def is_set_aside(self, match_id: str) -> bool: ...

    def is_low_on_space(self) -> bool:
        """Whether the disk has room for little more than the matches under way."""

    def bytes_for_matches(self) -> int:
        """Return the free space that the matches in memory, and new ones, may take between them."""

    def ladder(self) -> list[LadderRow]:
        """Return the committed ladder rows. It is called once, at the start."""
