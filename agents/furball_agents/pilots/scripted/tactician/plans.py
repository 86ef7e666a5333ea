"""Scoring each safe turn and speed. Values are in hit points."""

import math
from typing import NamedTuple

from furball.jit import compiled
from furball.limits import CM_PER_M, MAX_STEPS
from furball.rules.armour import speed_advantage, speed_bonus
from furball.rules.dice_rolls import STRAIN_PENALTY
from furball.rules.g_forces import blackout_faces, milligees, strain
from furball.rules.state import Aircraft, Battle
from furball_agents.pilots.scripted.tactician.tracks import (
    M_PER_POINT,
    CombatStrength,
    Track,
    end_of,
    expected_damage,
    offset_m,
    track_of,
)
from furball_agents.steering import RISK_FACES, fastest_speed, least_speed

SPEED_CHOICES = 4
SPEED_SPAN = 8  # one more speed is scored for each this many points between slowest and fastest
ARENA_MARGIN_M = 500
ZONE_MARGIN_M = 20
LOST_VALUE = 100.0

# Fitted by playing against `pursuit`. Lengths are in turning lengths.
AHEAD_VALUE, EXPOSED_VALUE = 1.55, 0.33  # hits, for having the target ahead and for being ahead of it
TOO_CLOSE_LENGTHS, TOO_FAR_LENGTHS = 0.63, 1.4  # outside these, angles count for little
FIGHTING_LENGTHS, RUN_IN_LENGTHS = 0.5, 2.0  # the range to end at, against aircraft and against the ground
CLOSING_VALUE, RUN_IN_VALUE = 0.01, 0.9  # hits, for each length off that range
INWARD_VALUE, OUTSIDE_VALUE_PER_KM = 0.7, 0.2  # control points, for facing the zone and for being off it
BLACKOUT_FACE_VALUE = 1.27
DEFENSIVE_GAIN = 0.15  # the share of the expected damage that flying defensively avoids
DEFENSIVE_COST = 1.5  # for the unforeseen shots of its own that it gives up


class EnemyEstimate(NamedTuple):
    """An enemy's combat figures and the track that it is expected to fly."""

    stats: CombatStrength
    track: Track


class Station(NamedTuple):
    """A place and a facing with which a command has the aircraft end its turn, or which it is to leave."""

    x_m: float
    y_m: float
    east: float
    north: float
    slack_m: float  # the range from it that is near enough, or far enough
    value_per_m: float  # of the rest of the range
    facing_value: float


