"""A batch is larger than a core's cache, so each battle is fetched while the one before it is played."""

from typing import Any, cast

from furball.jit import inlined, prefetch_line
from furball.rules.record import Record, dtype_of
from furball.rules.state import Aircraft, Battle
from furball_agents.encoding.layout import Observation

CACHE_LINE_BYTES = 64
OBSERVATION_BYTES = dtype_of(Observation).itemsize
AIRCRAFT_BYTES = dtype_of(Aircraft).itemsize
BYTES_BEFORE_AIRCRAFT = cast(Any, dtype_of(Battle).fields)["aircraft"][1]


@inlined
def prefetch_battle(battle: Battle, aircraft_count: int) -> None:
    """The count is an argument because reading it from `battle` would wait for the fetch."""
    prefetch(battle, BYTES_BEFORE_AIRCRAFT + aircraft_count * AIRCRAFT_BYTES)


@inlined
def prefetch(record: Record, size_bytes: int) -> None:
    for offset in range(0, size_bytes, CACHE_LINE_BYTES):
        prefetch_line(record, offset)
