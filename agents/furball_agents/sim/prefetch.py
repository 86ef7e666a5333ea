"""Compiled code that asks the processor for records ahead of their use. A batch is larger than its cache.

The processor can wait for only so many lines at once, and its other loads queue behind them. So each
request is short, and comes before work on records that are already there.
"""

from furball.jit import inlined, prefetch_line
from furball.rules.record import Array, Record, dtype_of, offset_of
from furball.rules.state import Aircraft, AircraftTurnState, Battle, Order
from furball_agents.encoding.layout import EncodedRecords, Observation
from furball_agents.encoding.rewards import RewardArrays
from furball_agents.sim.seating import BatchSlot, LearnerRow

PREFETCH_AHEAD = 2  # matches
CACHE_LINE_BYTES = 64
OBSERVATION_BYTES = dtype_of(Observation).itemsize
ORDER_BYTES = dtype_of(Order).itemsize
SLOT_BYTES = dtype_of(BatchSlot).itemsize
# Most aircraft have one battery, and the rest of that array ends the record.
AIRCRAFT_BYTES = offset_of(Aircraft, "turn") + offset_of(AircraftTurnState, "batteries")
BYTES_BEFORE_AIRCRAFT = offset_of(Battle, "aircraft")


@inlined
def prefetch(record: Record, size_bytes: int) -> None:
    """Fetch the first bytes of a record, which may begin anywhere in a line."""
    for offset in range(0, size_bytes + CACHE_LINE_BYTES - 1, CACHE_LINE_BYTES):
        prefetch_line(record, offset)


@inlined
def prefetch_match(battle: Battle, slot: BatchSlot) -> None:
    """Fetch a match, but for its units."""
    prefetch(battle, BYTES_BEFORE_AIRCRAFT)
    prefetch(slot, SLOT_BYTES)


@inlined
def prefetch_seat(battle: Battle, orders: Array[Order], seat: int) -> None:
    prefetch(battle.aircraft[seat], AIRCRAFT_BYTES)
    prefetch(orders[seat], ORDER_BYTES)


@inlined
def prefetch_rows(
    rows: range, learners: Array[LearnerRow], records: EncodedRecords, rewards: RewardArrays
) -> None:
    """Fetch learners' records, but for their observations."""
    for row in rows:
        prefetch_line(learners[row], 0)
        prefetch_line(records.actions[row], 0)
        prefetch_line(records.masks[row], 0)
        prefetch_line(records.goals[row], 0)
        prefetch_line(rewards.total_records[row], 0)
