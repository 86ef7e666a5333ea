import gymnasium
import numpy as np
import pytest
from msgspec.structs import replace

import furball_agents
from furball import FurballError, load_scenario
from furball_agents import parallel_env, parallel_vector_env

ID = "furball_agents:Furball-v0"
MODES = ["same_step", "next_step", "disabled"]
FORMS = {
    "vector": lambda **arguments: gymnasium.make_vec(ID, 4, **arguments),
    "parallel_vector": lambda **arguments: parallel_vector_env(2, **arguments),
}

pytestmark = pytest.mark.torch


def adapt(form, **arguments):
    return furball_agents.SB3VecEnv(FORMS[form](**arguments))


def random_actions(envs, count):
    envs.action_space.seed(0)
    return [np.stack([envs.action_space.sample() for _ in range(envs.num_envs)]) for _ in range(count)]


@pytest.mark.parametrize("mode", MODES)
def test_it_steps_as_sb3s_own_vector_environment_does_behind_its_wrappers(mode):
    from sb3_contrib.common.maskable.utils import get_action_masks
    from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize

    both = adapt("vector", autoreset_mode=mode, copy=False), DummyVecEnv([lambda: gymnasium.make(ID)] * 4)
    native, plain = (VecNormalize(VecMonitor(envs)) for envs in both)
    assert native.seed(7) == plain.seed(7)
    np.testing.assert_array_equal(native.reset(), plain.reset())
    endings = 0
    for actions in random_actions(native, 40):
        (*got, infos), (*expected, expected_infos) = native.step(actions), plain.step(actions)
        np.testing.assert_equal(got, expected)
        np.testing.assert_array_equal(get_action_masks(native), get_action_masks(plain))
        for row, (info, own) in enumerate(zip(infos, expected_infos, strict=True)):
            assert info.keys() == own.keys() - {"action_mask"}
            assert info["reward_terms"] == own["reward_terms"]
            if "result" in own:
                endings += 1
                np.testing.assert_array_equal(info["terminal_observation"], own["terminal_observation"])
                assert info["episode"]["r"] == own["episode"]["r"]
                assert info["result"]["turns"] == own["result"].turns
                assert native.env_method("replay", indices=row)[0].result == own["result"]
    assert endings > 3


@pytest.mark.parametrize("mode", MODES)
def test_each_seat_of_each_match_is_one_of_sb3s_environments(mode):
    envs, match, endings = adapt("parallel_vector", autoreset_mode=mode), parallel_env(), 0
    assert envs.seed(4) == [4, 4, 5, 5]
    np.testing.assert_array_equal(envs.reset()[2:], list(match.reset(seed=5)[0].values()))
    for actions in random_actions(envs, 60):
        seen, rewards, dones, infos = (part[2:] for part in envs.step(actions))
        expected, paid, ended, _, own = match.step(dict(zip(match.agents, actions[2:], strict=True)))
        assert dones.tolist() == list(ended.values())
        np.testing.assert_array_equal(rewards, np.float32(list(paid.values())))
        for info, agent in zip(infos, match.possible_agents, strict=True) if dones.any() else ():
            assert info["result"]["outcome"] == own[agent]["reward_terms"]["result"]
            assert info["result"]["turns"] == own[agent]["result"].turns
            np.testing.assert_array_equal(info["terminal_observation"], np.zeros(198))
        if dones.any():
            (expected, own), endings = match.reset(), endings + 1
        np.testing.assert_array_equal(seen, [expected[agent] * own[agent]["owes_order"] for agent in own])
        masks = envs.env_method("action_masks", indices=[2, 3])
        np.testing.assert_array_equal(masks, list(match.action_masks().values()))
        assert envs.env_method("game", indices=3)[0].secret == match.game().secret
    assert endings > 1


@pytest.mark.parametrize("form", FORMS)
def test_maskable_ppo_trains_the_same_from_a_seed_even_if_arrays_are_reused(form):
    from sb3_contrib import MaskablePPO
    from sb3_contrib.common.maskable.evaluation import evaluate_policy
    from stable_baselines3.common.vec_env import VecMonitor

    weights = []
    for copy in (True, False):
        envs = VecMonitor(adapt(form, copy=copy))
        model = MaskablePPO("MlpPolicy", envs, n_steps=8, batch_size=32, n_epochs=1, seed=1).learn(64)
        weights.append(model.policy.parameters_to_vector())
    np.testing.assert_array_equal(*weights)
    assert min(evaluate_policy(model, envs, 4, return_episode_rewards=True)[1]) > 0


@pytest.mark.parametrize("form", FORMS)
def test_what_the_batch_shares_is_changed_for_all_or_not_at_all(form):
    envs = adapt(form)
    envs.env_method("set_pools", scenario=replace(load_scenario("duel"), name="Later"))
    envs.set_attr("stage", 2)
    for misuse in (lambda: envs.set_attr("stage", 3, 0), lambda: envs.env_method("set_pools", indices=[1])):
        with pytest.raises(FurballError, match="shared by every environment"):
            misuse()
    assert envs.get_attr("stage", [0, 3]) == [2, 2]
    assert envs.get_attr("action_space") == [envs.action_space] * 4
    assert not envs.has_attr("nothing")
    envs.set_options({"scenario": "duel"})
    with pytest.raises(FurballError, match="unknown reset option 'scenario'"):
        envs.reset()
    envs.reset()
    assert envs.env_method("game")[3].scenario.name == "Later"
    with pytest.raises(FurballError, match="expected integer actions"):
        envs.step(np.zeros((12, 4), int))
    envs.close()
    assert envs.envs.closed


def test_it_draws_every_match():
    envs = adapt("vector", render_mode="rgb_array")
    envs.reset()
    assert envs.render().shape == (2 * 640, 2 * 640, 3)


def test_it_refuses_what_is_not_a_native_batch():
    with pytest.raises(FurballError, match="not SyncVectorEnv"):
        adapt("vector", vectorization_mode="sync")
