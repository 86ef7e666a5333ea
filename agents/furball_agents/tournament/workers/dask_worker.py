"""What runs on a Dask worker: unpacks and builds the entrants, and keeps a worker process for each thread.

Games are not played on Dask's own threads, because those would share the core's scratch records.
"""

import pickle
import threading
from collections.abc import Hashable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from furball import RULES_VERSION, PilotError
from furball_agents.bots.build import build_entrant
from furball_agents.bots.entrant import path_under
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.records import ChunkResult
from furball_agents.tournament.schedule import Chunk
from furball_agents.tournament.workers.process import WorkerConfig, WorkerProcess

IDLE_SECONDS = 10.0  # after this long with no task, the runner is taken to be dead
MAX_BUNDLE_MIB = 512


class DaskTask(NamedTuple):
    """A chunk to play, for one run of a tournament."""

    run_id: str
    worker: Hashable  # tasks with the same value are played by the same process
    chunk: Chunk


def make_bundle(config: WorkerConfig) -> bytes:
    """Pack the config and the entrants' files, on the runner, to be sent to each Dask worker."""
    paths = {path for entrant in config.entrants.values() for path in entrant.files}
    if sum(path.stat().st_size for path in paths) > MAX_BUNDLE_MIB * 2**20:
        raise TournamentError(f"the entrants' files are over {MAX_BUNDLE_MIB} MiB, the limit for a cluster")
    files = [(path, path.stat().st_mode, path.read_bytes()) for path in paths]
    return pickle.dumps((_versions(), config, files))


def _versions() -> object:
    """What the runner and a Dask worker must share to play the same games."""
    return RULES_VERSION, {name: pilot.version for name, pilot in BUILT_IN_PILOTS.items()}


class _RunWorkspace:
    """One run's files and processes on this Dask worker."""

    def __init__(self, bundle: bytes) -> None:
        versions, config, files = pickle.loads(bundle)
        if versions != _versions():
            raise TournamentError("a Dask worker has another version of Furball, with other rules or pilots")
        self._folder = TemporaryDirectory(prefix="furball-", ignore_cleanup_errors=True)
        root = Path(self._folder.name)
        for path, mode, contents in files:
            copy = path_under(root, path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(contents)
            copy.chmod(mode)
        entrants = {number: entrant.relocated(root) for number, entrant in config.entrants.items()}
        self._config = WorkerConfig(config.seed, config.scenarios, entrants, config.limits)
        self._unbuilt, self._build_lock = dict(entrants), threading.Lock()
        self._workers: dict[Hashable, WorkerProcess] = {}
        self.active_tasks = 0
        self.idle_timer: threading.Timer | None = None

    def play(self, task: DaskTask) -> ChunkResult:
        with self._build_lock:
            for number in self._unbuilt.keys() & set(task.chunk.pairing):
                try:
                    build_entrant(self._unbuilt[number], self._config.limits)
                except PilotError as error:
                    raise TournamentError(f"on a Dask worker, {' '.join(str(error).split())}") from error
                del self._unbuilt[number]
        return self._workers.setdefault(task.worker, WorkerProcess(self._config)).play(task.chunk)

    def close(self) -> None:
        for worker in list(self._workers.values()):
            worker.close()
        self._folder.cleanup()


_workspaces: dict[str, _RunWorkspace] = {}  # by run id
_lock = threading.Lock()


def play(bundle: bytes, task: DaskTask) -> ChunkResult:
    """Play a task. The first of a run unpacks the bundle."""
    with _lock:
        workspace = _workspaces[task.run_id] = _workspaces.get(task.run_id) or _RunWorkspace(bundle)
        workspace.active_tasks += 1
        if workspace.idle_timer:
            workspace.idle_timer.cancel()
    try:
        return workspace.play(task)
    finally:
        with _lock:
            workspace.active_tasks -= 1
            if not workspace.active_tasks:
                workspace.idle_timer = threading.Timer(IDLE_SECONDS, close_run, [task.run_id, False])
                workspace.idle_timer.daemon = True
                workspace.idle_timer.start()


def close_run(run_id: str, even_if_active: bool = True) -> None:
    """Stop a run's processes and delete its files."""
    with _lock:
        workspace = _workspaces.get(run_id)
        if workspace is None or (workspace.active_tasks and not even_if_active):
            return
        del _workspaces[run_id]
    workspace.close()
