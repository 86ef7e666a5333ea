"""Playing one round of whole matches, and turning it into experience for PPO.

No match outlasts its round, so no value is bootstrapped and a checkpoint needs to hold no match.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from furball import Scenario
from furball.rules.enums import NONE, EndReason
from furball_agents.encoding.arrays import CHOICE_COUNT, Doubles, Flags, Floats, Integers
from furball_agents.envs.spaces import weight_array
from furball_agents.sim.batch import MatchBatch
from furball_agents.training.league import SCRIPT_OF, Matchups, SeatController

# Every term is the whole team's, so covering a leader pays as well as a kill.
REWARD_WEIGHTS = weight_array({"result": 1.0, "score": 0.5, "control": 1.0, "damage_dealt": 0.5})
# Reaching the turn limit must cost more than losing, or the policy learns to avoid flak and equal enemies.
TURN_LIMIT_COST = 2.0
DISCOUNT = 0.99
GAE_LAMBDA = 0.85

ActorCritic = Callable[[Floats], tuple[Floats, Floats]]  # from observations to logits and values


class Experience(NamedTuple):
    """A row for each action that the policy in training took."""

    observations: Floats
    masks: Flags
    actions: NDArray[np.int32]
    logits: Floats
    values: Floats
    advantages: Floats


class RolloutStep(NamedTuple):
    """The seats of the policy in training that acted in one step of the batch."""

    rows: NDArray[np.intp]  # in the batch
    cumulative_rewards: Doubles  # before the step
    values: Floats


class Rollout(NamedTuple):
    """One round's experience, and how each of its matches went."""

    experience: Experience
    scores: Doubles  # of the learner's team: 1, 0, or a half for a draw
    steps: Integers  # actions that the policy in training took


def collect_rollout(
    scenarios: Sequence[Scenario], matchups: Matchups, policy: ActorCritic, past_self: ActorCritic
) -> Rollout:
    """Play the matchups to their ends, and keep the experience of the seats that `policy` flies."""
    batch = MatchBatch(scenarios, matchups.scenario_of, SCRIPT_OF[matchups.controllers])
    match_of, arrays = batch.learners["match"], batch.arrays
    is_policy = matchups.controllers[match_of, batch.learners["seat"]] == SeatController.SELF
    steps, columns = [], []
    batch.start(matchups.secrets)
    while len(rows := batch.waiting_rows()):
        own = is_policy[rows]
        own_rows = rows[own]
        observations, masks = arrays.observations[own_rows], arrays.masks[own_rows]
        logits = np.empty((len(rows), CHOICE_COUNT), np.float32)
        logits[own], values = policy(observations)
        if not own.all():
            logits[~own], _ = past_self(arrays.observations[rows[~own]])
        steps.append(RolloutStep(own_rows, _cumulative_rewards(batch.totals[own_rows]), values))
        columns.append(
            (observations, masks, batch.sample_and_advance(rows, logits)[own], logits[own], values)
        )
    final_rewards = _cumulative_rewards(batch.totals) - TURN_LIMIT_COST * _ran_out_of_time(batch)
    advantages = estimate_advantages(steps, final_rewards)
    experience = Experience._make([*map(np.concatenate, zip(*columns, strict=True)), advantages])
    winners = batch.endings()["winner"]
    step_counts = np.bincount(match_of[np.concatenate([step.rows for step in steps])], minlength=len(winners))
    return Rollout(experience, (winners == matchups.team) + (winners == NONE) / 2, step_counts)


def estimate_advantages(steps: Sequence[RolloutStep], final_rewards: Doubles) -> Floats:
    """Generalised advantage estimation (GAE) along each seat's own actions.

    `final_rewards` is each row's cumulative reward at the end of its match. So the last action of a lost
    aircraft is credited with all that its team earns afterwards.
    """
    next_cumulative = final_rewards.copy()
    next_values, next_advantages = np.zeros_like(final_rewards), np.zeros_like(final_rewards)
    advantages = []
    for rows, cumulative, values in reversed(steps):
        rewards = next_cumulative[rows] - cumulative
        td_error = rewards + DISCOUNT * next_values[rows] - values
        advantages.append(td_error + DISCOUNT * GAE_LAMBDA * next_advantages[rows])
        next_cumulative[rows], next_values[rows], next_advantages[rows] = cumulative, values, advantages[-1]
    return np.concatenate(advantages[::-1], dtype=np.float32)


def _cumulative_rewards(totals: Floats) -> Doubles:
    rewards: Doubles = (totals * REWARD_WEIGHTS).sum(axis=1)  # `@` would wake BLAS's threads
    return rewards


def _ran_out_of_time(batch: MatchBatch) -> Flags:
    """For each row, whether its match reached the turn limit, unless it won by keeping its objective."""
    battles, match = batch.battles, batch.learners["match"]
    team = battles["aircraft"]["team"][match, batch.learners["seat"]]
    held_out = (battles["winner"][match] == team) & battles["teams"]["has_objective"][match, team].astype(
        bool
    )
    timed_out: Flags = (battles["reason"][match] == EndReason.TURN_LIMIT) & ~held_out
    return timed_out
