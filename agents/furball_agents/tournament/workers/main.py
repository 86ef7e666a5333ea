"""The program of a worker process: it reads a WorkerConfig, and then answers each request."""

import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from contextlib import ExitStack, closing
from functools import cache
from typing import IO, TYPE_CHECKING, Any

from furball import FurballError
from furball_agents.bots.protocol import detach_stdio
from furball_agents.tournament.workers.process import CallRequest, ErrorReply

if TYPE_CHECKING:
    from furball_agents.tournament.workers.chunk_runner import ChunkRunner

GRACE_SECONDS = 3.0  # to stop its bots properly before it exits regardless


def main() -> None:
    requests, replies = detach_stdio()
    waiting: queue.SimpleQueue[Any] = queue.SimpleQueue()
    config = pickle.load(requests)
    cleanup = ExitStack()
    signal.signal(signal.SIGTERM, lambda *_: _exit_now(cleanup))
    threading.Thread(target=_read_requests, args=(requests, waiting), daemon=True).start()

    @cache
    def runner() -> "ChunkRunner":
        # Loading numba takes a while. By now it can be interrupted, and a call may not need it at all.
        from furball_agents.tournament.workers.chunk_runner import ChunkRunner

        return cleanup.enter_context(closing(ChunkRunner(config)))

    with cleanup:
        while True:
            request = waiting.get()
            try:
                if isinstance(request, CallRequest):
                    reply = pickle.loads(request.pickled_function)()
                else:
                    reply = runner().play(*request)
            except FurballError as error:
                reply = ErrorReply(str(error))
            replies.write(pickle.dumps(reply))
            replies.flush()


def _exit_now(cleanup: ExitStack) -> None:
    """Clean up and exit without raising: a compiler callback would swallow the exception, and then fail."""
    try:
        cleanup.close()
    finally:
        os._exit(0)


def _read_requests(requests: IO[bytes], waiting: "queue.SimpleQueue[Any]") -> None:
    """Queue requests until the runner finishes or dies, then interrupt the main thread, even mid-game."""
    try:
        while True:
            waiting.put(pickle.load(requests))
    finally:
        if sys.platform != "win32":  # where no thread can be signalled, and there are no bots to stop
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
            time.sleep(GRACE_SECONDS)
        os._exit(1)


if __name__ == "__main__":
    try:
        main()
    except (EOFError, BrokenPipeError):
        os._exit(0)  # the reading thread would hold up an ordinary exit
    except Exception:
        traceback.print_exc()
        os._exit(1)
