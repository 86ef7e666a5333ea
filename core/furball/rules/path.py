"""Rule 3.3: where an aircraft is at the end of each impulse. Nothing in combat alters a path."""

from numpy import int64, uint32

from furball.jit import compiled, inlined
from furball.limits import FACINGS, IMPULSES, LEVELS_DOWN_PER_POINT, vertical_points
from furball.rules.enums import Pitch
from furball.rules.geometry import EAST_CM, NORTH_CM
from furball.rules.state import Aircraft, Leg, Order, Waypoint

compiled(vertical_points)


@compiled
def leg_points(leg: Leg) -> int:
    return leg.forward + abs(leg.turn) + vertical_points(leg.climb)


@compiled
def order_totals(order: Order) -> tuple[int, int, int]:
    """Return an order's total points, forward points and steps."""
    points = forward = steps = 0
    for index in range(order.leg_count):
        leg = order.legs[index]
        points += leg_points(leg)
        forward += leg.forward
        steps += abs(leg.turn)
    return points, forward, steps


@compiled
def copy_place(target: Waypoint, source: Waypoint) -> None:
    """Copy a waypoint field by field. A joined copy would stall on the fields that were just written."""
    target.x_cm = source.x_cm
    target.y_cm = source.y_cm
    target.level = source.level
    target.facing = source.facing
    target.pitch = source.pitch


@compiled
def advance(place: Waypoint, forward: int) -> None:
    east_cm, north_cm = EAST_CM[place.facing], NORTH_CM[place.facing]
    place.x_cm += forward * east_cm
    place.y_cm += forward * north_cm


@compiled
def divide(count: int, by: int) -> int:
    """Divide numbers that are not negative. It is quicker than `//`, which must round by sign."""
    return int(int64(uint32(count) // uint32(by)))


@compiled
def share(part: int, whole: int, spent: int) -> int:
    """Return how many of `part` points, spread evenly through `whole`, come among the first `spent`."""
    return 0 if part == 0 else divide(2 * spent * part + whole, 2 * whole)


@inlined
def fly_points(place: Waypoint, leg: Leg, flown: Leg, spent: int) -> None:
    """Advance `place` along `leg` until `spent` points are used. `flown` is the part already flown.

    Steps are spread through all of the leg's points, and level changes through the others.
    """
    steps, vertical = abs(leg.turn), vertical_points(leg.climb)
    moves = leg.forward + vertical
    steps_due = share(steps, steps + moves, spent)
    while flown.turn < steps_due:
        flown.turn += 1
        # The first point at which `share` reaches this step, less the steps so far.
        moved = divide((2 * flown.turn - 1) * (steps + moves) - 1, 2 * steps) + 1 - flown.turn
        fly_forward(place, flown, moved - share(vertical, moves, moved))
        place.facing = (place.facing + (1 if leg.turn > 0 else -1)) % FACINGS
    vertical_due = share(vertical, moves, spent - steps_due)
    fly_forward(place, flown, spent - steps_due - vertical_due)
    climb = vertical_due if leg.climb >= 0 else max(-LEVELS_DOWN_PER_POINT * vertical_due, leg.climb)
    place.level, flown.climb = place.level + climb - flown.climb, climb


@compiled
def fly_forward(place: Waypoint, flown: Leg, forward: int) -> None:
    advance(place, forward - flown.forward)
    flown.forward = forward


@compiled
def pitch_of(leg: Leg) -> Pitch:
    return Pitch.CLIMBING if leg.climb > 0 else Pitch.DIVING if leg.climb < 0 else Pitch.LEVEL


@compiled
def mark_start(aircraft: Aircraft) -> None:
    start = aircraft.turn.path[0]
    start.x_cm, start.y_cm, start.level = aircraft.x_cm, aircraft.y_cm, aircraft.level
    start.facing, start.pitch = aircraft.facing, Pitch.LEVEL
    aircraft.turn.path_length = 1


@compiled
def plot_legs(aircraft: Aircraft) -> None:
    """Write the waypoint that an aircraft's order reaches at the end of each impulse."""
    path, flown = aircraft.turn.path, aircraft.turn.flown
    mark_start(aircraft)
    place, impulse, before_leg, speed = path[1], 1, 0, aircraft.speed
    copy_place(place, path[0])
    for index in range(aircraft.turn.order.leg_count):
        leg = aircraft.turn.order.legs[index]
        points = leg_points(leg)
        flown.forward = flown.turn = flown.climb = 0
        while True:
            due = divide(speed * impulse, IMPULSES) - before_leg
            if points > 0 and (due > 0 or before_leg == 0):  # the first leg is current from the start
                fly_points(place, leg, flown, min(due, points))
                place.pitch = pitch_of(leg)
            if due > points or impulse == IMPULSES:
                break
            impulse += 1
            copy_place(path[impulse], place)
            place = path[impulse]
        before_leg += points


@compiled
def plot_drop(aircraft: Aircraft, levels: int) -> None:
    """Write the path of an aircraft out of control: straight ahead, losing `levels` evenly."""
    mark_start(aircraft)
    path = aircraft.turn.path
    for impulse in range(1, IMPULSES + 1):
        place = path[impulse]
        copy_place(place, path[0])
        advance(place, aircraft.speed * impulse // IMPULSES)
        place.level -= levels * impulse // IMPULSES
        place.pitch = Pitch.DIVING


@inlined
def follow_path(aircraft: Aircraft, impulse: int) -> None:
    """Move an aircraft to its waypoint for an impulse."""
    place = aircraft.turn.path[impulse]
    place.level = max(place.level, 0)
    aircraft.x_cm, aircraft.y_cm, aircraft.level = place.x_cm, place.y_cm, place.level
    aircraft.facing, aircraft.pitch = place.facing, place.pitch
    aircraft.turn.path_length = impulse + 1
