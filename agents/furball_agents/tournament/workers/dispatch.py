"""Gives chunks to idle workers until the whole schedule has been played."""

import queue
import sys
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, closing, nullcontext, suppress

from furball_agents.cores import usable_cores
from furball_agents.tournament.config import MAX_WORKERS
from furball_agents.tournament.errors import EntrantUnavailableError, StillBuildingError, TournamentError
from furball_agents.tournament.records import ChunkResult
from furball_agents.tournament.schedule import Chunk, ChunkSource, Schedule
from furball_agents.tournament.workers.process import ListWorkers, Worker, WorkerConfig, WorkerProcess

NEW_WORKER_CHECK_SECONDS = 1.0
BUILD_CHECK_SECONDS = 1.0


def play_chunks(
    config: WorkerConfig, unplayed: Sequence[Chunk], workers: int | None, cluster: str | None
) -> Generator[ChunkResult, None, None]:
    """Play the games, and yield results in the order they finish. Closing the generator stops the workers."""
    with closing(play_schedule(config, Schedule(unplayed), workers, cluster)) as batches:
        for finished in batches:
            yield from finished


def play_schedule(
    config: WorkerConfig, schedule: ChunkSource, workers: int | None, cluster: str | None
) -> Generator[list[ChunkResult], None, None]:
    """Like `play_chunks`, but yields a list of results, which may be empty, at least once a second."""
    running: dict[Future[ChunkResult], Worker] = {}
    fallback, spare = LocalFallback(config), WorkerProcess(config)
    used: set[Worker] = {*fallback.processes, spare}
    finished: list[ChunkResult] = []
    with (
        ThreadPoolExecutor(2 * MAX_WORKERS) as threads,
        _open_workers(config, workers, cluster) as list_workers,
    ):
        try:
            while True:
                busy = set(running.values())
                for worker in list_workers()[:MAX_WORKERS]:
                    if worker not in busy and (chunk := schedule.take(worker)):
                        used.add(worker)
                        running[threads.submit(fallback.play, worker, chunk)] = worker
                if spare not in busy and (chunk := schedule.take_for_spare()):
                    running[threads.submit(spare.play, chunk)] = spare
                yield finished  # only now, so that no worker is idle while the caller writes to disk
                if not running and schedule.is_empty():
                    return
                # With no futures at all, as on an empty cluster, `wait` would return at once.
                done = wait(running or [Future()], NEW_WORKER_CHECK_SECONDS, FIRST_COMPLETED).done
                finished = [future.result() for future in done]
                for future, result in zip(done, finished, strict=True):
                    del running[future]
                    schedule.record_time(result.chunk, result.seconds)
        finally:
            wait([threads.submit(worker.close) for worker in used])


class LocalFallback:
    """Plays on this machine the chunks that a cluster's worker cannot, since every entrant is built here."""

    def __init__(self, config: WorkerConfig) -> None:
        self.processes = [WorkerProcess(config) for _ in range(usable_cores())]  # none starts until needed
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        for process in self.processes:
            self._idle.put(process)
        self._reported: set[str] = set()

    def play(self, worker: Worker, chunk: Chunk) -> ChunkResult:
        """Play a chunk on `worker`, or here if one of its entrants is unavailable or not yet built there."""
        while True:
            try:
                return worker.play(chunk)
            except StillBuildingError:
                with suppress(queue.Empty):  # the build may end before a process here is free
                    return self._play_here(chunk, BUILD_CHECK_SECONDS)
            except EntrantUnavailableError as error:
                self._report(str(error))
                return self._play_here(chunk, None)

    def _play_here(self, chunk: Chunk, wait_seconds: float | None) -> ChunkResult:
        process = self._idle.get(timeout=wait_seconds)
        try:
            return process.play(chunk)
        finally:
            self._idle.put(process)

    def _report(self, problem: str) -> None:
        if problem not in self._reported:
            self._reported.add(problem)
            print(f"furball: playing some games here, since on a Dask worker {problem}", file=sys.stderr)


def _open_workers(
    config: WorkerConfig, workers: int | None, cluster: str | None
) -> AbstractContextManager[ListWorkers]:
    if cluster is None:
        processes = [WorkerProcess(config) for _ in range(workers or usable_cores())]
        return nullcontext(lambda: processes)
    try:
        from furball_agents.tournament.workers.dask_client import connect_to_cluster
    except ModuleNotFoundError as error:
        raise TournamentError(f"--cluster needs {error.name}: install furball[cluster]") from error
    return connect_to_cluster(config, cluster, workers)
