"""The arrays of many matches, and the calls that advance them in the batch kernel.

The environments, evaluations, tournaments and the balance report all play on this.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, cast

import numpy as np

from furball.convert.record_bytes import secret_records
from furball.convert.scratch import NO_LOG, SCRATCH
from furball.limits import MAX_AIRCRAFT
from furball.rules import state
from furball.rules.enums import NONE
from furball.rules.record import new_records
from furball_agents.blas import one_blas_thread
from furball_agents.encoding.arrays import (
    RADIO_REWARD_TERMS,
    REWARD_TERMS,
    Doubles,
    Flags,
    Floats,
    LearnerArrays,
    flatten,
    sample_actions,
)
from furball_agents.encoding.layout import RewardTerms
from furball_agents.encoding.rewards import RewardArrays
from furball_agents.errors import EnvError
from furball_agents.pilots.neural.saved_policy import NetworkPolicy
from furball_agents.sim.kernel import (
    EventCounts,
    Matches,
    PolicyRow,
    Pools,
    advance_matches,
    write_policy_orders,
)
from furball_agents.sim.lineups import LineupPool, LineupTable, SeatPilot, draw_limits
from furball_agents.sim.results import new_results
from furball_agents.sim.seating import BatchSlot, LearnerRow


class MatchBatch:
    """`count` matches that are played side by side. Each draws its scenario and pilots from `pools`.

    Each match has `width` rows in `learners`, `arrays` and `rewards`, which its learners take in the order
    of their seats. Each advance overwrites those rows. `commands` has a weight for each `CommandKind`: with
    it, learners are given commands, observe them and are paid the radio's terms.
    """

    def __init__(
        self,
        pools: Sequence[LineupPool],
        count: int,
        *,
        width: int = 0,
        reward_weights: Doubles | None = None,
        commands: Sequence[float] = (),
        count_events: bool = False,
    ) -> None:
        self.count, self.width, self.table = count, width, LineupTable()
        self.has_radio, self.command_limits = (
            bool(commands),
            np.array(commands and draw_limits(commands), np.int64),
        )
        self.battles, self.slots = new_records(state.Battle, count), new_records(BatchSlot, count)
        self.running: Flags = self.slots["running"]
        self.orders = new_records(state.Order, (count, MAX_AIRCRAFT))
        self._matches = Matches(self.battles, self.slots, self.orders)
        self.event_counts = new_records(EventCounts, int(count_events))

        self.learners = new_records(LearnerRow, count * width)
        self.learners[["seat", "team", "opponent"]] = NONE
        self.arrays = LearnerArrays(count * width)
        total_records = new_records(RewardTerms, count * width)
        totals = flatten(total_records, np.float32)  # of each reward term, in the match so far
        self.term_names = RADIO_REWARD_TERMS if commands else REWARD_TERMS
        self.terms: Floats = np.zeros((len(self.term_names), len(totals)), np.float32)  # their last changes
        self.rewards = np.zeros(count * width)
        weights = np.zeros(len(self.term_names)) if reward_weights is None else reward_weights
        rows: Any = (weights, total_records, totals, self.terms, self.rewards)
        self._rewards = RewardArrays(*rows)
        self.results = new_results(count, width)

        self._policies, self._policy_arrays = new_records(PolicyRow, 0), LearnerArrays(0)
        self.set_pools(pools)

    @property
    def has_policies(self) -> bool:
        return len(self._policies) > 0

    @property
    def observations(self) -> Floats:
        """A row for each learner. The next advance may overwrite it."""
        return self.arrays.observed(self.has_radio)

    def state_arrays(self) -> tuple[Any, ...]:
        """Return the arrays which, with the pools and the table, are the batch's whole state."""
        return (*self._matches, self.learners, *self.arrays.records, *self._rewards, *self.results)

    def set_pools(self, pools: Sequence[LineupPool]) -> list[SeatPilot]:
        """Draw later matches from these pools. Return the pilots that are now in neither them nor a match."""
        if (most := max(len(pool.learners) for pool in pools)) > self.width:
            raise EnvError(
                f"that needs {most} learners in a match, and this environment was made for {self.width}: "
                "make it with every scenario and pilot that it will need, some with a weight of 0"
            )
        records: Any = (*self.table.records(pools, self.has_radio), self.command_limits)
        self.pools, self._pools = pools, Pools(*records)
        choices: Any = self._pools.choices
        dropped = self.table.drop_pilots(np.union1d(choices["pilot"], self._pilots_in_matches()).tolist())
        if any(pilot.is_policy for pilot in self.table.pilots):
            rows = self.count * max(len(scenario.seats) for scenario in self.table.scenarios)
            if rows > len(self._policies):
                self._policies, self._policy_arrays = new_records(PolicyRow, rows), LearnerArrays(rows)
        return dropped

    def advance(self, first: int, last: int, flags: int, log: Any = NO_LOG) -> int:
        """Run the kernel on the matches from `first` up to `last`, and then the policies that owe orders.

        Return how many matches wait only for pilots. Threads may run ranges that are apart.
        """
        end_row, waiting = advance_matches(
            *(first, last, flags, SCRATCH.seen, log, self.event_counts, self._matches, self._pools),
            *(self.learners, self.arrays.records, self._rewards, self.results),
            *(self._policies, self._policy_arrays.records),
        )
        if end_row > (first_row := first * len(self._policies) // self.count):
            self._fly_policies(first_row, end_row)
        return waiting

    def play_out(self, secrets: bytes) -> Any:
        """Play a match with no learner for each 16 bytes of `secrets`. Return their `MatchEnding`s."""
        records = secret_records(secrets)
        slots, log = self.slots[: len(records)], SCRATCH.log if len(self.event_counts) else NO_LOG
        slots["next_secret"], slots["is_due"] = records, True
        with one_blas_thread() if self.has_policies else nullcontext():
            while self.advance(0, len(records), 0, log):
                pass
        return slots["ending"].copy()

    def _pilots_in_matches(self) -> Any:
        """Those that have just ended count too, since they may yet be asked for as replays."""
        return np.append(self.slots["pilots"], self.results.slots["pilots"][self.results.ended])

    def _fly_policies(self, first_row: int, end_row: int) -> None:
        arrays, filled = self._policy_arrays, slice(first_row, end_row)
        rows, masks = self._policies[filled], arrays.masks[filled]
        pilots = set(rows["pilot"].tolist())
        if len(pilots) == 1:
            logits = self._logits(pilots.pop(), filled)
        else:
            logits = np.empty(masks.shape)
            for pilot in pilots:
                own = rows["pilot"] == pilot
                logits[own] = self._logits(pilot, first_row + np.flatnonzero(own))
        arrays.actions[filled] = sample_actions(logits, masks, rows["seed"], rows["turn"])
        write_policy_orders(first_row, end_row, self._matches, self._policies, arrays.records)

    def _logits(self, pilot: int, rows: Any) -> Any:
        network = cast(NetworkPolicy, self.table.pilots[pilot].factory).network
        return network(self._policy_arrays.observed(network.has_radio, rows))
