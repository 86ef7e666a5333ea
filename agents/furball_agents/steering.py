"""Compiled flight calculations that the scripted pilots and the environment's actions share."""

from numpy import uint64

from furball.jit import compiled, inlined
from furball.limits import FACINGS, LEVELS_DOWN_PER_POINT, MAX_STEPS, vertical_points
from furball.rules.dice import seed_dice
from furball.rules.g_forces import MILLI, blackout_faces, milligees
from furball.rules.geometry import EAST_CM, NORTH_CM, divide, square_root, squared
from furball.rules.orders import blank_order
from furball.rules.state import Aircraft, Battle, Order

LOWEST_SAFE_LEVEL = 3
RISK_FACES = 1  # the most that a careful pilot risks: only a natural 20 blacks it out
BAIL_OUT_TURNS = 2  # turns before impact, by which a pilot must bail out of a fall


@compiled
def begin_order(seen: Battle, seat: int, seed: int, order: Order) -> Aircraft:
    """Blank the order, seed the aircraft's `turn.dice` from the pilot's seed, and return the aircraft."""
    me = seen.aircraft[seat]
    blank_order(order)
    seed_dice(me.turn.dice, uint64(seed), seen.turn)
    return me


@compiled
def distance_cm(me: Aircraft, x_cm: int, y_cm: int) -> int:
    """The distance to a point, over the ground."""
    return square_root(squared(x_cm - me.x_cm) + squared(y_cm - me.y_cm))


@compiled
def steps_toward(me: Aircraft, x_cm: int, y_cm: int) -> int:
    """The turn, from -5 to 6 steps, that points most nearly at a point."""
    east_cm, north_cm = int(x_cm - me.x_cm), int(y_cm - me.y_cm)
    best, best_ahead = 0, east_cm * EAST_CM[me.facing] + north_cm * NORTH_CM[me.facing]
    facing = (me.facing - MAX_STEPS) % FACINGS
    for steps in range(1 - MAX_STEPS, MAX_STEPS + 1):
        facing = facing + 1 if facing + 1 < FACINGS else 0  # quicker than a remainder
        ahead = east_cm * EAST_CM[facing] + north_cm * NORTH_CM[facing]
        if ahead > best_ahead:
            best, best_ahead = steps, ahead
    return best


@compiled
def least_speed(me: Aircraft, steps: int) -> int:
    """The fewest points that fly a turn without stalling."""
    return (max(me.card.min_speed, steps) if me.card.min_speed > 0 else 0) + steps


@compiled
def sharpest_turn(me: Aircraft, steps: int, risk_faces: int) -> int:
    """The largest part of a turn that is affordable and blacks out on at most `risk_faces` of a d20."""
    size = abs(steps)
    while size > 0:
        speed = least_speed(me, size)
        if speed <= me.points and blackout_faces(me, milligees(speed, size)) <= risk_faces:
            break
        size -= 1
    return size if steps > 0 else -size


@inlined
def fastest_within_risk(me: Aircraft, steps: int, slowest: int, available: int, risk_faces: int) -> int:
    """The most points, from `slowest` to `available`, at which a turn risks at most `risk_faces`."""
    pulled = (divide(milligees(slowest, steps), MILLI) + 1) * MILLI  # the risk rises only at whole Gs
    while pulled <= milligees(available, steps):
        if blackout_faces(me, pulled) > risk_faces:
            return divide(pulled - 1, milligees(1, steps))
        pulled += MILLI
    return available


@compiled
def fastest_speed(me: Aircraft, steps: int) -> int:
    """The most points at which a turn is no likelier to cause a blackout than at its slowest."""
    slowest = min(least_speed(me, steps), me.points)
    return fastest_within_risk(me, steps, slowest, me.points, blackout_faces(me, milligees(slowest, steps)))


@compiled
def turn_then_fly(me: Aircraft, order: Order, steps: int, forward: int, level: int) -> None:
    """Write legs that turn at once, then fly `forward` toward `level`, within the turn's safe speed."""
    size = abs(steps)
    speed = fastest_speed(me, size)
    least = min(least_speed(me, size), speed)
    spare = speed - least
    level = min(max(level, LOWEST_SAFE_LEVEL), me.card.ceiling)
    climb = min(max(level - me.level, -LEVELS_DOWN_PER_POINT * spare), spare)
    forward = min(max(forward, least - size), speed - size - vertical_points(climb))
    turning, straight = order.legs[0], order.legs[1]
    turning.forward, turning.turn = min(size, forward), steps
    straight.forward, straight.climb = forward - turning.forward, climb
    order.leg_count = 2
