"""Many slow duels at once: how long a turn takes to come back, and what a connection costs in memory."""

import asyncio
import random
import statistics
import time
from contextlib import suppress

from furball_cli.bench.serving.load import Load, loading
from furball_cli.bench.serving.processes import BenchError, furball_server
from furball_cli.bench.serving.scripts import Scripts
from furball_cli.bench.serving.wing import Heard, Side, Wing

SAMPLES = 60  # of memory
SPARE_FILES = 100
KIB = 1024
MS_PER_SECOND = 1_000


class SlowDuel(Wing):
    """Its sides order half a turn apart, at a time of their own in each `turn_seconds`."""

    def __init__(self, load: Load, scripts: Scripts, waits: list[float]) -> None:
        super().__init__(load, scripts)
        self._waits = waits
        self._open: dict[str, Heard] = {}  # by seat
        self._last_order: dict[str, float] = {}  # when it was sent, for each seat that has yet to hear

    async def keep_time(self, turn_seconds: float, delay_seconds: float) -> None:
        due = time.monotonic() + delay_seconds
        while True:
            for side in self.sides:
                await asyncio.sleep(due - time.monotonic())
                due += turn_seconds / len(self.sides)
                self._order_if_owed(side)

    def open_turn(self, side: Side, heard: Heard) -> None:
        self._open[side.seat] = heard
        if sent := self._last_order.pop(side.seat, None):
            self._waits.append(time.monotonic() - sent)

    def _order_if_owed(self, side: Side) -> None:
        if (heard := self._open.pop(side.seat, None)) and heard.match in side.scripts:
            self.order(side, heard.match, heard.turn)
        if side.unsent:
            self._last_order = dict.fromkeys((one.seat for one in self.sides), time.monotonic())
            side.flush()


async def measure(duels: int, turn_seconds: float, seconds: float) -> dict[str, float]:
    _allow_files(2 * duels + SPARE_FILES)
    scripts, dice = Scripts(), random.Random(0)
    waits: list[float] = []
    with furball_server() as server:
        idle_bytes = server.resident_bytes()
        async with loading(server) as load:
            load.flowing.set()
            for _ in range(duels):
                duel = SlowDuel(load, scripts, waits)
                await duel.take_off(1)
                load.start(duel.keep_time(turn_seconds, dice.uniform(0, turn_seconds)))
            await load.run_for(turn_seconds)
            waits.clear()
            turns, cpu_seconds, peak_bytes = load.turns, server.cpu_seconds(), 0
            for _ in range(SAMPLES):
                await load.run_for(seconds / SAMPLES)
                peak_bytes = max(peak_bytes, server.resident_bytes())
            turns, cpu_seconds = load.turns - turns, server.cpu_seconds() - cpu_seconds
    if len(waits) < 2:
        raise BenchError("the run was too short to time: raise --seconds")
    percentiles = statistics.quantiles(waits, n=100, method="inclusive")
    return {
        "connections": 2 * duels,
        "turns": turns,
        "matches": load.matches,
        "median_ms": MS_PER_SECOND * statistics.median(waits),
        "p99_ms": MS_PER_SECOND * percentiles[-1],
        "worst_ms": MS_PER_SECOND * max(waits),
        "kib_per_connection": (peak_bytes - idle_bytes) / KIB / (2 * duels),
        "idle_mib": idle_bytes / KIB**2,
        "peak_mib": peak_bytes / KIB**2,
        "cores_busy": cpu_seconds / seconds,
    }


def _allow_files(count: int) -> None:
    """Many systems start a process with room for 1,024. The server inherits the new limit."""
    with suppress(ImportError):  # Windows has no such limit
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, count), hard))
        except ValueError as error:
            raise BenchError(f"that needs {count:,} open files, and the limit here is {hard:,}") from error
