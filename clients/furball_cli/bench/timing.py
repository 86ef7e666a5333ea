"""Timing on a noisy machine."""

import statistics
import time
from collections.abc import Callable, Mapping

ROUNDS = 9


class Stopwatch:
    """Adds up the time spent inside its `with` blocks."""

    seconds = 0.0

    def __enter__(self) -> None:
        self._start = time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self.seconds += time.perf_counter() - self._start


Work = Callable[[Stopwatch], int]  # does a little, times what counts, and says how many steps that was


def steps_per_second(works: Mapping[str, Work], seconds: float) -> dict[str, int]:
    """The median of several rounds. The works take turns, so that a slow spell hits them all alike."""
    for work in works.values():
        work(Stopwatch())  # compiles, and warms the caches
    rounds = [{name: _rate(work, seconds / ROUNDS) for name, work in works.items()} for _ in range(ROUNDS)]
    return {name: round(statistics.median(rates[name] for rates in rounds)) for name in works}


def _rate(work: Work, seconds: float) -> float:
    watch, start = Stopwatch(), time.perf_counter()
    steps = work(watch)
    while time.perf_counter() - start < seconds:
        steps += work(watch)
    return steps / watch.seconds
