"""An action drawn from a network's logits, by dice that follow from the seat's seed and the turn alone."""

import math

from numpy import uint64

from furball.jit import compiled, entry_point
from furball.rules.dice import roll_die, seed_dice
from furball.rules.record import Array, Record
from furball.rules.state import Dice

FACES = 1 << 24


class Call(Record):
    """A seat that owes an order."""

    match: int
    seat: int
    turn: int
    dice: Dice


@compiled
def choose(logits: Array[float], mask: Array[bool], first: int, size: int, dice: Dice) -> int:
    """One of a head's open choices, by its softmax. It overwrites the head's logits."""
    highest, total, chosen = -math.inf, 0.0, 0
    for index in range(first, first + size):
        if mask[index]:
            highest = max(highest, logits[index])
    for index in range(first, first + size):
        logits[index] = math.exp(logits[index] - highest) if mask[index] else 0.0
        total += logits[index]
    left = total * roll_die(dice, FACES) / FACES
    for choice in range(size):
        if left > 0 and logits[first + choice] > 0:
            chosen, left = choice, left - logits[first + choice]
    return chosen


@entry_point
def choose_actions(
    calls: Array[Call],
    seeds: Array[Array[int]],
    sizes: Array[int],
    logits: Array[Array[float]],
    masks: Array[Array[bool]],
    actions: Array[Array[int]],
) -> None:
    """`seeds` is by match and seat, and the last three have a row for each call."""
    for row in range(len(calls)):
        call, first = calls[row], 0
        seed_dice(call.dice, uint64(seeds[call.match][call.seat]), call.turn)
        for head in range(len(sizes)):
            actions[row][head] = choose(logits[row], masks[row], first, sizes[head], call.dice)
            first += sizes[head]
