"""Matches flown side by side in the core, with some seats answered from outside."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from furball import Scenario
from furball.convert.from_scenario import load_opening
from furball.convert.scratch import NO_LOG, SCRATCH
from furball.game import secret_records
from furball.rules import state
from furball.rules.codes import NONE, Reason
from furball.rules.record import new_records
from furball_agents.encoding.layout import RewardTerms
from furball_agents.envs.spaces import HEAD_SIZES, Floats, Rows, flatten
from furball_agents.encoding.sampling import Call, choose_actions
from furball_agents.policies.compiled.flying import fly_matches
from furball_agents.scripted.batch import Ending
from furball_agents.pilots.scripted.scripts import Script


class Wave:
    """While there are `calls`, give `answer` a row of logits for each row of `observations`.

    Match n is of `scenarios[scenario_of[n]]`, and `scripts[n]` has a script for each of its seats, then
    any script but UNSCRIPTED as padding. Each answer overwrites the arrays of the one before.
    """

    def __init__(
        self,
        scenarios: Sequence[Scenario],
        scenario_of: NDArray[np.int64],
        scripts: NDArray[np.int64],
        secrets: bytes,
    ) -> None:
        openings = new_records(state.Battle, len(scenarios))
        for index, scenario in enumerate(scenarios):
            openings[index] = load_opening(scenario)[2][0]
        keys, seats = secret_records(secrets), openings["aircraft_count"][scenario_of]
        if not len(keys) == len(scripts) == len(seats) or (seats > scripts.shape[1]).any():
            raise ValueError("each match needs a secret, and a script for each seat")
        most_calls = max(1, int((scripts == Script.UNSCRIPTED).sum()))
        self._battles = new_records(state.Battle, len(scripts))
        self._seeds: Any = np.zeros_like(scripts)
        self._calls, self._rows = new_records(Call, most_calls), Rows(most_calls)
        self._actions = flatten(self._rows.records[0], np.int32)
        totals = new_records(RewardTerms, scripts.shape)
        # The running totals of the reward terms, by match and seat, as of its last call or the end.
        self.totals: Floats = flatten(totals.reshape(-1), np.float32).reshape(*scripts.shape, -1)
        self._arguments: tuple[Any, ...] = (
            *(openings, scenario_of, keys, self._battles, scripts, self._seeds),
            *(new_records(state.Order, scripts.shape), totals, self._calls, *self._rows.records),
        )
        self._fly(0)

    def answer(self, logits: NDArray[np.floating]) -> NDArray[np.int32]:
        """Fly on, and return the actions that were drawn."""
        if logits.shape != self.masks.shape:
            raise ValueError(f"expected logits of shape {self.masks.shape}, got {logits.shape}")
        scratch: Any = logits.astype(np.float64, order="C")
        choose_actions(self.calls, self._seeds, HEAD_SIZES, scratch, self.masks, self._actions)
        actions: NDArray[np.int32] = self._actions[: len(self.calls)].copy()
        self._fly(len(self.calls))
        return actions

    def endings(self) -> Any:
        endings, battles = new_records(Ending, len(self._battles)), self._battles
        endings["winner"], endings["reason"] = battles["winner"], battles["reason"]
        endings["turns"] = battles["turn"] - 1
        return endings

    def ran_out_of_time(self) -> NDArray[np.bool_]:
        """By match and seat. A team that won by keeping its objective to the turn limit did not."""
        battles, width = self._battles, self.totals.shape[1]
        winners = battles["winner"][:, None]
        guarded = np.take_along_axis(battles["teams"]["has_objective"], winners, axis=1).astype(bool)
        held_out = guarded & (winners != NONE) & (battles["aircraft"]["team"][:, :width] == winners)
        late: NDArray[np.bool_] = (battles["reason"] == Reason.TURN_LIMIT)[:, None] & ~held_out
        return late

    def _fly(self, answered: int) -> None:
        count = fly_matches(answered, SCRATCH.seen, NO_LOG, *self._arguments)
        self.calls = self._calls[:count]
        self.observations, self.masks = self._rows.observations[:count], self._rows.masks[:count]
