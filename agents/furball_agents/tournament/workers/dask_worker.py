"""What runs on a Dask worker: unpacks and builds the entrants, and keeps a worker process for each thread.

Games are not played on Dask's own threads, because those would share one interpreter's lock.
"""

import pickle
import threading
import time
from collections.abc import Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from furball import RULES_VERSION, PilotError
from furball_agents.bots.entrant import Entrant
from furball_agents.bots.limits import SandboxUnavailable
from furball_agents.bots.private_folder import PrivateFolder, delete_folder
from furball_agents.cores import usable_cores
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_agents.tournament.entrants import prepare_entrant
from furball_agents.tournament.errors import EntrantUnavailableError, StillBuildingError, TournamentError
from furball_agents.tournament.records import ChunkResult
from furball_agents.tournament.schedule import Chunk
from furball_agents.tournament.workers.bundle import read_archives, unpack_entrant
from furball_agents.tournament.workers.process import WorkerConfig, WorkerProcess

IDLE_SECONDS = 10.0  # after this long with no task and no build, the runner is taken to be dead
MIN_BUILDERS = 4


class DaskTask(NamedTuple):
    """A chunk to play, for one run of a tournament."""

    run_id: str
    worker: Hashable  # tasks with the same value are played by the same process
    chunk: Chunk
    departed: frozenset[int]  # entrants that have left a contest, whose files can be deleted


def pack_config(config: WorkerConfig) -> bytes:
    """Pack the config without its entrants, on the runner, to be sent to each Dask worker."""
    return pickle.dumps((_versions(), config._replace(entrants={})))


def make_bundle(entrant: Entrant) -> bytes:
    """Pack an entrant and its files, on the runner."""
    return pickle.dumps((entrant, read_archives(entrant)))


def _versions() -> object:
    """What the runner and a Dask worker must share to play the same games."""
    return RULES_VERSION, {name: pilot.version for name, pilot in BUILT_IN_PILOTS.items()}


class _Build(NamedTuple):
    """The unpacking, building and starting of one entrant."""

    problem: Future[str]  # why it cannot play here; empty if it can
    wait_until: float

    def check(self) -> None:
        """Wait for it, and raise unless the entrant can play here now."""
        seconds = max(self.wait_until - time.monotonic(), 0)
        try:
            problem = self.problem.result(min(seconds, threading.TIMEOUT_MAX))
        except TimeoutError as error:
            raise StillBuildingError("a Dask worker is still building an entrant") from error
        if problem:
            raise EntrantUnavailableError(problem)


class _RunWorkspace:
    """One run's files and processes on this Dask worker. Builds have threads apart from Dask's own."""

    def __init__(self, packed_config: bytes) -> None:
        versions, config = pickle.loads(packed_config)
        if versions != _versions():
            raise TournamentError("a Dask worker has another version of Furball, with other rules or pilots")
        self._folder = PrivateFolder()
        self._entrants: dict[int, Entrant] = {}
        self._config = config._replace(entrants=self._entrants)
        self._builders = ThreadPoolExecutor(max(MIN_BUILDERS, usable_cores()))
        self._lock = threading.Lock()  # for the next two
        self._builds: dict[int, _Build] = {}  # by entrant
        self._playing: list[int] = []  # the entrants of the tasks under way
        self._workers: dict[Hashable, WorkerProcess] = {}
        self.active_tasks = 0
        self.idle_timer: threading.Timer | None = None

    def play(self, task: DaskTask, bundles: Sequence[bytes]) -> ChunkResult:
        pairing = task.chunk.pairing
        with self._lock:
            self._playing += pairing
            self._delete(task.departed - set(self._playing))
            builds = [self._build(number, bundle) for number, bundle in zip(pairing, bundles, strict=True)]
        try:
            for build in builds:
                build.check()
            return self._workers.setdefault(task.worker, WorkerProcess(self._config)).play(task.chunk)
        finally:
            with self._lock:
                for number in pairing:
                    self._playing.remove(number)

    def is_building(self) -> bool:
        with self._lock:
            return not all(build.problem.done() for build in self._builds.values())

    def _build(self, number: int, bundle: bytes) -> _Build:
        """An entrant's build, which the first call starts."""
        if number not in self._builds:
            problem = self._builders.submit(
                lambda: self._unpack(number, bundle) or self._build_and_start(number)
            )
            self._builds[number] = _Build(problem, time.monotonic() + self._config.build_wait_seconds)
        return self._builds[number]

    def _delete(self, numbers: frozenset[int]) -> None:
        for number in self._builds.keys() & numbers:
            if self._builds[number].problem.done():
                del self._builds[number]
                self._entrants.pop(number, None)
                delete_folder(self._folder.path / str(number))

    def _unpack(self, number: int, bundle: bytes) -> str:
        """Unpack an entrant's files. Returns the problem, if any."""
        entrant, archives = pickle.loads(bundle)
        try:
            self._entrants[number] = unpack_entrant(entrant, archives, self._folder.path / str(number))
        except OSError as error:
            return f"{entrant.name} cannot be unpacked: {error.strerror}"
        return ""

    def _build_and_start(self, number: int) -> str:
        """Get an entrant ready on this machine, which may lack its tools. Returns the problem, if any."""
        entrant, config = self._entrants[number], self._config
        try:
            if entrant.has_bot:
                prepare_entrant(entrant, config.scenarios, config.limits, skip_trial=True)
        except SandboxUnavailable as error:
            raise SandboxUnavailable(f"on a Dask worker, {error}") from error
        except PilotError as error:
            return " ".join(str(error).split())
        return ""

    def close(self) -> None:
        self._builders.shutdown(wait=False, cancel_futures=True)
        for worker in list(self._workers.values()):
            worker.close()
        self._folder.close()


_workspaces: dict[str, _RunWorkspace] = {}  # by run id
_lock = threading.Lock()


def play(packed_config: bytes, bundles: Sequence[bytes], task: DaskTask) -> ChunkResult:
    """Play a task, given a bundle for each of its two entrants."""
    with _lock:
        workspace = _workspaces[task.run_id] = _workspaces.get(task.run_id) or _RunWorkspace(packed_config)
        workspace.active_tasks += 1
        if workspace.idle_timer:
            workspace.idle_timer.cancel()
    try:
        return workspace.play(task, bundles)
    finally:
        with _lock:
            workspace.active_tasks -= 1
            if not workspace.active_tasks:
                _close_later(workspace, task.run_id)


def _close_later(workspace: _RunWorkspace, run_id: str) -> None:
    workspace.idle_timer = threading.Timer(IDLE_SECONDS, close_run, [run_id, False])
    workspace.idle_timer.daemon = True
    workspace.idle_timer.start()


def close_run(run_id: str, even_if_active: bool = True) -> None:
    """Stop a run's processes and delete its files."""
    with _lock:
        workspace = _workspaces.get(run_id)
        if workspace is None or (workspace.active_tasks and not even_if_active):
            return
        if workspace.is_building() and not even_if_active:
            _close_later(workspace, run_id)
            return
        del _workspaces[run_id]
    workspace.close()
