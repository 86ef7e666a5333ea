"""The stored form of a match: all that its replay does not hold, as a msgpack map in the journal."""

from math import inf

import msgspec
from msgspec import Raw, Struct, field

from furball import FurballError, Result
from furball.patch import Document

STORED_MATCH_FORMAT = 1


class RecoveryError(FurballError):
    """A match cannot be restored from its rows."""


class _Stored(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Defaults are left out when encoding, so they are part of the format, as the encoded names are."""


class MatchOptions(_Stored, frozen=True, kw_only=True):
    """What is fixed when a match is created."""

    scenario: str  # as it is listed
    turn_seconds: float  # 0 is no clock
    bank_seconds: float = 0
    creator_digest: bytes | None = None  # of the creator's token; a quick match has no creator
    password_hash: bytes | None = None
    client_digest: bytes | None = None  # of the `Peer.quota_key` that the match counts against
    private: bool = False
    late_join: bool = False
    reveal_after_turns: int | None = None
    quick: bool = False
    rated: bool = False
    auto_start_seconds: float | None = field(default=None, name="gather_seconds")  # after it is created
    guest_rematches: int = 0  # in a row, up to this match, asked for by clients that may not create one


class StoredSeatState(_Stored, frozen=True, kw_only=True):
    """The lasting fields of a `SeatState`, which explains them."""

    id: str
    team: str
    pilot: str
    bank_seconds: float = 0
    name: str | None = None
    verified: bool = False
    token_digest: bytes | None = None
    times_left: int = 0
    taken_over: bool = False
    held_by_creator: bool = field(default=False, name="creators")
    reserved: bool = False
    lines_before: int = 0
    faults: int = 0
    fault_turn: int = 0


class ChatLine(_Stored, frozen=True, kw_only=True):
    number: int
    speaker: str | None  # a seat; None for a watcher
    name: str
    to: str
    team: str | None  # if it is for one team
    text: str
    key: str | None = None


class StoredClock(_Stored, frozen=True, kw_only=True):
    """The deadline of one turn. A later turn's deadline follows from the time of the entry before it."""

    turn: int
    deadline: float = inf
    paused_at: float | None = None


class FinalState(_Stored, frozen=True, kw_only=True):
    """How a match ended, so that showing it needs neither the rules nor the replay."""

    result: Result
    views: dict[str, Document]  # by team
    events: list[tuple[int, Document]]  # of the last turn, each with its audience


class StoredMatch(_Stored, frozen=True, kw_only=True):
    format: int
    options: MatchOptions = field(name="terms")
    scenario: Raw  # with its cards; left encoded, since later rules may not accept it
    secret: bytes
    seats: list[StoredSeatState]
    chat: list[ChatLine] = []
    clock: StoredClock | None = None
    final: FinalState | None = field(default=None, name="outcome")
    rematch: str | None = field(default=None, name="sequel")  # its id
    rematch_by: str | None = field(default=None, name="sequel_by")  # the seat that asked for it


class _FormatVersion(Struct):
    format: int


def encode_match(stored: StoredMatch) -> bytes:
    return msgspec.msgpack.encode(stored)


def decode_match(data: bytes) -> StoredMatch:
    """Decode a stored match. Raise `RecoveryError` if a later release wrote it."""
    found = msgspec.msgpack.decode(data, type=_FormatVersion).format
    if found > STORED_MATCH_FORMAT:
        raise RecoveryError(
            f"the match is stored in format {found}, newer than {STORED_MATCH_FORMAT}: upgrade"
        )
    return msgspec.msgpack.decode(data, type=StoredMatch)
