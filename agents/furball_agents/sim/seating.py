"""Compiled code that draws a new match's scenario and pilots from weighted pools, by the match's secret."""

from typing import Annotated

import numpy as np
from numpy import uint64

from furball.jit import compiled, inlined
from furball.limits import MAX_AIRCRAFT
from furball.rules.dice import PILOT_SEED_TAG, pilot_seed, siphash
from furball.rules.enums import NONE, EndReason
from furball.rules.record import Array, Record
from furball.rules.state import Battle, DiceSecret

DRAW_BITS = 30
DRAW_SHIFT = uint64(64 - DRAW_BITS)
DRAW_TAG = 4 * PILOT_SEED_TAG
LEARNER = 0  # the number of the pilot whose actions come from the environment's user


class PoolChoice(Record):
    """One pilot of a seat's pool."""

    limit: int  # the first choice whose limit is above the number drawn is taken
    pilot: int  # its number in the `LineupTable`
    script: int
    is_policy: bool
    has_radio: bool  # it is observed with its command


class SeatPoolRecord(Record):
    draw: int  # seats with the same one are given the same random number; it counts from 1
    first: int  # its choices are those from this one up to `end`
    end: int


class LineupRecord(Record):
    limit: int
    opening: int
    seats: Annotated[Array[SeatPoolRecord], MAX_AIRCRAFT]


class MatchEnding(Record):
    winner: int  # a team's index, or NONE
    reason: EndReason
    turns: int


class BatchSlot(Record):
    """One place in a batch, which holds one match after another."""

    running: bool
    is_due: bool  # a new match begins here at the next advance
    steps: int  # how often the learners have acted in this match
    # A bit for each seat:
    outside_seats: int  # that no script flies
    learner_seats: int
    policy_seats: int
    radio_seats: int
    ending: MatchEnding  # zeros while it is running
    opening: int  # an index into the table's scenarios
    secret: DiceSecret
    next_secret: DiceSecret
    # For each seat:
    pilots: Annotated[Array[int], MAX_AIRCRAFT]
    scripts: Annotated[Array[int], MAX_AIRCRAFT]
    seeds: Annotated[Array[Annotated[int, np.int64]], MAX_AIRCRAFT]


class LearnerRow(Record):
    """Whose a row is in the present match. A row that is left over has seat NONE."""

    seat: int
    team: int
    opponent: int  # the pilot of the first seat of another team, or NONE
    owes_order: bool
    is_idle: bool  # its observation is all zeros


@compiled
def draw_number(secret: DiceSecret, draw: int) -> int:
    return int(siphash(secret, uint64(DRAW_TAG + draw)) >> DRAW_SHIFT)


@inlined
def draw_lineup(lineups: Array[LineupRecord], secret: DiceSecret) -> LineupRecord:
    index = 0
    number = draw_number(secret, 0) if len(lineups) > 1 else 0
    while number >= lineups[index].limit:
        index += 1
    return lineups[index]


@inlined
def draw_pilots(slot: BatchSlot, battle: Battle, lineup: LineupRecord, choices: Array[PoolChoice]) -> None:
    """Give each seat of a battle that has just begun a pilot from its pool, and that pilot's seed."""
    slot.outside_seats = slot.learner_seats = slot.policy_seats = slot.radio_seats = 0
    for seat in range(battle.aircraft_count):
        pool = lineup.seats[seat]
        index = pool.first + 0  # adding 0 makes it int64
        number = draw_number(battle.secret, pool.draw) if pool.end > index + 1 else 0
        while number >= choices[index].limit:
            index += 1
        choice = choices[index]
        slot.pilots[seat], slot.scripts[seat] = choice.pilot, choice.script
        slot.seeds[seat] = 0 if choice.pilot == LEARNER else pilot_seed(battle, seat)
        slot.outside_seats |= (choice.script == 0) << seat
        slot.learner_seats |= (choice.pilot == LEARNER) << seat
        slot.policy_seats |= choice.is_policy << seat
        slot.radio_seats |= choice.has_radio << seat


@inlined
def assign_rows(slot: BatchSlot, battle: Battle, rows: range, learners: Array[LearnerRow]) -> None:
    """Give the learners the match's rows, in the order of their seats."""
    row = rows.start
    for seat in range(battle.aircraft_count):
        if slot.learner_seats >> seat & 1:
            learner, row = learners[row], row + 1
            learner.seat, learner.team, learner.opponent = seat, battle.aircraft[seat].team, NONE
            for other in range(battle.aircraft_count - 1, -1, -1):
                if battle.aircraft[other].team != learner.team:
                    learner.opponent = slot.pilots[other]
    for spare in range(row, rows.stop):
        learners[spare].seat = learners[spare].team = learners[spare].opponent = NONE
