"""Rules 5.2 and 5.3: the maneuver contest, and initiative."""

from furball.jit import inlined
from furball.limits import CM_PER_M
from furball.rules.dice_rolls import (
    add_basis,
    add_modifier,
    dexterity_modifier,
    half_hp_modifier,
    passes_check,
    roll_dexterity,
    roll_dice,
    total,
)
from furball.rules.enums import NONE, EventKind, TermSource
from furball.rules.event_log import aimed_at, report, report_roll
from furball.rules.geometry import range_cm
from furball.rules.state import Aircraft, Battle, EventLog, Unit
from furball.rules.unit_condition import in_control, is_spotted_enemy

CONTEST_RANGE_CM = 1_000 * CM_PER_M
EDGE_BONUS = 4


@inlined
def nearest_enemy(battle: Battle, unit: Unit, within_cm: int) -> int:
    """Return the index of the nearest spotted enemy aircraft within a range, or NONE."""
    nearest, nearest_cm = NONE, within_cm + 1
    for index in range(battle.aircraft_count):
        enemy = battle.aircraft[index]
        if is_spotted_enemy(unit.team, enemy):
            distance_cm = range_cm(unit, enemy)
            if distance_cm < nearest_cm:
                nearest, nearest_cm = index, distance_cm
    return nearest


@inlined
def roll_contest(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    """Roll an aircraft's check. It rolls even with no enemy near, since an unspotted one may contest it."""
    roll = roll_dexterity(battle, aircraft, aircraft.turn.dice)
    add_basis(roll, TermSource.PILOT_BONUS, aircraft.crew_card.pilot_bonus)
    add_basis(roll, TermSource.HALF_HP, half_hp_modifier(aircraft))
    if passes_check(roll):
        aircraft.turn.contest_roll = roll.value
    aircraft.edge_over = nearest_enemy(battle, aircraft, CONTEST_RANGE_CM)
    if aircraft.edge_over != NONE:
        aimed_at(report_roll(battle, log, EventKind.CONTEST, aircraft), battle.aircraft[aircraft.edge_over])


@inlined
def contest_maneuvers(battle: Battle, log: EventLog) -> None:
    """Give each pilot the edge over the nearest enemy, if its roll beats that enemy's."""
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        aircraft.turn.contest_roll, aircraft.edge_over = 0, NONE
        if in_control(aircraft):
            roll_contest(battle, aircraft, log)
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        if aircraft.edge_over != NONE:
            rival = battle.aircraft[aircraft.edge_over]
            if aircraft.turn.contest_roll > rival.turn.contest_roll:
                aimed_at(report(battle, log, EventKind.EDGE, aircraft), rival)
            else:
                aircraft.edge_over = NONE


@inlined
def roll_initiative(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    roll = roll_dice(battle, aircraft.turn.dice, 1, 6)
    add_modifier(roll, TermSource.DEXTERITY, dexterity_modifier(aircraft))
    add_modifier(roll, TermSource.PILOT_BONUS, aircraft.crew_card.pilot_bonus)
    add_modifier(roll, TermSource.EDGE, EDGE_BONUS if aircraft.edge_over != NONE else 0)
    aircraft.turn.initiative = total(roll)
    report_roll(battle, log, EventKind.INITIATIVE, aircraft)
