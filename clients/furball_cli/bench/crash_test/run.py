"""Runs the crash test: starts and kills the server, and at the end checks every replay."""

import asyncio
import time
from collections.abc import Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from furball import FurballError
from furball.protocol.replies import REPLAYS_PATH
from furball_cli.bench.crash_test.audit import CrashReport, MatchAudit
from furball_cli.bench.crash_test.client import CrashClient, ServerLifetime
from furball_cli.bench.server_process import FURBALL, serve_folder

MAX_RUN_SECONDS = 1.0  # at most, once every match is being played again
TIMEOUT_SECONDS = 120


async def run_kills(kills: int, matches: int, seed: int, command: Sequence[str] = FURBALL) -> CrashReport:
    """Kill the server so many times with so many duels in play. `command` is the `furball` to run."""
    report, random, killed_at = CrashReport(), Random(seed), 0.0
    clients = [CrashClient(report, random.getrandbits(32)) for _ in range(matches)]
    with TemporaryDirectory(prefix="furball-crash-") as folder:
        for _ in range(kills):
            with serve_folder(Path(folder), furball=command) as server:
                playing = await _resume(clients, ServerLifetime(server.url, killed_at, last=False))
                await asyncio.sleep(random.uniform(0, MAX_RUN_SECONDS))
            killed_at = time.monotonic()
            await playing
            report.checks["kills"] += 1
        with serve_folder(Path(folder), furball=command) as server:
            run = ServerLifetime(server.url, killed_at, last=True)
            await _with_timeout(asyncio.gather(*(client.play(run) for client in clients)))
            for audit in (audit for client in clients for audit in client.audits):
                _check_replay(server.url, audit)
    return report


async def _resume(clients: list[CrashClient], run: ServerLifetime) -> asyncio.Future[list[None]]:
    """Start every client, and return once all are playing. The future is done when they have all stopped."""
    for client in clients:
        client.playing.clear()
    plays = [asyncio.create_task(client.play(run)) for client in clients]
    ready = asyncio.gather(*(client.playing.wait() for client in clients))
    playing = asyncio.gather(*plays)
    either: list[asyncio.Future[Any]] = [ready, playing]
    await asyncio.wait(either, timeout=TIMEOUT_SECONDS, return_when=asyncio.FIRST_COMPLETED)
    if playing.done():
        playing.result()
    if not ready.done():
        raise FurballError("the server stopped answering before it was killed")
    return playing


async def _with_timeout(work: asyncio.Future[list[None]]) -> None:
    try:
        await asyncio.wait_for(work, TIMEOUT_SECONDS)
    except TimeoutError:
        raise FurballError("the matches did not come to their end") from None


def _check_replay(url: str, audit: MatchAudit) -> None:
    address = url.replace("ws", "http", 1).removesuffix("/ws") + REPLAYS_PATH + audit.match
    try:
        with build_opener(ProxyHandler({})).open(address, timeout=TIMEOUT_SECONDS) as response:
            audit.check_replay(response.read())
    except HTTPError as error:
        audit.report.check("replays", False, "lost_matches", f"{audit.match}: its replay gave {error.code}")
