"""The arrays of many matches, and the calls that advance them in the batch kernel.

The environments, the trainer, evaluations, tournaments and the balance report all play on this.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from furball import Scenario
from furball.convert.from_scenario import load_start
from furball.convert.record_bytes import secret_records
from furball.convert.scratch import NO_LOG, SCRATCH
from furball.rules import state
from furball.rules.enums import EndReason
from furball.rules.record import Record, new_records
from furball_agents.encoding.arrays import (
    REWARD_TERMS,
    Doubles,
    Flags,
    Floats,
    Integers,
    LearnerArrays,
    flatten,
    sample_actions,
)
from furball_agents.encoding.layout import RewardTerms
from furball_agents.pilots.scripted.scripts import ScriptId
from furball_agents.sim.kernel import BatchSlot, EventCounts, LearnerRow, advance_matches


class MatchEnding(Record):
    winner: int  # a team's index, or NONE
    reason: EndReason
    turns: int


class MatchBatch:
    """Matches that are played side by side. To play them to their ends:

        batch.start(secrets)
        while len(rows := batch.waiting_rows()):
            batch.sample_and_advance(rows, network(batch.arrays.observations[rows]))

    Match n is of `scenarios[scenario_of[n]]`. `scripts[n]` has a script for each of its seats, padded with
    any script but UNSCRIPTED. Every unscripted seat is a learner's, unless its index is in `python_seats`.

    The learners have one row each, in order of match and then of seat, in `learners`, `arrays`, `totals`,
    `terms` and `rewards`. Each advance overwrites those rows. `advance_matches` explains `observe_all`.
    """

    def __init__(
        self,
        scenarios: Sequence[Scenario],
        scenario_of: Integers,
        scripts: Integers,
        *,
        python_seats: Sequence[int] = (),
        reward_weights: Doubles | None = None,
        observe_all: bool = False,
        count_events: bool = False,
    ) -> None:
        openings = new_records(state.Battle, len(scenarios))
        openings.view(np.uint8)[:] = np.concatenate([load_start(one)[2].view(np.uint8) for one in scenarios])
        seat_counts = openings["aircraft_count"][scenario_of]
        if len(scripts) != len(seat_counts) or (seat_counts > scripts.shape[1]).any():
            raise ValueError("each match needs a script for each of its seats")
        is_outside = scripts == ScriptId.UNSCRIPTED
        is_learner = is_outside.copy()
        is_learner[:, list(python_seats)] = False
        row_count = int(is_learner.sum())

        self.battles = new_records(state.Battle, len(scripts))
        self.entries = _new_entries(scenario_of, is_outside, is_learner)
        self.running: Flags = self.entries["running"]
        self.orders = new_records(state.Order, scripts.shape)
        self.event_counts = new_records(EventCounts, int(count_events))
        self._seeds = np.zeros_like(scripts)

        self.learners = new_records(LearnerRow, row_count)
        self.learners["match"], self.learners["seat"] = np.nonzero(is_learner)
        self.arrays = LearnerArrays(row_count)
        total_records = new_records(RewardTerms, row_count)
        self.totals: Floats = flatten(total_records, np.float32)  # of each reward term, in the match so far
        self.terms: Floats = np.zeros_like(self.totals)  # their changes in the last advance
        self.rewards = np.zeros(row_count)

        weights = np.zeros(len(REWARD_TERMS)) if reward_weights is None else reward_weights
        self._observe_all = observe_all
        # Every array that the kernel takes, in its order. Together they are the batch's whole state.
        self.kernel_arrays: tuple[Any, ...] = (
            *(openings, weights, self.event_counts),
            *(self.battles, self.entries, scripts, self._seeds, self.orders),
            *(self.learners, *self.arrays.records),
            *(total_records, self.totals, np.zeros_like(self.totals), self.terms, self.rewards),
        )

    def advance(self, first: int, last: int, start: bool, log: Any = NO_LOG) -> None:
        """Run the kernel on the matches from `first` up to `last`. Threads may run ranges that are apart.

        With `start`, a new match begins wherever none is running. `log` gets the last turn's events.
        """
        advance_matches(first, last, start, SCRATCH.seen, log, self._observe_all, *self.kernel_arrays)

    def start(self, secrets: bytes) -> None:
        """Drop every match, then begin and advance one for each 16 bytes of `secrets`."""
        records = secret_records(secrets)
        self.entries["next_secret"][: len(records)] = records
        self.running[:] = self.learners["owes_order"] = False
        self.advance(0, len(records), True, self._counting_log())

    def waiting_rows(self) -> NDArray[np.intp]:
        """The rows of the learners that owe an order."""
        return np.flatnonzero(self.learners["owes_order"])

    def sample_and_advance(self, rows: NDArray[np.intp], logits: NDArray[np.floating]) -> NDArray[np.int32]:
        """Sample an action for each of the `waiting_rows`, advance every match, and return the actions."""
        learners = self.learners
        seeds = self._seeds[learners["match"][rows], learners["seat"][rows]]
        actions = sample_actions(logits, self.arrays.masks[rows], seeds, learners["turn"][rows])
        self.arrays.actions[rows] = actions
        self.advance(0, len(self.battles), False, self._counting_log())
        return actions

    def endings(self) -> Any:
        """A `MatchEnding` for each match."""
        endings, battles = new_records(MatchEnding, len(self.battles)), self.battles
        endings["winner"], endings["reason"] = battles["winner"], battles["reason"]
        endings["turns"] = battles["turn"] - 1
        return endings

    def _counting_log(self) -> Any:
        return SCRATCH.log if len(self.event_counts) else NO_LOG


def _new_entries(scenario_of: Integers, is_outside: Flags, is_learner: Flags) -> Any:
    entries, bits = new_records(BatchSlot, len(scenario_of)), 1 << np.arange(is_outside.shape[1])
    entries["opening"] = scenario_of
    entries["outside_seats"], entries["learner_seats"] = is_outside @ bits, is_learner @ bits
    entries["end_row"] = is_learner.sum(axis=1).cumsum()
    entries["first_row"][1:] = entries["end_row"][:-1]
    return entries
