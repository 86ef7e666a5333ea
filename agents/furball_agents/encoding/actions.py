"""Turning an action into a legal order. It reads only the seat's own aircraft and the units it observed."""

from furball.jit import entry_point, inlined
from furball.limits import (
    CM_PER_M,
    CM_PER_POINT,
    LEVELS_DOWN_PER_POINT,
    MANEUVER_POINT_CHOICES,
    MAX_BURSTS,
    MAX_STEPS,
    vertical_points,
)
from furball.rules.enums import NONE
from furball.rules.g_forces import LEAST_TESTED_GEES, MILLI, blackout_faces, milligees
from furball.rules.orders import ANY_RANGE_CM, blank_order
from furball.rules.record import Array, Int32, dtype_of, table
from furball.rules.state import Aircraft, Battle, Order
from furball_agents.encoding.layout import (
    TURN_CHOICES,
    Action,
    ActionGoals,
    ActionMask,
    ClimbChoice,
    DefenceChoice,
    PathShapeChoice,
    SpeedChoice,
)
from furball_agents.encoding.masks import LOWEST_LEVEL
from furball_agents.steering import distance_cm, fastest_within_risk, least_speed

# Indexed by the choice of speed, climb, guns (two tables) and maneuver.
SPEED_EIGHTHS = table(8, 0, 1, 2, 4, 6, 8, 4, 8)
CLIMB_LEVELS = table(0, 0, 0, 1, 5, 20, -1, -5, -20)
BURSTS = table(3, 3, 3, 3, 2, 1, 0)
OPEN_FIRE_CM = table(*(m * CM_PER_M for m in (450, ANY_RANGE_CM // CM_PER_M, 300, 150, 450, 450, 450)))
MANEUVER_POINTS = table(*MANEUVER_POINT_CHOICES)

STAND_OFF_POINTS = 10
HEAD_COUNT = len(dtype_of(Action).names or ())


@inlined
def apply_mask(action: Action, mask: ActionMask) -> None:
    """Ease a masked turn to the sharpest that is allowed, and change any other masked choice to 0."""
    while not mask.turn[action.turn]:
        action.turn = (action.turn + (-1 if action.turn <= MAX_STEPS else 1)) % TURN_CHOICES
    action.speed *= mask.speed[action.speed]
    action.climb *= mask.climb[action.climb]
    action.shape *= mask.shape[action.shape]
    action.target *= mask.target[action.target]
    action.guns *= mask.guns[action.guns]
    action.aim *= mask.aim[action.aim]  # type: ignore[assignment]
    action.defence *= mask.defence[action.defence]
    action.missile *= mask.missile[action.missile]
    action.strafe *= mask.strafe[action.strafe]
    action.maneuver *= mask.maneuver[action.maneuver]
    action.bail_out *= mask.bail_out[action.bail_out]


@inlined
def set_weapons(order: Order, action: Action, goals: ActionGoals) -> None:
    order.target = goals.enemies[action.target]
    order.defensive, order.flare = (
        action.defence != DefenceChoice.FIGHT,
        action.defence == DefenceChoice.FLARE,
    )
    if order.defensive:
        return
    order.bursts, order.open_fire_cm = BURSTS[action.guns], OPEN_FIRE_CM[action.guns]
    order.aim, order.rack = action.aim, action.missile - 1
    if action.strafe > 0:
        order.strafe, order.bursts = goals.ground[action.strafe - 1], MAX_BURSTS


@inlined
def find_goal(battle: Battle, me: Aircraft, order: Order, goals: ActionGoals) -> tuple[int, int]:
    """Return the level of the goal (a station, ground unit, target or zone) and the points to close on it."""
    if goals.station_level != NONE:
        return goals.station_level, goals.station_points
    ground = order.strafe if order.strafe != NONE or order.target != NONE else goals.ground[0]
    if ground != NONE:
        unit = battle.ground[ground]
        return unit.level, distance_cm(me, unit.x_cm, unit.y_cm) // CM_PER_POINT - STAND_OFF_POINTS
    if order.target != NONE:
        enemy = battle.aircraft[order.target]
        return enemy.level, distance_cm(me, enemy.x_cm, enemy.y_cm) // CM_PER_POINT - STAND_OFF_POINTS
    return me.level, distance_cm(me, battle.options.zone.x_cm, battle.options.zone.y_cm) // CM_PER_POINT


@inlined
def speed_limit(me: Aircraft, steps: int, slowest: int, available: int, hard: bool) -> int:
    """The most points at which a turn is no riskier than at its slowest or, if `hard`, than at 2 Gs."""
    pulled = max(milligees(slowest, steps), LEAST_TESTED_GEES * MILLI if hard else 0)
    return fastest_within_risk(me, steps, slowest, available, blackout_faces(me, pulled))


@inlined
def levels_wanted(battle: Battle, me: Aircraft, choice: int, goal_level: int) -> int:
    level = me.level + CLIMB_LEVELS[choice]
    if choice == ClimbChoice.TO_TARGET:
        level = goal_level
    elif choice == ClimbChoice.TO_ZONE:
        level = (battle.options.zone.floor + battle.options.zone.ceiling) // 2
    return min(max(level, LOWEST_LEVEL), me.card.ceiling) - me.level


@inlined
def write_legs(order: Order, me: Aircraft, shape: int, forward: int, turn: int, climb: int) -> None:
    """Write the legs of a shape. The climb goes in a straight leg, which holds the pitch for the guns."""
    first, second, third = order.legs[0], order.legs[1], order.legs[2]
    turning = abs(turn) if me.card.min_speed > 0 else 0
    straight = forward - turning
    if turn == 0 or shape == PathShapeChoice.ARC:
        first.forward, first.turn, first.climb = forward, turn, climb
    elif shape == PathShapeChoice.TURN_FIRST:
        order.leg_count = 2
        first.forward, first.turn, second.forward, second.climb = turning, turn, straight, climb
    elif shape == PathShapeChoice.TURN_LAST:
        order.leg_count = 2
        first.forward, first.climb, second.forward, second.turn = straight, climb, turning, turn
    else:
        order.leg_count = 3
        first.forward, second.forward, second.turn = straight // 2, turning, turn
        third.forward, third.climb = straight - straight // 2, climb


@inlined
def set_flight(order: Order, action: Action, goals: ActionGoals, battle: Battle, me: Aircraft) -> None:
    """Write the flight. The turn is paid for first, then the climb, and the speed head shares the rest."""
    turn = action.turn - (TURN_CHOICES if action.turn > MAX_STEPS else 0)
    steps, extra = abs(turn), MANEUVER_POINTS[action.maneuver]
    slowest = min(least_speed(me, steps), me.points)
    spare = (
        speed_limit(me, steps, slowest, me.points + extra, action.speed >= SpeedChoice.HALF_HARD) - slowest
    )
    goal_level, goal_forward = find_goal(battle, me, order, goals)
    # Lost maneuver points come off the forward points, so a climb that used them could stall it.
    for_climb = min(spare, me.points - slowest)
    wanted = levels_wanted(battle, me, action.climb, goal_level)
    climb = min(max(wanted, -LEVELS_DOWN_PER_POINT * for_climb), for_climb)
    least_forward, spare = slowest - steps, spare - vertical_points(climb)
    forward = least_forward + spare * SPEED_EIGHTHS[action.speed] // 8
    if action.speed == SpeedChoice.CLOSE_IN:
        forward = min(max(goal_forward, least_forward), forward)
    order.maneuver_points = extra if forward + steps + vertical_points(climb) > me.points else 0
    write_legs(order, me, action.shape, forward, turn, climb)


@entry_point
def write_order(
    battles: Array[Battle],
    index: int,
    seat: int,
    row: int,
    actions: Array[Action],
    masks: Array[ActionMask],
    goals: Array[ActionGoals],
    orders: Array[Order],
) -> None:
    """Write the order that the action in `row` stands for. It is the same from a censored battle."""
    battle, action, order = battles[index], actions[row], orders[seat]
    apply_mask(action, masks[row])
    blank_order(order)
    order.bail_out = action.bail_out == 1
    set_weapons(order, action, goals[row])
    set_flight(order, action, goals[row], battle, battle.aircraft[seat])


@entry_point
def copy_choices(
    actions: Array[Array[Int32]], given: Array[Array[int]], sizes: Array[int]
) -> tuple[int, int]:
    """Copy `given` into `actions`. Return the row and head of a choice out of range, or NONE for both."""
    for row in range(len(actions)):
        action, choices = actions[row], given[row]
        for head in range(HEAD_COUNT):
            if not 0 <= choices[head] < sizes[head]:
                return row, head
            action[head] = choices[head]
    return NONE, NONE
