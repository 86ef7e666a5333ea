"""Times `Furball-v0`'s vector environment, in this install or in another.

`furball bench env --against` runs this file with the other install's Python. So beside the stopwatch it
uses only what is documented, and it finds numbers by their places in the observation and the action.
"""

import json
import sys
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from furball_cli.bench.timing import Stopwatch

ID = "furball_agents:Furball-v0"
WARM_UP_STEPS = 30  # by then a batch's matches are at every stage

TURNS_LEFT, NEAREST_ENEMY_BEARING = 21, 48  # in an observation
HALF_SCALE_TURNS, HALF_CIRCLE_STEPS = 20, 6
HEAD_COUNT, SPEED, TURN, CLIMB = 12, 0, 1, 2  # in an action
CLOSE_IN, TURN_CHOICES, TO_TARGET = 6, 13, 1
SHARPEST_STEPS = 2  # sharper turns black the pilot out

Observations = NDArray[np.float32]


def chase(observations: Observations) -> NDArray[np.int64]:
    """Return an action for each observation that turns toward the enemy, matches its level and closes in."""
    steps = np.rint(observations[..., NEAREST_ENEMY_BEARING] * HALF_CIRCLE_STEPS)
    actions = np.zeros((*steps.shape, HEAD_COUNT), np.int64)
    actions[..., TURN] = steps.clip(-SHARPEST_STEPS, SHARPEST_STEPS) % TURN_CHOICES
    actions[..., SPEED], actions[..., CLIMB] = CLOSE_IN, TO_TARGET
    return actions


def turns_left(observations: Observations) -> Any:
    squashed = observations[..., TURNS_LEFT]
    return np.rint(HALF_SCALE_TURNS * squashed / (1 - squashed)).astype(np.int64)


def turns_played(before: Observations, after: Observations) -> Any:
    """Count each match's turns in a step. One that starts a match plays none, and a blackout several."""
    return (turns_left(before) - turns_left(after)).clip(0)


def vector_duels(
    count: int, opponent: str = "pursuit", threads: int = 1, unit: str = "turns"
) -> Callable[[Stopwatch], int]:
    """Step a vector environment of duels, and count "turns" or "agent steps". Choosing is not timed."""
    envs = gymnasium.make_vec(ID, count, scenario="duel", opponent=opponent, threads=threads)
    observations, _ = envs.reset(seed=0)

    def work(watch: Stopwatch) -> int:
        nonlocal observations
        before, actions = observations, chase(observations)
        with watch:
            observations, *_ = envs.step(actions)
        turns = turns_played(before, observations)
        return int(turns.sum() if unit == "turns" else np.count_nonzero(turns))

    for _ in range(WARM_UP_STEPS):
        work(Stopwatch())
    return work


def serve() -> None:
    """For each line of arguments and seconds, run `vector_duels` that long. Print its count and its time."""
    workloads = {}
    for line in sys.stdin:
        arguments, seconds = json.loads(line)
        if line not in workloads:
            workloads[line] = vector_duels(**arguments)
        watch = Stopwatch()
        steps = workloads[line](watch)
        while watch.seconds < seconds:
            steps += workloads[line](watch)
        print(json.dumps([steps, watch.seconds]), flush=True)


if __name__ == "__main__":
    serve()
