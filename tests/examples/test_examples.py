import asyncio
import math
import re
import runpy
from pathlib import Path

import gymnasium
import pytest

from furball_agents.encoding.layout import SpeedChoice
from furball_server import Settings, running
from tests.agents.envs.helpers import action

EXAMPLES = Path(__file__).parents[2] / "examples"
ID = "furball_agents:Furball-v0"


def chase(view):
    """Turn toward the enemy and close in at its level."""
    me, enemy = view.me, view.enemies.get("red-1", view.me)
    facing = round(math.degrees(math.atan2(enemy.x_m - me.x_m, enemy.y_m - me.y_m)) / 30)
    steps = (facing - me.facing + 6) % 12 - 6
    return action(turn=steps % 13, speed=SpeedChoice.CLOSE_IN, climb=1)


def test_a_reward_of_ones_own_adds_up_to_the_damage_in_the_replay(capsys):
    env, dealt = runpy.run_path(str(EXAMPLES / "own_reward.py"), run_name="__main__")["env"], 0
    assert capsys.readouterr().out
    for seed in range(8):
        env.reset(seed=seed)
        paid, ended = 0, False
        while not ended:
            observation, reward, ended, _, info = env.step(chase(env.unwrapped.view()))
            assert observation in env.observation_space
            paid += reward - info["reward_terms"]["result"]
        events = [event for view in env.unwrapped.replay().views("blue") for event in view.events]
        damage = sum(event.amount for event in events if event.kind == "damage" and event.target == "red-1")
        assert paid == pytest.approx(damage / 100)
        dealt += damage
    assert dealt > 0


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return runpy.run_path(str(EXAMPLES / "maskable_ppo.py"))


@pytest.mark.torch
async def test_a_model_trained_by_maskable_ppo_flies_a_hosted_match(example, capsys):
    await asyncio.to_thread(example["train"], steps=1)
    async with running(Settings(port=0, seed=1, turn_seconds=0, log=False)) as server:
        await example["fly"](server.url)
    assert "Flew blue-1 for" in capsys.readouterr().out
    env = gymnasium.make(ID, opponent=f"{EXAMPLES / 'maskable_ppo.py'}:Trainee")
    env.reset(seed=0)
    env.step(action())
    assert env.unwrapped.game().turn > 1


@pytest.mark.torch
@pytest.mark.parametrize("name", ["mappo", "torchrl_ppo"])
def test_an_example_on_the_batch_learns(name, capsys):
    runpy.run_path(str(EXAMPLES / f"{name}.py"))["train"](steps=60_000, scenario="duel", opponent="random")
    scores = [int(score) for score in re.findall(r"scored (\d+)%", capsys.readouterr().out)]
    assert scores[-1] > scores[0] + 10
