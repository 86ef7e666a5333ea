"""All about a match that its replay does not tell, as the journal stores it: a map in msgpack."""

from math import inf

import msgspec
from msgspec import Raw, Struct

from furball import FurballError, Result
from furball.patch import Document

STANDING_FORMAT = 1


class RecoveryError(FurballError):
    """A match's rows do not give a match."""


class Stored(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Defaults are left out, so they are part of the format."""


class Terms(Stored, frozen=True, kw_only=True):
    """What is fixed when a match is created."""

    scenario: str  # as it is listed
    turn_seconds: float  # 0 is no clock
    bank_seconds: float = 0
    creator_digest: bytes | None = None  # a quick match has no creator
    password_hash: bytes | None = None
    client_digest: bytes | None = None  # whose share of the open matches it uses
    private: bool = False
    late_join: bool = False
    reveal_after_turns: int | None = None
    quick: bool = False
    rated: bool = False
    gather_seconds: float | None = None  # it starts by itself, this long after it is made
    guest_rematches: int = 0  # in a row, up to this match, asked for by those who may not create one


class StoredSeat(Stored, frozen=True, kw_only=True):
    """`Seat` explains the fields."""

    id: str
    team: str
    pilot: str
    bank_seconds: float = 0
    name: str | None = None
    verified: bool = False
    token_digest: bytes | None = None
    times_left: int = 0
    taken_over: bool = False
    creators: bool = False
    reserved: bool = False
    lines_before: int = 0
    faults: int = 0
    fault_turn: int = 0


class Line(Stored, frozen=True, kw_only=True):
    number: int
    speaker: str | None
    name: str
    to: str
    team: str | None  # if it is for one team
    text: str
    key: str | None = None


class StoredClock(Stored, frozen=True, kw_only=True):
    """Good only while its turn is open. A later turn's clock runs from the entry before it."""

    turn: int
    deadline: float = inf
    paused_at: float | None = None


class Outcome(Stored, frozen=True, kw_only=True):
    """The last picture of a finished match, so that showing it needs neither the rules nor the replay."""

    result: Result
    views: dict[str, Document]  # each team's
    events: list[tuple[int, Document]]  # with their audiences


class Standing(Stored, frozen=True, kw_only=True):
    format: int
    terms: Terms
    scenario: Raw  # with its cards; left packed, since later rules may not take it
    secret: bytes
    seats: list[StoredSeat]
    chat: list[Line] = []
    clock: StoredClock | None = None
    outcome: Outcome | None = None
    sequel: str | None = None
    sequel_by: str | None = None


class _Label(Struct):
    format: int


def pack(standing: Standing) -> bytes:
    return msgspec.msgpack.encode(standing)


def unpack(data: bytes) -> Standing:
    stored = msgspec.msgpack.decode(data, type=_Label).format
    if stored > STANDING_FORMAT:
        raise RecoveryError(f"the match is stored in format {stored}, newer than {STANDING_FORMAT}: upgrade")
    return msgspec.msgpack.decode(data, type=Standing)
