"""The part of an observation that shows other units: the nearest few of each kind."""

import math

from furball.jit import inlined
from furball.limits import CM_PER_LEVEL, CM_PER_POINT, FACINGS
from furball.rules.codes import FIXED_BATTERY, NONE, Seeker
from furball.rules.condition import can_be_flown, in_play
from furball.rules.geometry import EAST_CM, NORTH_CM, range_cm, squared
from furball.rules.guns import linked_guns
from furball.rules.state import Aircraft, Battle
from furball_agents.encoding.layout import (
    ENEMY_SLOTS,
    FRIEND_SLOTS,
    GROUND_SLOTS,
    MISSILE_SLOTS,
    Contact,
    Observation,
    Place,
    Sights,
)

# What `squash` maps to a half.
DISTANCE_CM = 50_000.0
HEIGHT_CM = 10_000.0
SPEED_POINTS = 50.0
FIREPOWER = 10.0
FEW = 2.0

FAR_CM = 1 << 30  # past any range in the largest arena


@inlined
def squash(value: float, half: float) -> float:
    """Into (-1, 1), keeping detail near zero, so that no scenario needs scales of its own."""
    return value / (abs(value) + half)


@inlined
def offset_cm(me: Aircraft, x_cm: int, y_cm: int) -> tuple[float, float]:
    """How far a point is ahead and to the right."""
    east, north = (x_cm - me.x_cm) / CM_PER_POINT, (y_cm - me.y_cm) / CM_PER_POINT
    return (
        east * EAST_CM[me.facing] + north * NORTH_CM[me.facing],
        east * NORTH_CM[me.facing] - north * EAST_CM[me.facing],
    )


@inlined
def locate(place: Place, me: Aircraft, x_cm: int, y_cm: int, altitude_cm: int) -> None:
    ahead_cm, right_cm = offset_cm(me, x_cm, y_cm)
    up_cm = float(altitude_cm - me.level * CM_PER_LEVEL)
    level_cm = math.sqrt(ahead_cm * ahead_cm + right_cm * right_cm)
    place.ahead, place.right = squash(ahead_cm, DISTANCE_CM), squash(right_cm, DISTANCE_CM)
    place.up, place.range = squash(up_cm, HEIGHT_CM), squash(level_cm + abs(up_cm), DISTANCE_CM)
    if level_cm > 0:
        place.bearing = math.atan2(right_cm, ahead_cm) / math.pi
        place.bearing_cos, place.bearing_sin = ahead_cm / level_cm, right_cm / level_cm


@inlined
def firepower(guns: int, calibre: int) -> float:
    return squash(float(guns * (calibre + 1)), FIREPOWER)


@inlined
def describe_contact(contact: Contact, me: Aircraft, other: Aircraft) -> None:
    place = contact.place
    locate(place, me, other.x_cm, other.y_cm, other.level * CM_PER_LEVEL)
    heading = (other.facing - me.facing) % FACINGS
    cos, sin = NORTH_CM[heading] / CM_PER_POINT, EAST_CM[heading] / CM_PER_POINT
    contact.present, contact.heading_cos, contact.heading_sin = 1.0, cos, sin
    # The facing tables are rounded down, so these stay within 1.
    contact.aspect_cos = -place.bearing_cos * cos - place.bearing_sin * sin
    contact.aspect_sin = place.bearing_cos * sin - place.bearing_sin * cos
    contact.speed = squash(float(other.speed), SPEED_POINTS)
    contact.points = squash(float(other.points), SPEED_POINTS)
    contact.min_speed = squash(float(other.card.min_speed), SPEED_POINTS)
    contact.hp, contact.objective = other.hp / other.card.hp, other.objective
    contact.in_control, contact.in_zone = can_be_flown(other), other.in_zone
    contact.has_edge, contact.gives_edge = other.edge_over == me.number, me.edge_over == other.number
    guns, calibre = linked_guns(other, 1 << FIXED_BATTERY)
    contact.firepower = firepower(guns, calibre)
    contact.gunners = squash(float(other.card.battery_count - 1), FEW)


@inlined
def sight_aircraft(observation: Observation, sights: Sights, seen: Battle, me: Aircraft) -> None:
    left = 0  # a bit for each aircraft yet to be placed
    for index in range(seen.aircraft_count):
        if index != me.number and in_play(seen.aircraft[index]):
            left |= 1 << index
    for slot in range(ENEMY_SLOTS):
        sights.enemies[slot] = NONE
    enemies = friends = 0
    while left != 0 and enemies + friends < ENEMY_SLOTS + FRIEND_SLOTS:
        nearest, nearest_cm = NONE, FAR_CM
        for index in range(seen.aircraft_count):
            distance_cm = range_cm(me, seen.aircraft[index]) if left >> index & 1 else FAR_CM
            if distance_cm < nearest_cm:
                nearest, nearest_cm = index, distance_cm
        left &= ~(1 << nearest)
        other = seen.aircraft[nearest]
        if other.team != me.team and enemies < ENEMY_SLOTS:
            describe_contact(observation.enemies[enemies], me, other)
            sights.enemies[enemies] = nearest
            enemies += 1
        elif other.team == me.team and friends < FRIEND_SLOTS:
            describe_contact(observation.friends[friends], me, other)
            friends += 1


@inlined
def sight_ground(observation: Observation, sights: Sights, seen: Battle, me: Aircraft) -> None:
    """The first slot prefers an objective, so that escorts cannot crowd it out."""
    taken = 0
    for slot in range(GROUND_SLOTS):
        best, best_rank = NONE, FAR_CM
        for index in range(seen.ground_count):
            unit = seen.ground[index]
            if unit.team != me.team and in_play(unit) and not taken >> index & 1:
                rank = range_cm(me, unit) - (FAR_CM if slot == 0 and unit.objective else 0)
                if rank < best_rank:
                    best, best_rank = index, rank
        sights.ground[slot] = best
        if best != NONE:
            taken |= 1 << best
            unit, contact = seen.ground[best], observation.ground[slot]
            locate(contact.place, me, unit.x_cm, unit.y_cm, unit.level * CM_PER_LEVEL)
            contact.present, contact.hp, contact.objective = 1.0, unit.hp / unit.full_hp, unit.objective
            contact.firepower = firepower(unit.gun_count, unit.calibre)


@inlined
def sight_missiles(observation: Observation, seen: Battle, me: Aircraft) -> None:
    """Only those that chase this aircraft. A view's missiles come in no set order, so ties go by launch."""
    last = (-1, NONE, NONE)
    for slot in range(MISSILE_SLOTS):
        best, best_rank = NONE, (FAR_CM * FAR_CM, NONE, NONE)
        for index in range(seen.missile_count):
            missile = seen.missiles[index]
            gap = squared(missile.x_cm - me.x_cm) + squared(missile.y_cm - me.y_cm)
            rank = (gap, missile.launch_turn + 0, missile.launcher + 0)  # adding widens them
            if missile.target == me.number and last < rank < best_rank:
                best, best_rank = index, rank
        if best == NONE:
            return
        last, missile, threat = best_rank, seen.missiles[best], observation.missiles[slot]
        locate(threat.place, me, missile.x_cm, missile.y_cm, missile.altitude_cm)
        launcher = seen.aircraft[missile.launcher]
        threat.present, threat.infrared = 1.0, launcher.racks[missile.rack].seeker == Seeker.INFRARED
