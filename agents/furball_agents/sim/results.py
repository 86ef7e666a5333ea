"""Compiled code that keeps what a vector environment reports of the matches that end in a step."""

from typing import NamedTuple

from furball.jit import clear_record, copy_record, inlined
from furball.rules.enums import NONE, EndReason
from furball.rules.record import Array, Float32, Record
from furball_agents.encoding.layout import RewardTerms
from furball_agents.sim.seating import BatchSlot, LearnerRow


class MatchResult(Record):
    winner: int
    reason: EndReason
    turns: int
    scenario: int


class LearnerResult(Record):
    outcome: Float32
    opponent: int


class StepResults(NamedTuple):
    """The first two are zeros where no match ended in the last step, and the third is then out of date."""

    matches: Array[MatchResult]
    learners: Array[LearnerResult]
    slots: Array[BatchSlot]  # as the matches ended, for their replays


@inlined
def clear_result(results: StepResults, match: int, rows: range) -> None:
    if has_result(results, match):
        clear_record(results.matches[match])
        for row in rows:
            clear_record(results.learners[row])


@inlined
def has_result(results: StepResults, match: int) -> bool:
    return results.matches[match].reason != EndReason.UNDECIDED


@inlined
def keep_result(
    results: StepResults,
    match: int,
    slot: BatchSlot,
    rows: range,
    learners: Array[LearnerRow],
    totals: Array[RewardTerms],
) -> None:
    result, ending = results.matches[match], slot.ending
    result.winner, result.reason, result.turns = ending.winner, ending.reason, ending.turns
    result.scenario = slot.opening
    copy_record(results.slots[match], slot)
    for row in rows:
        results.learners[row].outcome = totals[row].result if learners[row].seat != NONE else 0.0
        results.learners[row].opponent = learners[row].opponent
