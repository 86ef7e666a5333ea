"""The environments of a training run, and who flies with and against the learner in them."""

import math
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from furball import Scenario
from furball_agents.blas import one_blas_thread
from furball_agents.encoding.arrays import Floats
from furball_agents.envs.parallel_vector import FurballParallelVectorEnv
from furball_agents.pilots.neural.saved_policy import NetworkPolicy
from furball_agents.sim.lineups import LEARNER_PILOT
from furball_agents.training.rollout import ActorCritic, Rollout, collect_rollout, join_rollouts
from furball_agents.training.settings import (
    COMMANDS,
    OPPONENTS,
    PAST_SELF,
    REWARDS,
    SELF,
    TEAMMATES,
    TURN_LIMIT,
    TrainingSettings,
)

FEWEST_STEPS_PER_SEAT = 4.0  # where matches are shorter still, so are rounds
FEWEST_STEPS_PER_ENV = 5_000  # in a round. With fewer, the threads would mostly wait for Python's lock


@dataclass
class FrozenNetwork:
    has_radio: bool
    actor_critic: ActorCritic = field(init=False)

    def __call__(self, observations: Floats) -> Floats:
        return self.actor_critic(observations)[0]


class PastSelf(NetworkPolicy):
    """A frozen copy of the network in training. Which copy it is changes between rounds."""

    def __init__(self, has_radio: bool) -> None:
        self.__name__, self._network = PAST_SELF, FrozenNetwork(has_radio)

    @property
    def network(self) -> FrozenNetwork:
        return self._network


class League:
    """Plays each round's matches. Every scenario has one or more environments, which threads share out."""

    def __init__(
        self, settings: TrainingSettings, scenarios: Mapping[str, Scenario], radio: bool, threads: int
    ) -> None:
        self._settings, self._scenarios, self._past_self = settings, scenarios, PastSelf(radio)
        workers = min(threads, max(1, settings.ppo.round_steps // FEWEST_STEPS_PER_ENV))
        self._workers = ThreadPoolExecutor(workers)
        self._envs = dict[str, list[FurballParallelVectorEnv]]()
        for name, scenario in self._scenarios.items():
            steps, seats_per_team = settings.round_steps_of(name), max(len(t.seats) for t in scenario.teams)
            count = max(1, round(workers * steps / settings.ppo.round_steps))
            matches = math.ceil(steps / count / FEWEST_STEPS_PER_SEAT / math.sqrt(seats_per_team))
            self._envs[name] = [
                league_env(scenario, matches, settings, self._past_self, threads // workers)
                for _ in range(count)
            ]

    def play(
        self, counts: Mapping[str, int], policy: ActorCritic, past_self: ActorCritic, rng: np.random.Generator
    ) -> dict[str, Rollout]:
        """Play about so many matches of each scenario. The order in which threads run changes nothing."""
        self._past_self.network.actor_critic = past_self

        def play_in(name: str, env: FurballParallelVectorEnv, own_rng: np.random.Generator) -> Rollout:
            matches = min(max(1, counts[name] // len(self._envs[name])), env.num_envs)
            return collect_rollout(env, self._scenarios[name], matches, policy, self._settings, own_rng)

        with one_blas_thread():
            playing = {
                name: [self._workers.submit(play_in, name, env, *rng.spawn(1)) for env in envs]
                for name, envs in self._envs.items()
            }
            return {name: join_rollouts([one.result() for one in parts]) for name, parts in playing.items()}

    def close(self) -> None:
        self._workers.shutdown(cancel_futures=True)
        for envs in self._envs.values():
            for env in envs:
                env.close()


def league_env(
    scenario: Scenario, matches: int, settings: TrainingSettings, past_self: PastSelf, threads: int
) -> FurballParallelVectorEnv:
    """Make an environment in which the learner takes a random seat of each match."""
    own: dict[str, Any] = {SELF: LEARNER_PILOT.name, PAST_SELF: past_self}

    def pool(weights: Mapping[str, float]) -> list[tuple[Any, float]]:
        return [(own.get(spec, spec), weight) for spec, weight in weights.items()]

    return FurballParallelVectorEnv(
        matches,
        scenario,
        threads=threads,
        opponent=pool(settings.opponents or OPPONENTS),
        teammate=pool(settings.teammates or TEAMMATES),
        reward_weights={
            term: weight for term, weight in (REWARDS | settings.rewards).items() if term != TURN_LIMIT
        },
        autoreset_mode="disabled",
        copy=False,
        commands=(settings.commands or COMMANDS) if past_self.obeys_commands else None,
    )
