"""Starts each upload's trial at once, in a worker process apart from those that play games."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

import psutil

from furball import FurballError
from furball_agents.contest import uploads
from furball_agents.contest.builds import Builds
from furball_agents.contest.database import IS_PENDING, IS_PLAYING, Database, snapshot
from furball_agents.contest.model import ContestError
from furball_agents.contest.trial import TrialTerms, Verdict, try_upload
from furball_agents.cores import usable_cores
from furball_agents.tournament.workers.process import WorkerProcess

MIN_SLOTS = 4
SLOT_SECONDS = 3.0  # a trial that takes longer goes on, but no longer keeps another from starting
OVERTAKE_SECONDS = 5.0  # after this, a trial gives way to its author's newer upload
RETRY_SECONDS = 60.0  # for a playing version that could not be built again
IDLE_WORKERS = 2
MIN_AVAILABLE_MIB = 1024

log = logging.getLogger(__name__)


class _Job:
    """One version's trial, or the building again of one that has passed."""

    def __init__(self, entrant: int, version: int, worker: WorkerProcess, *, is_trial: bool) -> None:
        self.entrant, self.version, self.worker, self.is_trial = entrant, version, worker, is_trial
        self._started = time.monotonic()
        self.cancelled = False
        self.thread: threading.Thread | None = None

    def age(self) -> float:
        return time.monotonic() - self._started

    def cancel(self) -> None:
        self.cancelled = True
        self.worker.close()


class TrialQueue:
    """Runs one job at a time for each entrant. One thread calls `update` and `close`."""

    def __init__(
        self, database: Database, terms: TrialTerms, builds: Builds, on_done: Callable[[], object]
    ) -> None:
        self._database, self._terms, self._builds, self._on_done = database, terms, builds, on_done
        self._jobs: dict[int, _Job] = {}  # by entrant
        self._idle: list[WorkerProcess] = []
        self._slots = max(MIN_SLOTS, usable_cores())
        self.unbuilt: dict[int, tuple[float, str]] = {}  # by version, when to try again, and what is wrong

    def update(self) -> None:
        """Start the jobs that can start now."""
        self._collect_finished()
        if not uploads.has_room(folder := self._database.folder):
            raise ContestError(f"the disk that holds {folder} has under {uploads.MIN_FREE_MIB} MiB free")
        with snapshot(folder) as database:
            # Each entrant's newest, in the order of their oldest.
            waiting = database.execute(
                f"SELECT entrant, max(id) FROM versions WHERE {IS_PENDING} GROUP BY entrant ORDER BY min(id)"
            ).fetchall()
            playing = database.execute(
                "SELECT entrant, versions.id FROM versions JOIN entrants ON entrants.id = entrant"
                f" WHERE {IS_PLAYING} AND NOT disqualified"
            ).fetchall()
        for entrant, version in waiting:
            if job := self._jobs.get(entrant):
                if version > job.version and job.age() > OVERTAKE_SECONDS:
                    job.cancel()
            elif self._can_start():
                self._start(entrant, version, is_trial=True)
        self.unbuilt = {version: self.unbuilt[version] for _, version in playing if version in self.unbuilt}
        for entrant, version in playing:
            due = (
                version not in self._builds.ready
                and time.monotonic() >= self.unbuilt.get(version, (0, ""))[0]
            )
            rebuilds = sum(not job.is_trial for job in self._jobs.values())
            if due and entrant not in self._jobs and rebuilds < self._slots // 2 and self._can_start():
                self._start(entrant, version, is_trial=False)

    def close(self) -> None:
        stopping = [threading.Thread(target=job.cancel) for job in self._jobs.values()]
        stopping += [threading.Thread(target=worker.close) for worker in self._idle]
        for thread in stopping:
            thread.start()
        for thread in filter(None, [*stopping, *(job.thread for job in self._jobs.values())]):
            thread.join()

    def _collect_finished(self) -> None:
        for entrant, job in list(self._jobs.items()):
            if job.thread and not job.thread.is_alive():
                del self._jobs[entrant]
                if not job.cancelled:
                    self._idle.append(job.worker)
        while len(self._idle) > (self._slots if self._jobs else IDLE_WORKERS):
            self._idle.pop().close()

    def _can_start(self) -> bool:
        in_slots = sum(job.age() < SLOT_SECONDS for job in self._jobs.values())
        has_memory = psutil.virtual_memory().available > MIN_AVAILABLE_MIB * 2**20
        return not self._jobs or (in_slots < self._slots and has_memory)

    def _start(self, entrant: int, version: int, *, is_trial: bool) -> None:
        with self._database.transaction() as database:
            if is_trial and not uploads.begin_trial(database, version):
                return
            row = database.execute("SELECT zip FROM zips WHERE version = ?", [version]).fetchone()
        job = _Job(entrant, version, self._idle.pop() if self._idle else WorkerProcess(), is_trial=is_trial)
        job.thread = threading.Thread(target=self._run, args=(job, row[0] if row else b""), daemon=True)
        self._jobs[entrant] = job
        job.thread.start()

    def _run(self, job: _Job, data: bytes) -> None:
        try:
            self._record(job, self._try(job, data))
        except FurballError:
            log.exception("a trial's verdict could not be stored, so it will be flown again")
        finally:
            self._on_done()

    def _try(self, job: _Job, data: bytes) -> Verdict:
        folder = self._builds.folder_of(job.version)
        try:
            trial = partial(try_upload, data, folder, self._terms, skip_trial=not job.is_trial)
            return job.worker.call(trial, "building or trying it")
        except FurballError as error:
            return Verdict(None, f"Failed: {error}. The fault may be the host's: upload it again.")

    def _record(self, job: _Job, verdict: Verdict) -> None:
        if verdict.entrant:
            self._builds.ready[job.version] = verdict.entrant
        else:
            self._builds.delete(job.version)
        if job.is_trial:
            # A full disk is no fault of the upload's, and after the deadline it could not be sent again.
            cut_short = job.cancelled or not uploads.has_room(self._database.folder)
            with self._database.transaction() as database:
                if cut_short and not verdict.entrant:
                    uploads.put_back(database, job.entrant)
                else:
                    uploads.end_trial(database, job.version, verdict.log, passed=verdict.entrant is not None)
        elif verdict.entrant:
            self.unbuilt.pop(job.version, None)
        elif not job.cancelled:
            self.unbuilt[job.version] = time.monotonic() + RETRY_SECONDS, verdict.log.partition("\n")[0]
        if verdict.entrant:
            self._builds.keep(job.version, verdict.entrant)
