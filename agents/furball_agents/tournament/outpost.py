"""A tournament's presence on one Dask worker: the entrants' files, and a worker process for each thread.

Games are not played in Dask's own threads, which would share the core's scratch records.
"""

import pickle
import threading
from collections.abc import Hashable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from furball import RULES_VERSION, PilotError
from furball_agents.bots.building import build_entrant
from furball_agents.bots.entrants import rerooted
from furball_agents.pilots.spec import BUILTIN_VERSIONS
from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.records import Commission, Played
from furball_agents.tournament.schedule import Chunk
from furball_agents.tournament.workers import WorkerProcess

IDLE_SECONDS = 10.0  # with nothing to play for this long, the runner is taken to be dead
MAX_SHIPMENT_MIB = 512


class Errand(NamedTuple):
    run: str
    worker: Hashable
    chunk: Chunk


def ship(commission: Commission) -> bytes:
    paths = {path for entrant in commission.entrants.values() for path in entrant.files}
    if sum(path.stat().st_size for path in paths) > MAX_SHIPMENT_MIB * 2**20:
        raise TournamentError(f"the entrants' files are over {MAX_SHIPMENT_MIB} MiB, the limit for a cluster")
    files = [(path, path.stat().st_mode, path.read_bytes()) for path in paths]
    return pickle.dumps(((RULES_VERSION, BUILTIN_VERSIONS), commission, files))


class _Outpost:
    def __init__(self, shipment: bytes) -> None:
        version, commission, files = pickle.loads(shipment)
        if version != (RULES_VERSION, BUILTIN_VERSIONS):
            raise TournamentError("a Dask worker has another version of Furball, with other rules or pilots")
        self._folder = TemporaryDirectory(prefix="furball-", ignore_cleanup_errors=True)
        root = Path(self._folder.name)
        for path, mode, contents in files:
            copy = rerooted(path, root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(contents)
            copy.chmod(mode)
        entrants = {number: entrant.under(root) for number, entrant in commission.entrants.items()}
        self._commission: Commission = commission._replace(entrants=entrants)
        self._unbuilt, self._building = dict(entrants), threading.Lock()
        self._workers: dict[Hashable, WorkerProcess] = {}
        self.playing = 0
        self.reaper: threading.Timer | None = None

    def play(self, errand: Errand) -> Played:
        with self._building:
            for number in self._unbuilt.keys() & set(errand.chunk.pairing):
                try:
                    build_entrant(self._unbuilt[number], self._commission.limits)
                except PilotError as error:
                    raise TournamentError(f"on a Dask worker, {' '.join(str(error).split())}") from error
                del self._unbuilt[number]
        return self._workers.setdefault(errand.worker, WorkerProcess(self._commission)).play(errand.chunk)

    def close(self) -> None:
        for worker in list(self._workers.values()):
            worker.close()
        self._folder.cleanup()


_outposts: dict[str, _Outpost] = {}
_lock = threading.Lock()


def play(shipment: bytes, errand: Errand) -> Played:
    with _lock:
        outpost = _outposts[errand.run] = _outposts.get(errand.run) or _Outpost(shipment)
        outpost.playing += 1
        if outpost.reaper:
            outpost.reaper.cancel()
    try:
        return outpost.play(errand)
    finally:
        with _lock:
            outpost.playing -= 1
            if not outpost.playing:
                outpost.reaper = threading.Timer(IDLE_SECONDS, leave, [errand.run, False])
                outpost.reaper.daemon = True
                outpost.reaper.start()


def leave(run: str, even_if_playing: bool = True) -> None:
    with _lock:
        outpost = _outposts.get(run)
        if outpost is None or (outpost.playing and not even_if_playing):
            return
        del _outposts[run]
    outpost.close()
