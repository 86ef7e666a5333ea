"""Measures a server at full speed: its turns per CPU second, and its memory as matches come and go."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial

from furball_cli.bench.server_load.load import LoadDriver, add_bare_duel, driving
from furball_cli.bench.server_load.match_client import MatchClient
from furball_cli.bench.server_load.recorded_orders import DUEL, MatchKind, OrderRecorder
from furball_cli.bench.server_process import BenchError, bare_server, furball_server
from furball_cli.bench.timing import ROUNDS

FLEET_SEATS = 50
WARM_UP_TURNS = 20  # for each match; by then the matches are at every stage
SETTLE_SECONDS = 0.02
MEMORY_READINGS = 10


@dataclass
class Throughput:
    turns: int = 0
    matches: int = 0
    cpu_seconds: float = 0.0
    seconds: float = 0.0

    @property
    def turns_per_cpu_second(self) -> int:
        return round(self.turns / self.cpu_seconds)


async def _add_fleets(load: LoadDriver, duels: int) -> None:
    recorder = OrderRecorder()
    for first in range(0, duels, FLEET_SEATS):
        client = MatchClient(load, recorder)
        await client.start_matches(min(FLEET_SEATS, duels - first), events=False, batch=True)


async def _add_people(kind: MatchKind, load: LoadDriver, matches: int) -> None:
    recorder = OrderRecorder(kind)
    for _ in range(matches):
        await MatchClient(load, recorder).start_matches(1)


async def _add_bare_duels(load: LoadDriver, duels: int) -> None:
    for number in range(duels):
        await add_bare_duel(load, number)


ADD_MATCHES: dict[str, Callable[[LoadDriver, int], Awaitable[None]]] = {
    "bare": _add_bare_duels,
    "seats": partial(_add_people, DUEL),
    "fleets": _add_fleets,
    "tactician": partial(_add_people, MatchKind("dogfight", 1, "tactician")),
    "trained": partial(_add_people, MatchKind("dogfight", 1, "trained")),
    "furball": partial(_add_people, MatchKind("furball", 1, "tactician")),
}


async def measure_throughput(
    cases: Sequence[str], matches: int, seconds: float, other_furball: Sequence[str] = ()
) -> tuple[dict[str, Throughput], dict[str, Throughput]]:
    """Time the bare server and each case, on our server and on any other. Return the two sets of totals.

    Each has a server of its own. They take turns, so that a slow spell hits all alike.
    """
    ours, others = {name: Throughput() for name in ("bare", *cases)}, dict[str, Throughput]()
    servers = [("bare", bare_server(), ours["bare"])]
    for name in cases:
        servers.append((name, furball_server(), ours[name]))
        if other_furball:
            servers.append((name, furball_server(other_furball), others.setdefault(name, Throughput())))
    async with AsyncExitStack() as stack:
        loads = []
        for name, server, total in servers:
            load = await stack.enter_async_context(driving(stack.enter_context(server)))
            await ADD_MATCHES[name](load, matches)
            await _warm_up(load, matches)
            loads.append((load, total))
        for _ in range(ROUNDS):
            for load, total in loads:
                await _timed_round(load, seconds / ROUNDS, total)
    if not all(total.turns and total.cpu_seconds for _, total in loads):
        raise BenchError("the run was too short to time: raise --seconds")
    return ours, others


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


async def _warm_up(load: LoadDriver, matches: int) -> None:
    await load.run_until(lambda: load.turns >= WARM_UP_TURNS * matches)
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
