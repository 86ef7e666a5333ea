"""Timing on a noisy machine."""

import statistics
import time
from collections.abc import Callable, Mapping

import gymnasium
import numpy as np

Work = Callable[[], int]  # does a little, and says how many steps that was

ROUNDS = 9
CARTPOLE_ENVS = 1_024


def steps_per_second(works: Mapping[str, Work], seconds: float) -> dict[str, float]:
    """The median of several rounds. The works take turns, so that a slow spell hits them all alike."""
    for work in works.values():
        work()  # compiles, and warms the caches
    rounds = [{name: _rate(work, seconds / ROUNDS) for name, work in works.items()} for _ in range(ROUNDS)]
    return {name: statistics.median(rates[name] for rates in rounds) for name in works}


def _rate(work: Work, seconds: float) -> float:
    start, steps = time.perf_counter(), work()
    while time.perf_counter() - start < seconds:
        steps += work()
    return steps / (time.perf_counter() - start)


def vector_cartpole() -> Work:
    """Gymnasium's own numpy CartPole, the yardstick for this machine."""
    envs = gymnasium.make_vec("CartPole-v1", CARTPOLE_ENVS, vectorization_mode="vector_entry_point")
    envs.reset(seed=0)
    actions = np.random.default_rng(0).integers(2, size=(64, CARTPOLE_ENVS))

    def work() -> int:
        for action in actions:
            envs.step(action)
        return actions.size

    return work
