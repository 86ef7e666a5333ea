"""Chapter 9: ground fire and strafing."""

from furball.jit import compiled
from furball.limits import CM_PER_M, CM_PER_POINT, MAX_BURSTS
from furball.rules.armour import add_armour, capped_mph, mph, speed_bonus
from furball.rules.damage import hit_aircraft, take_damage
from furball.rules.dice_rolls import D20, add_basis, add_modifier, roll_dice, total
from furball.rules.enums import FIXED_BATTERY, NONE, EventKind, HitLocation, TermSource
from furball.rules.event_log import aimed_at, report, report_roll
from furball.rules.geometry import ahead_and_right, range_cm
from furball.rules.guns import (
    add_gunner,
    add_guns,
    bears_on,
    hits,
    linked_guns,
    longest_range_cm,
    roll_gun_damage,
    spend_burst,
)
from furball.rules.maneuver_contest import nearest_enemy
from furball.rules.state import Aircraft, Battle, EventLog, GroundUnit
from furball.rules.unit_condition import in_play

GROUND_INITIATIVE = 0
STRIP_WIDTH_FEET = 30
HALF_FOOT = 3_048 * CM_PER_POINT // 200  # in the unit of `ahead_and_right`; a foot is 30.48 cm


@compiled
def ground_target(battle: Battle, unit: GroundUnit) -> int:
    """Rule 9.1: return the aircraft that a ground unit fires at in this impulse, or NONE."""
    if unit.gun_count == 0 or unit.turn.has_fired or not in_play(unit):
        return NONE
    return nearest_enemy(battle, unit, longest_range_cm(unit.calibre))


@compiled
def fire_from_ground(battle: Battle, unit: GroundUnit, target: Aircraft, log: EventLog) -> None:
    unit.turn.has_fired = True
    distance_cm = range_cm(unit, target)
    roll = roll_dice(battle, unit.turn.dice, 1, D20)
    add_modifier(roll, TermSource.ATTACK_BONUS, unit.attack_bonus)
    add_guns(roll, unit.gun_count, unit.calibre, distance_cm)
    add_armour(roll, target, unit, speed_bonus(capped_mph(target)))
    hit, natural_20 = hits(roll), roll.value == D20
    aimed_at(report_roll(battle, log, EventKind.GROUND_FIRE, unit), target).amount = distance_cm // CM_PER_M
    if hit:
        roll_gun_damage(battle, target.turn.dice, unit.gun_count, unit.calibre)
        hit_aircraft(battle, unit.number, target, HitLocation.AIRFRAME.value, natural_20, log)


@compiled
def strafing_batteries(aircraft: Aircraft, centre: GroundUnit) -> int:
    """Rule 9.2: return a bit for each battery that bears on the unit and still has all three bursts."""
    batteries = 0
    if in_play(centre):
        distance_cm = range_cm(aircraft, centre)
        for index in range(aircraft.card.battery_count):
            battery = aircraft.turn.batteries[index]
            ready = battery.bursts_left == MAX_BURSTS and distance_cm <= battery.reach_cm
            if ready and bears_on(aircraft, index, centre):
                batteries |= 1 << index
    return batteries


@compiled
def in_strip(aircraft: Aircraft, centre: GroundUnit, unit: GroundUnit) -> bool:
    ahead, right = ahead_and_right(centre, aircraft.facing, unit)
    return abs(ahead) <= int(mph(aircraft.speed)) * HALF_FOOT and abs(right) <= STRIP_WIDTH_FEET * HALF_FOOT


@compiled
def strafe_unit(
    battle: Battle, aircraft: Aircraft, unit: GroundUnit, distance_cm: int, log: EventLog
) -> None:
    """Attack one unit in the strip, with all the strafing batteries linked as one."""
    batteries = aircraft.turn.strafing_batteries
    guns, calibre = linked_guns(aircraft, batteries)
    roll = roll_dice(battle, unit.turn.dice, 1, D20)
    add_gunner(roll, aircraft, batteries >> FIXED_BATTERY & 1 == 1)
    add_guns(roll, guns, calibre, distance_cm)
    add_basis(roll, TermSource.ARMOUR, unit.armour_class)
    add_basis(roll, TermSource.SPEED, speed_bonus(capped_mph(aircraft)))
    add_basis(roll, TermSource.COVER, unit.cover)
    hit = hits(roll)
    aimed_at(report_roll(battle, log, EventKind.STRAFE_ATTACK, aircraft), unit)
    if hit:
        roll_gun_damage(battle, unit.turn.dice, guns, calibre)
        take_damage(battle, aircraft.number, unit, total(battle.roll), log)


@compiled
def strafe(battle: Battle, aircraft: Aircraft, log: EventLog) -> None:
    centre = battle.ground[aircraft.turn.order.strafe]
    aimed_at(report(battle, log, EventKind.STRAFE, aircraft), centre).amount = mph(aircraft.speed)
    for index in range(battle.ground_count):
        unit = battle.ground[index]
        if in_play(unit) and not unit.full_cover and in_strip(aircraft, centre, unit):
            strafe_unit(battle, aircraft, unit, range_cm(aircraft, centre), log)
    for battery in range(aircraft.card.battery_count):
        if aircraft.turn.strafing_batteries >> battery & 1:
            for _ in range(MAX_BURSTS):
                spend_burst(aircraft, battery)
    aircraft.turn.order.strafe = NONE
