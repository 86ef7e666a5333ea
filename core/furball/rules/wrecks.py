"""Rules 3.5, 7.5, 7.6 and 10.2: how aircraft are lost, and what becomes of their crews."""

from furball.jit import compiled, inlined
from furball.rules.dice_rolls import add_modifier, passes_check, roll_dexterity, roll_dice, total
from furball.rules.enums import PILOT, EventKind, LossCause, TermSource, WoundCause, WreckKind
from furball.rules.event_log import only_for, report, report_roll
from furball.rules.state import Aircraft, Battle, EventLog, Unit
from furball.rules.unit_condition import in_play, is_falling, pilot_is_conscious

EXPLODES_ON, BURNS_ON = 1, 2
EXPLOSION_D6, FIRE_D6, IMPACT_D6 = 6, 1, 20
SPIRAL_DIE = 6
FALL_BASE_TURNS = 2
LOWEST_BAIL_OUT_LEVEL = 10


@compiled
def lose(battle: Battle, unit: Unit, cause: LossCause, log: EventLog) -> None:
    """Mark a unit as lost, unless it already is."""
    if in_play(unit):
        unit.lost = cause
        report(battle, log, EventKind.LOST, unit).detail = cause


@compiled
def end_flight(aircraft: Aircraft) -> None:
    aircraft.airborne = aircraft.burning = aircraft.stalled = aircraft.engine_stalled = False
    aircraft.fall_turns = aircraft.blackout_turns = 0


@compiled
def withdraw(battle: Battle, aircraft: Aircraft, cause: LossCause, log: EventLog) -> None:
    """Take an aircraft out of play unharmed. One that is already falling goes on falling."""
    if not is_falling(aircraft):
        end_flight(aircraft)
    lose(battle, aircraft, cause, log)


@compiled
def can_be_hurt(aircraft: Aircraft, member: int) -> bool:
    return aircraft.crew[member].aboard and aircraft.crew[member].hp > 0


@compiled
def wound(
    battle: Battle, aircraft: Aircraft, member: int, damage: int, cause: WoundCause, log: EventLog
) -> None:
    aircraft.crew[member].hp = max(aircraft.crew[member].hp - damage, 0)
    if cause == WoundCause.GUNFIRE:
        event = report(battle, log, EventKind.WOUND, aircraft)
    else:
        event = report_roll(battle, log, EventKind.WOUND, aircraft)
    event.crew_member, event.amount, event.detail = member, damage, cause
    only_for(aircraft.team, event)
    if aircraft.crew[member].hp == 0:
        only_for(aircraft.team, report(battle, log, EventKind.CREW_KILLED, aircraft)).crew_member = member


@compiled
def wound_all(battle: Battle, aircraft: Aircraft, d6: int, cause: WoundCause, log: EventLog) -> None:
    for member in range(aircraft.card.crew_count):
        if can_be_hurt(aircraft, member):
            damage = total(roll_dice(battle, aircraft.turn.private_dice, d6, 6))
            wound(battle, aircraft, member, damage, cause, log)


@compiled
def crash(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    for member in range(aircraft.card.crew_count):
        if aircraft.crew[member].aboard:
            aircraft.crew[member].hp = 0
    report(battle, log, EventKind.CRASH, aircraft)
    end_flight(aircraft)
    lose(battle, aircraft, LossCause.CRASHED, log)


@compiled
def start_fall(battle: Battle, aircraft: Aircraft, die: int, log: EventLog) -> None:
    """Roll how long a fall lasts; a second fall keeps the earlier end. Call it before setting the cause."""
    roll = roll_dice(battle, aircraft.turn.private_dice, 1, die)
    add_modifier(roll, TermSource.BASE, FALL_BASE_TURNS)
    aircraft.fall_turns = min(total(roll), aircraft.fall_turns) if is_falling(aircraft) else total(roll)
    only_for(aircraft.team, report_roll(battle, log, EventKind.FALL, aircraft)).amount = aircraft.fall_turns


@compiled
def spiral(battle: Battle, aircraft: Aircraft, cause: LossCause, log: EventLog) -> None:
    start_fall(battle, aircraft, SPIRAL_DIE, log)
    lose(battle, aircraft, cause, log)


@compiled
def parachute(battle: Battle, aircraft: Aircraft, member: int, log: EventLog) -> None:
    aircraft.crew[member].aboard = False
    report(battle, log, EventKind.PARACHUTE, aircraft)


@compiled
def explode(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    lose(battle, aircraft, LossCause.DESTROYED, log)
    wound_all(battle, aircraft, EXPLOSION_D6, WoundCause.EXPLOSION, log)
    for member in range(aircraft.card.crew_count):
        if can_be_hurt(aircraft, member):
            parachute(battle, aircraft, member, log)
    end_flight(aircraft)


@compiled
def wreck(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    """Rule 7.5: roll whether an aircraft with no hit points explodes, burns or spirals."""
    face = roll_dice(battle, aircraft.turn.dice, 1, 6).value
    event = report_roll(battle, log, EventKind.WRECK, aircraft)
    if face == EXPLODES_ON:
        event.detail = WreckKind.EXPLODES
        explode(battle, aircraft, log)
    else:
        aircraft.burning = face == BURNS_ON
        event.detail = WreckKind.BURNS if aircraft.burning else WreckKind.SPIRALS
        spiral(battle, aircraft, LossCause.DESTROYED, log)


@compiled
def bail_out(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    if in_play(aircraft):
        spiral(battle, aircraft, LossCause.ABANDONED, log)
    for member in range(aircraft.card.crew_count):
        if can_be_hurt(aircraft, member) and (member != PILOT or pilot_is_conscious(aircraft)):
            escapes = passes_check(roll_dexterity(battle, aircraft, aircraft.turn.private_dice))
            only_for(
                aircraft.team, report_roll(battle, log, EventKind.BAIL_OUT, aircraft)
            ).crew_member = member
            if escapes:
                parachute(battle, aircraft, member, log)


@inlined
def go_down(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    """Resolve one aircraft's fire, bailing out and impact, at the end of a turn."""
    if aircraft.burning:
        wound_all(battle, aircraft, FIRE_D6, WoundCause.FIRE, log)
    if aircraft.level >= LOWEST_BAIL_OUT_LEVEL and (aircraft.turn.order.bail_out or not in_play(aircraft)):
        bail_out(battle, aircraft, log)
    if is_falling(aircraft) and aircraft.fall_turns == 0:
        report(battle, log, EventKind.IMPACT, aircraft)
        wound_all(battle, aircraft, IMPACT_D6, WoundCause.IMPACT, log)
        aircraft.level = 0
        end_flight(aircraft)
        lose(battle, aircraft, LossCause.CRASHED, log)
