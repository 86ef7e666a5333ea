"""Worker processes, seen from the side that gives them chunks."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Protocol

from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.records import Commission, Played
from furball_agents.tournament.schedule import Chunk

MOST_DEATHS = 3  # on one chunk; then it is the chunk that kills them
EXIT_SECONDS = 5.0
# Each worker has one core. A pool of BLAS threads in each would only fight over them.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class Worker(Protocol):
    def play(self, chunk: Chunk) -> Played: ...

    def close(self) -> None:
        """From any thread. A `play` under way then fails."""


RollCall = Callable[[], Sequence[Worker]]  # the workers there are now; a cluster's come and go


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class WorkerProcess:
    """Starts with its first chunk, and again if it dies. It exits when its input closes, as it does
    however this process ends. The seed reaches it by that pipe alone, out of the entrants' sight.
    """

    def __init__(self, commission: Commission) -> None:
        self._commission = commission
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._closed = False

    def play(self, chunk: Chunk) -> Played:
        for _ in range(MOST_DEATHS):
            try:
                answer = self._ask(chunk)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                status = self._stop()
                continue
            if isinstance(answer, str):
                raise TournamentError(answer)
            return answer
        names = " against ".join(self._commission.entrants[number].name for number in chunk.pairing)
        raise TournamentError(f"a worker died {MOST_DEATHS} times playing {names}, last with status {status}")

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _ask(self, chunk: Chunk) -> Played | str:
        with self._lock:
            if self._closed:
                raise TournamentError("the tournament was stopped")
            messages = [chunk] if self._process else [self._commission, chunk]
            process = self._process = self._process or _start()
        assert process.stdin and process.stdout
        process.stdin.write(b"".join(map(pickle.dumps, messages)))
        process.stdin.flush()
        answer: Played | str = pickle.load(process.stdout)
        return answer

    def _stop(self) -> int | None:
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
    """In its own session, so that Ctrl-C reaches the runner alone and is never taken for a crash."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "furball_agents.tournament.worker_main"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | ONE_THREAD,
        start_new_session=True,
    )
