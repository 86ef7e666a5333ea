"""Rule 3.3: where an aircraft is at the end of each impulse. Nothing in combat alters a path."""

from furball.limits import FACINGS, IMPULSES
from furball.rules.codes import Pitch
from furball.rules.compiler import compiled
from furball.rules.geometry import EAST_CM, NORTH_CM
from furball.rules.record import copy_record
from furball.rules.state import Aircraft, Leg, Order, Waypoint

LEVELS_DOWN_PER_POINT = 2


@compiled
def vertical_points(climb: int) -> int:
    """Rule 3.1: an odd descent rounds its cost up."""
    return climb if climb >= 0 else -(climb // LEVELS_DOWN_PER_POINT)


@compiled
def leg_points(leg: Leg) -> int:
    return leg.forward + abs(leg.turn) + vertical_points(leg.climb)


@compiled
def order_totals(order: Order) -> tuple[int, int, int]:
    """All points, forward points and steps."""
    points = forward = steps = 0
    for index in range(order.leg_count):
        leg = order.legs[index]
        points += leg_points(leg)
        forward += leg.forward
        steps += abs(leg.turn)
    return points, forward, steps


@compiled
def share(part: int, whole: int, spent: int) -> int:
    """How many of `part` points, spread evenly through `whole`, come among the first `spent`."""
    return 0 if part == 0 else (2 * int(spent) * part + whole) // (2 * whole)


@compiled
def advance(place: Waypoint, forward: int) -> None:
    place.x_cm += forward * EAST_CM[place.facing]
    place.y_cm += forward * NORTH_CM[place.facing]


@compiled
def fly_points(place: Waypoint, leg: Leg, start: int, end: int) -> None:
    """Move `place` from `start` points into a leg to `end` points into it.

    Steps are spread through all of the leg's points, and level changes through the others.
    """
    steps, vertical = abs(int(leg.turn)), int(vertical_points(leg.climb))
    moves = leg.forward + vertical
    first_step, last_step = share(steps, steps + moves, start), share(steps, steps + moves, end)
    first_vertical = share(vertical, moves, start - first_step)
    flown = start - first_step - first_vertical
    for step in range(first_step + 1, last_step + 1):
        # The first point at which `share` reaches this step, less the steps so far.
        moved = -(-(2 * step - 1) * (steps + moves) // (2 * steps)) - step
        forward = moved - share(vertical, moves, moved)
        advance(place, forward - flown)
        flown = forward
        place.facing = (place.facing + (1 if leg.turn > 0 else -1)) % FACINGS
    last_vertical = share(vertical, moves, end - last_step)
    advance(place, end - last_step - last_vertical - flown)
    place.level += levels_gained(leg, last_vertical) - levels_gained(leg, first_vertical)


@compiled
def levels_gained(leg: Leg, vertical: int) -> int:
    return vertical if leg.climb >= 0 else max(-LEVELS_DOWN_PER_POINT * vertical, leg.climb)


@compiled
def mark_start(aircraft: Aircraft) -> None:
    start = aircraft.turn.path[0]
    start.x_cm, start.y_cm, start.level = aircraft.x_cm, aircraft.y_cm, aircraft.level
    start.facing, start.pitch = aircraft.facing, Pitch.LEVEL
    aircraft.turn.path_length = 1


@compiled
def plot_legs(aircraft: Aircraft) -> None:
    mark_start(aircraft)
    path, legs = aircraft.turn.path, aircraft.turn.order.legs
    spent = leg_index = into_leg = 0
    for impulse in range(1, IMPULSES + 1):
        place = path[impulse]
        copy_record(place, path[impulse - 1])
        due = aircraft.speed * impulse // IMPULSES
        while spent < due:
            leg = legs[leg_index]
            points = min(due - spent, leg_points(leg) - into_leg)
            if points == 0:
                leg_index, into_leg = leg_index + 1, 0
                continue
            fly_points(place, leg, into_leg, into_leg + points)
            place.pitch = Pitch.CLIMBING if leg.climb > 0 else Pitch.DIVING if leg.climb < 0 else Pitch.LEVEL
            spent, into_leg = spent + points, into_leg + points


@compiled
def plot_drop(aircraft: Aircraft, levels: int) -> None:
    """Out of control: straight ahead at its speed, losing `levels` evenly."""
    mark_start(aircraft)
    path = aircraft.turn.path
    for impulse in range(1, IMPULSES + 1):
        place = path[impulse]
        copy_record(place, path[0])
        advance(place, aircraft.speed * impulse // IMPULSES)
        place.level -= levels * impulse // IMPULSES
        place.pitch = Pitch.DIVING


@compiled
def follow_path(aircraft: Aircraft, impulse: int) -> None:
    place = aircraft.turn.path[impulse]
    place.level = max(place.level, 0)
    aircraft.x_cm, aircraft.y_cm, aircraft.level = place.x_cm, place.y_cm, place.level
    aircraft.facing, aircraft.pitch = place.facing, place.pitch
    aircraft.turn.path_length = impulse + 1
