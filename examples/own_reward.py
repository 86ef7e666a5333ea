"""A reward and an observation of your own, from the seat's censored view and events."""

import math

import gymnasium
import numpy as np

HP_PER_REWARD = 100
RANGE_SCALE_M = 1000


class Gunnery(gymnasium.Wrapper):
    """Rewards the result and damage to enemies, and observes three numbers about the nearest enemy."""

    def __init__(self, env):
        super().__init__(env)
        self.observation_space = gymnasium.spaces.Box(0.0, 1.0, (3,), np.float32)

    def reset(self, **arguments):
        _, info = self.env.reset(**arguments)
        return observe(self.unwrapped.view()), info

    def step(self, action):
        _, _, terminated, truncated, info = self.env.step(action)
        view = self.unwrapped.view()
        damage = sum(
            event.amount
            for event in self.unwrapped.events()
            if event.kind == "damage" and event.unit == view.seat
        )
        reward = info["reward_terms"]["result"] + damage / HP_PER_REWARD
        return observe(view), reward, terminated, truncated, info


def observe(view):
    """Whether an enemy is spotted, how near it is, and whether it is above."""
    me = view.me
    ranges = [(math.hypot(one.x_m - me.x_m, one.y_m - me.y_m), one.level) for one in view.enemies.values()]
    if not ranges:
        return np.zeros(3, np.float32)
    range_m, level = min(ranges)
    return np.array([1, math.exp(-range_m / RANGE_SCALE_M), level > me.level], np.float32)


if __name__ == "__main__":
    env = Gunnery(gymnasium.make("furball_agents:Furball-v0", scenario="duel", opponent="pursuit"))
    observation, info = env.reset(seed=1)
    terminated = False
    while not terminated:
        action = env.action_space.sample(mask=info["action_mask"])
        observation, reward, terminated, _, info = env.step(action)
        print(observation, reward)
