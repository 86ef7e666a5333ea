"""Sampling actions from a network's logits, with dice that depend only on the seat's seed and the turn."""

import math

from numpy import uint64

from furball.jit import compiled, entry_point
from furball.rules.dice import roll_die, seed_dice
from furball.rules.record import Array, Int32
from furball.rules.state import DiceStream

FACES = 1 << 24  # of the die that stands for a uniform random number


@compiled
def sample_choice(logits: Array[float], mask: Array[bool], first: int, size: int, dice: DiceStream) -> int:
    """Sample one head from the softmax of its allowed choices. It overwrites the head's logits."""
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
def sample_heads(
    head_sizes: Array[int],
    scratch_dice: Array[DiceStream],
    # One row for each action:
    seeds: Array[int],
    turns: Array[int],
    logits: Array[Array[float]],
    masks: Array[Array[bool]],
    actions: Array[Array[Int32]],
) -> None:
    """Sample every head of every row into `actions`. It overwrites the logits."""
    dice = scratch_dice[0]
    for row in range(len(actions)):
        seed_dice(dice, uint64(seeds[row]), turns[row])
        first = 0
        for head in range(len(head_sizes)):
            actions[row][head] = sample_choice(logits[row], masks[row], first, head_sizes[head], dice)
            first += head_sizes[head]
