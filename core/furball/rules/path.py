"""Rule 3.3: where an aircraft is at the end of each impulse. Nothing in combat alters a path."""

from furball.jit import compiled, inlined
from furball.limits import FACINGS, IMPULSES, LEVELS_DOWN_PER_POINT, vertical_points
from furball.rules.enums import Pitch
from furball.rules.geometry import EAST_CM, NORTH_CM, divide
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
def share(part: int, whole: int, spent: int) -> int:
    """Return how many of `part` points, spread evenly through `whole`, come among the first `spent`."""
    return 0 if part == 0 else divide(2 * spent * part + whole, 2 * whole)


@inlined
def last_point_before(step: int, steps: int, points: int) -> int:
    """Return the most of a leg's points among which `share` puts fewer than `step` steps."""
    return divide((2 * step - 1) * points - 1, 2 * steps) if step <= steps else points


@compiled
def pitch_of(leg: Leg) -> Pitch:
    return Pitch.CLIMBING if leg.climb > 0 else Pitch.DIVING if leg.climb < 0 else Pitch.LEVEL


@inlined
def set_waypoint(place: Waypoint, x_cm: int, y_cm: int, level: int, facing: int, pitch: Pitch) -> None:
    place.x_cm, place.y_cm, place.level, place.facing, place.pitch = x_cm, y_cm, level, facing, pitch


@inlined
def mark_start(aircraft: Aircraft) -> None:
    start = aircraft.turn.path[0]
    set_waypoint(start, aircraft.x_cm, aircraft.y_cm, aircraft.level, aircraft.facing, Pitch.LEVEL)
    aircraft.turn.path_length = 1


@compiled
def plot_legs(aircraft: Aircraft) -> None:
    """Write the waypoint that an aircraft's order reaches at the end of each impulse.

    Steps are spread through all of a leg's points, and level changes through the others. So a leg is a
    straight run before each step, and one after the last.
    """
    mark_start(aircraft)
    order, speed = aircraft.turn.order, aircraft.speed
    x_cm, y_cm, level, facing = aircraft.x_cm, aircraft.y_cm, aircraft.level, aircraft.facing
    impulse, before_leg = 1, 0
    for index in range(order.leg_count):
        leg = order.legs[index]
        points, steps, vertical = leg_points(leg), abs(leg.turn), vertical_points(leg.climb)
        moves, pitch, before_run = points - steps, pitch_of(leg), 0
        for step in range(steps + 1):
            last = last_point_before(step + 1, steps, points)
            east_cm, north_cm = EAST_CM[facing], NORTH_CM[facing]
            while impulse <= IMPULSES:
                spent = divide(speed * impulse, IMPULSES) - before_leg
                if spent > last:
                    break
                climbed = share(vertical, moves, spent - step)
                forward = spent - step - climbed - before_run
                climb = climbed if leg.climb >= 0 else max(-LEVELS_DOWN_PER_POINT * climbed, leg.climb)
                place = aircraft.turn.path[impulse]
                set_waypoint(
                    place, x_cm + forward * east_cm, y_cm + forward * north_cm, level + climb, facing, pitch
                )
                impulse += 1
            forward = last - step - share(vertical, moves, last - step) - before_run
            x_cm, y_cm, before_run = x_cm + forward * east_cm, y_cm + forward * north_cm, before_run + forward
            if step < steps:
                facing = (facing + (1 if leg.turn > 0 else -1)) % FACINGS
        level, before_leg = level + leg.climb, before_leg + points


@compiled
def plot_drop(aircraft: Aircraft, levels: int) -> None:
    """Write the path of an aircraft out of control: straight ahead, losing `levels` evenly."""
    mark_start(aircraft)
    facing = aircraft.facing
    for impulse in range(1, IMPULSES + 1):
        forward, level = aircraft.speed * impulse // IMPULSES, aircraft.level - levels * impulse // IMPULSES
        x_cm, y_cm = aircraft.x_cm + forward * EAST_CM[facing], aircraft.y_cm + forward * NORTH_CM[facing]
        set_waypoint(aircraft.turn.path[impulse], x_cm, y_cm, level, facing, Pitch.DIVING)


@inlined
def follow_path(aircraft: Aircraft, impulse: int) -> None:
    """Move an aircraft to its waypoint for an impulse."""
    place = aircraft.turn.path[impulse]
    place.level = max(place.level, 0)
    aircraft.x_cm, aircraft.y_cm, aircraft.level = place.x_cm, place.y_cm, place.level
    aircraft.facing, aircraft.pitch = place.facing, place.pitch
    aircraft.turn.path_length = impulse + 1
