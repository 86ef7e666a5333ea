"""One round of whole matches, as experience to learn from.

No match outlives its round, so nothing is bootstrapped and a checkpoint needs no battles.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from furball import Scenario
from furball.rules.codes import NONE
from furball_agents.envs.spaces import Floats, weigh_terms
from furball_agents.sim.batch import Wave
from furball_agents.training.league import SCRIPT_OF, Fixtures, Flier, Numbers

# Every term is the whole team's, so covering a leader pays as well as a kill.
REWARD_WEIGHTS = weigh_terms({"result": 1.0, "score": 0.5, "control": 1.0, "damage_dealt": 0.5})
# Running out the clock must cost more than dying, or it learns to keep away from flak and from its equals.
TURN_LIMIT_COST = 2.0
DISCOUNT = 0.99
GAE_LAMBDA = 0.85

Judge = Callable[[Floats], tuple[Floats, Floats]]  # observations to logits and values


class Experience(NamedTuple):
    """A row for each order that the learner gave."""

    observations: Floats
    masks: NDArray[np.bool_]
    actions: NDArray[np.int32]
    logits: Floats
    values: Floats
    advantages: Floats


class Moment(NamedTuple):
    """The learner's seats that were called together, numbered across matches."""

    seats: Numbers
    earned: NDArray[np.float64]  # each seat's reward so far
    values: Floats


class Round(NamedTuple):
    experience: Experience
    scores: NDArray[np.float64]  # of the learner's team, for each match
    steps: Numbers  # for each match


def play_round(scenarios: Sequence[Scenario], fixtures: Fixtures, learner: Judge, past_self: Judge) -> Round:
    wave = Wave(scenarios, fixtures.scenario_of, SCRIPT_OF[fixtures.fliers], fixtures.secrets)
    matches, width = fixtures.fliers.shape
    fliers, totals = fixtures.fliers.reshape(-1), wave.totals.reshape(matches * width, -1)
    moments, rows = [], []
    while len(wave.calls):
        seats = wave.calls["match"].astype(np.int64) * width + wave.calls["seat"]
        own = fliers[seats] == Flier.SELF
        observations, masks = wave.observations[own], wave.masks[own]
        logits = np.empty(wave.masks.shape, np.float32)
        logits[own], values = learner(observations)
        if not own.all():
            logits[~own], _ = past_self(wave.observations[~own])
        moments.append(Moment(seats[own], _earned(totals[seats[own]]), values))
        rows.append((observations, masks, wave.answer(logits)[own], logits[own], values))
    winners, late = wave.endings()["winner"], wave.ran_out_of_time().reshape(-1)
    advantages = estimate_advantages(moments, _earned(totals) - TURN_LIMIT_COST * late)
    experience = Experience._make([*map(np.concatenate, zip(*rows, strict=True)), advantages])
    steps = np.bincount(np.concatenate([moment.seats for moment in moments]) // width, minlength=matches)
    return Round(experience, (winners == fixtures.team) + (winners == NONE) / 2, steps)


def estimate_advantages(moments: Sequence[Moment], finally_earned: NDArray[np.float64]) -> Floats:
    """GAE along each seat's own orders. Its last is paid all that its team earns until the match ends."""
    next_earned = finally_earned.copy()
    next_value, next_advantage = np.zeros_like(next_earned), np.zeros_like(next_earned)
    advantages = []
    for seats, earned, values in reversed(moments):
        surprise = next_earned[seats] - earned + DISCOUNT * next_value[seats] - values
        advantages.append(surprise + DISCOUNT * GAE_LAMBDA * next_advantage[seats])
        next_earned[seats], next_value[seats], next_advantage[seats] = earned, values, advantages[-1]
    return np.concatenate(advantages[::-1], dtype=np.float32)


def _earned(totals: Floats) -> NDArray[np.float64]:
    earned: NDArray[np.float64] = (totals * REWARD_WEIGHTS).sum(axis=1)  # `@` would wake BLAS's threads
    return earned
