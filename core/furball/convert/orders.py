"""Orders to and from their records, and the core's verdicts in words."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

import msgspec
import numpy as np

from furball.convert.roster import Roster
from furball.convert.words import code_of
from furball.errors import IllegalOrder
from furball.limits import CM_PER_M, MAX_AIRCRAFT, MAX_BURSTS, MAX_LEGS, MAX_MISSILE_KINDS
from furball.order import Leg, Order
from furball.rules import state
from furball.rules.codes import NONE, Location
from furball.rules.legality import Fault
from furball.rules.orders import ANY_RANGE_CM
from furball.rules.record import dtype_of

ORDER_BYTES = dtype_of(state.Order).itemsize
ORDER_PLACES = [slice(seat * ORDER_BYTES, (seat + 1) * ORDER_BYTES) for seat in range(MAX_AIRCRAFT)]
LONGEST_KEPT_BYTES = 256
EMPTY_LEG = (0, 0, 0)
NO_SUCH_RACK = MAX_MISSILE_KINDS
AIMS: dict[int, Literal["engine", "crew"]] = {Location.ENGINE: "engine", Location.CREW: "crew"}

FAULTS = {
    Fault.LEG_COUNT: ("3.1", "{ordered} legs ordered, 1 to {allowed} allowed"),
    Fault.BACKWARDS: ("3.1", "a leg has {ordered} forward points, and nothing flies backwards"),
    Fault.PIVOT: ("3.1", "a leg of {ordered} steps needs as many forward points, and has {allowed}"),
    Fault.ABOVE_CEILING: ("3.1", "a leg ends at level {ordered}, above the ceiling of {allowed}"),
    Fault.CLIMB_AND_DESCENT: ("3.1", "an order may climb or descend, not both"),
    Fault.TOO_MANY_STEPS: ("3.1", "{ordered} steps ordered, {allowed} allowed in a turn"),
    Fault.TOO_MANY_POINTS: ("3.1", "{ordered} points ordered, {allowed} available"),
    Fault.MANEUVER_POINTS: ("3.2", "{ordered} maneuver points declared; the choices are 0, 1, 2 and 4"),
    Fault.BURSTS: ("6.2", "{ordered} bursts ordered, 0 to {allowed} allowed"),
    Fault.NEGATIVE_RANGE: ("6.2", "open_fire_m is {order.open_fire_m}, and a range cannot be negative"),
    Fault.DEFENSIVE_ATTACK: ("6.4", "defensive flying forbids bursts, strafing and missiles"),
    Fault.NO_MISSILE: ("8.1", "no {order.missile!r} missile is aboard"),
    Fault.NO_FLARE: ("8.2", "no flare is aboard"),
    Fault.IDLE_FLARE: ("8.2", "a flare helps only a defensive aircraft"),
    Fault.STRAFE_BURSTS: ("9.2", "strafing takes all {allowed} bursts, and {ordered} were ordered"),
}


def refusal(seat: str, order: Order, fault: int, ordered: int, allowed: int) -> IllegalOrder:
    rule, text = FAULTS[Fault(fault)]
    return IllegalOrder(
        f"{seat}: {text.format(order=order, ordered=ordered, allowed=allowed)} (rule {rule})", rule
    )


def order_record(order: Order, roster: Roster, racks: Sequence[str]) -> bytes:
    """Check an order's shape, and give its `state.Order`. Short ones are kept, since pilots repeat them."""
    try:
        encoded = msgspec.msgpack.encode(order)
    except (TypeError, ValueError, OverflowError, RecursionError):  # it holds numpy's numbers, or nonsense
        return _record(order.to_data(), roster, racks)
    if len(encoded) > LONGEST_KEPT_BYTES:
        return _record(order.to_data(), roster, racks)
    return _kept_record(encoded, roster, tuple(racks))


@lru_cache(maxsize=4_096)
def _kept_record(encoded: bytes, roster: Roster, racks: Sequence[str]) -> bytes:
    return _record(msgspec.msgpack.decode(encoded), roster, racks)


def _record(data: object, roster: Roster, racks: Sequence[str]) -> bytes:
    return np.array(order_row(Order.from_data(data), roster, racks), dtype_of(state.Order)).tobytes()


def order_row(order: Order, roster: Roster, racks: Sequence[str]) -> tuple[object, ...]:
    """The fields of `state.Order`, for an order whose shape has been checked."""
    legs = [(leg.forward, leg.turn, leg.climb) for leg in order.legs[:MAX_LEGS]]
    rack = (
        NONE
        if order.missile is None
        else racks.index(order.missile)
        if order.missile in racks
        else NO_SUCH_RACK
    )
    return (
        len(order.legs),
        order.maneuver_points,
        _default_bursts(order.defensive) if order.bursts is None else order.bursts,
        roster.seat_indices.get(order.target or "", NONE),
        ANY_RANGE_CM if order.open_fire_m is None else order.open_fire_m * CM_PER_M,
        code_of(Location, order.aim) if order.aim else Location.AIRFRAME.value,
        roster.ground_indices.get(order.strafe or "", NONE),
        rack,
        order.defensive,
        order.flare,
        order.bail_out,
        legs + [EMPTY_LEG] * (MAX_LEGS - len(legs)),
    )


def read_order(record: Any, roster: Roster, racks: Sequence[str]) -> Order:
    leg_count, points, bursts, target, open_fire_cm, aim, strafe, rack, defensive, flare, bail_out, legs = (
        record.item()
    )
    return Order(
        legs=[Leg(*leg) for leg in legs[:leg_count].tolist()],
        maneuver_points=points,
        bursts=None if bursts == _default_bursts(defensive) else bursts,
        target=None if target == NONE else roster.seats[target],
        open_fire_m=None if open_fire_cm == ANY_RANGE_CM else open_fire_cm // CM_PER_M,
        aim=AIMS.get(aim),
        defensive=defensive,
        strafe=None if strafe == NONE else roster.ground[strafe],
        missile=None if rack == NONE else racks[rack],
        flare=flare,
        bail_out=bail_out,
    )


def racks_of(battles: Any, seat: int, roster: Roster) -> list[str]:
    """The missile card in each of an aircraft's racks."""
    if not roster.missile_cards:
        return []
    card_id = roster.aircraft_cards[battles["aircraft"]["card_index"][0, seat]]
    return sorted(roster.cards.aircraft[card_id].missiles)


def _default_bursts(defensive: bool) -> int:
    return 0 if defensive else MAX_BURSTS
