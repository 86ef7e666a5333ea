"""Handing an aircraft its order for the turn."""

from furball.jit import clear_record, compiled, copy_record
from furball.limits import CM_PER_M, MAX_ARENA_RADIUS_M
from furball.rules.codes import NONE, Flight
from furball.rules.condition import can_be_flown, is_falling, needs_order
from furball.rules.legality import named_strafe, named_target
from furball.rules.state import Aircraft, Battle, Order

ANY_RANGE_CM = MAX_ARENA_RADIUS_M * CM_PER_M


@compiled
def blank_order(order: Order) -> None:
    """One empty leg and no attacks, for a pilot to fill in."""
    clear_record(order)
    order.leg_count = 1
    order.target = order.strafe = order.rack = NONE
    order.open_fire_cm = ANY_RANGE_CM


@compiled
def flight_this_turn(aircraft: Aircraft) -> Flight:
    """Rule 3.6: a fall overrides a stall, which overrides blackout flight."""
    if not aircraft.airborne:
        return Flight.GROUNDED
    if is_falling(aircraft):
        return Flight.FALLING
    if aircraft.stalled:
        return Flight.STALLED
    return Flight.BLACKED_OUT if aircraft.blackout_turns > 0 else Flight.ORDERED


@compiled
def take_order(battle: Battle, aircraft: Aircraft, given: Order) -> None:
    """Keep as much of `given` as the aircraft can obey, and run its timers."""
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
    aircraft.turn.began_blacked_out = aircraft.blackout_turns > 0
    aircraft.blackout_turns = max(aircraft.blackout_turns - 1, 0)
    aircraft.fall_turns = max(aircraft.fall_turns - 1, 0)
