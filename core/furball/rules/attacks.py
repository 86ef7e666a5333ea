"""Rule 5.3: one impulse's attacks, from the highest initiative down.

All who share an initiative choose their targets before any of them fires.
"""

from furball.jit import compiled, inlined
from furball.limits import CM_PER_POINT, IMPULSES
from furball.rules.damage import apply_losses, note_condition_before_hits
from furball.rules.enums import FIXED_BATTERY, NONE, RevealCause
from furball.rules.geometry import squared, squared_distance
from furball.rules.ground import (
    GROUND_INITIATIVE,
    fire_from_ground,
    ground_target,
    strafe,
    strafing_batteries,
)
from furball.rules.guns import LONGEST_RANGE_CM, fire_burst, gun_target, in_sights
from furball.rules.missiles import launch, missile_target
from furball.rules.spotting import reveal
from furball.rules.state import Aircraft, Battle, EventLog
from furball.rules.unit_condition import in_control, in_play

ABOVE_ALL, BELOW_ALL = 1_000, -1_000  # initiatives
EVERY_IMPULSE = (2 << IMPULSES) - 1  # as bits


@compiled
def next_initiative(battle: Battle, below: int) -> int:
    """Return the highest initiative under `below`, or BELOW_ALL."""
    highest = GROUND_INITIATIVE if battle.ground_count > 0 and below > GROUND_INITIATIVE else BELOW_ALL
    for index in range(battle.aircraft_count):
        initiative = battle.aircraft[index].turn.initiative
        if highest < initiative < below:
            highest = initiative
    return highest


@inlined
def take_aim(battle: Battle, aircraft: Aircraft) -> bool:
    """Choose this impulse's attacks, and say whether there are any."""
    turn = aircraft.turn
    runs_in = turn.order.strafe != NONE
    turn.launch_target = missile_target(battle, aircraft) if turn.order.rack != NONE else NONE
    turn.strafing_batteries = strafing_batteries(aircraft, battle.ground[turn.order.strafe]) if runs_in else 0
    attacks = turn.launch_target != NONE or turn.strafing_batteries != 0
    for index in range(aircraft.card.battery_count):
        battery = turn.batteries[index]
        # The fixed guns save their bursts for a strafing run; gunners do not.
        held = (runs_in and index == FIXED_BATTERY) or turn.strafing_batteries >> index & 1 == 1
        battery.target = NONE if held or battery.reach_cm == NONE else gun_target(battle, aircraft, index)
        attacks = attacks or battery.target != NONE
    return attacks


@compiled
def choose_attacks(battle: Battle, initiative: int) -> int:
    """Choose targets for the units at one initiative. Return a bit, by unit number, for each attacker."""
    attackers = 0
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        if aircraft.turn.initiative == initiative and in_control(aircraft) and take_aim(battle, aircraft):
            attackers |= 1 << index
    if initiative == GROUND_INITIATIVE:
        for index in range(battle.ground_count):
            unit = battle.ground[index]
            unit.turn.target = ground_target(battle, unit)
            if unit.turn.target != NONE:
                attackers |= 1 << int(unit.number)
    return attackers


@compiled
def attack(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    if aircraft.turn.launch_target != NONE:
        launch(battle, aircraft, log)
    if aircraft.turn.strafing_batteries != 0:
        strafe(battle, aircraft, log)
    for battery in range(aircraft.card.battery_count):
        target = aircraft.turn.batteries[battery].target
        if target != NONE:
            fire_burst(battle, aircraft, battery, battle.aircraft[target], log)


@compiled
def attack_together(battle: Battle, attackers: int, log: EventLog) -> None:
    """Make the attacks of units that share an initiative, and only then apply their losses."""
    note_condition_before_hits(battle)
    for index in range(battle.aircraft_count):
        if attackers >> index & 1:
            reveal(battle, battle.aircraft[index], RevealCause.ATTACK, log)
            attack(battle, battle.aircraft[index], log)
    for index in range(battle.ground_count):
        unit = battle.ground[index]
        if attackers >> int(unit.number) & 1:
            reveal(battle, unit, RevealCause.ATTACK, log)
            fire_from_ground(battle, unit, battle.aircraft[unit.turn.target], log)
    apply_losses(battle, log)


@inlined
def chances_to_fire(aircraft: Aircraft, enemy: Aircraft) -> int:
    """Return a bit for each impulse in which the plotted paths may let the aircraft fire at the enemy."""
    too_far_cm = min(aircraft.turn.order.open_fire_cm, LONGEST_RANGE_CM) + 1
    has_gunners, impulses = aircraft.card.battery_count > 1, 0
    if squared_distance(aircraft, enemy) < squared(
        too_far_cm + (aircraft.speed + enemy.speed) * CM_PER_POINT
    ):
        for impulse in range(1, IMPULSES + 1):
            place, target = aircraft.turn.path[impulse], enemy.turn.path[impulse]
            is_near = squared_distance(place, target) < squared(too_far_cm)
            impulses |= (is_near & (has_gunners | in_sights(place, target))) << impulse
    return impulses


@inlined
def busy_impulses(battle: Battle) -> int:
    """Return a bit for each impulse that may have an attack or a crash. In the rest, aircraft only move."""
    if battle.missile_count > 0 or battle.ground_count > 0:
        return EVERY_IMPULSE
    impulses = 0
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        may_crash = aircraft.airborne and min(aircraft.level, aircraft.turn.path[IMPULSES].level) <= 0
        if may_crash or aircraft.turn.order.rack != NONE:
            return EVERY_IMPULSE
        if aircraft.turn.initiative != BELOW_ALL and aircraft.turn.order.bursts > 0:
            for other in range(battle.aircraft_count):
                enemy = battle.aircraft[other]
                if enemy.team != aircraft.team and in_play(enemy):  # even if unspotted: an attack reveals it
                    impulses |= chances_to_fire(aircraft, enemy)
    return impulses


@compiled
def resolve_attacks(battle: Battle, log: EventLog) -> None:
    initiative = next_initiative(battle, ABOVE_ALL)
    while initiative != BELOW_ALL:
        attackers = choose_attacks(battle, initiative)
        if attackers != 0:
            attack_together(battle, attackers, log)
        initiative = next_initiative(battle, initiative)
