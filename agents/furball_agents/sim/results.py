"""What a vector environment reports of the matches that end in a step, and the code that keeps it."""

from typing import Any, NamedTuple

import numpy as np

from furball.jit import copy_record, inlined
from furball.rules.enums import NONE
from furball.rules.record import Array, Float32, Int32, new_records
from furball_agents.encoding.layout import RewardTerms
from furball_agents.sim.seating import BatchSlot, LearnerRow


class StepResults(NamedTuple):
    """All but `slots` are zeros where no match ended in the last step."""

    # For each match:
    ended: Array[bool]
    slots: Array[BatchSlot]  # as the matches ended, for their replays
    winner: Array[Int32]
    reason: Array[Int32]
    turns: Array[Int32]
    scenario: Array[Int32]
    # For each learner:
    outcome: Array[Float32]
    opponent: Array[Int32]


def new_results(count: int, width: int) -> Any:
    """Return `StepResults` for so many matches of `width` learners. Like `new_records`, it is typed Any."""
    arrays: tuple[Any, ...] = (
        *(np.zeros(count, np.bool_), new_records(BatchSlot, count), *np.zeros((4, count), np.int32)),
        *(np.zeros(count * width, np.float32), np.zeros(count * width, np.int32)),
    )
    return StepResults(*arrays)


@inlined
def clear_result(results: StepResults, match: int, rows: range) -> None:
    if results.ended[match]:
        results.ended[match] = False
        results.winner[match] = results.reason[match] = results.turns[match] = results.scenario[match] = 0
        for row in rows:
            results.outcome[row], results.opponent[row] = 0.0, 0


@inlined
def keep_result(
    results: StepResults,
    match: int,
    slot: BatchSlot,
    rows: range,
    learners: Array[LearnerRow],
    totals: Array[RewardTerms],
) -> None:
    copy_record(results.slots[match], slot)
    results.ended[match], results.scenario[match] = True, slot.opening
    results.winner[match], results.reason[match] = slot.ending.winner, slot.ending.reason
    results.turns[match] = slot.ending.turns
    for row in rows:
        results.outcome[row] = totals[row].result if learners[row].seat != NONE else 0.0
        results.opponent[row] = learners[row].opponent
