"""What the server sends, asked or not. docs/protocol.md is the reference."""

from typing import Any

from furball.cards import Data
from furball.order import Preview
from furball.protocol.base import Message
from furball.result import Result

REPLAYS_PATH = "/replays/"  # and then a match's id


class Limits(Data, frozen=True, kw_only=True):
    frame_bytes: int
    frame_messages: int
    backlog_bytes: int
    matches: int
    min_turn_seconds: float
    max_turn_seconds: float


class ScenarioInfo(Data, frozen=True, kw_only=True):
    name: str
    description: str
    teams: dict[str, list[str]]  # each team's seats


class Welcome(Message, frozen=True, kw_only=True, tag="welcome"):
    version: int  # of the protocol
    rules_version: int
    node: str
    name: str
    limits: Limits
    scenarios: dict[str, ScenarioInfo]  # keyed by what `create` takes
    pilots: list[str]
    default_pilot: str
    turn_seconds: float  # of a match that names none


class MatchInfo(Data, frozen=True, kw_only=True):
    match: str
    scenario: str
    state: str  # "waiting", "playing" or "over"
    turn: int
    turn_seconds: float
    seats: int
    open_seats: list[str]
    locked: bool  # it has a password


class Matches(Message, frozen=True, kw_only=True, tag="matches"):
    matches: list[MatchInfo]
    total: int  # more than are listed, if they do not fit a frame


class Created(Message, frozen=True, kw_only=True, tag="created"):
    match: str
    token: str  # for `start`
    commitment: str


class Seated(Message, frozen=True, kw_only=True, tag="seated"):
    match: str
    seat: str
    token: str  # for `resume`
    seed: int  # for the seat's pilot
    commitment: str


class Started(Message, frozen=True, kw_only=True, tag="started"):
    match: str


class SeatInfo(Data, frozen=True, kw_only=True):
    team: str
    pilot: str  # flies the seat if it is empty, and whenever it misses a deadline
    name: str | None = None  # the client that holds the seat
    connected: bool = False
    ordered: bool | None = None  # only for clients that asked in `hello`


class Roster(Message, frozen=True, kw_only=True, tag="roster"):
    match: str
    state: str
    seats: dict[str, SeatInfo]


class Snapshot(Message, frozen=True, kw_only=True, tag="snapshot"):
    match: str
    seat: str | None = None
    turn: int
    view: dict[str, Any]
    events: list[dict[str, Any]]
    deadline_ms: int | None = None  # absent without a clock
    order: dict[str, Any] | None = None  # the seat's pending order
    seed: int | None = None
    commitment: str


class Delta(Message, frozen=True, kw_only=True, tag="delta"):
    match: str
    seat: str | None = None
    turn: int
    patch: dict[str, Any]
    events: list[dict[str, Any]]
    deadline_ms: int | None = None


class Events(Message, frozen=True, kw_only=True, tag="events"):
    """Events that do not fit the next snapshot or delta of this match and seat. They precede its own."""

    match: str
    seat: str | None = None
    turn: int
    events: list[dict[str, Any]]


class Accepted(Message, frozen=True, kw_only=True, tag="accepted"):
    match: str
    seat: str
    turn: int


class Previewed(Message, frozen=True, kw_only=True, tag="previewed"):
    match: str
    seat: str
    turn: int
    preview: Preview


class Left(Message, frozen=True, kw_only=True, tag="left"):
    match: str
    seat: str | None = None
    reason: str | None = None  # when unasked: "replaced" or "failed"


class Ended(Message, frozen=True, kw_only=True, tag="result"):
    match: str
    seat: str | None = None
    winner: str | None
    reason: str
    turns: int
    scores: dict[str, int]
    fates: dict[str, list[str]]
    secret: str  # hex; its SHA-256 is the commitment
    replay: str | None = None  # its path on the server, for HTTP

    @property
    def result(self) -> Result:
        return Result(
            winner=self.winner, reason=self.reason, turns=self.turns, scores=self.scores, fates=self.fates
        )


class Error(Message, frozen=True, kw_only=True, tag="error"):
    code: str  # an ErrorCode; later servers may add more
    message: str
    match: str | None = None
    seat: str | None = None
    rule: str | None = None  # the one that an illegal order breaks


Reply = (
    Welcome
    | Matches
    | Created
    | Seated
    | Started
    | Roster
    | Snapshot
    | Delta
    | Events
    | Accepted
    | Previewed
    | Left
    | Ended
    | Error
)
