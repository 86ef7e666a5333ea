"""Choosing the target and the main threat, and predicting how an enemy will fly."""

from furball.jit import compiled
from furball.limits import CM_PER_M
from furball.rules.enums import NONE
from furball.rules.geometry import range_cm
from furball.rules.radio import threatens
from furball.rules.state import Aircraft, Battle
from furball.rules.unit_condition import can_be_flown, in_play, is_spotted_enemy
from furball_agents.pilots.scripted.tactician.tracks import M_PER_POINT, Track, track_of
from furball_agents.steering import (
    RISK_FACES,
    fastest_speed,
    least_speed,
    sharpest_turn,
    steps_toward,
)

# The factors in choosing a target, each as an equivalent range.
STEP_AWAY_M = 70
FULL_HP_M = 300
OBJECTIVE_M = 250
THREAT_M = 200  # it has a teammate in its sights; twice that for an objective
GUNS_M = 250  # a ground unit that shoots back
TEAM_SHARE = 4  # a teammate's range to it counts one part in this

FAR_M = 10**9
UNCERTAINTY_SHARE = 0.5  # of an enemy's travel


@compiled
def team_priority_m(seen: Battle, me: Aircraft, enemy: Aircraft) -> int:
    """How much an enemy matters to teammates: more if it is near them or has one in its sights.

    Teammates work out the same figure, so they share targets and cover each other without messages.
    """
    priority = teammates = 0
    for index in range(seen.aircraft_count):
        friend = seen.aircraft[index]
        if friend.team == me.team and index != me.number and in_play(friend):
            distance_cm = range_cm(enemy, friend)
            priority, teammates = priority - distance_cm // CM_PER_M // TEAM_SHARE, teammates + 1
            if threatens(enemy, friend):
                priority += THREAT_M * (2 if friend.objective else 1)
    return priority // max(teammates, 1)


@compiled
def pick_target(seen: Battle, me: Aircraft) -> int:
    """The spotted enemy aircraft with the least cost in range, turning and hit points, or NONE."""
    best, best_m = NONE, FAR_M
    for index in range(seen.aircraft_count):
        enemy = seen.aircraft[index]
        if is_spotted_enemy(me.team, enemy):
            cost_m = range_cm(me, enemy) // CM_PER_M + STEP_AWAY_M * abs(
                steps_toward(me, enemy.x_cm, enemy.y_cm)
            )
            cost_m += FULL_HP_M * enemy.hp // enemy.card.hp - OBJECTIVE_M * enemy.objective
            cost_m -= team_priority_m(seen, me, enemy)
            if cost_m < best_m:
                best, best_m = index, cost_m
    return best


@compiled
def pick_ground_target(seen: Battle, me: Aircraft) -> int:
    """The spotted ground unit that is best to attack, or NONE."""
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
    """The enemy, other than the target, that could soonest bring its guns to bear, or NONE."""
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
    """Predict an enemy's track. A fighter turns toward `me` at about its last speed; others fly straight."""
    if not can_be_flown(enemy):
        forward = 0 if enemy.stalled or enemy.engine_stalled else enemy.card.min_speed
        return track_of(enemy, enemy.facing, forward, forward, 0.0)
    turns_in = not enemy.objective and not enemy.defensive
    steps = sharpest_turn(enemy, steps_toward(enemy, me.x_cm, me.y_cm), RISK_FACES) if turns_in else 0
    size = abs(steps)
    speed = min(max(enemy.speed, least_speed(enemy, size)), fastest_speed(enemy, size))
    return track_of(enemy, enemy.facing + steps, speed - size, speed, UNCERTAINTY_SHARE * M_PER_POINT * speed)
