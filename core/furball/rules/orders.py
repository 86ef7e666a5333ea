"""Giving an aircraft its order at the start of a turn."""

from furball.jit import clear_record, compiled, copy_record
from furball.limits import CM_PER_M, MAX_ARENA_RADIUS_M
from furball.rules.enums import NONE, FlightMode
from furball.rules.legality import named_strafe, named_target
from furball.rules.state import Aircraft, Battle, Order
from furball.rules.unit_condition import can_be_flown, is_falling, needs_order

ANY_RANGE_CM = MAX_ARENA_RADIUS_M * CM_PER_M


@compiled
def blank_order(order: Order) -> None:
    """Reset an order to one empty leg and no attacks."""
    clear_record(order)
    order.leg_count = 1
    order.target = order.strafe = order.rack = NONE
    order.open_fire_cm = ANY_RANGE_CM


@compiled
def flight_this_turn(aircraft: Aircraft) -> FlightMode:
    """Rule 3.6: return how the aircraft moves. A fall overrides a stall, which overrides a blackout."""
    if not aircraft.airborne:
        return FlightMode.GROUNDED
    if is_falling(aircraft):
        return FlightMode.FALLING
    if aircraft.stalled:
        return FlightMode.STALLED
    return FlightMode.BLACKED_OUT if aircraft.blackout_turns > 0 else FlightMode.ORDERED


@compiled
def take_order(battle: Battle, aircraft: Aircraft, given: Order) -> None:
    """Store the parts of `given` that the aircraft can obey, and count down its timers."""
    turn = aircraft.turn
    if can_be_flown(aircraft):
        copy_record(turn.order, given)
        turn.order.target = named_target(battle, aircraft, given)
        turn.order.strafe = named_strafe(battle, aircraft, given)
    else:
        blank_order(turn.order)
        turn.order.bail_out = given.bail_out and needs_order(aircraft)
    turn.flight = flight_this_turn(aircraft)
    aircraft.seen_before = aircraft.seen_by
    run_timers(aircraft)


@compiled
def run_timers(aircraft: Aircraft) -> None:
    """Count down a blackout and a fall by one turn."""
    aircraft.turn.began_blacked_out = aircraft.blackout_turns > 0
    aircraft.blackout_turns = max(aircraft.blackout_turns - 1, 0)
    aircraft.fall_turns = max(aircraft.fall_turns - 1, 0)
