"""A worker process: it reads a commission and then chunks, and answers each chunk."""

import os
import pickle
import queue
import signal
import threading
import time
import traceback
from contextlib import ExitStack
from typing import IO, Any

from furball import FurballError

GRACE_SECONDS = 3.0  # for stopping its bots in good order


def main() -> None:
    orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # nothing else may write among the answers
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    commission = pickle.load(orders)
    belongings = ExitStack()
    signal.signal(signal.SIGTERM, lambda *_: _leave(belongings))
    threading.Thread(target=_listen, args=(orders, inbox), daemon=True).start()

    from furball_agents.tournament.playing import Player

    with belongings:
        player = belongings.enter_context(Player(commission))
        while True:
            try:
                answer: object = player.play(inbox.get())
            except FurballError as error:
                answer = str(error)
            answers.write(pickle.dumps(answer))
            answers.flush()


def _leave(belongings: ExitStack) -> None:
    """It raises nothing: a callback of the compiler would swallow the exception, and then fail."""
    try:
        belongings.close()
    finally:
        os._exit(0)


def _listen(orders: IO[bytes], inbox: "queue.SimpleQueue[Any]") -> None:
    """The input closes when the runner is done or dead, and that interrupts even a game under way."""
    try:
        while True:
            inbox.put(pickle.load(orders))
    finally:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os._exit(1)


if __name__ == "__main__":
    try:
        main()
    except (EOFError, BrokenPipeError):
        os._exit(0)  # the listening thread would hold up an ordinary exit
    except Exception:
        traceback.print_exc()
        os._exit(1)
