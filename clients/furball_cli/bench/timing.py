"""Timing workloads on a noisy machine."""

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


# Does a little work, with the stopwatch around the part that counts, and returns the number of steps.
Workload = Callable[[Stopwatch], int]


def steps_per_second(workloads: Mapping[str, Workload], seconds: float) -> dict[str, int]:
    """Return each workload's median rate over several rounds.

    The workloads take turns, so that a slow spell of the machine affects them all alike.
    """
    for work in workloads.values():
        work(Stopwatch())  # compiles, and warms the caches
    rounds = [
        {name: _rate(work, seconds / ROUNDS) for name, work in workloads.items()} for _ in range(ROUNDS)
    ]
    return {name: round(statistics.median(rates[name] for rates in rounds)) for name in workloads}


def _rate(work: Workload, seconds: float) -> float:
    watch, start = Stopwatch(), time.perf_counter()
    steps = work(watch)
    while time.perf_counter() - start < seconds:
        steps += work(watch)
    return steps / watch.seconds
