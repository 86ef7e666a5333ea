"""Legal orders by lot: the floor that every other pilot is measured from."""

from furball.jit import compiled, entry_point
from furball.limits import MAX_BURSTS
from furball.rules.dice import roll_die
from furball.rules.record import Array
from furball.rules.rolls import D20
from furball.rules.state import Battle, Dice, Order
from furball_agents.steering import sharpest_turn, take_controls, turn_then_fly

MOST_STEPS = 3
MOST_LEVELS = 10


@compiled
def either_way(dice: Dice, most: int) -> int:
    return roll_die(dice, 2 * most + 1) - most - 1


@entry_point
def fly_random(battles: Array[Battle], seat: int, seed: int, orders: Array[Order]) -> None:
    order = orders[seat]
    me = take_controls(battles[0], seat, seed, order)
    dice = me.turn.dice
    steps = sharpest_turn(me, either_way(dice, MOST_STEPS), D20)
    turn_then_fly(me, order, steps, roll_die(dice, me.points), me.level + either_way(dice, MOST_LEVELS))
    order.bursts = MAX_BURSTS