NO_STATION = Station(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


class Intent(NamedTuple):
    """What the tactician sets out to do in a turn, by its own choice or on a command."""

    target: int  # an aircraft, or NONE
    estimate: EnemyEstimate  # of the target
    unit: int  # the ground unit to strafe, or NONE
    climb: int
    caution: float
    zone_value: float
    station: Station
    breaks_off: bool  # it flies defensively, and away from the station


class Situation(NamedTuple):
    """What the tactician works out once a turn, before it scores any plan."""

    stats: CombatStrength
    target: EnemyEstimate
    threat: EnemyEstimate
    strafing: bool
    armour_per_25_mph: bool
    climb_points: int
    turning_length_m: float  # its slowest turn's travel, which sets the size of a turning fight
    caution: float  # the value of a hit point lost, where one dealt is 1
    zone_value: float
    evasion_value: float  # of flying defensively, against the missiles that chase it
    station: Station
    breaks_off: bool


class FlightPlan(NamedTuple):
    """One choice of turn and speed, with its score."""

    value: float
    steps: int
    speed: int
    defensive: bool
    track: Track


@compiled
def damage_taken(situation: Situation, enemy: EnemyEstimate, mine: Track) -> float:
    """The damage to expect from one enemy while flying the track `mine`."""
    needed = situation.stats.armour + speed_advantage(situation.armour_per_25_mph, mine.mph, enemy.track.mph)
    armed = enemy.stats.fixed_bursts + enemy.stats.turret_bursts > 0
    return expected_damage(enemy.stats, enemy.track, mine, needed) if armed else 0.0


@compiled
def needed_to_hit(situation: Situation, mine: Track, strained: int) -> int:
    """The attack roll that hits the target while flying the track `mine` at this strain."""
    target = situation.target
    for_speed = speed_advantage(situation.armour_per_25_mph, target.track.mph, mine.mph)
    return (
        target.stats.armour
        + (speed_bonus(mine.mph) if situation.strafing else for_speed)
        + STRAIN_PENALTY * strained
    )


@compiled
def position_value(situation: Situation, mine: Track) -> float:
    """The value for next turn of ending with the target ahead, at a good range and facing away."""
    ahead_m, aside_m = offset_m(mine, situation.target.track, 1.0)
    behind_m, _ = offset_m(situation.target.track, mine, 1.0)
    range_m = math.sqrt(ahead_m * ahead_m + aside_m * aside_m)
    exposed_m = behind_m if situation.target.stats.fixed_bursts > 0 else 0.0
    length_m = situation.turning_length_m
    angles = (AHEAD_VALUE * ahead_m - EXPOSED_VALUE * exposed_m) / (range_m + TOO_CLOSE_LENGTHS * length_m)
    if situation.strafing:
        off_m = range_m - situation.stats.increment_m - RUN_IN_LENGTHS * length_m
        hits = angles - RUN_IN_VALUE * abs(off_m) / length_m
    else:
        fade = range_m / (TOO_FAR_LENGTHS * length_m)
        hits = angles / (1 + fade * fade) - CLOSING_VALUE * abs(range_m / length_m - FIGHTING_LENGTHS)
    return hits * situation.stats.hit_damage


@compiled
def location_value(seen: Battle, situation: Situation, mine: Track) -> tuple[float, bool]:
    """The value of where a track ends, given the arena's edge and the zone, and whether it is in the zone."""
    x_m, y_m = end_of(mine)
    edge_m = seen.options.arena_radius_cm / CM_PER_M - math.sqrt(x_m * x_m + y_m * y_m)
    value = -LOST_VALUE * max(1 - edge_m / ARENA_MARGIN_M, 0.0)
    zone = seen.options.zone
    east_m, north_m = zone.x_cm / CM_PER_M - x_m, zone.y_cm / CM_PER_M - y_m
    centre_m = math.sqrt(east_m * east_m + north_m * north_m)
    outside_m = centre_m - zone.radius_cm / CM_PER_M + ZONE_MARGIN_M
    inward = (east_m * mine.east + north_m * mine.north) / (centre_m + situation.turning_length_m)
    control_points = INWARD_VALUE * inward - OUTSIDE_VALUE_PER_KM * max(outside_m, 0.0) / 1_000
    return value + situation.zone_value * control_points, outside_m < 0


@compiled
def station_value(situation: Situation, mine: Track) -> float:
    """The value of where a track ends, and of its facing, given the station."""
    station = situation.station
    x_m, y_m = end_of(mine)
    east_m, north_m = x_m - station.x_m, y_m - station.y_m
    beyond_m = math.sqrt(east_m * east_m + north_m * north_m) - station.slack_m
    off_m = max(-beyond_m if situation.breaks_off else beyond_m, 0.0)
    alignment = mine.east * station.east + mine.north * station.north
    return station.facing_value * alignment - station.value_per_m * off_m


@compiled
def speed_to_station(me: Aircraft, situation: Situation, steps: int) -> int:
    """The points with which a turn would end nearest the station."""
    mine, station = track_of(me, me.facing + steps, 0, 0, 0.0), situation.station
    ahead_m = (station.x_m - mine.x_m) * mine.east + (station.y_m - mine.y_m) * mine.north
    return int(ahead_m / M_PER_POINT + 0.5) + abs(steps) + situation.climb_points


@compiled
def evaluate_plan(seen: Battle, me: Aircraft, situation: Situation, steps: int, speed: int) -> FlightPlan:
    """Score one turn and speed, flown either attacking or defensively, whichever is worth more."""
    size, pulled = abs(steps), milligees(speed, abs(steps))
    forward = max(speed - size - situation.climb_points, least_speed(me, size) - size)
    mine = track_of(me, me.facing + steps, forward, min(speed, me.top_speed), 0.0)
    taken = damage_taken(situation, situation.target, mine)
    taken += damage_taken(situation, situation.threat, mine) / 2  # halved, as it may attack another
    value, in_zone = location_value(seen, situation, mine)
    value -= BLACKOUT_FACE_VALUE * blackout_faces(me, pulled)
    value -= situation.caution * taken
    if situation.station.value_per_m > 0:
        value += station_value(situation, mine)
    attacking = situation.zone_value * in_zone
    if situation.breaks_off:
        attacking = -math.inf
    elif situation.target.stats.armour > 0:
        needed = needed_to_hit(situation, mine, strain(pulled))
        value += position_value(situation, mine) if situation.stats.fixed_bursts > 0 else 0.0
        attacking += expected_damage(situation.stats, mine, situation.target.track, needed)
    defending = situation.evasion_value / (1 + strain(pulled)) + DEFENSIVE_GAIN * taken - DEFENSIVE_COST
    return FlightPlan(value + max(attacking, defending), steps, speed, defending > attacking, mine)


@compiled
def best_plan(seen: Battle, me: Aircraft, situation: Situation) -> FlightPlan:
    """Score a few speeds for every safe turn, and return the best."""
    best = evaluate_plan(seen, me, situation, 0, fastest_speed(me, 0))
    for size in range(MAX_STEPS + 1):
        slow = least_speed(me, size)
        if slow > me.points or blackout_faces(me, milligees(slow, size)) > RISK_FACES:
            break
        fast = fastest_speed(me, size)
        slow = min(slow + situation.climb_points, fast)
        gaps = min((fast - slow) // SPEED_SPAN, SPEED_CHOICES - 1)
        for choice in range(gaps + 1 + (situation.station.value_per_m > 0)):
            for steps in range(-size, size + 1, max(2 * size, 1)):
                speed = slow + (fast - slow) * choice // max(gaps, 1)
                if choice > gaps:
                    speed = min(max(speed_to_station(me, situation, steps), slow), fast)
                plan = evaluate_plan(seen, me, situation, steps, speed)
                if plan.value > best.value:
                    best = plan
    return best
