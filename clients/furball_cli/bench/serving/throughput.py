"""Turns for each second of a server's CPU: the bare server, ours, and ours under fleets."""

import asyncio
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass

from furball_cli.bench.serving.load import Load, add_bare_duel, loading
from furball_cli.bench.serving.processes import BenchError, bare_server, furball_server
from furball_cli.bench.serving.scripts import Scripts
from furball_cli.bench.serving.wing import Wing
from furball_cli.bench.timing import ROUNDS

FLEET_SEATS = 50
WARM_UP_TURNS = 20  # for each duel; by then the matches are at every stage
SETTLE_SECONDS = 0.02


@dataclass
class Tally:
    turns: int = 0
    matches: int = 0
    cpu_seconds: float = 0.0
    seconds: float = 0.0


async def add_fleets(load: Load, duels: int) -> None:
    scripts = Scripts()
    for first in range(0, duels, FLEET_SEATS):
        await Wing(load, scripts).take_off(min(FLEET_SEATS, duels - first), events=False, batch=True)


async def measure(duels: int, seconds: float) -> dict[str, Tally]:
    """The servers take turns, so that a slow spell hits them all alike."""
    async with AsyncExitStack() as stack:
        servers = {"bare": bare_server(), "seats": furball_server(), "fleets": furball_server()}
        loads = {
            name: await stack.enter_async_context(loading(stack.enter_context(server)))
            for name, server in servers.items()
        }
        scripts = Scripts()
        for number in range(duels):
            await add_bare_duel(loads["bare"], number)
            await Wing(loads["seats"], scripts).take_off(1)
        await add_fleets(loads["fleets"], duels)
        for load in loads.values():
            await _warm_up(load, duels)
        tallies = {name: Tally() for name in loads}
        for _ in range(ROUNDS):
            for name, load in loads.items():
                await _round(load, seconds / ROUNDS, tallies[name])
    if not all(tally.turns and tally.cpu_seconds for tally in tallies.values()):
        raise BenchError("the run was too short to time: raise --seconds")
    return tallies


async def _warm_up(load: Load, duels: int) -> None:
    await load.run_until(lambda: load.turns >= WARM_UP_TURNS * duels)
    await _hold(load)


async def _round(load: Load, seconds: float, tally: Tally) -> None:
    """From rest to rest, so that work which the server puts off is counted too."""
    turns, matches, cpu_seconds, start = load.turns, load.matches, load.server.cpu_seconds(), time.monotonic()
    await load.run_for(seconds)
    tally.seconds += time.monotonic() - start
    await _hold(load)
    tally.cpu_seconds += load.server.cpu_seconds() - cpu_seconds
    tally.turns += load.turns - turns
    tally.matches += load.matches - matches


async def _hold(load: Load) -> None:
    load.flowing.clear()
    before = None
    while before != (before := load.server.cpu_seconds()):  # noqa: ASYNC110
        await asyncio.sleep(SETTLE_SECONDS)
