"""The environments of a training run, and who flies with and against the learner in them."""

from collections.abc import Mapping
from typing import Any

from furball import Scenario
from furball_agents.envs.parallel_vector import FurballParallelVectorEnv
from furball_agents.pilots.neural.network import Logits
from furball_agents.pilots.neural.saved_policy import NetworkPolicy
from furball_agents.sim.lineups import LEARNER_PILOT
from furball_agents.training.rollout import ActorCritic
from furball_agents.training.settings import (
    OPPONENTS,
    PAST_SELF,
    REWARDS,
    SELF,
    TEAMMATES,
    TURN_LIMIT,
    TrainingSettings,
)


class PastSelf(NetworkPolicy):
    """A frozen copy of the network in training. Which copy it is changes between rounds."""

    actor_critic: ActorCritic

    def __init__(self) -> None:
        self.__name__ = PAST_SELF

    @property
    def network(self) -> Logits:
        return lambda observations: self.actor_critic(observations)[0]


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
    )
