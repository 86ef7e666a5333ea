"""Why an aircraft's weapons hold their fire. No turn runs this: it is worked out only on request.

It flies the aircraft along their paths in a scratch battle, and puts the rules' own tests to each impulse.
It looks only at enemies that the team had spotted when the turn began, whose paths the team is told.
"""

from enum import IntEnum, auto

from furball.jit import clear_record, compiled, entry_point
from furball.rules.enums import FIXED_BATTERY, NONE, FlightMode, Seeker
from furball.rules.geometry import TAN_15, TAN_30, in_cone, in_rear_half, range_cm
from furball.rules.guns import bears_on, linked_guns, longest_range_cm, ready_battery
from furball.rules.missiles import can_launch
from furball.rules.path import follow_path, plot_drop
from furball.rules.record import Array, Record
from furball.rules.setup import copy_battle
from furball.rules.state import Aircraft, Battle, Unit
from furball.rules.unit_condition import in_play

FIXED_GUNS, GUNNERS, MISSILE, STRAFE = range(4)  # places in an array of `HeldFire`
WEAPONS = 4


class HoldReason(IntEnum):
    """What stops a weapon. A later reason is closer to firing, so it replaces an earlier one."""

    NOT_HELD = 0
    NO_TARGET = auto()
    AMMUNITION = auto()
    RANGE = auto()
    ARC = auto()
    ABOVE = auto()
    BELOW = auto()
    ASPECT = auto()
    TOO_CLOSE = auto()
    OPEN_FIRE = auto()
    NO_BURSTS = auto()
    OUT_OF_CONTROL = auto()
    CLEAR = auto()


class HeldFire(Record):
    """The closest that one weapon came to firing."""

    reason: HoldReason
    target: int  # a unit's number
    range_cm: int
    battery: int


@compiled
def battery_reason(aircraft: Aircraft, battery: int, target: Unit) -> HoldReason:
    """Rules 6.1 and 6.2: return what stops a battery from firing at a target now."""
    guns, calibre = linked_guns(aircraft, 1 << battery)
    distance_cm = range_cm(aircraft, target)
    if guns == 0:
        return HoldReason.AMMUNITION
    if distance_cm > longest_range_cm(calibre):
        return HoldReason.RANGE
    if not bears_on(aircraft, battery, target):
        if battery != FIXED_BATTERY or not in_cone(aircraft, aircraft.facing, target, TAN_15):
            return HoldReason.ARC
        return HoldReason.ABOVE if target.level > aircraft.level else HoldReason.BELOW
    if distance_cm > aircraft.turn.order.open_fire_cm:
        return HoldReason.OPEN_FIRE
    return HoldReason.CLEAR if aircraft.turn.order.bursts > 0 else HoldReason.NO_BURSTS


@compiled
def missile_reason(aircraft: Aircraft, enemy: Aircraft) -> HoldReason:
    """Rule 8.1: return what stops the ordered missile from launching at an enemy now."""
    rack = aircraft.racks[aircraft.turn.order.rack]
    if can_launch(aircraft, rack, enemy):
        return HoldReason.CLEAR
    if range_cm(aircraft, enemy) > rack.max_range_cm:
        return HoldReason.RANGE
    if not in_cone(aircraft, aircraft.facing, enemy, TAN_30):
        return HoldReason.ARC
    if rack.seeker == Seeker.INFRARED and not in_rear_half(enemy, enemy.facing, aircraft):
        return HoldReason.ASPECT
    return HoldReason.TOO_CLOSE


@compiled
def keep_closest(held: HeldFire, reason: HoldReason, aircraft: Aircraft, target: Unit, battery: int) -> None:
    distance_cm = range_cm(aircraft, target)
    if reason.value > held.reason or (reason == held.reason and distance_cm < held.range_cm):
        held.reason, held.target, held.range_cm, held.battery = reason, target.number, distance_cm, battery


@compiled
def can_be_fired(aircraft: Aircraft, battery: int) -> bool:
    """Say whether a battery has guns, and someone to fire them."""
    for index in range(aircraft.card.gun_group_count):
        if aircraft.guns[index].battery == battery:
            return aircraft.crew[battery].hp > 0
    return False


@compiled
def weapon_of(battery: int) -> int:
    return FIXED_GUNS if battery == FIXED_BATTERY else GUNNERS


