"""What the server sends about one match, and the union of all replies. See docs/reference/protocol.md."""

from typing import Any

from furball.debrief import AssessedOrder
from furball.events import Waypoint
from furball.order import Preview
from furball.plain_data import OmitDefaultsStruct
from furball.protocol.base import Message
from furball.protocol.listings import Matches, MatchInfo, Standings, Welcome
from furball.result import Result

REPLAYS_PATH = "/replays/"  # followed by a match's id
DEBRIEFS_PATH = "/debriefs/"  # likewise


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


class Done(Message, frozen=True, kw_only=True, tag="done"):
    """The answer to a request that has nothing more to say."""

    match: str


class SeatInfo(OmitDefaultsStruct, frozen=True, kw_only=True):
    team: str
    pilot: str  # flies the seat if it is empty, and whenever it misses a deadline
    name: str | None = None  # the client that holds the seat
    verified: bool = False  # the name is an access token's
    connected: bool = False
    taken_over: bool = False  # its client missed a deadline, and has not been back
    faults: int = 0  # in a rated match
    ordered: bool | None = None  # only for clients that asked in `hello`
    reserved: bool = False  # in a rematch, for the player who held it before
    host: bool = False  # its player is the host
    yours: bool = False  # it is held by, or kept for, the player who gets this roster
    first_missed_turn: int | None = None  # its client has given no order since it missed this turn


class Roster(Message, frozen=True, kw_only=True, tag="roster"):
    match: str
    state: str
    scenario: str
    seats: dict[str, SeatInfo]
    rated: bool = False
    paused: bool = False
    late_join: bool = False  # a pilot's seat can be joined after the start
    starts_in_ms: int | None = None  # when the match will start by itself
    reveal_after_turns: int | None = None  # watchers may see everything, this late
    host: str | None = None  # the host's name
    hosting: bool = False  # whoever gets this roster has the host's powers
    turn_seconds: float | None = None  # 0 is no clock; absent once the match is over
    bank_seconds: float = 0
    quick: bool = False
    rematch: bool = False
    hints: bool = False  # the one seat that is held may ask for hints


class Snapshot(Message, frozen=True, kw_only=True, tag="snapshot"):
    match: str
    seat: str | None = None
    turn: int
    view: dict[str, Any]
    events: list[dict[str, Any]]
    deadline_ms: int | None = None  # absent without a clock
    bank_ms: int | None = None  # what the seat may take beyond the deadline
    order: dict[str, Any] | None = None  # the seat's pending order
    seed: int | None = None
    commitment: str
    all_seeing: bool = False  # it and the deltas after it show everything, late


class Delta(Message, frozen=True, kw_only=True, tag="delta"):
    match: str
    seat: str | None = None
    turn: int
    patch: dict[str, Any]
    events: list[dict[str, Any]]
    deadline_ms: int | None = None
    bank_ms: int | None = None


class Clock(Message, frozen=True, kw_only=True, tag="clock"):
    """The open turn's deadline has moved, as after a pause. Without `deadline_ms` the clock stands still."""

    match: str
    seat: str | None = None
    turn: int
    deadline_ms: int | None = None
    bank_ms: int | None = None


class Events(Message, frozen=True, kw_only=True, tag="events"):
    """Events that do not fit the next snapshot, delta or `recalled` of this seat. They precede its own."""

    match: str
    seat: str | None = None
    turn: int
    events: list[dict[str, Any]]


class Radio(Message, frozen=True, kw_only=True, tag="radio"):
    """A command has been given in the seat's team. The turn stays open."""

    match: str
    seat: str
    turn: int
    patch: dict[str, Any]


class Plan(OmitDefaultsStruct, frozen=True, kw_only=True):
    """How one of the server's pilots means to fly the open turn."""

    path: list[Waypoint]  # as in a preview
    target: str | None = None  # an aircraft or a ground unit
    defensive: bool = False


class Plans(Message, frozen=True, kw_only=True, tag="plans"):
    """All the plans of a seat's team. They hold until its next `plans`, `delta` or `snapshot`."""

    match: str
    seat: str
    turn: int
    plans: dict[str, Plan]  # by seat


class Recalled(Message, frozen=True, kw_only=True, tag="recalled"):
    match: str
    seat: str | None = None
    turn: int  # in which the events happened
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


class Hinted(Message, frozen=True, kw_only=True, tag="hinted"):
    match: str
    seat: str
    turn: int
    hints: list[AssessedOrder] = []  # the best first
    retry_ms: int | None = None  # they are still being worked out: ask again after this long


class Peeked(Message, frozen=True, kw_only=True, tag="peeked"):
    match: str
    seat: str
    info: MatchInfo
    owing: bool  # the open turn waits for this seat
    deadline_ms: int | None = None


class Said(Message, frozen=True, kw_only=True, tag="said"):
    match: str
    number: int  # rises within a match, so that a line sent again after a resume can be skipped
    speaker: str | None = None  # a seat; none for a watcher
    name: str
    verified: bool = False  # the name is an access token's
    to: str  # "all", "team" or "watchers"
    text: str


class Offered(Message, frozen=True, kw_only=True, tag="offered"):
    """A seat of this finished match has asked for a rematch."""

    match: str
    by: str
    sequel: str  # the rematch's id


class Left(Message, frozen=True, kw_only=True, tag="left"):
    match: str
    seat: str | None = None
    reason: str | None = None  # when unasked: "replaced", "kicked", "revoked", "expired" or "failed"


class Ended(Message, frozen=True, kw_only=True, tag="result"):
    match: str
    seat: str | None = None
    winner: str | None
    reason: str
    turns: int
    scores: dict[str, int]
    fates: dict[str, list[str]]
    secret: str  # hex; the commitment is a hash of it
    replay: str | None = None  # its path on the server, for HTTP
    next_difficulty: str | None = None  # for a seat flown alone: one up after a win, one down after a loss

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
    retry_ms: int | None = None  # with `too-fast`, how long to wait


Reply = (
    Welcome
    | Matches
    | Standings
    | Created
    | Seated
    | Started
    | Done
    | Roster
    | Snapshot
    | Delta
    | Clock
    | Events
    | Radio
    | Plans
    | Recalled
    | Accepted
    | Previewed
    | Hinted
    | Peeked
    | Said
    | Offered
    | Left
    | Ended
    | Error
)
