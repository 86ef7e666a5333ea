"""Keeping every worker busy until the schedule is played."""

from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext

from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.records import Commission, Played
from furball_agents.tournament.schedule import Chunk, Schedule
from furball_agents.tournament.settings import MAX_WORKERS
from furball_agents.tournament.workers import RollCall, Worker, WorkerProcess, usable_cores

ROLL_CALL_SECONDS = 1.0


def play_chunks(
    commission: Commission, unplayed: Sequence[Chunk], workers: int | None, cluster: str | None
) -> Generator[Played, None, None]:
    """In the order they finish. Closing the generator stops every process."""
    schedule = Schedule(unplayed)
    busy: dict[Future[Played], Worker] = {}
    hired: set[Worker] = set()
    finished: list[Played] = []
    with ThreadPoolExecutor(2 * MAX_WORKERS) as threads, _crew(commission, workers, cluster) as roll_call:
        try:
            while True:
                working = set(busy.values())
                for worker in roll_call()[:MAX_WORKERS]:
                    if worker not in working and (chunk := schedule.take(worker)):
                        hired.add(worker)
                        busy[threads.submit(worker.play, chunk)] = worker
                yield from finished  # only now, so that no worker waits for the disk
                if not busy and schedule.is_empty():
                    return
                done = wait(busy or [Future()], ROLL_CALL_SECONDS, FIRST_COMPLETED).done
                finished = [future.result() for future in done]
                for future, played in zip(done, finished, strict=True):
                    del busy[future]
                    schedule.note_pace(played.chunk, played.seconds)
        finally:
            wait([threads.submit(worker.close) for worker in hired])


def _crew(
    commission: Commission, workers: int | None, cluster: str | None
) -> AbstractContextManager[RollCall]:
    if cluster is None:
        processes = [WorkerProcess(commission) for _ in range(workers or usable_cores())]
        return nullcontext(lambda: processes)
    try:
        from furball_agents.tournament.cluster import cluster_crew
    except ModuleNotFoundError as error:
        raise TournamentError(f"--cluster needs {error.name}: install furball[cluster]") from error
    return cluster_crew(commission, cluster, workers)
