"""Orders to and from their records, and the messages for illegal ones."""

from collections.abc import Sequence
from operator import itemgetter
from struct import Struct
from typing import Any

from furball.convert.fields import ORDER
from furball.convert.record_bytes import RecordReader
from furball.convert.unit_index import UnitIndex
from furball.errors import IllegalOrder
from furball.limits import CM_PER_M, MAX_AIRCRAFT, MAX_BURSTS, MAX_LEGS, MAX_MISSILE_KINDS
from furball.order import Leg, Order
from furball.rules import state
from furball.rules.enums import NONE
from furball.rules.legality import OrderViolation
from furball.rules.orders import ANY_RANGE_CM
from furball.rules.record import dtype_of

ORDER_BYTES = dtype_of(state.Order).itemsize
ORDER_SLICES = [slice(seat * ORDER_BYTES, (seat + 1) * ORDER_BYTES) for seat in range(MAX_AIRCRAFT)]
NO_SUCH_RACK = MAX_MISSILE_KINDS
LEG, LEGS_AT = RecordReader(state.Leg), ORDER.reader.offset_of("legs")

_in_record_order = itemgetter(*ORDER.reader.columns)
_pack_order, _pack_leg = Struct(ORDER.reader.format).pack, Struct(LEG.format).pack

# For each way to break a rule, the rule's number and the message.
VIOLATIONS = {
    OrderViolation.LEG_COUNT: ("3.1", "{ordered} legs ordered, 1 to {allowed} allowed"),
    OrderViolation.BACKWARDS: ("3.1", "a leg has {ordered} forward points, and nothing flies backwards"),
    OrderViolation.PIVOT: ("3.1", "a leg of {ordered} steps needs as many forward points, and has {allowed}"),
    OrderViolation.ABOVE_CEILING: ("3.1", "a leg ends at level {ordered}, above the ceiling of {allowed}"),
    OrderViolation.CLIMB_AND_DESCENT: ("3.1", "an order may climb or descend, not both"),
    OrderViolation.TOO_MANY_STEPS: ("3.1", "{ordered} steps ordered, {allowed} allowed in a turn"),
    OrderViolation.TOO_MANY_POINTS: ("3.1", "{ordered} points ordered, {allowed} available"),
    OrderViolation.MANEUVER_POINTS: (
        "3.2",
        "{ordered} maneuver points declared; the choices are 0, 1, 2 and 4",
    ),
    OrderViolation.BURSTS: ("6.2", "{ordered} bursts ordered, 0 to {allowed} allowed"),
    OrderViolation.NEGATIVE_RANGE: (
        "6.2",
        "open_fire_m is {order.open_fire_m}, and a range cannot be negative",
    ),
    OrderViolation.DEFENSIVE_ATTACK: ("6.4", "defensive flying forbids bursts, strafing and missiles"),
    OrderViolation.NO_MISSILE: ("8.1", "no {order.missile!r} missile is aboard"),
    OrderViolation.NO_FLARE: ("8.2", "no flare is aboard"),
    OrderViolation.IDLE_FLARE: ("8.2", "a flare helps only a defensive aircraft"),
    OrderViolation.STRAFE_BURSTS: ("9.2", "strafing takes all {allowed} bursts, and {ordered} were ordered"),
}


def illegal_order(seat: str, order: Order, violation: int, ordered: int, allowed: int) -> IllegalOrder:
    """Put the result of `check_order` into words."""
    rule, text = VIOLATIONS[OrderViolation(violation)]
    return IllegalOrder(
        f"{seat}: {text.format(order=order, ordered=ordered, allowed=allowed)} (rule {rule})", rule
    )


def order_record(order: Order, units: UnitIndex, racks: Sequence[str]) -> bytes:
    """Return the bytes of a `state.Order`, for an order whose types have been checked."""
    values = ORDER.to_record(order, units)
    values["leg_count"] = len(order.legs)
    values["bursts"] = _default_bursts(order.defensive) if order.bursts is None else order.bursts
    values["open_fire_cm"] = ANY_RANGE_CM if order.open_fire_m is None else order.open_fire_m * CM_PER_M
    if order.missile is None:
        values["rack"] = NONE
    else:
        values["rack"] = racks.index(order.missile) if order.missile in racks else NO_SUCH_RACK
    record = _pack_order(*_in_record_order(values)).ljust(LEGS_AT, b"\0")
    for leg in order.legs[:MAX_LEGS]:
        record += _pack_leg(leg.forward, leg.turn, leg.climb)
    return record.ljust(ORDER_BYTES, b"\0")


def read_order(record: Any, units: UnitIndex, racks: Sequence[str]) -> Order:
    """Convert a `state.Order` back to an order."""
    row = ORDER.reader.read(memory := record.tobytes())
    return Order(
        legs=[Leg(*leg) for leg in LEG.read_tuples(memory, LEGS_AT, row.leg_count)],
        bursts=None if row.bursts == _default_bursts(row.defensive) else row.bursts,
        open_fire_m=None if row.open_fire_cm == ANY_RANGE_CM else row.open_fire_cm // CM_PER_M,
        missile=None if row.rack == NONE else racks[row.rack],
        **ORDER.to_plain(row, units.names),
    )


def racks_of(battles: Any, seat: int, units: UnitIndex) -> list[str]:
    """Return the id of the missile card in each of an aircraft's racks."""
    if not units.missile_cards:
        return []
    card_id = units.aircraft_cards[battles["aircraft"]["card_index"][0, seat]]
    return sorted(units.cards.aircraft[card_id].missiles)


def _default_bursts(defensive: bool) -> int:
    return 0 if defensive else MAX_BURSTS
