"""The `random` pilot: random legal orders, as the baseline for every other pilot."""

from furball.jit import compiled, entry_point
from furball.limits import MAX_BURSTS
from furball.rules.dice import roll_die
from furball.rules.dice_rolls import D20
from furball.rules.record import Array
from furball.rules.state import Battle, DiceStream, Order
from furball_agents.steering import begin_order, sharpest_turn, turn_then_fly

MAX_TURN_STEPS = 3
MAX_LEVEL_CHANGE = 10


@compiled
def roll_signed(dice: DiceStream, most: int) -> int:
    """A random integer from `-most` to `most`."""
    return roll_die(dice, 2 * most + 1) - most - 1


@entry_point
def fly_random(battles: Array[Battle], seat: int, seed: int, orders: Array[Order]) -> None:
    order = orders[seat]
    me = begin_order(battles[0], seat, seed, order)
    dice = me.turn.dice
    steps = sharpest_turn(me, roll_signed(dice, MAX_TURN_STEPS), D20)
    turn_then_fly(me, order, steps, roll_die(dice, me.points), me.level + roll_signed(dice, MAX_LEVEL_CHANGE))
    order.bursts = MAX_BURSTS
