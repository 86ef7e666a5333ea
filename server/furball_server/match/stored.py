"""The stored form of a match: all that its replay does not hold, as a msgpack map in the journal."""

from math import inf

import msgspec
from msgspec import Raw, Struct, field
from msgspec.structs import replace

from furball import CommandView, FurballError, Result
from furball.dice_secret import EarlierDice
from furball.patch import Document
from furball_server.auth.identity import CONNECTION_PLAYER, Identity, token_player

STORED_MATCH_FORMAT = 2
MAX_GUEST_REMATCHES = 10  # or one invitation would be as good as an access token, for ever


class RecoveryError(FurballError):
    """A match cannot be restored from its rows."""


class _Stored(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Defaults are left out when encoding, so they are part of the format, as the encoded names are."""


class MatchOptions(_Stored, frozen=True, kw_only=True):
    """What is set when a match is created."""

    scenario: str  # as it is listed
    turn_seconds: float  # 0 is no clock
    bank_seconds: float = 0
    creator_digest: bytes | None = None  # of the creator's token; a quick match has no creator
    password_hash: bytes | None = None
    maker: Identity | None = None  # whose right to create matches it rests on
    client_digest: bytes | None = None  # of the `Peer.quota_key` that the match counts against
    private: bool = False
    late_join: bool = False
    reveal_after_turns: int | None = None
    quick: bool = False
    rated: bool = False
    auto_start_seconds: float | None = field(default=None, name="gather_seconds")  # after it is created
    guest_rematches: int = 0  # in a row, up to this match, asked for by clients that may not create one

    @property
    def is_rematch(self) -> bool:
        return self.auto_start_seconds is not None and not (self.quick or self.rated)


class StoredSeatState(_Stored, frozen=True, kw_only=True):
    """The lasting fields of a `SeatState`, which explains them."""

    id: str
    team: str
    pilot: str
    bank_seconds: float = 0
    name: str | None = None
    verified: bool = False
    holder: Identity | None = None
    flyers: list[Identity] = []
    token_digests: list[bytes] = []
    times_left: int = 0
    taken_over: bool = False
    reserved: bool = False
    lines_before: int = 0
    faults: int = 0
    fault_turn: int = 0
    first_missed_turn: int | None = None
    wingman: str | None = None


class StoredHost(_Stored, frozen=True, kw_only=True):
    """The lasting fields of a `Host`, which explains them."""

    identity: Identity | None = None
    name: str | None = None
    creator: Identity | None = None
    inherited: bool = False


class TeamAccess(Struct, frozen=True, array_like=True):
    """Someone who gets, or has had, a team's view or chat."""

    identity: Identity
    team: str | None  # None: every team's view, as an all-seeing watcher


class ChatLine(_Stored, frozen=True, kw_only=True):
    number: int
    speaker: str | None  # a seat; None for a watcher
    name: str
    verified: bool = False
    to: str
    team: str | None  # if it is for one team
    text: str
    key: str | None = None


class StoredClock(_Stored, frozen=True, kw_only=True):
    """The deadline of one turn. A later turn's deadline follows from the time of the entry before it."""

    turn: int
    deadline: float = inf
    paused_at: float | None = None
    reading_seconds_used: float = 0  # in the whole match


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
    earlier_dice: tuple[EarlierDice, ...] = ()
    host: StoredHost = StoredHost()
    kicked: list[Identity] = []
    past_access: list[TeamAccess] = []
    deserted_at: float = inf  # only while it is idle
    chat: list[ChatLine] = []
    clock: StoredClock | None = None
    commands: dict[str, CommandView] = {}  # by wingman; they are stale once their turn has its entry
    final: FinalState | None = field(default=None, name="outcome")
    rematch: str | None = field(default=None, name="sequel")  # its id
    rematch_by: str | None = field(default=None, name="sequel_by")  # the seat that asked for it


class _FormatVersion(Struct):
    format: int


class _Format1Seat(Struct):
    token_digest: bytes | None = None
    held_by_creator: bool = field(default=False, name="creators")


class _Format1Match(Struct):
    """What format 1 had in place of players."""

    seats: list[_Format1Seat]


def encode_match(stored: StoredMatch) -> bytes:
    return msgspec.msgpack.encode(stored)


def decode_match(data: bytes) -> StoredMatch:
    """Decode a stored match. Raise `RecoveryError` if a later release wrote it."""
    found = msgspec.msgpack.decode(data, type=_FormatVersion).format
    if found > STORED_MATCH_FORMAT:
        raise RecoveryError(
            f"the match is stored in format {found}, newer than {STORED_MATCH_FORMAT}: upgrade"
        )
    stored = msgspec.msgpack.decode(data, type=StoredMatch)
    return _with_players(stored, msgspec.msgpack.decode(data, type=_Format1Match)) if found == 1 else stored


def _with_players(stored: StoredMatch, old: _Format1Match) -> StoredMatch:
    """Upgrade a match from format 1. A guest becomes a player who is known only by the tokens."""
    creator, name, seats = Identity(f"{CONNECTION_PLAYER}creator"), None, []
    for seat, old_seat in zip(stored.seats, old.seats, strict=True):
        holder = None
        if seat.verified and seat.name:
            holder = Identity(token_player(seat.name))
        elif old_seat.token_digest or seat.reserved:
            holder = creator if old_seat.held_by_creator else Identity(f"{CONNECTION_PLAYER}seat {seat.id}")
        if holder and old_seat.held_by_creator:
            creator, name = holder, seat.name
        digests = [old_seat.token_digest] if old_seat.token_digest else []
        seats.append(replace(seat, holder=holder, token_digests=digests))
    host = StoredHost(identity=creator, name=name or "guest", creator=creator)
    has_creator = stored.options.creator_digest is not None
    return replace(
        stored, format=STORED_MATCH_FORMAT, seats=seats, host=host if has_creator else StoredHost()
    )
