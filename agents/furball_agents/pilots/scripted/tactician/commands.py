"""What the tactician sets out to do under each radio command."""

from furball.jit import compiled
from furball.limits import CM_PER_M, MAX_AIRCRAFT
from furball.rules.enums import NONE, CommandKind
from furball.rules.maneuver_contest import nearest_enemy
from furball.rules.orders import ANY_RANGE_CM
from furball.rules.radio import attacker_of, command_in_force
from furball.rules.state import Aircraft, Battle
from furball.rules.unit_condition import can_be_flown
from furball_agents.pilots.scripted.tactician.assessment import (
    CENTRE_VALUE,
    assess_situation,
    caution,
    climb_to,
    estimate_aircraft,
    own_intent,
    wanted_climb,
    zone_value,
)
from furball_agents.pilots.scripted.tactician.plans import (
    NO_STATION,
    EnemyEstimate,
    Intent,
    Station,
    best_plan,
)
from furball_agents.pilots.scripted.tactician.targets import UNCERTAINTY_SHARE, expected_track, pick_target
from furball_agents.pilots.scripted.tactician.tracks import M_PER_POINT, Track, end_of, track_of

# Values are in hit points, as those of a flight plan are.
CHASE_SLACK_M, CHASE_VALUE_PER_M = 500.0, 0.02
COVER_SLACK_M, COVER_VALUE_PER_M, COVER_CAUTION = 600.0, 0.005, 0.2
FORMATION_SLACK_M, FORMATION_VALUE_PER_M, FORMATION_FACING_VALUE = 50.0, 0.15, 12.0
SAFE_RANGE_M, ESCAPE_VALUE_PER_M, ESCAPE_CAUTION = 2_000.0, 0.03, 1.0
CRUISING_SHARE = 0.7  # of top speed
TURNING_RANGE_CM = 1_000 * CM_PER_M


@compiled
def commanded_intent(seen: Battle, me: Aircraft) -> Intent:
    """The intent that the command in force calls for, or with none the tactician's own."""
    kind = command_in_force(seen, me)
    if kind == CommandKind.ATTACK:
        return attack(seen, me, me.command.target)
    if kind == CommandKind.COVER:
        return cover(seen, me, seen.aircraft[me.command.leader])
    if kind == CommandKind.FORM_UP:
        return form_up(seen, me, seen.aircraft[me.command.leader])
    if kind == CommandKind.BREAK_OFF:
        return break_off(seen, me)
    return own_intent(seen, me)


@compiled
def attack(seen: Battle, me: Aircraft, target: int) -> Intent:
    """Go for one aircraft or ground unit, wherever the zone is."""
    unit = target - MAX_AIRCRAFT if target >= MAX_AIRCRAFT else NONE
    strafing, station = unit != NONE, NO_STATION
    aircraft = pick_target(seen, me) if strafing else target
    estimate, climb = estimate_aircraft(seen, me, aircraft), wanted_climb(seen, me, aircraft, strafing, False)
    if not strafing:
        station = station_at(estimate.track, CHASE_SLACK_M, CHASE_VALUE_PER_M, 0.0)
    return Intent(aircraft, estimate, unit, climb, caution(seen, me, aircraft, strafing), 0.0, station, False)


@compiled
def cover(seen: Battle, me: Aircraft, leader: Aircraft) -> Intent:
    """Go for the leader's attacker at some risk, or with none fight as usual, but near the leader."""
    attacker = attacker_of(seen, leader)
    target = attacker if attacker != NONE else pick_target(seen, me)
    estimate = estimate_aircraft(seen, me, target)
    if attacker != NONE or (target != NONE and goes_for(seen, seen.aircraft[target], leader)):
        # The usual estimate has it turn toward this aircraft, which it will not.
        track, _ = flight_in_its_place(seen, seen.aircraft[target], UNCERTAINTY_SHARE)
        estimate = EnemyEstimate(estimate.stats, track)
    weight = COVER_CAUTION if attacker != NONE else caution(seen, me, target, False)
    station = station_at(expected_flight(seen, leader)[0], COVER_SLACK_M, COVER_VALUE_PER_M, 0.0)
    climb = wanted_climb(seen, me, target, False, True)
    return Intent(target, estimate, NONE, climb, weight, zone_value(seen, me), station, False)


@compiled
def goes_for(seen: Battle, enemy: Aircraft, leader: Aircraft) -> bool:
    """Whether the leader is an enemy's best target."""
    return can_be_flown(enemy) and pick_target(seen, enemy) == leader.number


@compiled
def form_up(seen: Battle, me: Aircraft, leader: Aircraft) -> Intent:
    """End the turn where the leader is likely to, at its level and with its facing."""
    target = pick_target(seen, me)
    estimate, weight = estimate_aircraft(seen, me, target), caution(seen, me, target, False)
    track, level = expected_flight(seen, leader)
    station = station_at(track, FORMATION_SLACK_M, FORMATION_VALUE_PER_M, FORMATION_FACING_VALUE)
    return Intent(target, estimate, NONE, climb_to(me, level), weight, 0.0, station, False)


@compiled
def break_off(seen: Battle, me: Aircraft) -> Intent:
    """Fly defensively, and open the range to the nearest enemy until it is safe."""
    enemy = nearest_enemy(seen, me, ANY_RANGE_CM)
    estimate, station = estimate_aircraft(seen, me, enemy), NO_STATION
    if enemy != NONE:
        station = station_at(estimate.track, SAFE_RANGE_M, ESCAPE_VALUE_PER_M, 0.0)
    return Intent(enemy, estimate, NONE, 0, ESCAPE_CAUTION, CENTRE_VALUE, station, True)


@compiled
def expected_flight(seen: Battle, leader: Aircraft) -> tuple[Track, int]:
    """Predict a leader's track, and the level at which it ends. `Furball-v1` shows the prediction too."""
    if not can_be_flown(leader):
        return expected_track(leader, leader), leader.level
    if is_cruising(seen, leader):
        return track_of(leader, leader.facing, leader.speed, leader.speed, 0.0), leader.level
    return flight_in_its_place(seen, leader, 0.0)


@compiled
def is_cruising(seen: Battle, leader: Aircraft) -> bool:
    """Whether a leader flew straight last turn, at a moderate speed or with no enemy near.

    One that flew fast, or at its slowest, with an enemy near is fighting, and will probably turn.
    """
    is_moderate = leader.card.min_speed < leader.speed < CRUISING_SHARE * leader.top_speed
    return leader.milligees == 0 and (is_moderate or nearest_enemy(seen, leader, TURNING_RANGE_CM) == NONE)


@compiled
def flight_in_its_place(seen: Battle, other: Aircraft, uncertainty_share: float) -> tuple[Track, int]:
    """The track and the level that the tactician would choose if it flew another aircraft."""
    intent = own_intent(seen, other)
    plan = best_plan(seen, other, assess_situation(seen, other, intent))
    travel_m, speed = plan.track.travel_m, min(plan.speed, other.top_speed)
    track = track_of(
        other, other.facing + plan.steps, int(travel_m) // M_PER_POINT, speed, uncertainty_share * travel_m
    )
    return track, other.level + intent.climb


@compiled
def station_at(track: Track, slack_m: float, value_per_m: float, facing_value: float) -> Station:
    """The station at the end of a track."""
    x_m, y_m = end_of(track)
    return Station(x_m, y_m, track.east, track.north, slack_m, value_per_m, facing_value)
