"""Measures a server at full speed: its turns per CPU second, and its memory as matches come and go."""

import asyncio
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass

from furball_cli.bench.server_load.duel_client import DuelClient
from furball_cli.bench.server_load.load import LoadDriver, add_bare_duel, driving
from furball_cli.bench.server_load.recorded_orders import OrderRecorder
from furball_cli.bench.server_process import BenchError, bare_server, furball_server
from furball_cli.bench.timing import ROUNDS

FLEET_SEATS = 50
WARM_UP_TURNS = 20  # for each duel; by then the matches are at every stage
SETTLE_SECONDS = 0.02
MEMORY_READINGS = 10


@dataclass
class Throughput:
    turns: int = 0
    matches: int = 0
    cpu_seconds: float = 0.0
    seconds: float = 0.0


async def _add_fleets(load: LoadDriver, duels: int) -> None:
    recorder = OrderRecorder()
    for first in range(0, duels, FLEET_SEATS):
        await DuelClient(load, recorder).start_duels(
            min(FLEET_SEATS, duels - first), events=False, batch=True
        )


async def measure_throughput(duels: int, seconds: float) -> dict[str, Throughput]:
    """Time the bare server, ours, and ours under fleets. They take turns, so a slow spell hits all alike."""
    async with AsyncExitStack() as stack:
        servers = {"bare": bare_server(), "seats": furball_server(), "fleets": furball_server()}
        loads = {
            name: await stack.enter_async_context(driving(stack.enter_context(server)))
            for name, server in servers.items()
        }
        recorder = OrderRecorder()
        for number in range(duels):
            await add_bare_duel(loads["bare"], number)
            await DuelClient(loads["seats"], recorder).start_duels(1)
        await _add_fleets(loads["fleets"], duels)
        for load in loads.values():
            await _warm_up(load, duels)
        totals = {name: Throughput() for name in loads}
        for _ in range(ROUNDS):
            for name, load in loads.items():
                await _timed_round(load, seconds / ROUNDS, totals[name])
    if not all(total.turns and total.cpu_seconds for total in totals.values()):
        raise BenchError("the run was too short to time: raise --seconds")
    return totals


async def measure_churn(matches: int, duels: int) -> list[tuple[int, int]]:
    """Finish so many matches. Return the number finished and the resident bytes, at even steps."""
    with furball_server() as server:
        async with driving(server) as load:
            await _add_fleets(load, duels)
            steps = range(1, MEMORY_READINGS + 1)
            return [await _read_memory(load, matches * step / MEMORY_READINGS) for step in steps]


async def _read_memory(load: LoadDriver, after_matches: float) -> tuple[int, int]:
    await load.run_until(lambda: load.matches >= after_matches)
    return load.matches, load.server.resident_bytes()


async def _warm_up(load: LoadDriver, duels: int) -> None:
    await load.run_until(lambda: load.turns >= WARM_UP_TURNS * duels)
    await _pause(load)


async def _timed_round(load: LoadDriver, seconds: float, total: Throughput) -> None:
    """Time one round, from idle to idle, so that work which the server defers is counted too."""
    turns, matches, cpu_seconds, start = load.turns, load.matches, load.server.cpu_seconds(), time.monotonic()
    await load.run_for(seconds)
    total.seconds += time.monotonic() - start
    await _pause(load)
    total.cpu_seconds += load.server.cpu_seconds() - cpu_seconds
    total.turns += load.turns - turns
    total.matches += load.matches - matches


async def _pause(load: LoadDriver) -> None:
    load.active.clear()
    before = None
    while before != (before := load.server.cpu_seconds()):  # noqa: ASYNC110
        await asyncio.sleep(SETTLE_SECONDS)
