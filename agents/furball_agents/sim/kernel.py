"""The batch kernel: it advances many matches, each until a seat that no script flies owes an order.

Each seat is one of four kinds:

- A scripted seat is flown here.
- A learner's seat has a row of its own, from which its action is read, and to which its observation, mask
  and reward are written.
- A policy's seat is observed in the next free `PolicyRow`. The caller runs the networks on those rows, and
  passes their actions to `write_policy_orders`.
- A Python pilot's seat has its order written into `orders` by the caller.

A match that has only scripted seats is played to its end in one call.
"""

from typing import Annotated, NamedTuple

import numpy as np
from numpy import uint64

from furball.jit import clear_record, copy_record, inlined, long_entry_point, without_type_checks
from furball.limits import MAX_AIRCRAFT
from furball.rules.censor import censor
from furball.rules.dice import PILOT_SEED_TAG, siphash
from furball.rules.enums import NONE, EndReason, EventKind, FlightMode
from furball.rules.record import Array, Record
from furball.rules.setup import start_battle
from furball.rules.state import Battle, EventLog, Order
from furball.rules.turn import resolve_turn
from furball_agents.encoding.actions import write_order
from furball_agents.encoding.layout import EncodedRecords
from furball_agents.encoding.masks import allow_only_defaults
from furball_agents.encoding.obedience import take_radio_reward
from furball_agents.encoding.observations import observe
from furball_agents.encoding.radio_observations import observe_radio
from furball_agents.encoding.rewards import RewardArrays, clear_reward, take_reward
from furball_agents.pilots.scripted.scripts import fly_scripted_seats
from furball_agents.sim.prefetch import (
    OBSERVATION_BYTES,
    PREFETCH_AHEAD,
    prefetch,
    prefetch_match,
    prefetch_rows,
    prefetch_seat,
)
from furball_agents.sim.results import StepResults, clear_result, keep_result
from furball_agents.sim.scripted_leader import command_learners
from furball_agents.sim.seating import (
    BatchSlot,
    LearnerRow,
    LineupRecord,
    PoolChoice,
    assign_rows,
    draw_lineup,
    draw_pilots,
)

NEXT_LOW_TAG, NEXT_HIGH_TAG = uint64(2 * PILOT_SEED_TAG), uint64(3 * PILOT_SEED_TAG)

# What one call does, besides beginning the matches that are due and playing those that wait only for pilots.
LEARNERS_ACT = 1  # matches that wait for their learners play those learners' actions
RESTART = 2  # a new match begins wherever none is running
REWRITE = 4  # `observations` is a new array, so every row is written, even if its match stands still
OBSERVE_ALL = 8  # a learner that owes no order is observed too, in place of being given zeros
KEEP_RESULTS = 16  # a match that ends is noted in `results`, once in a step
RESTART_AT_ONCE = 32  # and a new match then takes its place
LASTING_FLAGS = OBSERVE_ALL | KEEP_RESULTS | RESTART_AT_ONCE  # for the further calls that pilots need


class PolicyRow(Record):
    """A seat that owes an order, and that a policy flies."""

    seed: Annotated[int, np.int64]
    match: int
    seat: int
    pilot: int
    turn: int


class EventCounts(Record):
    """Totals over many matches, for the balance report. All but `events` are by seat."""

    events: Annotated[Array[int], len(EventKind) + 1]  # by kind
    turns: Annotated[Array[int], MAX_AIRCRAFT]  # of ordered flight
    speed_sum: Annotated[Array[int], MAX_AIRCRAFT]  # over those turns
    bursts: Annotated[Array[int], MAX_AIRCRAFT]
    burst_speed_sum: Annotated[Array[int], MAX_AIRCRAFT]


class Matches(NamedTuple):
    """An item of each for every match."""

    battles: Array[Battle]
    slots: Array[BatchSlot]
    orders: Array[Array[Order]]


class Pools(NamedTuple):
    openings: Array[Battle]
    lineups: Array[LineupRecord]
    choices: Array[PoolChoice]
    commands: Array[int]  # the limits by which leaders draw them; empty if they give none


