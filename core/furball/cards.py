"""Cards: the printed figures of aircraft, crews, missiles and ground units."""

from typing import Annotated, Literal

from msgspec import Meta

from furball.limits import (
    MAX_CREW,
    MAX_GUN_GROUPS,
    MAX_LEVEL,
    MAX_MISSILE_KINDS,
    MAX_MISSILES_CARRIED,
    MAX_SPEED,
)
from furball.plain_data import OmitDefaultsStruct

MAX_CARDS = 64  # of each kind

Name = Annotated[str, Meta(min_length=1, max_length=40)]
Calibre = Literal["rifle", "heavy", "cannon", "heavy-cannon"]
Difficulty = Literal["easy", "average", "difficult", "formidable", "impossible"]
Silhouette = Literal["biplane", "fighter", "twin", "bomber", "jet", "helicopter", "grav"]
ClockHour = Annotated[int, Meta(ge=1, le=12)]
Score = Annotated[int, Meta(ge=3, le=18)]
Bonus = Annotated[int, Meta(ge=0, le=10)]
ArmourClass = Annotated[int, Meta(ge=1, le=40)]
HitPoints = Annotated[int, Meta(ge=1, le=10_000)]
GunCount = Annotated[int, Meta(ge=1, le=12)]
RangeM = Annotated[int, Meta(ge=0, le=50_000)]


class GunGroup(OmitDefaultsStruct, frozen=True, kw_only=True):
    """Guns of one calibre: fixed forward, or flexible from one clock hour clockwise to another."""

    count: GunCount
    calibre: Calibre
    rounds: Annotated[int, Meta(ge=0, le=100_000)]
    arc: tuple[ClockHour, ClockHour] | None = None
    name: Name | None = None


class AircraftCard(OmitDefaultsStruct, frozen=True, kw_only=True):
    name: Name | None = None
    silhouette: Silhouette = "fighter"
    top_speed: Annotated[int, Meta(ge=1, le=MAX_SPEED)]
    min_speed: Annotated[int, Meta(ge=0, le=MAX_SPEED)]
    ceiling: Annotated[int, Meta(ge=1, le=MAX_LEVEL)] | None = None
    tech_level: Annotated[int, Meta(ge=0, le=20)]
    armour_class: ArmourClass
    hp: HitPoints
    crew: Annotated[int, Meta(ge=1, le=MAX_CREW)] = 1
    guns: Annotated[tuple[GunGroup, ...], Meta(max_length=MAX_GUN_GROUPS)] = ()
    missiles: Annotated[
        dict[Name, Annotated[int, Meta(ge=1, le=MAX_MISSILES_CARRIED)]], Meta(max_length=MAX_MISSILE_KINDS)
    ] = {}
    flares: Annotated[int, Meta(ge=0, le=100)] = 0


class CrewCard(OmitDefaultsStruct, frozen=True, kw_only=True):
    skill: Bonus
    dexterity: Score
    intelligence: Score
    constitution: Score
    hp: Annotated[int, Meta(ge=1, le=200)]
    pilot_bonus: Bonus
    attack_bonus: Bonus
    pilot_class: bool


class MissileCard(OmitDefaultsStruct, frozen=True, kw_only=True):
    seeker: Literal["infrared", "radar"]
    speed: Annotated[int, Meta(ge=1, le=MAX_SPEED)]
    fuel_turns: Annotated[int, Meta(ge=1, le=20)]
    min_range_m: RangeM
    max_range_m: RangeM
    damage_d6: Annotated[int, Meta(ge=1, le=50)]
    evasion: Difficulty


class GroundGuns(OmitDefaultsStruct, frozen=True, kw_only=True):
    count: GunCount
    calibre: Calibre
    attack_bonus: Bonus


class GroundCard(OmitDefaultsStruct, frozen=True, kw_only=True):
    name: Name | None = None
    armour_class: ArmourClass
    hp: HitPoints
    guns: GroundGuns | None = None


class Cards(OmitDefaultsStruct, frozen=True, kw_only=True):
    """Cards of each kind, keyed by the id that scenarios and views name them by."""

    aircraft: Annotated[dict[Name, AircraftCard], Meta(max_length=MAX_CARDS)] = {}
    crew: Annotated[dict[Name, CrewCard], Meta(max_length=MAX_CARDS)] = {}
    missiles: Annotated[dict[Name, MissileCard], Meta(max_length=MAX_CARDS)] = {}
    ground: Annotated[dict[Name, GroundCard], Meta(max_length=MAX_CARDS)] = {}
