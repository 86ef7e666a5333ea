"""The batch kernel: it advances many matches, each until a seat flown from outside owes an order.

Each seat is one of three kinds:

- A scripted seat is flown here.
- A learner's seat has a row of its own, from which its action is read, and to which its observation, mask
  and reward are written. Any neural network that flies in a batch counts as a learner.
- A Python pilot's seat has its order written into `orders` by the caller.

The last two are the outside seats. A match that has none is played to its end in one call.
"""

from typing import Annotated, Any, cast

from numpy import uint64

from furball.jit import inlined, long_entry_point, prefetch_line
from furball.limits import MAX_AIRCRAFT
from furball.rules.censor import censor
from furball.rules.dice import PILOT_SEED_TAG, pilot_seed, siphash
from furball.rules.enums import NONE, EndReason, EventKind, FlightMode
from furball.rules.record import Array, Float32, Record, dtype_of
from furball.rules.setup import start_battle
from furball.rules.state import Aircraft, Battle, DiceSecret, EventLog, Order
from furball.rules.turn import resolve_turn
from furball_agents.encoding.actions import write_order
from furball_agents.encoding.layout import Action, ActionMask, Observation, RewardTerms, UnitsBySlot
from furball_agents.encoding.observations import observe
from furball_agents.encoding.rewards import take_reward, write_reward_totals
from furball_agents.pilots.scripted.scripts import fly_scripted_seats

NEXT_LOW_TAG, NEXT_HIGH_TAG = uint64(2 * PILOT_SEED_TAG), uint64(3 * PILOT_SEED_TAG)

CACHE_LINE_BYTES = 64
OBSERVATION_BYTES = dtype_of(Observation).itemsize
AIRCRAFT_BYTES = dtype_of(Aircraft).itemsize
BYTES_BEFORE_AIRCRAFT = cast(Any, dtype_of(Battle).fields)["aircraft"][1]


class BatchSlot(Record):
    """One place in a batch, which holds one match after another."""

    next_secret: DiceSecret
    running: bool
    opening: int  # an index into `openings`
    outside_seats: int  # a bit for each
    learner_seats: int  # a bit for each
    first_row: int  # its learners have the rows from this one up to `end_row`
    end_row: int


class LearnerRow(Record):
    """Which seat a row belongs to. The kernel writes the last two fields."""

    match: int
    seat: int
    turn: int
    owes_order: bool


class EventCounts(Record):
    """Totals over many matches, for the balance report. All but `events` are by seat."""

    events: Annotated[Array[int], len(EventKind) + 1]  # by kind
    turns: Annotated[Array[int], MAX_AIRCRAFT]  # of ordered flight
    speed_sum: Annotated[Array[int], MAX_AIRCRAFT]  # over those turns
    bursts: Annotated[Array[int], MAX_AIRCRAFT]
    burst_speed_sum: Annotated[Array[int], MAX_AIRCRAFT]


@long_entry_point
def advance_matches(
    first: int,
    last: int,
    start: bool,
    seen: Array[Battle],
    log: EventLog,
    observe_all: bool,
    openings: Array[Battle],
    weights: Array[float],
    counts: Array[EventCounts],  # one record, or none to count nothing
    # One for each match:
    battles: Array[Battle],
    entries: Array[BatchSlot],
    scripts: Array[Array[int]],
    seeds: Array[Array[int]],
    orders: Array[Array[Order]],
    # One for each learner of each match:
    learners: Array[LearnerRow],
    actions: Array[Action],
    observations: Array[Observation],
    masks: Array[ActionMask],
    slot_units: Array[UnitsBySlot],
    total_records: Array[RewardTerms],
    totals: Array[Array[Float32]],  # the same memory as `total_records`
    last_totals: Array[Array[Float32]],
    terms: Array[Array[Float32]],
    rewards: Array[float],
) -> None:
    """Advance each match from `first` up to `last` until it ends or an outside seat owes an order.

    Where no match is running, a new one begins if `start` is true. A learner is observed when it owes an
    order or, with `observe_all`, whenever any learner of its match does or the match ends. If only Python
    pilots owe an order, no row is written: call again with their orders.
    """
    for match in range(first, last):
        battle, entry, is_new = battles[match], entries[match], not entries[match].running
        if is_new and not start:
            continue
        # A batch is larger than a core's cache, so the next battle is fetched while this one is played.
        next_bytes = BYTES_BEFORE_AIRCRAFT + battle.aircraft_count * AIRCRAFT_BYTES
        prefetch(battles[min(match + 1, last - 1)], next_bytes)
        prefetch_observations(entry, observations)
        if is_new:
            begin_match(entry, battle, openings[entry.opening], seeds[match], log)
            count_events(counts, battle, log)
        else:
            write_learner_orders(entry, battles, match, learners, actions, masks, slot_units, orders[match])
        has_orders = not is_new
        while has_orders or (
            battle.reason == EndReason.UNDECIDED and not battle.awaiting & entry.outside_seats
        ):
            fly_scripted_seats(battle, scripts[match], seeds[match], seen, orders[match])
            resolve_turn(battles, match, orders[match], log)
            count_events(counts, battle, log)
            has_orders = False
        entry.running = battle.reason == EndReason.UNDECIDED
        if entry.running and not battle.awaiting & entry.learner_seats:
            continue
        censored_for = NONE
        for row in range(entry.first_row, entry.end_row):
            learner, seat = learners[row], learners[row].seat
            me = battle.aircraft[seat]
            learner.turn, learner.owes_order = battle.turn, battle.awaiting >> seat & 1 == 1
            write_reward_totals(total_records[row], battle, me)
            rewards[row] = take_reward(terms[row], totals[row], last_totals[row], weights, is_new)
            if learner.owes_order or observe_all:
                if me.team != censored_for:
                    censored_for = me.team
                    censor(seen[0], battle, censored_for)
                observe(seen, seat, row, observations, masks, slot_units)


@inlined
def begin_match(entry: BatchSlot, battle: Battle, opening: Battle, seeds: Array[int], log: EventLog) -> None:
    """Set up a match. The next one's secret is derived from this one's, so one seed fixes a whole run."""
    start_battle(battle, opening, entry.next_secret, log)
    entry.next_secret.low = siphash(battle.secret, NEXT_LOW_TAG)
    entry.next_secret.high = siphash(battle.secret, NEXT_HIGH_TAG)
    for seat in range(battle.aircraft_count):
        seeds[seat] = pilot_seed(battle, seat)


@inlined
def write_learner_orders(
    entry: BatchSlot,
    battles: Array[Battle],
    match: int,
    learners: Array[LearnerRow],
    actions: Array[Action],
    masks: Array[ActionMask],
    slot_units: Array[UnitsBySlot],
    orders: Array[Order],
) -> None:
    """Turn the action of each of a match's learners that owes an order into that order."""
    for row in range(entry.first_row, entry.end_row):
        seat = learners[row].seat
        if battles[match].awaiting >> seat & 1:
            write_order(battles, match, seat, row, actions, masks, slot_units, orders)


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


@inlined
def prefetch_observations(entry: BatchSlot, observations: Array[Observation]) -> None:
    for row in range(entry.first_row, entry.end_row):
        prefetch(observations[row], OBSERVATION_BYTES)


@inlined
def prefetch(record: Record, size_bytes: int) -> None:
    """Ask the processor to fetch the first bytes of a record into its cache."""
    for offset in range(0, size_bytes, CACHE_LINE_BYTES):
        prefetch_line(record, offset)
