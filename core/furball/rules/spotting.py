"""Rule 5.1: which teams know of which units."""

from furball.jit import compiled
from furball.limits import CM_PER_M
from furball.rules.dice_rolls import add_modifier, reaches, roll_dice
from furball.rules.enums import ALL_TEAMS, EventKind, RevealCause, TermSource
from furball.rules.event_log import only_for, report, report_roll
from furball.rules.geometry import in_rear_half, inside_zone, range_cm
from furball.rules.state import Battle, EventLog, Unit
from furball.rules.unit_condition import in_play

SPOTS_ON = 3
CLEAR_VISIBILITY = 2
NEAR_CM = 1_000 * CM_PER_M


@compiled
def seen_by_all(battle: Battle, unit: Unit) -> bool:
    teams = (1 << battle.team_count) - 1
    return unit.seen_by & teams == teams


@compiled
def reveal(battle: Battle, unit: Unit, cause: RevealCause, log: EventLog) -> None:
    """Make a unit seen by every team."""
    if not seen_by_all(battle, unit):
        unit.seen_by = ALL_TEAMS
        report(battle, log, EventKind.REVEALED, unit).detail = cause


@compiled
def has_unit_near(battle: Battle, team: int, enemy: Unit) -> bool:
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        if aircraft.team == team and in_play(aircraft) and range_cm(aircraft, enemy) <= NEAR_CM:
            return True
    for index in range(battle.ground_count):
        unit = battle.ground[index]
        if unit.team == team and in_play(unit) and range_cm(unit, enemy) <= NEAR_CM:
            return True
    return False


@compiled
def behind_all_aircraft(battle: Battle, team: int, enemy: Unit) -> bool:
    """Say whether the enemy is behind each of the team's aircraft. It is not if the team has none."""
    behind = False
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        if aircraft.team == team and in_play(aircraft):
            if not in_rear_half(aircraft, aircraft.facing, enemy):
                return False
            behind = True
    return behind


@compiled
def look_for(battle: Battle, team: int, enemy: Unit, log: EventLog) -> None:
    """Roll for a team to spot one enemy."""
    roll = roll_dice(battle, battle.teams[team].dice, 1, 6)
    add_modifier(roll, TermSource.NEAR, 1 if has_unit_near(battle, team, enemy) else 0)
    add_modifier(roll, TermSource.BEHIND, -1 if behind_all_aircraft(battle, team, enemy) else 0)
    add_modifier(roll, TermSource.VISIBILITY, battle.options.visibility)
    # A failed roll is not reported: it would give the enemy away.
    if reaches(roll, SPOTS_ON):
        enemy.seen_by |= 1 << team
        only_for(team, report_roll(battle, log, EventKind.SPOTTED, enemy)).team = team


@compiled
def spot_unit(battle: Battle, unit: Unit, log: EventLog) -> None:
    if battle.options.visibility >= CLEAR_VISIBILITY:
        unit.seen_by = ALL_TEAMS
    elif inside_zone(battle, unit):
        reveal(battle, unit, RevealCause.ZONE, log)
    for team in range(battle.team_count):
        if not unit.seen_by >> team & 1 and not battle.teams[team].out:
            look_for(battle, team, unit, log)


@compiled
def spot(battle: Battle, log: EventLog) -> None:
    """Roll for every team to spot each unit that it has not yet seen."""
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        if in_play(aircraft) and not seen_by_all(battle, aircraft):
            spot_unit(battle, aircraft, log)
    for index in range(battle.ground_count):
        unit = battle.ground[index]
        if in_play(unit) and not seen_by_all(battle, unit):
            spot_unit(battle, unit, log)
