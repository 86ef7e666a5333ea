"""Copies of an environment share the dice of a seed, and no others."""

import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

from furball_agents import parallel_env, parallel_vector_env

ID = "furball_agents:Furball-v0"
FORMS = {
    "single": lambda pilot: gymnasium.make(ID, opponent=pilot).unwrapped,
    "vector": lambda pilot: gymnasium.make_vec(ID, 2, opponent=pilot),
    "parallel": lambda pilot: parallel_env(pilots={"red": pilot}),
    "parallel_vector": lambda pilot: parallel_vector_env(2, pilots={"red": pilot}),
}
COUNTING_PILOT = """
from furball.game import straight_on

class Count:
    orders = 0

class Counting:
    def __init__(self):
        self.count = Count()

    def order(self, view):
        self.count.orders += 1
        assert self.count.orders == view.turn
        return straight_on(view)
"""


def secret_of(env):
    return (env.game(1) if hasattr(env, "num_envs") else env.game()).secret


def step(env):
    if hasattr(env, "agents"):
        return env.step({agent: np.zeros(12, int) for agent in env.agents})[0]
    return env.step(np.zeros(env.action_space.shape, int))[0]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("seed", "different"), [("no reset", 8), (None, 8), (3, 1)])
def test_copies_play_their_own_matches_unless_a_seed_was_given(form, seed, different):
    env = FORMS[form]("pursuit")
    if seed != "no reset":
        env.reset(seed=seed)
    copies = [copy.deepcopy(env) for _ in range(4)] + list(map(pickle.loads, [pickle.dumps(env)] * 4))
    if seed != "no reset":
        assert {secret_of(one) for one in copies} == {secret_of(env)}
    for one in copies:
        one.reset()
    assert len({secret_of(one) for one in copies}) == different


@pytest.mark.torch
def test_supersuits_copies_play_their_own_matches():
    import supersuit

    one = supersuit.pettingzoo_env_to_vec_env_v1(parallel_env("dogfight"))
    copies = supersuit.concat_vec_envs_v1(one, 4, base_class="stable_baselines3")
    assert len(np.unique(copies.reset().reshape(4, -1), axis=0)) == 4


def test_unseeded_copies_of_a_batch_differ_after_an_autoreset_too():
    envs = FORMS["parallel_vector"]("pursuit")
    envs.reset()
    copies = [copy.deepcopy(envs) for _ in range(2)]
    for one in copies:
        while secret_of(one) == secret_of(envs):
            step(one)
    assert secret_of(copies[0]) != secret_of(copies[1])


def test_an_environment_with_a_pilot_from_a_file_goes_on_in_another_process(tmp_path):
    (tmp_path / "counting.py").write_text(COUNTING_PILOT)
    envs = [make(str(tmp_path / "counting.py")) for make in FORMS.values()]
    for env in envs:
        env.reset(seed=1)
        step(env)
    script = f"""
import pickle, sys
from {__name__} import step
sys.stdout.buffer.write(pickle.dumps([step(pickle.loads(env)) for env in pickle.load(sys.stdin.buffer)]))
"""
    pickled = pickle.dumps([pickle.dumps(env) for env in envs])
    done = subprocess.run([sys.executable, "-c", script], input=pickled, stdout=subprocess.PIPE, check=True)
    np.testing.assert_equal(pickle.loads(done.stdout), [step(env) for env in envs])
