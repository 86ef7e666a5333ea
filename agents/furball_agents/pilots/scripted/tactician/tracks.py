"""The tactician's rough model of a turn: straight tracks, and the damage to expect between them.

These are estimates in metres and floats. The rules use none of them.
"""

import math
from typing import NamedTuple

from furball.jit import compiled, inlined
from furball.limits import CM_PER_LEVEL, CM_PER_M, CM_PER_POINT, FACINGS, IMPULSES, MAX_BURSTS
from furball.rules.armour import mph
from furball.rules.dice_rolls import D20, dexterity_modifier
from furball.rules.enums import FIXED_BATTERY
from furball.rules.geometry import EAST_CM, NORTH_CM, TAN_15, TAN_SCALE
from furball.rules.guns import (
    DAMAGE_DICE,
    DAMAGE_SIDES,
    INCREMENT_M,
    INCREMENT_PENALTY,
    MAX_INCREMENTS,
    linked_guns,
)
from furball.rules.state import Aircraft, GroundUnit, Unit
from furball.rules.unit_condition import can_be_flown

SAMPLES = 5  # moments of the turn at which a shot is considered
TURRETS_BEARING = 0.5  # the share of flexible groups that can usually be brought to bear
M_PER_POINT = CM_PER_POINT // CM_PER_M
M_PER_LEVEL = CM_PER_LEVEL // CM_PER_M


class Track(NamedTuple):
    """A straight flight over one turn."""

    x_m: float
    y_m: float
    east: float  # with `north`, the facing as a unit vector
    north: float
    travel_m: float
    altitude_m: float
    mph: int
    uncertainty_m: float  # the likely error in the end of the track


class CombatStrength(NamedTuple):
    """What a unit's attack and defence come to."""

    armour: int
    to_hit: int
    increment_m: float
    hit_damage: float
    fixed_bursts: float  # per turn, as are turret_bursts
    turret_bursts: float


@compiled
def track_of(unit: Unit, facing: int, forward: int, speed: int, uncertainty_m: float) -> Track:
    heading = facing % FACINGS
    return Track(
        unit.x_cm / CM_PER_M,
        unit.y_cm / CM_PER_M,
        EAST_CM[heading] / CM_PER_POINT,
        NORTH_CM[heading] / CM_PER_POINT,
        float(forward * M_PER_POINT),
        float(unit.level * M_PER_LEVEL),
        mph(speed),
        uncertainty_m,
    )


@inlined
def end_of(track: Track) -> tuple[float, float]:
    """The x and y, in metres, at which a track ends."""
    return track.x_m + track.east * track.travel_m, track.y_m + track.north * track.travel_m


@compiled
def combat_stats(
    armour: int, to_hit: int, guns: int, calibre: int, fixed: float, turrets: float
) -> CombatStrength:
    damage = DAMAGE_DICE[calibre] * (DAMAGE_SIDES[calibre] + 1) / 2 + guns // 2
    return CombatStrength(armour, to_hit + guns // 2, float(INCREMENT_M[calibre]), damage, fixed, turrets)


@compiled
def aircraft_stats(aircraft: Aircraft) -> CombatStrength:
    """Sum up an aircraft's guns and armour. With no fixed guns, a lone flexible group counts as fixed."""
    flexible = aircraft.card.battery_count - 1
    guns, calibre = linked_guns(aircraft, 1 << FIXED_BATTERY)
    pointed = guns > 0
    if not pointed:
        guns, calibre = linked_guns(aircraft, 1 << (FIXED_BATTERY + 1))
        pointed, flexible = guns > 0 and flexible == 1, (0 if flexible == 1 else flexible)
    bursts, dexterity = (MAX_BURSTS, dexterity_modifier(aircraft)) if can_be_flown(aircraft) else (0, 0)
    to_hit, armour = aircraft.crew_card.attack_bonus + dexterity, aircraft.card.armour_class + dexterity
    turrets = TURRETS_BEARING * bursts * max(flexible - 1, 0)
    return combat_stats(armour, to_hit, guns, calibre, float(bursts * pointed), turrets)


@compiled
def ground_stats(unit: GroundUnit) -> CombatStrength:
    bursts = 1.0 if unit.gun_count > 0 else 0.0
    return combat_stats(
        unit.armour_class + unit.cover, unit.attack_bonus, unit.gun_count, unit.calibre, 0.0, bursts
    )


@inlined
def offset_m(track: Track, other: Track, time: float) -> tuple[float, float]:
    """How far ahead and aside `other` is, at a fraction of the turn."""
    east_m = other.x_m - track.x_m + time * (other.east * other.travel_m - track.east * track.travel_m)
    north_m = other.y_m - track.y_m + time * (other.north * other.travel_m - track.north * track.travel_m)
    return east_m * track.east + north_m * track.north, abs(east_m * track.north - north_m * track.east)


@inlined
def clamp(low: float, value: float, high: float) -> float:
    return min(max(value, low), high)


@inlined
def hit_chance(shooter: CombatStrength, needed: int, range_m: float) -> float:
    """The chance that one burst hits at this range."""
    faces = D20 + 2 - needed + shooter.to_hit - INCREMENT_PENALTY * range_m / shooter.increment_m
    return clamp(1.0, faces, D20 - 1.0) / D20


@compiled
def expected_damage(shooter: CombatStrength, track: Track, other: Track, needed: int) -> float:
    """The damage from a shooter on `track` to a target on `other` that takes a roll of `needed` to hit."""
    rise_m, uncertainty_m = (
        abs(other.altitude_m - track.altitude_m) / 2,
        track.uncertainty_m + other.uncertainty_m,
    )
    reach_m, nearest_m = MAX_INCREMENTS * shooter.increment_m, math.inf
    bursts = hits = 0.0
    for sample in range(SAMPLES):
        time = (sample + 0.75) / SAMPLES
        ahead_m, aside_m = offset_m(track, other, time)
        range_m = math.sqrt(ahead_m * ahead_m + aside_m * aside_m) + rise_m
        nearest_m = min(nearest_m, range_m)
        if ahead_m > 0 and range_m < reach_m:
            margin_m = ahead_m * TAN_15 / TAN_SCALE - aside_m
            bears = clamp(0.0, 0.5 + margin_m / (1 + uncertainty_m * time), 1.0) * IMPULSES / SAMPLES
            bursts, hits = bursts + bears, hits + bears * hit_chance(shooter, needed, range_m)
    hits *= shooter.fixed_bursts / max(bursts, MAX_BURSTS)
    if nearest_m < reach_m:
        hits += shooter.turret_bursts * hit_chance(shooter, needed, (nearest_m + reach_m) / 2)
    return hits * shooter.hit_damage


@compiled
def last_shot_m(track: Track, other: Track) -> float:
    """The shortest range at which `other` is still in the sights."""
    best_m = math.inf
    for impulse in range(1, IMPULSES + 1):
        ahead_m, aside_m = offset_m(track, other, impulse / IMPULSES)
        if aside_m < (ahead_m - 2 * M_PER_POINT) * TAN_15 / TAN_SCALE - M_PER_POINT:
            best_m = min(best_m, math.sqrt(ahead_m * ahead_m + aside_m * aside_m))
    return best_m + abs(other.altitude_m - track.altitude_m)
