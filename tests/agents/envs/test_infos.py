"""Every environment's `info` becomes tensors, and keeps what people read from it."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers

from furball_agents import parallel_env, parallel_vector_env
from furball_agents.encoding.arrays import REWARD_TERMS
from tests.agents.envs.helpers import action, make

ID = "furball_agents:Furball-v0"


@pytest.mark.parametrize("clone", [dict, copy.deepcopy, lambda info: pickle.loads(pickle.dumps(info))])
def test_a_copy_of_an_agents_last_info_has_everything(clone):
    env = parallel_env()
    env.reset(seed=0)
    while env.agents:
        infos = env.step(dict.fromkeys(env.agents, action()))[-1]
    info = clone(infos["red-1"])
    assert info["result"] == env.game().result
    assert list(info["reward_terms"]) == list(REWARD_TERMS)
    assert env.action_space("red-1").sample(mask=info["action_mask"]) in env.action_space("red-1")


@pytest.mark.torch
def test_a_whole_episode_passes_through_numpy_to_torch():
    import torch

    env, plain, ended = wrappers.NumpyToTorch(gymnasium.make(ID)), make(), False
    env.reset(seed=1)
    plain.reset(seed=1)
    while not ended:
        _, _, ended, _, info = env.step(torch.zeros(12, dtype=torch.long))
        expected = plain.step(action())[-1]
        np.testing.assert_array_equal(torch.cat(info["action_mask"]), plain.action_masks())
        assert info["reward_terms"]["score"].item() == expected["reward_terms"]["score"]
    assert info["result"] == plain.game().result


@pytest.mark.torch
@pytest.mark.parametrize("mode", ["same_step", "next_step"])
@pytest.mark.parametrize("make_envs", [lambda **given: gymnasium.make_vec(ID, **given), parallel_vector_env])
def test_a_batch_passes_through_numpy_to_torch(make_envs, mode):
    import torch

    inner, plain = (make_envs(num_envs=3, autoreset_mode=mode) for _ in range(2))
    envs, endings = wrappers.vector.NumpyToTorch(inner), 0
    assert envs.reset(seed=1)[0].numpy() in envs.observation_space
    plain.reset(seed=1)
    plain.action_space.seed(0)
    for actions in [plain.action_space.sample() for _ in range(30)]:
        got = envs.step(torch.from_numpy(actions))
        torch.testing.assert_close(got, as_tensors(plain.step(actions)))
        endings += got[2].sum()
    assert endings > 0


def as_tensors(value):
    import torch

    if isinstance(value, tuple):
        return tuple(map(as_tensors, value))
    return {key: as_tensors(value[key]) for key in value} if isinstance(value, dict) else torch.tensor(value)


@pytest.mark.torch
@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")
def test_torchrl_plays_whole_matches_and_reads_each_part():
    from torchrl.envs import PettingZooWrapper

    env = PettingZooWrapper(parallel_env("dogfight"), return_state=True, seed=3)
    env.set_seed(3)
    plain, rollout = parallel_env("dogfight"), env.rollout(100)
    plain.reset(seed=3)
    plain.reset()  # as the rollout did
    for step in rollout:
        infos = plain.step({agent: step[agent, "action"][0].numpy() for agent in plain.agents})[-1]
        for agent, info in infos.items():
            got = step["next", agent][0]
            assert got["info", "reward_terms"].tolist() == list(info["reward_terms"].values())
            assert got["info", "owes_order"] == info["owes_order"]
            if plain.agents:
                np.testing.assert_array_equal(got["action_mask"], plain.action_masks()[agent])
    assert rollout["next", "done"][-1]
    assert not plain.agents
