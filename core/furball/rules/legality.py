"""Checking that an order is legal. The answer depends only on what its seat can see."""

from enum import IntEnum, auto

from furball.jit import compiled
from furball.limits import MANEUVER_POINT_CHOICES, MAX_BURSTS, MAX_LEGS, MAX_STEPS
from furball.rules.enums import NONE
from furball.rules.path import order_totals
from furball.rules.state import Aircraft, Battle, Order
from furball.rules.unit_condition import can_be_flown, is_spotted_enemy


class OrderViolation(IntEnum):
    LEGAL = 0
    LEG_COUNT = auto()
    BACKWARDS = auto()
    PIVOT = auto()
    ABOVE_CEILING = auto()
    CLIMB_AND_DESCENT = auto()
    TOO_MANY_STEPS = auto()
    MANEUVER_POINTS = auto()
    TOO_MANY_POINTS = auto()
    BURSTS = auto()
    NEGATIVE_RANGE = auto()
    DEFENSIVE_ATTACK = auto()
    STRAFE_BURSTS = auto()
    NO_MISSILE = auto()
    NO_FLARE = auto()
    IDLE_FLARE = auto()


CheckResult = tuple[OrderViolation, int, int]  # the violation, what was ordered, and what is allowed


@compiled
def named_target(battle: Battle, aircraft: Aircraft, order: Order) -> int:
    """Rule 5.1: return the order's target, or NONE if that is unspotted or lost."""
    if order.target != NONE and is_spotted_enemy(aircraft.team, battle.aircraft[order.target]):
        return order.target
    return NONE


@compiled
def named_strafe(battle: Battle, aircraft: Aircraft, order: Order) -> int:
    if order.strafe != NONE and is_spotted_enemy(aircraft.team, battle.ground[order.strafe]):
        return order.strafe
    return NONE


@compiled
def check_legs(aircraft: Aircraft, order: Order) -> CheckResult:
    level = aircraft.level
    climbs = descends = False
    for index in range(order.leg_count):
        leg = order.legs[index]
        level += leg.climb
        climbs, descends = climbs or leg.climb > 0, descends or leg.climb < 0
        if leg.forward < 0:
            return OrderViolation.BACKWARDS, leg.forward, 0
        if aircraft.card.min_speed > 0 and leg.forward < abs(leg.turn):
            return OrderViolation.PIVOT, abs(leg.turn), leg.forward
        if level > aircraft.card.ceiling:
            return OrderViolation.ABOVE_CEILING, level, aircraft.card.ceiling
    return (OrderViolation.CLIMB_AND_DESCENT if climbs and descends else OrderViolation.LEGAL), 0, 0


@compiled
def check_flight(aircraft: Aircraft, order: Order) -> CheckResult:
    if not 1 <= order.leg_count <= MAX_LEGS:
        return OrderViolation.LEG_COUNT, order.leg_count, MAX_LEGS
    if order.maneuver_points not in MANEUVER_POINT_CHOICES:
        return OrderViolation.MANEUVER_POINTS, order.maneuver_points, 0
    points, _, steps = order_totals(order)
    if steps > MAX_STEPS:
        return OrderViolation.TOO_MANY_STEPS, steps, MAX_STEPS
    if points > aircraft.points + order.maneuver_points:
        return OrderViolation.TOO_MANY_POINTS, points, aircraft.points + order.maneuver_points
    return check_legs(aircraft, order)


@compiled
def check_weapons(battle: Battle, aircraft: Aircraft, order: Order) -> CheckResult:
    strafes, launches = named_strafe(battle, aircraft, order) != NONE, order.rack != NONE
    if not 0 <= order.bursts <= MAX_BURSTS:
        return OrderViolation.BURSTS, order.bursts, MAX_BURSTS
    if order.open_fire_cm < 0:
        return OrderViolation.NEGATIVE_RANGE, 0, 0
    if order.defensive and (order.bursts > 0 or strafes or launches):
        return OrderViolation.DEFENSIVE_ATTACK, 0, 0
    if strafes and order.bursts != MAX_BURSTS:
        return OrderViolation.STRAFE_BURSTS, order.bursts, MAX_BURSTS
    if launches and (order.rack >= aircraft.card.rack_count or aircraft.racks[order.rack].count == 0):
        return OrderViolation.NO_MISSILE, 0, 0
    if order.flare and aircraft.flares == 0:
        return OrderViolation.NO_FLARE, 0, 0
    return (OrderViolation.IDLE_FLARE if order.flare and not order.defensive else OrderViolation.LEGAL), 0, 0


@compiled
def check_order(battle: Battle, aircraft: Aircraft, order: Order) -> CheckResult:
    if not can_be_flown(aircraft):
        return OrderViolation.LEGAL, 0, 0  # rule 10.1: all but `bail_out` is ignored
    violation, ordered, allowed = check_flight(aircraft, order)
    if violation != OrderViolation.LEGAL:
        return violation, ordered, allowed
    return check_weapons(battle, aircraft, order)
