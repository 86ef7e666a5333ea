"""Divides a batch's matches between threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise

SHARE_STEPS = 512  # the calling thread's share changes by about this part of the batch at a time


class MatchThreads:
    """Plays a range of matches on the calling thread, and one on each of the others.

    Waking a thread takes as long as dozens of matches do, and cores differ in speed from moment to moment.
    So the caller's range grows or shrinks until it finishes last, and need not sleep, in two calls of three.
    """

    def __init__(self, count: int, threads: int) -> None:
        self._count, self._others = count, min(threads, count) - 1
        self._own = count // (self._others + 1)
        self._pool = ThreadPoolExecutor(self._others + 1)  # which starts no thread until it is used

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._count, self._others + 1)

    def run(self, play: Callable[[int, int, int], None], flags: int) -> None:
        """Call `play(first, last, flags)` for ranges that cover the batch, and wait for all of them."""
        count, own = self._count, self._own
        if not self._others:
            play(0, count, flags)
            return
        bounds = [own + (count - own) * n // self._others for n in range(self._others + 1)]
        others = [self._pool.submit(play, first, last, flags) for first, last in pairwise(bounds)]
        try:
            play(0, own, flags)
            was_last = all(other.done() for other in others)
            for other in others:
                other.result()
        except BaseException:
            wait(others)  # or they would still be writing during the next call
            raise
        change = (-1 if was_last else 2) * max(count // SHARE_STEPS, 1)
        self._own = min(max(own + change, 1), count - self._others)

    def close(self) -> None:
        self._pool.shutdown()
