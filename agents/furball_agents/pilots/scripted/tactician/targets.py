"""Whom to go for, whom to fear, and what each is likely to do."""

from furball.jit import compiled
from furball.limits import CM_PER_M
from furball.rules.codes import NONE
from furball.rules.condition import can_be_flown, in_play, is_spotted_enemy
from furball.rules.geometry import TAN_30, in_cone, range_cm
from furball.rules.state import Aircraft, Battle
from furball_agents.steering import (
    RISK_FACES,
    fastest_speed,
    least_speed,
    sharpest_turn,
    steps_toward,
)
from furball_agents.pilots.scripted.tactician.tracks import M_PER_POINT, Track, track_of

# Reasons to prefer a target, each as the range that it is worth.
STEP_AWAY_M = 70
FULL_HP_M = 300
OBJECTIVE_M = 250
MENACE_M = 200  # it has a teammate in its sights; twice that for an objective
GUNS_M = 250  # a ground unit that shoots back
TEAM_SHARE = 4  # a teammate's range to it counts one part in this

MENACE_RANGE_CM = 700 * CM_PER_M
FAR_M = 10**9
DOUBT_SHARE = 0.5  # of an enemy's travel


@compiled
def concern_m(seen: Battle, me: Aircraft, enemy: Aircraft) -> int:
    """Teammates weigh the same facts, so they gang up and cover each other without a word."""
    concern = teammates = 0
    for index in range(seen.aircraft_count):
        friend = seen.aircraft[index]
        if friend.team == me.team and index != me.number and in_play(friend):
            distance_cm = range_cm(enemy, friend)
            concern, teammates = concern - distance_cm // CM_PER_M // TEAM_SHARE, teammates + 1
            if distance_cm < MENACE_RANGE_CM and in_cone(enemy, enemy.facing, friend, TAN_30):
                concern += MENACE_M * (2 if friend.objective else 1)
    return concern // max(teammates, 1)


@compiled
def pick_target(seen: Battle, me: Aircraft) -> int:
    best, best_m = NONE, FAR_M
    for index in range(seen.aircraft_count):
        enemy = seen.aircraft[index]
        if is_spotted_enemy(me.team, enemy):
            cost_m = range_cm(me, enemy) // CM_PER_M + STEP_AWAY_M * abs(
                steps_toward(me, enemy.x_cm, enemy.y_cm)
            )
            cost_m += FULL_HP_M * enemy.hp // enemy.card.hp - OBJECTIVE_M * enemy.objective
            cost_m -= concern_m(seen, me, enemy)
            if cost_m < best_m:
                best, best_m = index, cost_m
    return best


@compiled
def pick_ground_target(seen: Battle, me: Aircraft) -> int:
    best, best_m = NONE, FAR_M
    for index in range(seen.ground_count):
        unit = seen.ground[index]
        if is_spotted_enemy(me.team, unit) and not unit.full_cover:
            cost_m = range_cm(me, unit) // CM_PER_M + STEP_AWAY_M * abs(
                steps_toward(me, unit.x_cm, unit.y_cm)
            )
            cost_m += (
                unit.hp * unit.armour_class - OBJECTIVE_M * unit.objective - GUNS_M * (unit.gun_count > 1)
            )
            if cost_m < best_m:
                best, best_m = index, cost_m
    return best


@compiled
def pick_threat(seen: Battle, me: Aircraft, target: int) -> int:
    """Besides the target, the enemy that could soonest bring its guns to bear."""
    worst, worst_m = NONE, FAR_M
    for index in range(seen.aircraft_count):
        enemy = seen.aircraft[index]
        if index != target and is_spotted_enemy(me.team, enemy) and can_be_flown(enemy):
            cost_m = range_cm(me, enemy) // CM_PER_M + STEP_AWAY_M * abs(
                steps_toward(enemy, me.x_cm, me.y_cm)
            )
            if cost_m < worst_m:
                worst, worst_m = index, cost_m
    return worst


@compiled
def expected_track(enemy: Aircraft, me: Aircraft) -> Track:
    """A fighter is expected to turn in at about its last speed, and anything else to carry on."""
    if not can_be_flown(enemy):
        forward = 0 if enemy.stalled or enemy.engine_stalled else enemy.card.min_speed
        return track_of(enemy, enemy.facing, forward, forward, 0.0)
    turns_in = not enemy.objective and not enemy.defensive
    steps = sharpest_turn(enemy, steps_toward(enemy, me.x_cm, me.y_cm), RISK_FACES) if turns_in else 0
    size = abs(steps)
    speed = min(max(enemy.speed, least_speed(enemy, size)), fastest_speed(enemy, size))
    return track_of(enemy, enemy.facing + steps, speed - size, speed, DOUBT_SHARE * M_PER_POINT * speed)
