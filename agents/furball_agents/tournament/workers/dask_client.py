"""The runner's end of a Dask cluster: submits chunks as tasks. It only connects, and listens on nothing."""

import logging
import secrets
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from distributed import Client, KilledWorker, Security

from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.records import ChunkResult
from furball_agents.tournament.schedule import Chunk, Pairing
from furball_agents.tournament.workers import dask_worker
from furball_agents.tournament.workers.process import ListWorkers, Worker, WorkerConfig

CONNECT_SECONDS = 10
POLL_SECONDS = 0.2
REFRESH_SECONDS = 1.0  # for the list of workers


@contextmanager
def connect_to_cluster(config: WorkerConfig, address: str, max_workers: int | None) -> Iterator[ListWorkers]:
    """Connect to a scheduler, at a checked address. Each thread of each Dask worker counts as one worker."""
    if address.startswith("tls://"):
        _check_certificates()
    # Their tracebacks repeat our error. Dask gives the second a level of its own.
    for logger in ("distributed", "distributed.client"):
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        with Client(
            address, timeout=CONNECT_SECONDS, set_as_default=False, direct_to_workers=False
        ) as client:
            cluster = _DaskCluster(client, config, max_workers)
            try:
                yield cluster.list_workers
            finally:
                if client.status == "running":
                    client.run(dask_worker.close_run, cluster.run_id, on_error="ignore")
    except (OSError, CancelledError) as error:
        raise TournamentError(f"the Dask scheduler at {address} does not answer") from error


def _check_certificates() -> None:
    advice = "set distributed.comm.tls.ca-file, client.cert and client.key in Dask's configuration"
    try:
        context = Security().get_connection_args("client")["ssl_context"]
    except OSError as error:
        raise TournamentError(f"the certificates for tls:// cannot be read ({error}): {advice}") from error
    if context is None:
        raise TournamentError(f"tls:// needs certificates: {advice}")


class _DaskCluster:
    """One run's use of a cluster: its bundles of files, and the workers that the cluster has now."""

    def __init__(self, client: Any, config: WorkerConfig, max_workers: int | None) -> None:
        self.client, self.run_id = client, secrets.token_hex(8)
        self.packed_config = self._send(dask_worker.pack_config(config), "config")
        self.departed = frozenset[int]()
        self._entrants = config.entrants
        self._bundles: dict[int, Any] = {}  # futures, by entrant
        self._bundle_lock = threading.Lock()
        self._max_workers = max_workers
        self._known: dict[tuple[str, int], Worker] = {}
        self._current: list[Worker] = []
        self._next_refresh = 0.0

    def bundles(self, pairing: Pairing) -> list[Any]:
        """A future for each entrant's bundle, which is sent once. Those of departed entrants are let go."""
        with self._bundle_lock:
            for number in [number for number in self._bundles if number not in self._entrants]:
                del self._bundles[number]
                self.departed |= {number}
            for number in set(pairing) - self._bundles.keys():
                bundle = dask_worker.make_bundle(self._entrants[number])
                self._bundles[number] = self._send(bundle, f"entrant-{number}")
            return [self._bundles[number] for number in pairing]

    def _send(self, data: bytes, name: str) -> Any:
        # A task, not scattered data, so that the scheduler can make it again if its holder is lost.
        return self.client.submit(bytes, data, key=f"furball-{name}-{self.run_id}")

    def list_workers(self) -> Sequence[Worker]:
        if time.monotonic() < self._next_refresh:
            return self._current
        if self.client.status != "running":
            raise ConnectionError
        slots = [(host, thread) for host, count in self.client.nthreads().items() for thread in range(count)]
        if not slots and (self._current or not self._next_refresh):
            print("furball: the cluster has no workers; waiting for one", file=sys.stderr)
        self._current = [
            self._known.setdefault(slot, _DaskThread(self, slot)) for slot in slots[: self._max_workers]
        ]
        self._next_refresh = time.monotonic() + REFRESH_SECONDS
        return self._current


class _DaskThread:
    """A Worker that is one thread of a Dask worker. If that is lost, the scheduler moves its chunk."""

    def __init__(self, cluster: _DaskCluster, slot: tuple[str, int]) -> None:
        self._cluster, self._slot = cluster, slot
        self._closed = False

    def play(self, chunk: Chunk) -> ChunkResult:
        cluster, (host, _) = self._cluster, self._slot
        packed = cluster.packed_config, cluster.bundles(chunk.pairing)
        task = dask_worker.DaskTask(cluster.run_id, self._slot, chunk, cluster.departed)
        future = cluster.client.submit(
            dask_worker.play, *packed, task, pure=False, workers=[host], allow_other_workers=True
        )
        self._wait_for(future)
        try:
            # No timeout: Dask's threads share one fetch, and a timeout in one would cancel it for all.
            result: ChunkResult = future.result()
        except KilledWorker as error:
            raise TournamentError("Dask's workers keep dying; see their logs") from error
        except ImportError as error:
            raise TournamentError(f"every Dask worker needs this version of Furball: {error}") from error
        return result

    def _wait_for(self, future: Any) -> None:
        done = threading.Event()
        future.add_done_callback(lambda _: done.set())
        while not done.wait(POLL_SECONDS):
            if self._closed:
                raise TournamentError("the tournament was stopped")

    def close(self) -> None:
        self._closed = True
