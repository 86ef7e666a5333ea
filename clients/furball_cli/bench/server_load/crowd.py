"""Measures latency and memory per connection with many slow duels at once."""

import asyncio
import random
import statistics
import sys
import time

from furball_cli.bench.server_load.load import LoadDriver, driving
from furball_cli.bench.server_load.match_client import MatchClient, PartialReply, SeatConnection
from furball_cli.bench.server_load.recorded_orders import OrderRecorder
from furball_cli.bench.server_process import BenchError, furball_server

SAMPLES = 60  # of memory
SETUP_SECONDS, SETUP_SECONDS_PER_DUEL = 30.0, 0.015  # an overloaded server takes new duels ever more slowly
SPARE_FILES = 100
KIB = 1024
MS_PER_SECOND = 1_000


class SlowDuelClient(MatchClient):
    """Its sides order half a turn apart, at an offset of their own in each `turn_seconds`."""

    def __init__(self, load: LoadDriver, recorder: OrderRecorder, latencies: list[float]) -> None:
        super().__init__(load, recorder)
        self._latencies = latencies
        self._open_turns: dict[str, PartialReply] = {}  # by seat
        self._last_order: dict[str, float] = {}  # when it was sent, for each seat that has yet to hear

    async def order_periodically(self, turn_seconds: float, delay_seconds: float) -> None:
        due = time.monotonic() + delay_seconds
        while True:
            for side in self.sides:
                await asyncio.sleep(due - time.monotonic())
                due += turn_seconds / len(self.sides)
                self._order_if_owed(side)

    def open_turn(self, side: SeatConnection, reply: PartialReply) -> None:
        self._open_turns[side.seat] = reply
        if sent := self._last_order.pop(side.seat, None):
            self._latencies.append(time.monotonic() - sent)

    def _order_if_owed(self, side: SeatConnection) -> None:
        if (reply := self._open_turns.pop(side.seat, None)) and reply.match in side.recorded:
            self.order(side, reply.match, reply.turn)
        if side.unsent:
            self._last_order = dict.fromkeys((one.seat for one in self.sides), time.monotonic())
            side.flush()


async def measure_crowd(duels: int, turn_seconds: float, seconds: float) -> dict[str, float]:
    _allow_files(2 * duels + SPARE_FILES)
    recorder, rng = OrderRecorder(), random.Random(0)
    latencies: list[float] = []
    with furball_server() as server:
        idle_bytes = server.resident_bytes()
        async with driving(server) as load:
            load.active.set()
            give_up = time.monotonic() + SETUP_SECONDS + duels * SETUP_SECONDS_PER_DUEL
            for started in range(duels):
                if time.monotonic() > give_up:
                    raise BenchError(f"the server could not keep up with {started:,} duels: lower --duels")
                duel = SlowDuelClient(load, recorder, latencies)
                await duel.start_matches(1)
                load.start(duel.order_periodically(turn_seconds, rng.uniform(0, turn_seconds)))
            await load.run_for(turn_seconds)
            latencies.clear()
            turns, cpu_seconds, peak_bytes = load.turns, server.cpu_seconds(), 0
            for _ in range(SAMPLES):
                await load.run_for(seconds / SAMPLES)
                peak_bytes = max(peak_bytes, server.resident_bytes())
            turns, cpu_seconds = load.turns - turns, server.cpu_seconds() - cpu_seconds
    if len(latencies) < 2:
        raise BenchError("the run was too short to time: raise --seconds")
    percentiles = statistics.quantiles(latencies, n=100, method="inclusive")
    return {
        "connections": 2 * duels,
        "turns": turns,
        "matches": load.matches,
        "median_ms": MS_PER_SECOND * statistics.median(latencies),
        "p99_ms": MS_PER_SECOND * percentiles[-1],
        "worst_ms": MS_PER_SECOND * max(latencies),
        "kib_per_connection": (peak_bytes - idle_bytes) / KIB / (2 * duels),
        "idle_mib": idle_bytes / KIB**2,
        "peak_mib": peak_bytes / KIB**2,
        "cores_busy": cpu_seconds / seconds,
    }


def _allow_files(count: int) -> None:
    """Raise the limit on open files, which is often 1,024. The server inherits it."""
    if sys.platform != "win32":  # which has no such limit
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, count), hard))
        except ValueError as error:
            raise BenchError(f"that needs {count:,} open files, and the limit here is {hard:,}") from error
