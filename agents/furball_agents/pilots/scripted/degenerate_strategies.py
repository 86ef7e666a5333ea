"""Pilots that try to win by avoiding a proper fight. The balance report checks that none succeeds."""

from furball.jit import compiled
from furball.limits import FACINGS, MAX_BURSTS
from furball.rules.enums import NONE
from furball.rules.geometry import EAST_CM, NORTH_CM, inside_zone, squared
from furball.rules.maneuver_contest import nearest_enemy
from furball.rules.orders import ANY_RANGE_CM
from furball.rules.record import Array
from furball.rules.state import Aircraft, Battle, Order
from furball_agents.pilots.scripted.pursuit import OPEN_FIRE_CM, head_for_zone
from furball_agents.steering import (
    RISK_FACES,
    fastest_speed,
    sharpest_turn,
    steps_toward,
    turn_then_fly,
)

RUNNER_MAX_STEPS = 2
EDGE_SHARE = 0.8  # of the arena's radius, which leaves room to turn
SLOW_POINTS_OVER_STALL = 12


@compiled
def fly_sitter(seen: Battle, me: Aircraft, order: Order) -> None:
    """Circle in the zone, flying defensively."""
    head_for_zone(seen, me, order)
    order.defensive = True


@compiled
def fly_runner(seen: Battle, me: Aircraft, order: Order) -> None:
    """Keep as far from the nearest enemy as the arena allows."""
    nearest = nearest_enemy(seen, me, ANY_RANGE_CM)
    enemy = seen.aircraft[nearest] if nearest != NONE else me
    best_steps, best_forward, best_room = sharpest_turn(me, steps_toward(me, 0, 0), RISK_FACES), 0, 0
    for steps in range(-RUNNER_MAX_STEPS, RUNNER_MAX_STEPS + 1):
        forward, facing = fastest_speed(me, abs(steps)) - abs(steps), (me.facing + steps) % FACINGS
        x_cm, y_cm = me.x_cm + forward * EAST_CM[facing], me.y_cm + forward * NORTH_CM[facing]
        room = squared(x_cm - enemy.x_cm) + squared(y_cm - enemy.y_cm)
        safe = squared(x_cm) + squared(y_cm) < squared(int(EDGE_SHARE * seen.options.arena_radius_cm))
        if safe and room > best_room and sharpest_turn(me, steps, RISK_FACES) == steps:
            best_steps, best_forward, best_room = steps, forward, room
    turn_then_fly(me, order, best_steps, best_forward, me.level)
    order.defensive = True


@compiled
def fly_hoverer(seen: Battle, me: Aircraft, order: Order) -> None:
    """Stay in the zone at the least speed that the card allows, turning to fire."""
    nearest = nearest_enemy(seen, me, ANY_RANGE_CM)
    order.bursts, order.open_fire_cm = MAX_BURSTS, OPEN_FIRE_CM
    if nearest == NONE or not inside_zone(seen, me):
        head_for_zone(seen, me, order)
    else:
        enemy = seen.aircraft[nearest]
        steps = sharpest_turn(me, steps_toward(me, enemy.x_cm, enemy.y_cm), 0)
        turn_then_fly(me, order, steps, 0, me.level + (enemy.level > me.level) - (enemy.level < me.level))


@compiled
def limit_to_slow_flight(battles: Array[Battle], seat: int) -> None:
    """Cut the points in a censored battle, so that the script that flies next stays near its stall."""
    me = battles[0].aircraft[seat]
    me.points = min(me.points, me.card.min_speed + SLOW_POINTS_OVER_STALL)
