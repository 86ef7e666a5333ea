"""The environments under the tools that researchers put around them."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.utils.env_checker import data_equivalence

from furball import FurballError
from furball_agents import parallel_env
from tests.agents.envs.helpers import MELEE, RANDOM_ACTIONS, V0_NOTICE, RandomActionPilot, action, make, play

ID = "furball_agents:Furball-v0"

pytestmark = pytest.mark.filterwarnings("error", f"ignore:{V0_NOTICE}")


@pytest.mark.torch
@pytest.mark.parametrize("scenario", ["duel", MELEE])
def test_sb3s_checker_has_no_warning(scenario):
    from stable_baselines3.common.env_checker import check_env

    check_env(gymnasium.make(ID, scenario=scenario, render_mode="rgb_array"), skip_render_check=False)


def test_standard_wrappers_stack():
    env = wrappers.RecordEpisodeStatistics(gymnasium.make(ID))
    env = wrappers.FrameStackObservation(wrappers.NormalizeObservation(env), 4)
    steps = play(env, 0)
    assert steps[-1][0].shape == (4, 198)
    assert steps[-1][-1]["episode"]["r"] == pytest.approx(sum(step[1] for step in steps))


def test_standard_vector_wrappers_stack():
    envs = wrappers.vector.RecordEpisodeStatistics(gymnasium.make_vec(ID, 8))
    envs = wrappers.vector.DictInfoToList(wrappers.vector.NormalizeObservation(envs))
    envs.reset(seed=0)
    infos = [envs.step(np.zeros((8, 12), int))[-1][0] for _ in range(61)]
    first = next(info["episode"] for info in infos if "episode" in info)
    assert first["r"] == pytest.approx(
        sum(
            info["reward_terms"]["result"] + info["reward_terms"]["score"] / 2 for info in infos[: first["l"]]
        )
    )


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_every_environment_draws_the_same_opening(mode):
    envs = (
        make(render_mode=mode),
        parallel_env(render_mode=mode),
        gymnasium.make_vec(ID, 2, render_mode=mode),
    )
    for env in envs:
        env.reset(seed=1)
    single, parallel, (vector, other) = (env.render() for env in envs)
    np.testing.assert_equal(single, parallel)
    assert np.shape(single) == np.shape(vector) == ((640, 640, 3) if mode == "rgb_array" else ())
    assert not np.array_equal(vector, other)


ENV_KINDS = [make, parallel_env, lambda: gymnasium.make_vec(ID, 2)]


@pytest.mark.parametrize("make_env", ENV_KINDS)
def test_every_environment_takes_numpys_seeds_and_names_a_bad_one(make_env):
    env = make_env()
    np.testing.assert_equal(env.reset(seed=np.int64(3))[0], env.reset(seed=3)[0])
    for bad in (-1, 1.5, "7", [0, -1]):
        with pytest.raises(FurballError, match="a seed is a whole number"):
            env.reset(seed=bad)


@pytest.mark.parametrize("make_env", ENV_KINDS)
def test_no_environment_gives_a_mask_before_a_match(make_env):
    with pytest.raises(FurballError, match="call reset"):
        make_env().action_masks()


def test_an_unknown_render_mode_is_named():
    with pytest.raises(FurballError, match="the modes are ansi, rgb_array"):
        parallel_env(render_mode="human")


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("opponent", ["pursuit", "search+random", RandomActionPilot])
def test_a_copy_made_in_mid_match_flies_on_alone(clone, opponent):
    env = gymnasium.make(ID, scenario="dogfight", opponent=opponent)
    env.reset(seed=2)
    env.step(action(turn=1))
    env.unwrapped.events()
    twin, futures = clone(env), []
    for one in (env, twin):
        futures.append([one.step(action(turn=turn)) for turn in (2, 0, 1)])
        futures[-1] += [one.unwrapped.events(), one.reset()]
    assert data_equivalence(*futures, exact=True)


def test_a_pilot_from_a_file_survives_a_copy():
    env = make(opponent=RANDOM_ACTIONS)
    env.reset(seed=0)
    env.step(action())
    assert data_equivalence(copy.deepcopy(env).step(action()), env.step(action()), exact=True)