@without_type_checks
@long_entry_point
def advance_matches(
    first: int,
    last: int,
    flags: int,
    seen: Array[Battle],
    log: EventLog,
    counts: Array[EventCounts],  # one record, or none to count nothing
    matches: Matches,
    pools: Pools,
    # These have the same number of rows for each match.
    learners: Array[LearnerRow],
    learner_records: EncodedRecords,
    rewards: RewardArrays,
    results: StepResults,
    # So do these, and a call fills as many as it needs, from the first of its matches'.
    policies: Array[PolicyRow],
    policy_records: EncodedRecords,
) -> tuple[int, int]:
    """Advance the matches from `first` up to `last`, as `flags` say.

    Return the end of the policy rows that it filled, and how many matches now wait only for pilots. Those
    matches' learners are not written: call again once the pilots' orders are.
    """
    count, waiting = len(matches.slots), 0
    width, policy_row = len(learners) // count, first * (len(policies) // count)
    for match in range(first, last):
        battle, slot = matches.battles[match], matches.slots[match]
        rows, after = range(match * width, (match + 1) * width), min(match + PREFETCH_AHEAD, last - 1)
        clear_rows(flags, rows, learners, rewards)
        if flags & LEARNERS_ACT:
            clear_result(results, match, rows)
        is_new = slot.is_due or (flags & RESTART != 0 and not slot.running)
        has_orders = flags & LEARNERS_ACT != 0 or battle.awaiting & slot.learner_seats == 0
        plays = has_played = is_new or (slot.running and has_orders)
        while plays:
            if is_new:
                begin_match(matches, match, pools, log)
                assign_rows(slot, battle, rows, learners)
                count_events(counts, battle, log)
            else:
                write_learner_orders(matches, match, rows, learners, learner_records)
            prefetch_match(matches.battles[after], matches.slots[after])
            prefetch_rows(range(after * width, (after + 1) * width), learners, learner_records, rewards)
            play_turns(matches, match, not is_new, pools.commands, seen, counts, log)
            policy_row = observe_policies(matches, match, seen, policy_row, policies, policy_records)
            if not waits_for_pilots(battle, slot):
                pay_learners(battle, slot, rows, learners, learner_records, rewards)
            if has_ended := flags & KEEP_RESULTS != 0 and not slot.running and not results.ended[match]:
                keep_result(results, match, slot, rows, learners, rewards.total_records)
            plays = is_new = has_ended and flags & RESTART_AT_ONCE != 0
        if waits_for_pilots(battle, slot):
            waiting += 1
        elif has_played or flags & REWRITE:
            observe_learners(flags, matches, match, after, seen, rows, learners, learner_records)
    return policy_row, waiting


@long_entry_point
def write_policy_orders(
    first_row: int, end_row: int, matches: Matches, policies: Array[PolicyRow], records: EncodedRecords
) -> None:
    """Turn the action in each of these policy rows into its seat's order."""
    for row in range(first_row, end_row):
        write_seat_order(matches, policies[row].match, policies[row].seat, row, records)


@inlined
def waits_for_pilots(battle: Battle, slot: BatchSlot) -> bool:
    return slot.running and battle.awaiting & slot.learner_seats == 0


@inlined
def write_seat_order(matches: Matches, match: int, seat: int, row: int, records: EncodedRecords) -> None:
    actions, masks, goals = records.actions, records.masks, records.goals
    write_order(matches.battles, match, seat, row, actions, masks, goals, matches.orders[match])


@inlined
def write_learner_orders(
    matches: Matches, match: int, rows: range, learners: Array[LearnerRow], records: EncodedRecords
) -> None:
    """Turn the action of each of a match's learners that owes an order into that order."""
    if matches.battles[match].awaiting & matches.slots[match].learner_seats:
        matches.slots[match].steps += 1
        for row in rows:
            prefetch(records.observations[row], OBSERVATION_BYTES)
            if learners[row].owes_order:
                write_seat_order(matches, match, learners[row].seat, row, records)


@inlined
def clear_rows(flags: int, rows: range, learners: Array[LearnerRow], rewards: RewardArrays) -> None:
    """Forget the last step's rewards as another begins, and what a replaced array of observations held."""
    for row in rows:
        if flags & REWRITE:
            learners[row].is_idle = False
        if flags & LEARNERS_ACT:
            clear_reward(rewards, row)


@inlined
def begin_match(matches: Matches, match: int, pools: Pools, log: EventLog) -> None:
    """Set up a match. The next one's secret is derived from this one's, so one seed fixes a whole run."""
    battle, slot = matches.battles[match], matches.slots[match]
    copy_record(slot.secret, slot.next_secret)
    slot.next_secret.low = siphash(slot.secret, NEXT_LOW_TAG)
    slot.next_secret.high = siphash(slot.secret, NEXT_HIGH_TAG)
    lineup = draw_lineup(pools.lineups, slot.secret)
    slot.is_due, slot.steps, slot.opening = False, 0, lineup.opening
    clear_record(slot.ending)
    start_battle(battle, pools.openings[lineup.opening], slot.secret, log)
    draw_pilots(slot, battle, lineup, pools.choices)
    give_commands(matches, match, pools.commands)


@inlined
def give_commands(matches: Matches, match: int, commands: Array[int]) -> None:
    if len(commands) > 0 and matches.battles[match].reason == EndReason.UNDECIDED:
        command_learners(matches.battles, match, matches.slots[match].learner_seats, commands)


