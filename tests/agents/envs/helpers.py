"""What the environment's tests share."""

from pathlib import Path

import gymnasium
import numpy as np

from furball_agents.encoding.arrays import HEAD_SIZES, HEADS
from furball_agents.encoding.view_encoder import ViewEncoder

# furball_agents filters this warning, but a test's own stricter filter comes first.
V0_NOTICE = ".*Furball-v0 is out of date"
MELEE = str(Path(__file__).with_name("melee.toml"))
DOCS = Path(__file__).parents[3] / "docs/train"
RANDOM_ACTIONS = f"{__file__}:RandomActionPilot"


class RandomActionPilot:
    """Unlike the scripted pilots, it launches missiles."""

    def start(self, seat, seed):
        self.dice, self.adapter = np.random.default_rng(seed), ViewEncoder()

    def order(self, view):
        self.adapter.observe(view)
        speed, turn, *_ = self.dice.integers(HEAD_SIZES)
        return self.adapter.order(action(speed=speed, turn=turn, missile=1))


def make(**arguments):
    return gymnasium.make("furball_agents:Furball-v0", **arguments).unwrapped


def run_snippets(page):
    """Run a page's Python blocks one after another, and return the names that they made."""
    names = {}
    for block in page.split("```python\n")[1:]:
        exec(block.partition("```")[0], names)
    return names


def action(**choices):
    return np.array([choices.get(head, 0) for head in HEADS])


def play(env, seed):
    """Each step of one match of random actions, masked or not."""
    env.action_space.seed(seed)
    env.reset(seed=seed)
    steps = [env.step(env.action_space.sample())]
    while not steps[-1][2]:
        steps.append(env.step(env.action_space.sample()))
    return steps
