"""What one seat may know. A field that is None is hidden or does not apply, and never travels."""

from collections.abc import Sequence
from typing import Any

import msgspec

from furball.cards import Cards
from furball.errors import UnknownSeat
from furball.events import Event
from furball.plain_data import OmitDefaultsStruct
from furball.scenario.model import Zone


class CommandView(OmitDefaultsStruct, frozen=True, kw_only=True):
    """An aircraft's standing command from a teammate."""

    kind: str  # "attack", "cover", "form-up", "engage" or "break-off"
    leader: str  # the seat that gave it
    target: str | None = None  # of an attack
    turn: int  # in which it was given
    unable: str | None = None  # why it cannot be obeyed in the open turn; the aircraft then engages freely


class AircraftView(OmitDefaultsStruct, frozen=True, kw_only=True):
    team: str
    card: str  # a key of view.cards.aircraft
    crew: str  # a key of view.cards.crew
    objective: bool
    x_m: float
    y_m: float
    level: int
    facing: int
    speed: int  # last turn's, as are pitch, gees and defensive
    pitch: int  # 1 climbing, -1 diving
    gees: float
    defensive: bool
    in_zone: bool
    hp: int
    points: int  # to spend this turn, before maneuver points
    min_speed: int
    top_speed: int  # after engine damage
    engine_quarters: int
    engine_damage: int
    stalled: bool
    blacked_out: bool
    engine_stalled: bool
    burning: bool
    airborne: bool
    lost: str | None = None  # the cause
    edge_over: str | None = None  # the enemy that it beat in the maneuver contest

    # Known to its own team only.
    rounds: list[int] | None = None  # for each gun of each group on the card
    missiles: dict[str, int] | None = None
    flares: int | None = None
    crew_hp: list[int] | None = None
    crew_aboard: list[bool] | None = None
    blackout_turns: int | None = None
    fall_turns: int | None = None
    recovery_penalty: int | None = None  # levels harder that the next stall recovery is
    command: CommandView | None = None


class GroundView(OmitDefaultsStruct, frozen=True, kw_only=True):
    team: str
    card: str  # a key of view.cards.ground
    objective: bool
    x_m: float
    y_m: float
    hp: int
    cover: int
    full_cover: bool
    lost: str | None = None


class MissileView(OmitDefaultsStruct, frozen=True, kw_only=True):
    team: str
    card: str  # a key of view.cards.missiles
    launcher: str
    target: str
    x_m: float
    y_m: float
    altitude_m: float
    fuel_turns: int


class TeamView(OmitDefaultsStruct, frozen=True, kw_only=True):
    index: int  # its place in the scenario
    aircraft_count: int  # at the start, as are ground_count and has_objective
    ground_count: int
    has_objective: bool
    control_points: int
    out: bool


class Gunnery(OmitDefaultsStruct, frozen=True, kw_only=True):
    """The rules' figures for weapons, so that a client can draw their reach without knowing the rules."""

    calibres: list[str]  # smallest first; a battery has the range of its largest
    increment_m: dict[str, int]  # by calibre
    increments: int  # how many a battery reaches
    fixed_arc_deg: int  # to either side of the nose, as is missile_arc_deg
    missile_arc_deg: int
    strip_width_feet: int


class View(OmitDefaultsStruct, frozen=True, kw_only=True):
    """The match as one team knows it. A spectator's view has no `seat` and no `team`."""

    seat: str | None = None
    team: str | None = None
    scenario: str
    turn: int  # the one now open for orders, from 1
    turn_limit: int
    arena_radius_m: int
    visibility: int
    speed_armour: str
    zone: Zone | None = None
    cards: Cards
    gunnery: Gunnery | None = None
    teams: dict[str, TeamView]
    aircraft: dict[str, AircraftView]
    ground: dict[str, GroundView]
    missiles: dict[str, MissileView]
    awaiting: list[str]  # the team's seats that owe an order
    reason: str | None = None  # why the match ended, once it has
    winner: str | None = None
    events: list[Event] = []  # last turn's; they travel beside the view, not in it

    @property
    def me(self) -> AircraftView:
        """This seat's own aircraft."""
        if self.seat is None:
            raise UnknownSeat("a spectator's view has no aircraft of its own")
        return self.aircraft[self.seat]

    @property
    def enemies(self) -> dict[str, AircraftView]:
        """Spotted enemy aircraft that are still in the fight."""
        return {seat: one for seat, one in self.aircraft.items() if one.team != self.team and not one.lost}

    def to_data(self) -> dict[str, Any]:
        """Return the view as plain data, as it is sent and stored, without its events."""
        data: dict[str, Any] = msgspec.to_builtins(msgspec.structs.replace(self, events=[]))
        return data

    @staticmethod
    def from_data(data: dict[str, Any], events: Sequence[object] = ()) -> "View":
        return msgspec.convert(data | {"events": events}, View)
