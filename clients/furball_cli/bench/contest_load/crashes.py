"""Runs a contest to the end of its final, while its server or its cluster's workers are killed."""

import random
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from http.client import HTTPException
from threading import Thread

import psutil

from furball_agents.contest import Phase
from furball_cli.bench.contest_load.audit import Audit
from furball_cli.bench.contest_load.site import (
    ON_LOOPBACK,
    Report,
    Site,
    bot_zip,
    holds_within,
    kill_and_list_descendants,
    new_site,
    wait_for,
)
from furball_cli.bench.server_process import BenchError

KILLED_ENTRANTS = 3
SEASON_SHARE = 0.8  # of the kills
MAX_LIFE_SECONDS = 1.5
MAX_UPLOAD_LEAD_SECONDS = 0.02  # so that some kills fall inside an upload's request
WORKING_EVERY = 4  # in one life of so many, the time to the kill counts from the first stored game
FINAL_GAMES_A_KILL = 16


def run_kills(kills: int, seed: int) -> Report:
    dice, final_games = random.Random(seed), FINAL_GAMES_A_KILL * kills
    with new_site(KILLED_ENTRANTS, workers=2, final_games=final_games, entrants="pursuit") as site:
        audit = Audit(site)

        def upload(entrant: int) -> None:
            with suppress(OSError, HTTPException):  # it was killed before it acknowledged this one
                audit.upload(entrant, bot_zip(dice.random(), build="sleep 0.2"))

        for kill in range(kills):
            if not (is_open := kill < SEASON_SHARE * kills):
                _close_uploads(site)
            last_upload = Thread(target=upload, args=[dice.choice(site.entrants)])
            with site.served():
                if is_open and not kill % WORKING_EVERY:
                    for entrant in [dice.choice(site.entrants)] if kill else site.entrants:
                        upload(entrant)
                if not kill % WORKING_EVERY:
                    wait_for("games", _more_games(site))
                time.sleep(dice.random() * MAX_LIFE_SECONDS)
                audit.look()
                if is_open:
                    last_upload.start()
                    time.sleep(dice.random() * MAX_UPLOAD_LEAD_SECONDS)
            if is_open:
                last_upload.join()
        _close_uploads(site)
        with site.served():
            _wait_for_ranks(site, audit)
        report = audit.report()
    return report | {"checked": {"kills": kills} | report["checked"]}


def run_on_cluster(bots: int) -> Report:
    dice = random.Random(0)
    with new_site(bots, final_games=64) as site, ExitStack() as nodes:
        audit = Audit(site)
        _, address = nodes.enter_context(_dask_node("scheduler"))
        first, second = (nodes.enter_context(_dask_node("worker", address))[0] for _ in range(2))
        with site.served("--cluster", address):
            for entrant in site.entrants:
                audit.upload(entrant, bot_zip(dice.random(), build="true"))
            _lose_worker(site, audit, first)
            audit.upload(site.entrants[0], bot_zip(dice.random()))
            wait_for("a new version's games", lambda: site.version(site.entrants[0], 2)["games"])
            nodes.enter_context(_dask_node("worker", address))
            _close_uploads(site)
            wait_for("the final", lambda: site.contest.status().phase == Phase.FINAL)
            _lose_worker(site, audit, second)
            _wait_for_ranks(site, audit)
        report = audit.report()
    return report | {"checked": {"workers_lost": 2} | report["checked"]}


def _close_uploads(site: Site) -> None:
    site.contest.set_deadline(datetime.now(UTC))


def _more_games(site: Site) -> Callable[[], bool]:
    """The condition that more games are stored than now, or the final is over."""
    before = site.contest.status().games
    return lambda: (now := site.contest.status()).games > before or now.phase == Phase.FINISHED


def _wait_for_ranks(site: Site, audit: Audit) -> None:
    """Wait for as long as the final makes progress. If it stops short, the audit says so."""
    while site.contest.status().phase != Phase.FINISHED and holds_within(_more_games(site)):
        pass
    audit.look()


def _lose_worker(site: Site, audit: Audit, worker: psutil.Process) -> None:
    """Kill a Dask worker while it runs bots."""
    wait_for("games", _more_games(site))
    wait_for("a Dask worker's bots", lambda: len(worker.children(recursive=True)) > len(worker.children()))
    audit.look()
    site.orphans += kill_and_list_descendants(worker)


@contextmanager
def _dask_node(*arguments: str) -> Iterator[tuple[psutil.Process, str]]:
    """Start a scheduler or a worker, which ends when its input closes. Gives it and its address."""
    pipe = subprocess.PIPE
    with psutil.Popen([*ON_LOOPBACK, *arguments], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as node:
        if not (address := node.stdout.readline().decode().strip()):
            raise BenchError(f"the Dask {arguments[0]} did not start: is furball[cluster] installed?")
        yield node, address
