"""Runs each flood on a new server, and times a bystander's orders from another process."""

import asyncio
import multiprocessing
import shutil
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from furball_cli.bench.floods import heavy
from furball_cli.bench.floods.client import Client, Message
from furball_cli.bench.floods.flood import (
    CONNECTIONS,
    POLL_SECONDS,
    Flood,
    FloodedServer,
    InvalidFlood,
    PingFlood,
    RequestFlood,
    RouteFlood,
)
from furball_cli.bench.floods.samples import REQUEST_SAMPLES, ROUTE_SAMPLES, Targets
from furball_cli.bench.server_process import BenchError, ServerProcess, default_server
from furball_server import Settings
from furball_server.analysis.analyst import MAX_DEBRIEFS_PER_CLIENT
from furball_server.auth.tokens import AccessFile
from furball_server.http.routes import Route
from furball_server.journal.store import open_journal
from furball_server.lobby.catalogue import MAX_AIRCRAFT_TURNS
from furball_server.lobby.lobby import Lobby
from furball_server.settings import ACCESS_FILE

TURNS = MAX_AIRCRAFT_TURNS // len(heavy.SEATS)
BRIEF_TURNS = 40  # a heavy match this long is three quarters of the largest that a server debriefs
BYSTANDER_ADDRESS = "198.51.100.1"
ORDER_GAP_SECONDS = 0.01
MIB = 1024 * 1024


@dataclass(frozen=True)
class Figures:
    """What one flood did to the bystander and to the server."""

    orders: int
    refused: int
    median_ms: float
    p99_ms: float
    worst_ms: float
    growth_mib: float
    cores_busy: float


def all_floods() -> dict[str, Flood]:
    """Return a flood for each entry of the handler table and each HTTP route, and two that are neither."""
    with open_journal(None) as journal:
        request_types = list(Lobby(Settings(), journal.archive).handlers)
    missing = [kind.__name__ for kind in request_types if kind not in REQUEST_SAMPLES]
    missing += [route.value for route in Route if route not in ROUTE_SAMPLES]
    if missing:
        raise BenchError(f"no flood sends {', '.join(missing)}: add a sample to bench/floods/samples.py")
    return {
        **{str(kind.__struct_config__.tag): RequestFlood(REQUEST_SAMPLES[kind]) for kind in request_types},
        "invalid": InvalidFlood(),
        "ping": PingFlood(),
        **{route.value: RouteFlood(route) for route in Route},
    }


def measure_floods(floods: dict[str, Flood], seconds: float) -> Iterator[tuple[str, Figures]]:
    """Fly the heavy matches once, and then run each flood on a server with its own copy of them."""
    with (
        TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as bystander,
    ):
        original, copy = Path(folder, "original"), Path(folder, "copy")
        (original / "data").mkdir(parents=True)
        access = AccessFile(original / "data" / ACCESS_FILE)
        flooder_token, bystander_token = access.add("flooder"), access.add("bystander")
        with default_server(original) as server:
            targets = asyncio.run(_fly_targets(server.url, flooder_token))
        bystander.submit(_is_loaded).result()
        for name, flood in floods.items():
            shutil.copytree(original, copy)
            with default_server(copy) as server:
                flooded = FloodedServer(server.url, flooder_token, targets)
                yield name, asyncio.run(_measure(flood, server, flooded, bystander, bystander_token, seconds))
            shutil.rmtree(copy)


def _is_loaded() -> bool:
    """Make the bystander's process import this module, so that it is ready when a flood begins."""
    return True


async def _fly_targets(url: str, access_token: str) -> Targets:
    client = await Client.open(url, BYSTANDER_ADDRESS, access_token)
    async with client.socket:
        finished = await heavy.flown_match(client, "finished", TURNS, TURNS)
        if (state := (await client.ask(finished.as_holder("peek")))["info"]["state"]) != "over":
            raise BenchError(f"the heavy match is {state} after its last turn")
        brief_turns = min(BRIEF_TURNS, TURNS)
        brief = [
            await heavy.flown_match(client, f"brief {number}", brief_turns, brief_turns)
            for number in range(MAX_DEBRIEFS_PER_CLIENT)
        ]
        return Targets(await heavy.flown_match(client, "live", TURNS, 1), finished, brief, TURNS)


async def _measure(
    flood: Flood,
    server: ServerProcess,
    flooded: FloodedServer,
    bystander: Executor,
    access_token: str,
    seconds: float,
) -> Figures:
    idle_bytes = peak_bytes = server.resident_bytes()
    created = await _bystanders_match(flooded.url, access_token)
    await flood.prepare(flooded)
    timing = asyncio.wrap_future(bystander.submit(time_orders, flooded.url, access_token, created, seconds))
    started, cpu_seconds = time.monotonic(), server.cpu_seconds()
    tasks = [asyncio.create_task(flood.run(flooded, number)) for number in range(CONNECTIONS)]
    try:
        while not timing.done():
            peak_bytes = max(peak_bytes, server.resident_bytes())
            await asyncio.sleep(POLL_SECONDS)
        for task in filter(asyncio.Task.done, tasks):
            task.result()  # a flood ends only by failing
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    waits_ms, refused = timing.result()
    return Figures(
        orders=len(waits_ms),
        refused=refused,
        median_ms=statistics.median(waits_ms),
        p99_ms=sorted(waits_ms)[len(waits_ms) * 99 // 100],
        worst_ms=max(waits_ms),
        growth_mib=(peak_bytes - idle_bytes) / MIB,
        cores_busy=(server.cpu_seconds() - cpu_seconds) / (time.monotonic() - started),
    )


async def _bystanders_match(url: str, access_token: str) -> Message:
    """Make a paused duel, in which each order replaces the last and has to be committed."""
    client = await Client.open(url, BYSTANDER_ADDRESS, access_token)
    async with client.socket:
        created = await client.ask({"type": "create", "scenario": "duel", "turn_seconds": 0})
        named = {"match": created["match"], "token": created["token"]}
        await client.ask({"type": "join", "seat": "blue-1", **named})
        await client.ask_last({"type": kind, **named} for kind in ("start", "pause"))
    return created


def time_orders(url: str, access_token: str, created: Message, seconds: float) -> tuple[list[float], int]:
    """Send order after order. Return each wait for an answer, in ms, and how many answers were refusals."""

    async def run() -> tuple[list[float], int]:
        waits_ms: list[float] = []
        refused, ends = 0, time.monotonic() + seconds
        seat = {"match": created["match"], "seat": "blue-1"}
        order = {"type": "order", "turn": 1, "order": {"legs": [{"forward": 30}]}, **seat}
        client = await Client.open(url, BYSTANDER_ADDRESS, access_token)
        async with client.socket:
            await client.ask({"type": "resume", "token": created["token"], **seat})
            while not waits_ms or time.monotonic() < ends:
                sent = time.perf_counter()
                refused += (await client.answer_to(order))["type"] != "accepted"
                waits_ms.append(1000 * (time.perf_counter() - sent))
                await asyncio.sleep(ORDER_GAP_SECONDS)
        return waits_ms, refused

    return asyncio.run(run())
