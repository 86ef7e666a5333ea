"""Starts a worker process, sends it chunks and reads its results. `main.py` is the other end."""

import math
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Protocol, TypeVar

from furball import Scenario
from furball_agents.bots.entrant import Entrant
from furball_agents.bots.limits import BotLimits
from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.records import ChunkResult
from furball_agents.tournament.schedule import Chunk

T = TypeVar("T")

MAX_ATTEMPTS = 3  # at one chunk; if a worker dies this often, the chunk itself must be the cause
EXIT_SECONDS = 5.0
# There is one worker for each core, so BLAS threads within a worker would only compete with the others.
ONE_BLAS_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
NEW_PROCESS_GROUP = 0
if sys.platform == "win32":  # which has no sessions
    NEW_PROCESS_GROUP = subprocess.CREATE_NEW_PROCESS_GROUP


class WorkerConfig(NamedTuple):
    """All that a worker needs to play any chunk of one tournament or contest."""

    seed: int
    scenarios: list[Scenario]
    entrants: Mapping[int, Entrant]  # a contest adds to it, and removes those that are in no chunk under way
    limits: BotLimits
    shared_dice: bool = True  # whether different pairings are given the same pair numbers
    max_chunk_seconds: float = math.inf  # after this, the rest of a chunk with a bot is left unplayed
    build_wait_seconds: float = math.inf  # after this, chunks stop waiting for a build on a Dask worker


NO_GAMES = WorkerConfig(0, [], {}, BotLimits())  # for a process that is only given calls


class ChunkRequest(NamedTuple):
    chunk: Chunk
    new_entrants: dict[int, Entrant]  # those of the chunk that the process has not been sent


class CallRequest(NamedTuple):
    pickled_function: bytes  # so that the process's main thread does the importing


class ErrorReply(NamedTuple):
    message: str


class Worker(Protocol):
    """Plays one chunk at a time, here or on a cluster."""

    def play(self, chunk: Chunk) -> ChunkResult: ...

    def close(self) -> None:
        """Stop the worker, from any thread. A `play` that is under way then fails."""


ListWorkers = Callable[[], Sequence[Worker]]  # gives the current workers, since a cluster's come and go


class WorkerProcess:
    """A worker that is a child process. It starts with its first chunk, and again if it dies.

    The child exits when its input closes, which happens however this process ends. The seed reaches it only
    through that pipe, where entrants cannot see it.
    """

    def __init__(self, config: WorkerConfig = NO_GAMES) -> None:
        self._config = config
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._closed = False
        self._sent: set[int] = set()  # the entrants that the process has

    def play(self, chunk: Chunk) -> ChunkResult:
        entrants = {number: self._config.entrants[number] for number in chunk.pairing}

        def request() -> ChunkRequest:
            new = {number: entrant for number, entrant in entrants.items() if number not in self._sent}
            self._sent.update(new)
            return ChunkRequest(chunk, new)

        names = " against ".join(entrant.name for entrant in entrants.values())
        result: ChunkResult = self._ask(request, f"playing {names}")
        return result

    def call(self, function: Callable[[], T], doing: str) -> T:
        """Call a function in the process, and again if that dies. `doing` describes it for the error."""
        result: T = self._ask(lambda: CallRequest(pickle.dumps(function)), doing)
        return result

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _ask(self, request: Callable[[], object], doing: str) -> Any:
        for _ in range(MAX_ATTEMPTS):
            try:
                reply = self._request(request())
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                status = self._stop()
                self._sent.clear()
                continue
            if isinstance(reply, ErrorReply):
                raise TournamentError(reply.message)
            return reply
        raise TournamentError(f"a worker died {MAX_ATTEMPTS} times {doing}, last with status {status}")

    def _request(self, request: object) -> object:
        """Send a request, and wait for its reply."""
        with self._lock:
            if self._closed:
                raise TournamentError("the tournament was stopped")
            messages = [request] if self._process else [self._config._replace(entrants={}), request]
            process = self._process = self._process or _start()
        assert process.stdin and process.stdout
        process.stdin.write(b"".join(map(pickle.dumps, messages)))
        process.stdin.flush()
        return pickle.load(process.stdout)

    def _stop(self) -> int | None:
        """End the process, if there is one, and return its exit status."""
        with self._lock:
            process, self._process = self._process, None
            if process is None:
                return None
            assert process.stdin and process.stdout
            with suppress(OSError):
                process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(EXIT_SECONDS)
            process.kill()
            process.stdout.close()
            return process.wait()


def _start() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "furball_agents.tournament.workers.main"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | ONE_BLAS_THREAD,
        # Ctrl-C then reaches only the runner, and is never taken for a crash.
        start_new_session=True,
        creationflags=NEW_PROCESS_GROUP,
    )
