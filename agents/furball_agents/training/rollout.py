"""Playing whole matches, and turning them into experience for PPO.

No match outlasts its round, so no value is bootstrapped and a checkpoint needs to hold no match.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from furball import Scenario
from furball.convert.from_scenario import load_start
from furball.rules.enums import EndReason
from furball_agents.encoding.arrays import HEADS, Doubles, Flags, Floats, sample_actions
from furball_agents.envs.parallel_vector import FurballParallelVectorEnv
from furball_agents.sim.seating import LEARNER
from furball_agents.training.settings import REWARDS, SELF, TURN_LIMIT, PpoSettings, TrainingSettings

FIRST_SEED = 2**62  # far from the seeds on which pilots are evaluated

ActorCritic = Callable[[Floats], tuple[Floats, Floats]]  # from observations to logits and values


class Experience(NamedTuple):
    """A row for each action that the policy in training took."""

    observations: Floats
    masks: Flags
    actions: NDArray[np.integer]
    logits: Floats
    values: Floats
    advantages: Floats
    scores: Floats  # of the seat's team, at the end of the match
    is_even: Flags  # the enemy was the same policy, if there was one. Only these teach the result head
    team_sizes: Floats  # how many aircraft the seat's team began with
    is_taught: Flags  # `logits` are a teacher's, which the learner is to copy whatever the rewards


class RolloutStep(NamedTuple):
    """The seats that acted in one step of the environment."""

    rows: NDArray[np.intp]  # among all its matches' seats
    cumulative_rewards: Doubles  # before the step
    values: Floats


class Rollout(NamedTuple):
    """The experience of some matches, and how each went."""

    experience: Experience
    scores: Doubles  # of the first learner's team: 1, 0, or a half for a draw
    opponents: NDArray[np.str_]  # that learner's, or "" if no enemy flies


def collect_rollout(
    env: FurballParallelVectorEnv,
    scenario: Scenario,
    matches: int,
    policy: ActorCritic,
    settings: TrainingSettings,
    rng: np.random.Generator,
) -> Rollout:
    """Play so many matches to their ends, with `policy` in every learner's seat."""
    seed, is_played = FIRST_SEED + int(rng.integers(FIRST_SEED // 2)), np.arange(env.num_envs) < matches
    observations, infos = env.reset(seed=seed, options={"reset_mask": is_played})
    shape, teams = (env.num_envs, env.num_seats), infos["team"]
    actions, cumulative = np.zeros((*shape, len(HEADS)), np.int64), np.zeros(shape)
    results = {name: np.zeros(shape) for name in ("outcome", "opponent")} | {"reason": np.zeros(shape[0])}
    steps, columns = [], []
    while len(rows := np.flatnonzero(infos["owes_order"])):
        seen, masks = _flat(observations)[rows], _flat(infos["action_mask"])[rows]
        logits, values = policy(seen)
        chosen = _flat(actions)[rows] = sample_actions(
            logits, masks, rng.integers(2**63, size=len(rows)), rows
        )
        steps.append(RolloutStep(rows, cumulative.ravel()[rows], values))
        columns.append((seen, masks, chosen, logits, values))
        observations, rewards, _, _, infos = env.step(actions)
        cumulative += rewards
        for name, totals in results.items():
            totals += infos["result"][name]  # which is zero but on the step that ends a match
    has_objective = load_start(scenario)[2]["teams"]["has_objective"][0].astype(bool)
    held_out = (results["outcome"] > 0) & has_objective[teams]
    ran_out = (results["reason"] == EndReason.TURN_LIMIT)[:, None] & ~held_out
    cumulative += (REWARDS | settings.rewards)[TURN_LIMIT] * ran_out
    advantages = estimate_advantages(steps, cumulative.ravel(), settings.ppo)
    scores, acted = (results["outcome"] + 1) / 2, np.concatenate([step.rows for step in steps])
    endings = scores.ravel()[acted].astype(np.float32), results["opponent"].ravel()[acted] <= LEARNER
    team_sizes = np.array([len(team.seats) for team in scenario.teams], np.float32)[teams.ravel()[acted]]
    by_step = map(np.concatenate, zip(*columns, strict=True))
    experience = Experience._make([*by_step, advantages, *endings, team_sizes, np.zeros(len(acted), bool)])
    names = np.array([SELF, *env.pilot_names[1:], ""])
    return Rollout(
        experience,
        scores[:matches, 0],
        names[results["opponent"][:matches, 0].astype(int)],
    )


def estimate_advantages(
    steps: Sequence[RolloutStep], final_rewards: Doubles, settings: PpoSettings
) -> Floats:
    """Generalised advantage estimation (GAE) along each seat's own actions.

    `final_rewards` is each row's cumulative reward at the end of its match. So the last action of a lost
    aircraft is credited with all that its team earns afterwards.
    """
    next_cumulative = final_rewards.copy()
    next_values, next_advantages = np.zeros_like(final_rewards), np.zeros_like(final_rewards)
    advantages = []
    for rows, cumulative, values in reversed(steps):
        rewards = next_cumulative[rows] - cumulative
        td_error = rewards + settings.discount * next_values[rows] - values
        advantages.append(td_error + settings.discount * settings.gae_lambda * next_advantages[rows])
        next_cumulative[rows], next_values[rows], next_advantages[rows] = cumulative, values, advantages[-1]
    return np.concatenate(advantages[::-1], dtype=np.float32)


def join_rollouts(parts: Sequence[Rollout]) -> Rollout:
    experiences, scores, opponents = zip(*parts, strict=True)
    return Rollout(join_experience(experiences), np.concatenate(scores), np.concatenate(opponents))


def join_experience(parts: Sequence[Experience]) -> Experience:
    return parts[0] if len(parts) == 1 else Experience._make(map(np.concatenate, zip(*parts, strict=True)))


def _flat(array: NDArray[Any]) -> NDArray[Any]:
    """Return a view of an environment's array, with a row for each seat of each match."""
    return array.reshape(-1, array.shape[-1])
