"""Workers on a Dask cluster, seen from the runner. It only connects, and listens on nothing."""

import logging
import secrets
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from distributed import Client, KilledWorker

from furball_agents.tournament import outpost
from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.records import Commission, Played
from furball_agents.tournament.schedule import Chunk
from furball_agents.tournament.workers import RollCall, Worker

CONNECT_SECONDS = 10
POLL_SECONDS = 0.2
ROLL_SECONDS = 1.0
DEFAULT_PORT = 8786


@contextmanager
def cluster_crew(commission: Commission, address: str, most_workers: int | None) -> Iterator[RollCall]:
    """A worker for each thread of each Dask worker. With none, the tournament waits for one."""
    address = _checked(address)
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # its tracebacks repeat our error
    try:
        with Client(
            address, timeout=CONNECT_SECONDS, set_as_default=False, direct_to_workers=False
        ) as client:
            crew = _Crew(client, commission, most_workers)
            try:
                yield crew.roll_call
            finally:
                if client.status == "running":
                    client.run(outpost.leave, crew.run, on_error="ignore")
    except (OSError, CancelledError) as error:
        raise TournamentError(f"the Dask scheduler at {address} does not answer") from error


def _checked(address: str) -> str:
    """Given no host, Dask would start a cluster of its own, or probe a public address to find one."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        if parts.scheme in ("tcp", "tls") and parts.hostname not in (None, "0.0.0.0", "::"):
            return f"{parts.scheme}://{parts.netloc}" + ("" if parts.port else f":{DEFAULT_PORT}")
    except ValueError:
        pass
    raise TournamentError(f"--cluster {address!r} is not a scheduler's address, such as tcp://HOST:8786")


class _Crew:
    def __init__(self, client: Any, commission: Commission, most_workers: int | None) -> None:
        self.client, self.run = client, secrets.token_hex(8)
        # A task, not scattered data: the scheduler can then make it again when its holder is lost.
        self.shipment = client.submit(bytes, outpost.ship(commission), key=f"furball-entrants-{self.run}")
        self._most_workers = most_workers
        self._known: dict[tuple[str, int], Worker] = {}
        self._present: list[Worker] = []
        self._next_roll = 0.0

    def roll_call(self) -> Sequence[Worker]:
        if time.monotonic() < self._next_roll:
            return self._present
        if self.client.status != "running":
            raise ConnectionError
        places = [(host, thread) for host, count in self.client.nthreads().items() for thread in range(count)]
        if not places and (self._present or not self._next_roll):
            print("furball: the cluster has no workers; waiting for one", file=sys.stderr)
        self._present = [
            self._known.setdefault(place, _ClusterWorker(self, place))
            for place in places[: self._most_workers]
        ]
        self._next_roll = time.monotonic() + ROLL_SECONDS
        return self._present


class _ClusterWorker:
    """If its Dask worker is lost, the scheduler gives the chunk to another."""

    def __init__(self, crew: _Crew, place: tuple[str, int]) -> None:
        self._crew, self._place = crew, place
        self._closed = False

    def play(self, chunk: Chunk) -> Played:
        crew, (host, _) = self._crew, self._place
        errand = outpost.Errand(crew.run, self._place, chunk)
        task = crew.client.submit(
            outpost.play, crew.shipment, errand, pure=False, workers=[host], allow_other_workers=True
        )
        self._wait_for(task)
        try:
            # No timeout: Dask's threads share one fetch, and one's timeout would cancel it for all.
            played: Played = task.result()
        except KilledWorker as error:
            raise TournamentError("Dask's workers keep dying; see their logs") from error
        except ImportError as error:
            raise TournamentError(f"every Dask worker needs this version of Furball: {error}") from error
        return played

    def _wait_for(self, task: Any) -> None:
        done = threading.Event()
        task.add_done_callback(lambda _: done.set())
        while not done.wait(POLL_SECONDS):
            if self._closed:
                raise TournamentError("the tournament was stopped")

    def close(self) -> None:
        self._closed = True
