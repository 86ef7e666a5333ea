"""The `pursuit` pilot: it chases the nearest enemy at safe Gs, and holds the zone if that enemy flees."""

from furball.jit import compiled, entry_point, inlined
from furball.limits import CM_PER_M, CM_PER_POINT, MAX_BURSTS
from furball.rules.enums import NONE
from furball.rules.geometry import EAST_CM, NORTH_CM
from furball.rules.maneuver_contest import nearest_enemy
from furball.rules.orders import ANY_RANGE_CM
from furball.rules.record import Array
from furball.rules.state import Aircraft, Battle, Order
from furball_agents.steering import (
    BAIL_OUT_TURNS,
    RISK_FACES,
    begin_order,
    distance_cm,
    sharpest_turn,
    steps_toward,
    turn_then_fly,
)

CHASE_MARGIN_CM = 500 * CM_PER_M  # an enemy this far outside the zone is fleeing
CHASE_MARGIN_LEVELS = 20
STAND_OFF_POINTS = 10
OPEN_FIRE_CM = 450 * CM_PER_M


@compiled
def worth_chasing(seen: Battle, enemy: Aircraft) -> bool:
    """Whether the enemy is in or near the zone. With no zone, every enemy is worth chasing."""
    zone = seen.options.zone
    if zone.radius_cm == 0:
        return True
    near = distance_cm(enemy, zone.x_cm, zone.y_cm) <= zone.radius_cm + CHASE_MARGIN_CM
    return near and zone.floor - CHASE_MARGIN_LEVELS <= enemy.level <= zone.ceiling + CHASE_MARGIN_LEVELS


@inlined
def head_for(me: Aircraft, order: Order, x_cm: int, y_cm: int, level: int, stand_off: int) -> None:
    """Turn toward a point as sharply as is safe, and fly to within `stand_off` points of it."""
    steps = sharpest_turn(me, steps_toward(me, x_cm, y_cm), RISK_FACES)
    turn_then_fly(me, order, steps, distance_cm(me, x_cm, y_cm) // CM_PER_POINT - stand_off, level)


@compiled
def head_for_zone(seen: Battle, me: Aircraft, order: Order) -> None:
    """Fly toward the middle of the zone or, with no zone, of the arena."""
    zone = seen.options.zone
    level = (zone.floor + zone.ceiling) // 2 if zone.radius_cm > 0 else me.level
    head_for(me, order, zone.x_cm, zone.y_cm, level, 0)


@entry_point
def fly_pursuit(battles: Array[Battle], seat: int, seed: int, orders: Array[Order]) -> None:
    seen, order = battles[0], orders[seat]
    me = begin_order(seen, seat, seed, order)
    order.bail_out = me.engine_stalled and me.fall_turns <= BAIL_OUT_TURNS
    order.bursts, order.open_fire_cm = MAX_BURSTS, OPEN_FIRE_CM
    order.target = nearest_enemy(seen, me, ANY_RANGE_CM)
    if order.target != NONE and worth_chasing(seen, seen.aircraft[order.target]):
        enemy = seen.aircraft[order.target]
        lead = enemy.card.min_speed // 2
        x_cm, y_cm = enemy.x_cm + lead * EAST_CM[enemy.facing], enemy.y_cm + lead * NORTH_CM[enemy.facing]
        head_for(me, order, x_cm, y_cm, enemy.level, STAND_OFF_POINTS)
    else:
        head_for_zone(seen, me, order)
