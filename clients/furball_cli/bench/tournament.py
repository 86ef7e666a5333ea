"""`furball bench tournament`: time whole tournaments, and measure their memory."""

import json as json_text
import shlex
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import psutil
from cyclopts import Parameter, validators

from furball_agents.tournament.store import read_store
from furball_cli.bench.server_process import BenchError
from furball_cli.output import JsonFlag, print_json

SAMPLE_SECONDS = 0.25
WARM_UP_GAMES = 2
BOT = Path(__file__).with_name("trivial_bot.py")

GameCount = Annotated[int, Parameter(validator=validators.Number(gte=0))]


def tournament(
    *,
    games: GameCount = 1_000_000,
    bot_games: GameCount = 3_000,
    workers: int = 2,
    sandbox: bool = True,
    json: JsonFlag = False,
) -> None:
    """Time whole `furball tournament` commands of duels, from their start to their reports.

    Parameters
    ----------
    games
        Between the tactician and pursuit; 0 leaves it out.
    bot_games
        Between two exec: bots that read each view and fly straight on; 0 leaves it out.
    workers
        How many processes play.
    sandbox
        With --no-sandbox, the bots run without it, which shows its cost.
    """
    # The second differs only in how it spells its turn, so that they are two entrants.
    bots = [f"exec:{shlex.join([sys.executable, '-S', str(BOT), turn])}" for turn in ("0", "00")]
    bots += [] if sandbox else ["--no-sandbox"]
    matchups = {"scripted": (["tactician", "pursuit"], games), "exec": (bots, bot_games)}
    for pilots, count in matchups.values():
        if count:
            _measure(pilots, WARM_UP_GAMES, workers=1)  # the first run on a machine compiles
    found = {kind: _measure(pilots, count, workers) for kind, (pilots, count) in matchups.items() if count}
    if json:
        print_json(dict(found))
        return
    for kind, figures in found.items():
        print(
            f"{kind:<9}{figures['games']:>10,} duels {figures['games_per_second']:>8,} a second"
            f" {figures['turns_per_game']:>5} turns each {figures['peak_mb']:>5} MB at most"
        )


def _measure(arguments: list[str], games: int, workers: int) -> dict[str, float]:
    with TemporaryDirectory(prefix="furball-") as folder:
        out, log = Path(folder, "out"), Path(folder, "log")
        command = [sys.executable, "-m", "furball_cli", "tournament", *arguments, "--scenario", "duel"]
        command += ["--games", str(games), "--seed", "0", "--workers", str(workers), "--out", str(out)]
        started = time.perf_counter()
        with log.open("wb") as errors, psutil.Popen(command, stdout=errors, stderr=errors) as runner:
            peak_bytes = _wait_and_measure_memory(runner)
        seconds = time.perf_counter() - started
        if not (out / "report.json").exists():
            raise BenchError(f"the tournament failed: {' '.join(log.read_text().split())}")
        report = json_text.loads((out / "report.json").read_bytes())
        if any(standing["faults"] for standing in report["standings"]):
            raise BenchError("a bot made faults, so the games were not whole")
        with read_store(out) as (store, _):
            turns = sum(int(result.packed["turns"].sum()) for result in store.chunks())
    return {
        "games": report["games"],
        "games_per_second": round(report["games"] / seconds),
        "turns_per_game": round(turns / report["games"], 1),
        "peak_mb": round(peak_bytes / 1e6),
    }


def _wait_and_measure_memory(runner: psutil.Popen) -> int:
    """Wait for the runner, and return the peak resident size summed over it and its descendants."""
    peak_bytes = 0
    try:
        while runner.poll() is None:
            with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
                processes = [runner, *runner.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(process.memory_info().rss for process in processes))
                runner.wait(SAMPLE_SECONDS)
    finally:
        with suppress(psutil.NoSuchProcess):
            runner.kill()
    return peak_bytes
