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
    CombatStrength,
    Track,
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
    x_m, y_m = mine.x_m + mine.east * mine.travel_m, mine.y_m + mine.north * mine.travel_m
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
    attacking = situation.zone_value * in_zone
    if situation.target.stats.armour > 0:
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
        for choice in range(gaps + 1):
            for steps in range(-size, size + 1, max(2 * size, 1)):
                plan = evaluate_plan(
                    seen, me, situation, steps, slow + (fast - slow) * choice // max(gaps, 1)
                )
                if plan.value > best.value:
                    best = plan
    return best
