"""Starts a worker process, sends it chunks and reads its results. `main.py` is the other end."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol

from furball import Scenario
from furball_agents.bots.entrant import Entrant
from furball_agents.bots.limits import BotLimits
from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.records import ChunkResult
from furball_agents.tournament.schedule import Chunk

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
    """All that a worker needs to play any chunk of one tournament."""

    seed: int
    scenarios: list[Scenario]
    entrants: dict[int, Entrant]
    limits: BotLimits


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

    def __init__(self, config: WorkerConfig) -> None:
        self._config = config
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._closed = False

    def play(self, chunk: Chunk) -> ChunkResult:
        for _ in range(MAX_ATTEMPTS):
            try:
                reply = self._request(chunk)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                status = self._stop()
                continue
            if isinstance(reply, str):
                raise TournamentError(reply)
            return reply
        names = " against ".join(self._config.entrants[number].name for number in chunk.pairing)
        raise TournamentError(
            f"a worker died {MAX_ATTEMPTS} times playing {names}, last with status {status}"
        )

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _request(self, chunk: Chunk) -> ChunkResult | str:
        """Send a chunk, and wait for its result or an error message."""
        with self._lock:
            if self._closed:
                raise TournamentError("the tournament was stopped")
            messages = [chunk] if self._process else [self._config, chunk]
            process = self._process = self._process or _start()
        assert process.stdin and process.stdout
        process.stdin.write(b"".join(map(pickle.dumps, messages)))
        process.stdin.flush()
        reply: ChunkResult | str = pickle.load(process.stdout)
        return reply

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
