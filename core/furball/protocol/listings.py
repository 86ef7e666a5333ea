"""The replies that describe a server: what it offers, its matches and its ladder."""

from furball.plain_data import OmitDefaultsStruct
from furball.protocol.base import Message


class Limits(OmitDefaultsStruct, frozen=True, kw_only=True):
    frame_bytes: int
    frame_messages: int
    messages_per_second: int = 0  # of this connection; 0 is no limit
    backlog_bytes: int
    matches: int
    min_turn_seconds: float
    max_turn_seconds: float


class OrderRules(OmitDefaultsStruct, frozen=True, kw_only=True):
    """What a client needs to keep its controls within a legal order. `preview` judges the rest."""

    m_per_point: int
    step_deg: int
    max_legs: int
    max_steps: int  # over all legs
    max_bursts: int
    maneuver_point_choices: list[int]
    points_per_step: int
    points_per_level_up: int
    points_per_level_down: float  # a leg's cost is rounded up
    lowest_bail_out_level: int = 0  # at the end of the turn


class ScenarioInfo(OmitDefaultsStruct, frozen=True, kw_only=True):
    name: str
    description: str
    teams: dict[str, list[str]]  # each team's seats


class Welcome(Message, frozen=True, kw_only=True, tag="welcome"):
    version: int  # of the protocol
    rules_version: int
    node: str
    name: str
    verified: bool = False  # the name is an access token's
    may_create: bool
    limits: Limits
    scenarios: dict[str, ScenarioInfo]  # keyed by what `create` takes
    pilots: list[str]
    default_pilot: str
    turn_seconds: float  # of a match that names none
    order_rules: OrderRules | None = None
    obedient_pilots: list[str] = []  # those of `pilots` that obey commands
    default_wingman: str | None = None  # of a match that names neither `fill` nor `wingman`
    difficulties: list[str] = []  # five of `pilots` for a player to work through, the weakest first


class PlayerInfo(OmitDefaultsStruct, frozen=True, kw_only=True):
    """A player's part in one of their matches."""

    seats: list[str]
    reserved: list[str] = []  # kept for the player in a rematch
    host: bool = False
    owing: list[str] = []  # those of `seats` that the open turn waits for
    deadline_ms: int | None = None


class MatchInfo(OmitDefaultsStruct, frozen=True, kw_only=True):
    match: str
    scenario: str
    state: str  # "waiting", "playing" or "over"
    turn: int
    turn_seconds: float
    seats: int
    open_seats: list[str]
    locked: bool  # it has a password
    names: dict[str, str]  # who flies each seat: a client's name, or a pilot's
    rated: bool = False
    winner: str | None = None
    reason: str | None = None  # once it is over
    verified: list[str] = []  # the seats whose names are access tokens'
    paused: bool = False
    mine: PlayerInfo | None = None  # only in a list of the player's own matches


class Matches(Message, frozen=True, kw_only=True, tag="matches"):
    matches: list[MatchInfo]
    total: int  # more than are listed, if they do not fit a frame


class StandingInfo(OmitDefaultsStruct, frozen=True, kw_only=True):
    name: str
    anchor: bool = False  # a built-in pilot, whose rating is fixed
    rating: float
    interval: tuple[float, float] | None = None  # 95%; an anchor has none
    games: int
    wins: int
    draws: int
    losses: int
    faults: int


class Standings(Message, frozen=True, kw_only=True, tag="standings"):
    scenario: str
    turn_seconds: float
    bank_seconds: float
    standings: list[StandingInfo]  # a page of them, best first
    total: int
    updating: bool = False  # the latest results are not in them yet
