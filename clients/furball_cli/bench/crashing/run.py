"""The kills, and the audit after them."""

import asyncio
import re
import sys
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from furball import FurballError
from furball.protocol.replies import REPLAYS_PATH
from furball_cli.bench.crashing.ledger import Ledger, Tally
from furball_cli.bench.crashing.table import Life, Table

FURBALL = (sys.executable, "-m", "furball_cli")
LIFE_SECONDS = 1.0  # at most, once every match is being played again
PATIENCE_SECONDS = 120
LOG_TAIL_CHARACTERS = 500


async def run_kills(kills: int, matches: int, seed: int, command: Sequence[str] = FURBALL) -> Tally:
    tally, random, killed_at = Tally(), Random(seed), 0.0
    tables = [Table(tally, random.getrandbits(32)) for _ in range(matches)]
    with TemporaryDirectory(prefix="furball-crash-") as folder:
        for _ in range(kills):
            async with _serving(command, Path(folder)) as url:
                playing = await _resume(tables, Life(url, killed_at, last=False))
                await asyncio.sleep(random.uniform(0, LIFE_SECONDS))
            killed_at = time.monotonic()
            await playing
            tally.checks["kills"] += 1
        async with _serving(command, Path(folder)) as url:
            life = Life(url, killed_at, last=True)
            await _in_time(asyncio.gather(*(table.play(life) for table in tables)))
            for ledger in (ledger for table in tables for ledger in table.ledgers):
                _audit(url, ledger)
    return tally


async def _resume(tables: list[Table], life: Life) -> asyncio.Future[list[None]]:
    """Returns once every table is playing."""
    for table in tables:
        table.playing.clear()
    plays = [asyncio.create_task(table.play(life)) for table in tables]
    ready = asyncio.gather(*(table.playing.wait() for table in tables))
    playing = asyncio.gather(*plays)
    either: list[asyncio.Future[Any]] = [ready, playing]
    await asyncio.wait(either, timeout=PATIENCE_SECONDS, return_when=asyncio.FIRST_COMPLETED)
    if playing.done():
        playing.result()
    if not ready.done():
        raise FurballError("the server stopped answering before it was killed")
    return playing


async def _in_time(work: asyncio.Future[list[None]]) -> None:
    try:
        await asyncio.wait_for(work, PATIENCE_SECONDS)
    except TimeoutError:
        raise FurballError("the matches did not come to their end") from None


def _audit(url: str, ledger: Ledger) -> None:
    address = url.replace("ws", "http", 1).removesuffix("/ws") + REPLAYS_PATH + ledger.match
    try:
        with build_opener(ProxyHandler({})).open(address, timeout=PATIENCE_SECONDS) as response:
            ledger.check_replay(response.read())
    except HTTPError as error:
        ledger.tally.check("replays", False, "lost_matches", f"{ledger.match}: its replay gave {error.code}")


@asynccontextmanager
async def _serving(command: Sequence[str], folder: Path) -> AsyncIterator[str]:
    """It ends in kill -9."""
    log = folder / "log"
    options = [
        "--host",
        "127.0.0.1",
        "--port",
        "0",
        "--data",
        str(folder / "data"),
        "--messages-per-second",
        "0",
    ]
    with log.open("wb") as errors:
        process = await asyncio.create_subprocess_exec(
            *command, "serve", *options, stdout=asyncio.subprocess.PIPE, stderr=errors
        )
    try:
        assert process.stdout
        if not (url := re.search(r"ws://\S+", (await process.stdout.readline()).decode())):
            raise FurballError(f"the server did not start: {log.read_text()[-LOG_TAIL_CHARACTERS:]}")
        yield url[0]
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()
