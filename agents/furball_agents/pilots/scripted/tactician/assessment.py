"""What the tactician assesses once a turn: its target and threat, its climb, and the value of the zone."""

from furball.jit import compiled
from furball.limits import CM_PER_M, vertical_points
from furball.rules.enums import NONE
from furball.rules.geometry import range_cm
from furball.rules.maneuver_contest import nearest_enemy
from furball.rules.state import Aircraft, Battle
from furball.rules.unit_condition import is_spotted_enemy
from furball_agents.pilots.scripted.tactician.plans import NO_STATION, EnemyEstimate, Intent, Situation
from furball_agents.pilots.scripted.tactician.targets import (
    expected_track,
    pick_ground_target,
    pick_target,
    pick_threat,
)
from furball_agents.pilots.scripted.tactician.tracks import (
    M_PER_POINT,
    CombatStrength,
    aircraft_stats,
    ground_stats,
    track_of,
)
from furball_agents.pilots.scripted.tactician.weapons import evasion_value

ZONE_MARGIN_LEVELS = 2
MAX_CLIMB, MAX_DIVE = 15, 30
STRAFING_LEVEL, PULL_UP_LEVEL = 12, 6
AIR_THREAT_CM = 800 * CM_PER_M  # an enemy this near comes before the ground attack
OUTTURNED_POINTS = 5
HOVER_LENGTH_DIVISOR = 5  # of top speed, as the turning length of a craft that cannot stall
TURNING_CAUTION, PASSING_CAUTION, STRAFING_CAUTION = 0.42, 0.8, 0.3
CONTROL_POINT_VALUE, LEAD_VALUE, CENTRE_VALUE = 2.0, 0.07, 0.5
OVERSHOOT = 1.4  # of the gap in levels


@compiled
def estimate_aircraft(seen: Battle, me: Aircraft, index: int) -> EnemyEstimate:
    """Estimate an enemy aircraft. For NONE, the estimate is of an unarmed enemy with no armour."""
    if index == NONE:
        return EnemyEstimate(CombatStrength(0, 0, 1.0, 0.0, 0.0, 0.0), track_of(me, 0, 0, 0, 0.0))
    return EnemyEstimate(aircraft_stats(seen.aircraft[index]), expected_track(seen.aircraft[index], me))


@compiled
def estimate_ground_unit(seen: Battle, index: int) -> EnemyEstimate:
    return EnemyEstimate(ground_stats(seen.ground[index]), track_of(seen.ground[index], 0, 0, 0, 0.0))


@compiled
def worst_flak(seen: Battle, me: Aircraft) -> int:
    """The spotted ground unit that is most dangerous for its range, or NONE."""
    worst, worst_cm = NONE, 0
    for index in range(seen.ground_count):
        unit = seen.ground[index]
        if unit.gun_count > 0 and is_spotted_enemy(me.team, unit):
            weighted_cm = range_cm(me, unit) // (unit.gun_count + unit.calibre)
            if worst == NONE or weighted_cm < worst_cm:
                worst, worst_cm = index, weighted_cm
    return worst


@compiled
def zone_value(seen: Battle, me: Aircraft) -> float:
    """The value of a control point, which grows as an enemy nears a winning lead.

    With no zone, a small value draws the aircraft to the centre.
    """
    lead = 0
    for team in range(seen.team_count):
        lead = max(lead, seen.teams[team].control_points - seen.teams[me.team].control_points)
    return CONTROL_POINT_VALUE + LEAD_VALUE * lead * lead if seen.options.zone.radius_cm > 0 else CENTRE_VALUE


@compiled
def caution(seen: Battle, me: Aircraft, target: int, strafing: bool) -> float:
    """The weight of damage taken. It is high for a faster aircraft that its target can outturn.

    Such an aircraft then makes fast passes instead of trading shots.
    """
    if strafing or target == NONE:
        return STRAFING_CAUTION
    enemy = seen.aircraft[target]
    outturned = me.card.min_speed > enemy.card.min_speed + OUTTURNED_POINTS
    return PASSING_CAUTION if outturned and me.top_speed > enemy.top_speed else TURNING_CAUTION


@compiled
def wanted_climb(seen: Battle, me: Aircraft, target: int, strafing: bool, holds_zone: bool) -> int:
    """The levels to climb. It overshoots the target's level, since fixed guns must point up or down at it."""
    level = me.level
    if strafing:
        level = STRAFING_LEVEL + 2 if me.level <= PULL_UP_LEVEL else min(me.level - 1, STRAFING_LEVEL)
    elif target != NONE and not me.objective:
        gap = seen.aircraft[target].level - me.level
        level += int(gap * OVERSHOOT)
    zone = seen.options.zone
    if zone.radius_cm > 0 and holds_zone:
        margin = min(ZONE_MARGIN_LEVELS, (zone.ceiling - zone.floor) // 2)
        level = min(max(level, zone.floor + margin), zone.ceiling - margin)
    return climb_to(me, level)


@compiled
def climb_to(me: Aircraft, level: int) -> int:
    return min(max(level - me.level, -MAX_DIVE), MAX_CLIMB)


@compiled
def unit_to_strafe(seen: Battle, me: Aircraft, target: int) -> int:
    """The ground unit to strafe now, or NONE."""
    unit = pick_ground_target(seen, me)
    if unit == NONE or aircraft_stats(me).fixed_bursts == 0 or nearest_enemy(seen, me, AIR_THREAT_CM) != NONE:
        return NONE
    return unit if target == NONE or seen.ground[unit].objective else NONE


@compiled
def own_intent(seen: Battle, me: Aircraft) -> Intent:
    """What it sets out to do when it is free to choose."""
    target = pick_target(seen, me)
    unit = unit_to_strafe(seen, me, target)
    climb = wanted_climb(seen, me, target, unit != NONE, unit == NONE)
    estimate, weight = estimate_aircraft(seen, me, target), caution(seen, me, target, unit != NONE)
    return Intent(target, estimate, unit, climb, weight, zone_value(seen, me), NO_STATION, False)


@compiled
def assess_situation(seen: Battle, me: Aircraft, intent: Intent) -> Situation:
    target, unit, strafing = intent.target, intent.unit, intent.unit != NONE
    flak = worst_flak(seen, me) if strafing else NONE
    return Situation(
        aircraft_stats(me),
        estimate_ground_unit(seen, unit) if strafing else intent.estimate,
        estimate_ground_unit(seen, flak)
        if flak != NONE
        else estimate_aircraft(seen, me, pick_threat(seen, me, target)),
        strafing,
        seen.options.armour_per_25_mph,
        vertical_points(intent.climb),
        float(M_PER_POINT * max(me.card.min_speed, me.card.top_speed // HOVER_LENGTH_DIVISOR)),
        intent.caution,
        intent.zone_value,
        evasion_value(seen, me),
        intent.station,
        intent.breaks_off,
    )
