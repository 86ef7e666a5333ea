"""Ranges and arcs, in whole centimetres.

Values are widened with `int` before they are multiplied: uncompiled, fields multiply in 32 bits.
"""

import math

from numpy import int64, uint32

import furball.limits as limits  # `from furball import` would tie the cached machine code to all of the core
from furball.jit import compiled, inlined
from furball.limits import CM_PER_LEVEL, FACINGS
from furball.rules.record import table
from furball.rules.state import Battle, Unit, Waypoint

Place = Unit | Waypoint

EAST_CM = table(*limits.EAST_CM)
NORTH_CM = table(*limits.NORTH_CM)

# Tangents in thousandths, rounded up so that neighbouring clock hours leave no gap.
TAN_15 = 268
TAN_30 = 578
TAN_SCALE = 1_000


@compiled
def divide(count: int, by: int) -> int:
    """Divide numbers that are not negative. It is quicker than `//`, which must round by sign."""
    return int(int64(uint32(count) // uint32(by)))


@compiled
def square_root(value: int) -> int:
    """Return a square root, rounded down. It is exact below 2**52, which the scenario limits ensure."""
    return int(math.sqrt(value))


@compiled
def squared(length: int) -> int:
    return int(length) * int(length)


@inlined
def squared_distance(unit: Place, other: Place) -> int:
    """Return the square of the horizontal distance."""
    return squared(other.x_cm - unit.x_cm) + squared(other.y_cm - unit.y_cm)


@compiled
def range_cm(unit: Unit, other: Unit) -> int:
    """Rule 6.1: return the horizontal distance plus the difference in altitude."""
    return square_root(squared_distance(unit, other)) + abs(int(other.level - unit.level)) * CM_PER_LEVEL


@inlined
def ahead_and_right(unit: Place, facing: int, other: Place) -> tuple[int, int]:
    """Return how far `other` is from `unit` along and across a facing, in thousandths of a centimetre."""
    east_cm, north_cm = int(other.x_cm - unit.x_cm), int(other.y_cm - unit.y_cm)
    return (
        east_cm * EAST_CM[facing] + north_cm * NORTH_CM[facing],
        east_cm * NORTH_CM[facing] - north_cm * EAST_CM[facing],
    )


@inlined
def in_cone(unit: Place, facing: int, other: Place, tangent: int) -> bool:
    """Say whether `other` is within an angle of a facing. One straight above or below always is."""
    ahead, right = ahead_and_right(unit, facing, other)
    return abs(right) * TAN_SCALE <= ahead * tangent


@compiled
def in_rear_half(unit: Unit, facing: int, other: Unit) -> bool:
    ahead, _ = ahead_and_right(unit, facing, other)
    return ahead < 0


@compiled
def in_arc(unit: Unit, facing: int, hours: int, other: Unit) -> bool:
    """Say whether `other` is in one of the clock hours whose bits are set in `hours`."""
    for hour in range(FACINGS):
        if hours >> hour & 1 and in_cone(unit, (facing + hour) % FACINGS, other, TAN_15):
            return True
    return False


@compiled
def inside_zone(battle: Battle, unit: Unit) -> bool:
    zone = battle.options.zone
    if zone.radius_cm == 0 or not zone.floor <= unit.level <= zone.ceiling:
        return False
    return squared(unit.x_cm - zone.x_cm) + squared(unit.y_cm - zone.y_cm) <= squared(zone.radius_cm)


@compiled
def outside_arena(battle: Battle, unit: Unit) -> bool:
    return squared(unit.x_cm) + squared(unit.y_cm) > squared(battle.options.arena_radius_cm)
