"""Well-known environments with random actions, timed beside Furball to show the machine's speed."""

import gymnasium
import numpy as np

from furball_cli.bench.timing import Stopwatch, Workload

CARTPOLE_ENVS = 1_024
STEPS = 64  # in one call of a workload


def vector_cartpole() -> Workload:
    """Gymnasium's own numpy CartPole."""
    envs = gymnasium.make_vec("CartPole-v1", CARTPOLE_ENVS, vectorization_mode="vector_entry_point")
    envs.reset(seed=0)
    actions = np.random.default_rng(0).integers(2, size=(STEPS, CARTPOLE_ENVS))

    def work(watch: Stopwatch) -> int:
        with watch:
            for action in actions:
                envs.step(action)
        return actions.size

    return work


def single_cartpole() -> Workload:
    env = gymnasium.make("CartPole-v1")
    env.reset(seed=0)
    actions = np.random.default_rng(0).integers(2, size=STEPS).tolist()

    def work(watch: Stopwatch) -> int:
        with watch:
            for action in actions:
                _, _, terminated, truncated, _ = env.step(action)
                if terminated or truncated:
                    env.reset()
        return STEPS

    return work


def simple_tag() -> Workload:
    """PettingZoo's chase game, from the mpe2 package. A step moves all four of its agents."""
    from mpe2 import simple_tag_v4

    env, random = simple_tag_v4.parallel_env(), np.random.default_rng(0)
    env.reset(seed=0)
    choices = {agent: env.action_space(agent).n for agent in env.agents}

    def work(watch: Stopwatch) -> int:
        actions = {agent: random.integers(count) for agent, count in choices.items()}
        with watch:
            env.step(actions)
            if not env.agents:
                env.reset()
        return 1

    return work
