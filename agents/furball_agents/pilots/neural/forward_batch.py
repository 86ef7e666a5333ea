"""One forward pass of a network for seats of any number of games."""

from typing import Any

import numpy as np

from furball.convert.censored_battle import CensoredBattle
from furball_agents.encoding.arrays import LearnerArrays, sample_actions
from furball_agents.pilots.neural.network import Logits


class ForwardBatch:
    """Use it in three steps: `observe` each seat in a row of its own, `sample`, and then `decide` each."""

    def __init__(self, network: Logits, rows: int) -> None:
        self._network = network
        self._arrays = LearnerArrays(rows)
        self._seeds, self._turns = np.zeros((2, rows), np.int64)

    def __reduce__(self) -> tuple[object, ...]:
        """A copy starts afresh: the arrays share memory, and hold nothing from one turn to the next."""
        return type(self), (self._network, len(self._seeds))

    def observe(self, row: int, battle: CensoredBattle, seed: int) -> None:
        self._arrays.observe(row, battle, self._network.has_radio)
        self._seeds[row], self._turns[row] = seed, battle.turn

    def sample(self, rows: int) -> None:
        """Draw an action for each of the first rows."""
        arrays = self._arrays
        logits = self._network(arrays.observed(self._network.has_radio, slice(rows)))
        arrays.actions[:rows] = sample_actions(
            logits, arrays.masks[:rows], self._seeds[:rows], self._turns[:rows]
        )

    def decide(self, row: int, battle: CensoredBattle) -> Any:
        """Return the record of a row's order, given the battle that it observed."""
        return self._arrays.order_record(row, battle)
