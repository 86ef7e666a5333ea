"""Rules 7.1 to 7.4: hits, engines and crew.

Hits that land together go between `note_condition_before_hits` and `apply_losses`, so that their order does
not matter.
"""

from furball.jit import compiled, copy_record
from furball.rules.dice import roll_die
from furball.rules.dice_rolls import D20, add_basis, at_half_hp, passes_check, reaches, roll_dice, total
from furball.rules.enums import PILOT, EventKind, HitLocation, LossCause, TermSource, WoundCause
from furball.rules.event_log import only_for, report, report_roll
from furball.rules.state import Aircraft, Battle, Event, EventLog, Unit
from furball.rules.unit_condition import in_control, in_play, pilot_is_conscious
from furball.rules.wrecks import can_be_hurt, lose, spiral, start_fall, wound, wreck

ENGINE_QUARTERS = 4
LAST_ENGINE_FACE = 4  # of a critical hit's d6; higher ones hit the crew
ENGINE_STALL_PERCENT = 5
ENGINE_FALL_DIE = 4
CREW_HIT_DIE = 3


@compiled
def note_condition_before_hits(battle: Battle) -> None:
    """Note each aircraft's condition before hits that land together."""
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        aircraft.turn.was_in_control, aircraft.turn.was_half_hp = in_control(aircraft), at_half_hp(aircraft)


@compiled
def take_damage(battle: Battle, attacker: int, victim: Unit, damage: int, log: EventLog) -> Event:
    """Take hit points from a unit, and report it to the teams that see it. Attackers are always seen."""
    victim.hp = max(victim.hp - damage, 0)
    event = report_roll(battle, log, EventKind.DAMAGE, victim)
    event.unit, event.target, event.amount = attacker, victim.number, damage
    return event


@compiled
def roll_critical(battle: Battle, victim: Aircraft, log: EventLog) -> int:
    """Rule 7.1: roll where a critical hit lands. The damage roll is left in `battle.roll`."""
    copy_record(battle.unlogged.roll, battle.roll)
    face = roll_dice(battle, victim.turn.dice, 1, 6).value
    location = HitLocation.ENGINE.value if face <= LAST_ENGINE_FACE else HitLocation.CREW.value
    report_roll(battle, log, EventKind.CRITICAL, victim).detail = location
    copy_record(battle.roll, battle.unlogged.roll)
    return location


@compiled
def hit_aircraft(
    battle: Battle, attacker: int, victim: Aircraft, aim: int, natural_20: bool, log: EventLog
) -> None:
    """Rule 7.1: apply the damage that was just rolled."""
    location = aim
    if aim == HitLocation.AIRFRAME and (natural_20 or victim.turn.was_half_hp):
        location = roll_critical(battle, victim, log)
    damage = total(battle.roll) * (2 if location == HitLocation.ENGINE else 1)
    take_damage(battle, attacker, victim, damage, log).detail = location
    if location == HitLocation.ENGINE:
        hit_engine(battle, victim, damage, log)
    elif location == HitLocation.CREW:
        hit_crew(battle, victim, damage, log)


@compiled
def hit_engine(battle: Battle, aircraft: Aircraft, damage: int, log: EventLog) -> None:
    """Rules 7.2 and 7.3: roll for a weakened or stalled engine."""
    aircraft.engine_damage += damage
    roll = roll_dice(battle, aircraft.turn.dice, 1, 100)
    holds, stalls = reaches(roll, damage + 1), roll.value <= ENGINE_STALL_PERCENT
    report_roll(battle, log, EventKind.ENGINE_CHECK, aircraft)
    if not holds and aircraft.engine_quarters > 0:
        aircraft.engine_quarters -= 1
        report(battle, log, EventKind.ENGINE_WEAKENED, aircraft).amount = aircraft.engine_quarters
    if stalls:
        report(battle, log, EventKind.ENGINE_STALL, aircraft)
        start_fall(battle, aircraft, ENGINE_FALL_DIE, log)
        aircraft.engine_stalled = True


@compiled
def hit_crew(battle: Battle, aircraft: Aircraft, damage: int, log: EventLog) -> None:
    """Rule 7.4: wound 1d3 of the living crew, chosen by selection sampling."""
    dice = aircraft.turn.private_dice
    hits_left = int(roll_dice(battle, dice, 1, CREW_HIT_DIE).value)
    only_for(aircraft.team, report_roll(battle, log, EventKind.CREW_HIT, aircraft))
    living_left = 0
    for member in range(aircraft.card.crew_count):
        living_left += can_be_hurt(aircraft, member)
    for member in range(aircraft.card.crew_count):
        if can_be_hurt(aircraft, member):
            if roll_die(dice, living_left) <= hits_left:
                wound(battle, aircraft, member, damage, WoundCause.GUNFIRE, log)
                hits_left -= 1
            living_left -= 1


@compiled
def apply_losses(battle: Battle, log: EventLog) -> None:
    """Mark as lost every unit that has no hit points, no engine or no pilot left."""
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        if not in_play(aircraft):
            continue
        if aircraft.hp == 0:
            wreck(battle, aircraft, log)
        elif aircraft.engine_quarters == 0:
            spiral(battle, aircraft, LossCause.ENGINE_DEAD, log)
        elif aircraft.crew[PILOT].hp == 0:
            spiral(battle, aircraft, LossCause.PILOT_KILLED, log)
    for index in range(battle.ground_count):
        if battle.ground[index].hp == 0:
            lose(battle, battle.ground[index], LossCause.DESTROYED, log)


@compiled
def try_restart(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    """Rule 7.3: roll to restart a stalled engine. A falling aircraft pulls no Gs, so has no strain."""
    if not pilot_is_conscious(aircraft):
        return
    roll = roll_dice(battle, aircraft.turn.dice, 1, D20)
    add_basis(roll, TermSource.INTELLIGENCE, aircraft.crew_card.intelligence)
    add_basis(roll, TermSource.PILOT_BONUS, aircraft.crew_card.pilot_bonus)
    add_basis(roll, TermSource.ENGINE_DAMAGE, -aircraft.engine_damage)
    if passes_check(roll):
        aircraft.engine_stalled = aircraft.stalled = False
        aircraft.fall_turns = aircraft.recovery_penalty = 0
    report_roll(battle, log, EventKind.RESTART, aircraft)
