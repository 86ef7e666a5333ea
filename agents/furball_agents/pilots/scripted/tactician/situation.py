"""Sizing up the situation before any flight is weighed."""

from furball.jit import compiled
from furball.limits import CM_PER_M, vertical_points
from furball.rules.codes import NONE
from furball.rules.condition import is_spotted_enemy
from furball.rules.contest import nearest_enemy
from furball.rules.geometry import range_cm
from furball.rules.state import Aircraft, Battle
from furball_agents.pilots.scripted.tactician.plans import Foe, Situation
from furball_agents.pilots.scripted.tactician.targets import expected_track, pick_ground_target, pick_threat
from furball_agents.pilots.scripted.tactician.tracks import M_PER_POINT, Fighter, size_up, size_up_ground, track_of
from furball_agents.pilots.scripted.tactician.weapons import evasion_value

ZONE_MARGIN_LEVELS = 2
MOST_CLIMB, MOST_DIVE = 15, 30
STRAFING_LEVEL, PULL_UP_LEVEL = 12, 6
AIR_THREAT_CM = 800 * CM_PER_M  # an enemy this near comes before the ground attack
OUTTURNED_POINTS = 5
HOVER_LENGTH_DIVISOR = 5  # of top speed, as the turning length of a craft that cannot stall
TURNING_CAUTION, PASSING_CAUTION, STRAFING_CAUTION = 0.42, 0.8, 0.3
CONTROL_POINT_VALUE, LEAD_VALUE, CENTRE_VALUE = 2.0, 0.07, 0.5
OVERSHOOT = 1.4  # of the gap in levels


@compiled
def aircraft_foe(seen: Battle, me: Aircraft, index: int) -> Foe:
    if index == NONE:
        return Foe(Fighter(0, 0, 1.0, 0.0, 0.0, 0.0), track_of(me, 0, 0, 0, 0.0))
    return Foe(size_up(seen.aircraft[index]), expected_track(seen.aircraft[index], me))


@compiled
def ground_foe(seen: Battle, index: int) -> Foe:
    return Foe(size_up_ground(seen.ground[index]), track_of(seen.ground[index], 0, 0, 0, 0.0))


@compiled
def worst_flak(seen: Battle, me: Aircraft) -> int:
    worst, worst_cm = NONE, 0
    for index in range(seen.ground_count):
        unit = seen.ground[index]
        if unit.gun_count > 0 and is_spotted_enemy(me.team, unit):
            felt_cm = range_cm(me, unit) // (unit.gun_count + unit.calibre)
            if worst == NONE or felt_cm < worst_cm:
                worst, worst_cm = index, felt_cm
    return worst


@compiled
def zone_value(seen: Battle, me: Aircraft) -> float:
    """A control point matters more as an enemy nears a winning lead. With no zone, the centre draws it."""
    lead = 0
    for team in range(seen.team_count):
        lead = max(lead, seen.teams[team].control_points - seen.teams[me.team].control_points)
    return CONTROL_POINT_VALUE + LEAD_VALUE * lead * lead if seen.terms.zone.radius_cm > 0 else CENTRE_VALUE


@compiled
def caution(seen: Battle, me: Aircraft, target: int, strafing: bool) -> float:
    """Faster than its target but outturned by it, an aircraft makes fast passes rather than trade blows."""
    if strafing or target == NONE:
        return STRAFING_CAUTION
    enemy = seen.aircraft[target]
    outturned = me.card.min_speed > enemy.card.min_speed + OUTTURNED_POINTS
    return PASSING_CAUTION if outturned and me.top_speed > enemy.top_speed else TURNING_CAUTION


@compiled
def wanted_climb(seen: Battle, me: Aircraft, target: int, strafing: bool) -> int:
    """Fixed guns need the nose up for a target above, so it climbs or dives through the target's level."""
    level = me.level
    if strafing:
        level = STRAFING_LEVEL + 2 if me.level <= PULL_UP_LEVEL else min(me.level - 1, STRAFING_LEVEL)
    elif target != NONE and not me.objective:
        gap = seen.aircraft[target].level - me.level
        level += int(gap * OVERSHOOT)
    zone = seen.terms.zone
    if zone.radius_cm > 0 and not strafing:
        margin = min(ZONE_MARGIN_LEVELS, (zone.ceiling - zone.floor) // 2)
        level = min(max(level, zone.floor + margin), zone.ceiling - margin)
    return min(max(level - me.level, -MOST_DIVE), MOST_CLIMB)


@compiled
def ground_job(seen: Battle, me: Aircraft, target: int) -> int:
    """The ground unit to strafe now, or NONE."""
    unit = pick_ground_target(seen, me)
    if unit == NONE or size_up(me).fixed_bursts == 0 or nearest_enemy(seen, me, AIR_THREAT_CM) != NONE:
        return NONE
    return unit if target == NONE or seen.ground[unit].objective else NONE


@compiled
def size_up_situation(seen: Battle, me: Aircraft, target: int, unit: int, climb: int) -> Situation:
    strafing = unit != NONE
    flak = worst_flak(seen, me) if strafing else NONE
    return Situation(
        size_up(me),
        ground_foe(seen, unit) if strafing else aircraft_foe(seen, me, target),
        ground_foe(seen, flak) if flak != NONE else aircraft_foe(seen, me, pick_threat(seen, me, target)),
        strafing,
        seen.terms.armour_per_25_mph,
        vertical_points(climb),
        float(M_PER_POINT * max(me.card.min_speed, me.card.top_speed // HOVER_LENGTH_DIVISOR)),
        caution(seen, me, target, strafing),
        zone_value(seen, me),
        evasion_value(seen, me),
    )