@inlined
def play_turns(
    matches: Matches,
    match: int,
    has_orders: bool,
    commands: Array[int],
    seen: Array[Battle],
    counts: Array[EventCounts],
    log: EventLog,
) -> None:
    """Play the turn for which the outside seats have their orders, if any, and then all that need none."""
    battle, slot, orders = matches.battles[match], matches.slots[match], matches.orders[match]
    while has_orders or (battle.reason == EndReason.UNDECIDED and not battle.awaiting & slot.outside_seats):
        fly_scripted_seats(battle, slot.scripts, slot.seeds, seen, orders)
        resolve_turn(matches.battles, match, orders, log)
        count_events(counts, battle, log)
        has_orders = False
        give_commands(matches, match, commands)
    slot.running = battle.reason == EndReason.UNDECIDED
    if not slot.running:
        ending = slot.ending
        ending.winner, ending.reason, ending.turns = battle.winner, battle.reason, battle.turn - 1


@inlined
def observe_policies(
    matches: Matches,
    match: int,
    seen: Array[Battle],
    row: int,
    policies: Array[PolicyRow],
    records: EncodedRecords,
) -> int:
    """Fill a row, from `row` on, for each policy's seat that owes an order. Return the next free row."""
    battle, slot, censored_for = matches.battles[match], matches.slots[match], NONE
    for seat in range(battle.aircraft_count if slot.policy_seats else 0):
        if (battle.awaiting & slot.policy_seats) >> seat & 1:
            policy = policies[row]
            policy.match, policy.seat, policy.pilot = match, seat, slot.pilots[seat]
            policy.seed, policy.turn = slot.seeds[seat], battle.turn
            censored_for = observe_seat(battle, slot, seat, seen, censored_for, row, records)
            row += 1
    return row


@inlined
def observe_learners(
    flags: int,
    matches: Matches,
    match: int,
    after: int,
    seen: Array[Battle],
    rows: range,
    learners: Array[LearnerRow],
    records: EncodedRecords,
) -> None:
    """Write each learner's observation and mask. Meanwhile fetch the aircraft of the match `after`."""
    battle, slot, censored_for = matches.battles[match], matches.slots[match], NONE
    for row in rows:
        for seat in range(row - rows.start, battle.aircraft_count, len(rows)):
            prefetch_seat(matches.battles[after], matches.orders[after], seat)
        learner = learners[row]
        learner.owes_order = learner.seat != NONE and battle.awaiting >> learner.seat & 1 == 1
        if learner.owes_order or (flags & OBSERVE_ALL != 0 and learner.seat != NONE):
            censored_for = observe_seat(battle, slot, learner.seat, seen, censored_for, row, records)
            learner.is_idle = False
        elif not learner.is_idle:
            clear_record(records.observations[row])
            if slot.radio_seats:
                clear_record(records.radio[row])
            allow_only_defaults(records.masks[row])
            learner.is_idle = True


@inlined
def observe_seat(
    battle: Battle,
    slot: BatchSlot,
    seat: int,
    seen: Array[Battle],
    censored_for: int,
    row: int,
    records: EncodedRecords,
) -> int:
    """Observe a seat in a row. Return its team, for which `seen` is then censored."""
    team = battle.aircraft[seat].team
    if team != censored_for:
        censor(seen[0], battle, team)
    observe(seen, seat, row, records.observations, records.masks, records.goals)
    if slot.radio_seats >> seat & 1:
        observe_radio(seen, seat, row, records)
    return team


@inlined
def pay_learners(
    battle: Battle,
    slot: BatchSlot,
    rows: range,
    learners: Array[LearnerRow],
    records: EncodedRecords,
    rewards: RewardArrays,
) -> None:
    for row in rows:
        seat = learners[row].seat
        if seat != NONE:
            me = battle.aircraft[seat]
            take_reward(rewards, row, battle, me, slot.steps == 0)
            if slot.radio_seats >> seat & 1 and slot.steps > 0:
                take_radio_reward(
                    rewards, row, records.assignments[row], battle, me, learners[row].owes_order
                )


@inlined
def count_events(counts: Array[EventCounts], battle: Battle, log: EventLog) -> None:
    """Add the last turn's events to the counts, if any are being kept."""
    for index in range(battle.event_count if len(counts) > 0 else 0):
        event, total = log[index], counts[0]
        total.events[event.kind] += 1
        if event.kind == EventKind.FLIGHT and event.detail == FlightMode.ORDERED:
            total.turns[event.unit] += 1
            total.speed_sum[event.unit] += event.amount
        elif event.kind == EventKind.BURST or event.kind == EventKind.STRAFE:
            total.bursts[event.unit] += 1
            total.burst_speed_sum[event.unit] += battle.aircraft[event.unit].speed
