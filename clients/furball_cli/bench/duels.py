"""Duels against `pursuit`, flown through the environments as a learner would. Choosing is not timed."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from furball.limits import MAX_STEPS
from furball.rules.record import dtype_of
from furball_agents.encoding.layout import TURN_CHOICES, Climb, Observation, Speed
from furball_agents.encoding.observations import TURNS
from furball_agents.envs.spaces import HEADS, Floats
from furball_cli.bench.timing import Stopwatch, Work

ID = "furball_agents:Furball-v0"
SETTINGS: dict[str, Any] = {"scenario": "duel", "opponent": "pursuit"}
SHARPEST_STEPS = 2  # sharper turns black the pilot out
WARM_UP_STEPS = 30  # by then a batch's matches are at every stage


def chase(observations: Floats) -> NDArray[np.int64]:
    """For each row, turn toward the enemy, match its level and close in, with the guns free."""
    bearings = observations.view(dtype_of(Observation))["enemies"]["place"]["bearing"][:, 0, 0]
    steps = np.rint(bearings * MAX_STEPS).clip(-SHARPEST_STEPS, SHARPEST_STEPS)
    actions = np.zeros((len(observations), len(HEADS)), np.int64)
    actions[:, HEADS.index("turn")] = steps % TURN_CHOICES
    actions[:, HEADS.index("speed")], actions[:, HEADS.index("climb")] = Speed.CLOSE_IN, Climb.TO_TARGET
    return actions


def turns_left(observations: Floats) -> Any:
    squashed = observations.view(dtype_of(Observation))["match"]["turns_left"][:, 0]
    return np.rint(TURNS * squashed / (1 - squashed)).astype(np.int64)


def turns_played(before: Floats, after: Floats) -> int:
    """By the matches' own clocks: a step that starts a match plays none, and a blackout plays several."""
    return int((turns_left(before) - turns_left(after)).clip(0).sum())


def vector_duels(count: int, threads: int = 1) -> Work:
    envs = gymnasium.make_vec(ID, count, threads=threads, **SETTINGS)
    observations, _ = envs.reset(seed=0)

    def work(watch: Stopwatch) -> int:
        nonlocal observations
        before, actions = observations, chase(observations)
        with watch:
            observations, *_ = envs.step(actions)
        return turns_played(before, observations)

    for _ in range(WARM_UP_STEPS):
        work(Stopwatch())
    return work


def single_duels() -> Work:
    env = gymnasium.make(ID, **SETTINGS)
    observation, _ = env.reset(seed=0)

    def work(watch: Stopwatch) -> int:
        nonlocal observation
        before = observation[np.newaxis]
        action = chase(before)[0]
        with watch:
            after, _, ended, _, _ = env.step(action)
            observation = env.reset()[0] if ended else after
        return turns_played(before, after[np.newaxis])

    return work