@compiled
def aim_at_enemy(aircraft: Aircraft, enemy: Aircraft, held: Array[HeldFire]) -> None:
    order = aircraft.turn.order
    if order.rack != NONE and (order.target == NONE or order.target == enemy.number):
        keep_closest(held[MISSILE], missile_reason(aircraft, enemy), aircraft, enemy, NONE)
    for battery in range(aircraft.card.battery_count):
        saved_for_strafing = order.strafe != NONE and battery == FIXED_BATTERY
        if can_be_fired(aircraft, battery) and not saved_for_strafing:
            reason = battery_reason(aircraft, battery, enemy)
            keep_closest(held[weapon_of(battery)], reason, aircraft, enemy, battery)


@compiled
def aim_at_ground(aircraft: Aircraft, unit: Unit, held: HeldFire) -> None:
    for battery in range(aircraft.card.battery_count):
        unspent = aircraft.turn.batteries[battery].bursts_left == aircraft.turn.order.bursts
        if can_be_fired(aircraft, battery) and (unspent or aircraft.turn.flight != FlightMode.ORDERED):
            keep_closest(held, battery_reason(aircraft, battery, unit), aircraft, unit, NONE)


@compiled
def aim_along_path(battle: Battle, aircraft: Aircraft, held: Array[HeldFire]) -> None:
    """Fill `held` with the closest that each weapon comes to firing."""
    order = aircraft.turn.order
    if order.rack != NONE:
        held[MISSILE].reason = HoldReason.NO_TARGET
    if order.strafe != NONE:
        held[STRAFE].reason = HoldReason.NO_TARGET
    for impulse in range(1, aircraft.turn.path_length):
        follow_path(aircraft, impulse)
        if order.strafe != NONE and in_play(battle.ground[order.strafe]):
            aim_at_ground(aircraft, battle.ground[order.strafe], held[STRAFE])
        for index in range(battle.aircraft_count):
            enemy = battle.aircraft[index]
            if enemy.team != aircraft.team and in_play(enemy) and enemy.seen_before >> aircraft.team & 1:
                follow_path(enemy, impulse)
                aim_at_enemy(aircraft, enemy, held)


@compiled
def explain(battle: Battle, aircraft: Aircraft, held: Array[HeldFire]) -> None:
    """Fill `held` with the reason for each weapon that does not fire along the plotted paths."""
    for weapon in range(WEAPONS):
        clear_record(held[weapon])
        held[weapon].target = held[weapon].battery = NONE
    order, flown = aircraft.turn.order, aircraft.turn.flight == FlightMode.ORDERED
    stalls = aircraft.turn.flight == FlightMode.STALLED and (order.bursts > 0 or order.rack != NONE)
    if not in_play(aircraft) or not (flown or stalls):
        return
    aim_along_path(battle, aircraft, held)
    for weapon in range(WEAPONS):
        if held[weapon].reason == HoldReason.CLEAR:
            lost_control = aircraft.engine_stalled or not flown
            held[weapon].reason = HoldReason.OUT_OF_CONTROL if lost_control else HoldReason.NOT_HELD
    for battery in range(aircraft.card.battery_count):
        if flown and aircraft.turn.batteries[battery].bursts_left < order.bursts:
            held[weapon_of(battery)].reason = HoldReason.NOT_HELD


@compiled
def prepare_forecast(battle: Battle, aircraft: Aircraft) -> None:
    """Ready a previewed aircraft's guns, and plot every other aircraft straight on."""
    for index in range(battle.aircraft_count):
        if index != aircraft.number and in_play(battle.aircraft[index]):
            plot_drop(battle.aircraft[index], 0)
    for battery in range(aircraft.card.battery_count):
        ready_battery(aircraft, battery, aircraft.turn.order.bursts)


@entry_point
def explain_seat(
    scratch: Array[Battle], battles: Array[Battle], seat: int, forecast: bool, held: Array[HeldFire]
) -> None:
    """Fill `held` for the turn that a battle has just played.

    For a `forecast`, `scratch` must be the censored battle in which the seat's order was just previewed.
    """
    battle = scratch[0]
    if forecast:
        prepare_forecast(battle, battle.aircraft[seat])
    else:
        copy_battle(battle, battles[0])
    explain(battle, battle.aircraft[seat], held)
