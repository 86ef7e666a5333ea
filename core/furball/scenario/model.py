"""A scenario: who starts where, and the options of the match."""

from typing import Annotated, Literal

from msgspec import Meta

from furball.cards import Bonus, Cards, Name
from furball.limits import (
    CM_PER_M,
    CM_PER_POINT,
    EAST_CM,
    FACINGS,
    MAX_AIRCRAFT,
    MAX_ARENA_RADIUS_M,
    MAX_GROUND_UNITS,
    MAX_LEVEL,
    MAX_TEAMS,
    MAX_TURN_LIMIT,
    NORTH_CM,
)
from furball.plain_data import OmitDefaultsStruct
from furball.text import normalize

SCENARIO_FORMAT = 1
RIGHT_REAR_HOUR = 4

CoordinateM = Annotated[int, Meta(ge=-MAX_ARENA_RADIUS_M, le=MAX_ARENA_RADIUS_M)]
RadiusM = Annotated[int, Meta(ge=1, le=MAX_ARENA_RADIUS_M)]
Level = Annotated[int, Meta(ge=0, le=MAX_LEVEL)]
Facing = Annotated[int, Meta(ge=0, le=FACINGS - 1)]
SpacingM = Annotated[int, Meta(ge=0, le=5_000)]
SpeedArmour = Literal["speed-bonus", "per-25-mph"]


class Zone(OmitDefaultsStruct, frozen=True, kw_only=True):
    """The cylinder of sky that teams fight to hold. Floor and ceiling are levels, both inside it."""

    radius_m: RadiusM
    floor: Level
    ceiling: Level
    x_m: CoordinateM = 0
    y_m: CoordinateM = 0


class AircraftEntry(OmitDefaultsStruct, frozen=True, kw_only=True):
    """One aircraft, or `count` of them in a V behind the first."""

    card: Name
    crew: Name = "veteran"
    x_m: CoordinateM
    y_m: CoordinateM
    level: Annotated[int, Meta(ge=1, le=MAX_LEVEL)]
    facing: Facing
    count: Annotated[int, Meta(ge=1, le=MAX_AIRCRAFT)] = 1
    spacing_m: SpacingM = 100
    objective: bool = False

    def positions_cm(self) -> list[tuple[int, int]]:
        """Return where each aircraft starts. Wingmen take the right and the left in turn."""
        return [
            _moved_cm(self, RIGHT_REAR_HOUR if place % 2 else -RIGHT_REAR_HOUR, (place + 1) // 2)
            for place in range(self.count)
        ]


class GroundEntry(OmitDefaultsStruct, frozen=True, kw_only=True):
    """One ground unit, or `count` of them in a column behind the first."""

    card: Name
    x_m: CoordinateM
    y_m: CoordinateM
    facing: Facing = 0
    count: Annotated[int, Meta(ge=1, le=MAX_GROUND_UNITS)] = 1
    spacing_m: SpacingM = 20
    cover: Bonus | Literal["full"] = 0
    objective: bool = False

    def positions_cm(self) -> list[tuple[int, int]]:
        return [_moved_cm(self, FACINGS // 2, place) for place in range(self.count)]


def _moved_cm(entry: AircraftEntry | GroundEntry, hour: int, spacings: int) -> tuple[int, int]:
    direction = (entry.facing + hour) % FACINGS
    distance_cm = spacings * entry.spacing_m * CM_PER_M
    # int() rounds toward zero, so that mirrored formations stay mirrored.
    return (
        entry.x_m * CM_PER_M + int(distance_cm * EAST_CM[direction] / CM_PER_POINT),
        entry.y_m * CM_PER_M + int(distance_cm * NORTH_CM[direction] / CM_PER_POINT),
    )


def card_id(text: str) -> str:
    """Return a card's id in the form in which it is stored and sent."""
    return normalize(text.lower()).replace(" ", "-")


def seat_ids(team: str, count: int) -> list[str]:
    return [f"{team}-{number}" for number in range(1, count + 1)]


def ground_ids(team: str, count: int) -> list[str]:
    return [f"{team}-g{number}" for number in range(1, count + 1)]


class Team(OmitDefaultsStruct, frozen=True, kw_only=True):
    name: Annotated[str, Meta(min_length=1, max_length=24)]
    aircraft: Annotated[tuple[AircraftEntry, ...], Meta(max_length=MAX_AIRCRAFT)] = ()
    ground: Annotated[tuple[GroundEntry, ...], Meta(max_length=MAX_GROUND_UNITS)] = ()

    @property
    def seats(self) -> list[str]:
        return seat_ids(self.name, sum(entry.count for entry in self.aircraft))

    @property
    def has_objective(self) -> bool:
        return any(entry.objective for entry in self.aircraft) or any(
            entry.objective for entry in self.ground
        )

    @property
    def ground_units(self) -> list[str]:
        return ground_ids(self.name, sum(entry.count for entry in self.ground))


class Scenario(OmitDefaultsStruct, frozen=True, kw_only=True):
    """The set-up of a match. Once it is loaded, `cards` holds every card that it uses, built-in ones too."""

    format: Annotated[int, Meta(ge=1, le=SCENARIO_FORMAT)]
    name: Annotated[str, Meta(min_length=1, max_length=80)]
    description: Annotated[str, Meta(max_length=500)] = ""
    turn_limit: Annotated[int, Meta(ge=1, le=MAX_TURN_LIMIT)]
    arena_radius_m: RadiusM
    visibility: Annotated[int, Meta(ge=-6, le=2)] = 0
    jitter_m: SpacingM = 0
    speed_armour: SpeedArmour = "speed-bonus"
    zone: Zone | None = None
    teams: Annotated[tuple[Team, ...], Meta(min_length=2, max_length=MAX_TEAMS)]
    cards: Cards = Cards()

    @property
    def seats(self) -> list[str]:
        return [seat for team in self.teams for seat in team.seats]
