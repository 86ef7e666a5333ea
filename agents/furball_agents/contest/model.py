"""What a contest tells its site: plain, frozen data. Times have a zone.

All of it is public, except `ContestStatus.problems`. Code and logs are read by calls of their own.
"""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from furball import FurballError
from furball.text import printable
from furball_agents.ratings import GameCounts, Rating


class ContestError(FurballError):
    """A contest cannot start, or refuses a request. The message is made safe to print."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


class NotFoundError(ContestError):
    """There is no such entrant, version or game."""


class RefusalKind(StrEnum):
    CLOSED = "closed"  # the deadline has passed, or the entrant is disqualified
    TOO_OFTEN = "too-often"
    TOO_LARGE = "too-large"
    BAD_ZIP = "bad-zip"
    NO_ROOM = "no-room"  # on the contest's disk


class UploadRefusedError(ContestError):
    """An upload was not stored. The message is for its author."""

    def __init__(self, kind: RefusalKind, message: str, retry_seconds: int | None = None) -> None:
        super().__init__(message)
        self.kind, self.retry_seconds = kind, retry_seconds


class Phase(StrEnum):
    OPEN = "open"
    CLOSING = "closing"  # the deadline has passed, and the last uploads are on trial
    FINAL = "final"
    FINISHED = "finished"


class VersionState(StrEnum):
    WAITING = "waiting"
    ON_TRIAL = "on-trial"  # being built, or flying its trial
    FAILED = "failed"
    SKIPPED = "skipped"  # later uploads overtook it before its trial ended
    PLAYING = "playing"
    RETIRED = "retired"  # a later version has passed its trial


class Outcome(StrEnum):
    LOST = "lost"
    DRAWN = "drawn"
    WON = "won"


class ContestEntrant(Struct, frozen=True, kw_only=True):
    """A person or a team, or one of the built-in pilots that hold the scale."""

    id: int
    name: str
    built_in: bool
    disqualified: bool


class Version(Struct, frozen=True, kw_only=True):
    """One upload. Its number counts the entrant's uploads from 1."""

    entrant: int
    number: int
    uploaded: datetime
    state: VersionState
    rating: Rating | None  # None until it has played; a built-in pilot's has no interval
    games: GameCounts  # without those of a final
    has_zip: bool


class Standing(Struct, frozen=True, kw_only=True):
    """An entrant's playing version. Built-in pilots and versions with no rating have no rank."""

    rank: int | None
    entrant: ContestEntrant
    version: Version


class RatingPoint(Struct, frozen=True, kw_only=True):
    time: datetime
    version: int  # its number
    rating: Rating


class RivalRecord(Struct, frozen=True, kw_only=True):
    rival: ContestEntrant
    games: GameCounts  # against all of the rival's versions


class GameSide(Struct, frozen=True, kw_only=True):
    entrant: int
    name: str
    version: int  # its number
    outcome: Outcome
    faults: int


class GameSummary(Struct, frozen=True, kw_only=True):
    id: int
    played: datetime
    scenario: str
    sides: tuple[GameSide, GameSide]
    reason: str
    turns: int
    in_final: bool


class GamePage(Struct, frozen=True, kw_only=True):
    games: list[GameSummary]  # the newest first
    next_before: int | None  # the `before` of the next page, if there is one


class FinalRank(Struct, frozen=True, kw_only=True):
    """One entrant's result in the final. Its rating is on the final's own scale."""

    rank: int  # equal scores share one
    entrant: int
    name: str
    version: int  # its number
    games: GameCounts
    rating: Rating | None  # None if it had no rival
    too_close_to: list[int]  # the entrants whose order against this one is in doubt, by rank


class Final(Struct, frozen=True, kw_only=True):
    games_played: int
    games_planned: int
    ranks: list[FinalRank] | None  # None until the last game is played


class ContestStatus(Struct, frozen=True, kw_only=True):
    phase: Phase
    deadline: datetime | None  # in the contest's time zone
    games: int
    uploads_waiting: int  # or on trial
    playing: bool  # False while no game is needed
    problems: list[str]  # for the organiser alone: what holds up games or trials
