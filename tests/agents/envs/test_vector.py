import copy
import itertools

import gymnasium
import numpy as np
import pytest
from msgspec.structs import replace

from furball import FurballError, PilotError, load_scenario
from furball_agents.envs.batch import EnvBatch
from furball_agents.envs.lineup import Lineup
from furball_agents.pilots.scripted.pilots import PursuitPilot
from tests.agents.envs.helpers import MELEE, RANDOM_ACTIONS, make

ID = "furball_agents:Furball-v0"


@pytest.mark.parametrize(
    ("scenario", "opponent", "threads"),
    [("duel", "pursuit", 1), (MELEE, "pursuit", 2), ("jets", RANDOM_ACTIONS, 2)],
)
def test_the_native_batch_plays_the_matches_of_single_environments(scenario, opponent, threads):
    native = gymnasium.make_vec(ID, 5, scenario=scenario, opponent=opponent, threads=threads)
    singles = gymnasium.make_vec(ID, 5, vectorization_mode="sync", scenario=scenario, opponent=opponent)
    np.testing.assert_array_equal(native.reset(seed=3)[0], singles.reset(seed=3)[0])
    native.action_space.seed(0)
    endings = 0
    for _ in range(60):
        actions = native.action_space.sample()
        *got, info = native.step(actions)
        *expected, expected_info = singles.step(actions)
        np.testing.assert_equal(got, expected)
        np.testing.assert_equal(info["reward_terms"], expected_info["reward_terms"])
        np.testing.assert_array_equal(native.action_masks(), singles.call("action_masks"))
        endings += got[2].sum()
    native.close()
    assert endings > 10


def test_a_batch_needs_a_seed_for_each_environment():
    with pytest.raises(FurballError, match="1 seeds given for 2"):
        gymnasium.make_vec(ID, 2).reset(seed=[1])


@pytest.mark.parametrize("seed", [[7, 8], np.arange(7, 9), np.int64(7)])
def test_seeds_come_in_any_form(seed):
    envs = gymnasium.make_vec(ID, 2)
    np.testing.assert_array_equal(envs.reset(seed=seed)[0], envs.reset(seed=7)[0])


def test_an_environment_whose_seed_is_none_follows_on():
    native, singles = gymnasium.make_vec(ID, 2), gymnasium.make_vec(ID, 2, vectorization_mode="sync")
    for envs in (native, singles):
        envs.reset(seed=1)
        envs.reset(seed=[None, 9])
    assert [native.game(n).secret for n in (0, 1)] == [game.secret for game in singles.call("game")]


@pytest.mark.parametrize("threads", [1, 3])
def test_after_a_pilot_fails_a_batch_flies_on_only_from_a_reset(threads):
    orders = itertools.count()

    class FailsOnce(PursuitPilot):
        def order(self, view):
            assert next(orders) != 1
            return super().order(view)

    envs, sound = gymnasium.make_vec(ID, 3, opponent=FailsOnce, threads=threads), gymnasium.make_vec(ID, 3)
    actions = np.zeros((3, 12), int)
    envs.reset(seed=0)
    with pytest.raises(PilotError, match="red-1 failed"):
        envs.step(actions)
    with pytest.raises(FurballError, match="call reset"):
        envs.step(actions)
    np.testing.assert_equal(envs.reset(seed=0), sound.reset(seed=0))
    np.testing.assert_equal(envs.step(actions), sound.step(actions))
    envs.close()


def test_a_copy_of_a_batch_flies_on_alone():
    envs = gymnasium.make_vec(ID, 4, threads=2)
    envs.reset(seed=0)
    twin = copy.deepcopy(envs)
    for actions in [envs.action_space.sample() for _ in range(20)]:
        np.testing.assert_equal(twin.step(actions), envs.step(actions))
    envs.close()
    twin.close()


def test_self_play_in_a_duel_is_zero_sum():
    batch = EnvBatch(Lineup(load_scenario("duel"), ["blue-1", "red-1"], {}), 8)
    batch.seed(range(8))
    batch.reset()
    paid = 0
    for _ in range(20):
        batch.arrays.load_actions(np.zeros((16, 12), int), (16, 12))
        batch.step(0, 8)
        np.testing.assert_array_equal(batch.rewards[::2], -batch.rewards[1::2])
        paid += abs(batch.rewards).sum()
    assert paid > 0


def test_a_reset_mask_takes_the_place_of_the_reset_step():
    envs, single = gymnasium.make_vec(ID, 3), make()
    envs.reset(seed=4)
    single.reset(seed=5)
    envs.action_space.seed(0)
    endings = 0
    for _ in range(60):
        actions = envs.action_space.sample()
        ended = envs.step(actions)[2]
        expected, _, over, *_ = single.step(actions[1])
        if over:
            assert envs.game(1).result == single.game().result
            expected, endings = single.reset()[0], endings + 1
        np.testing.assert_array_equal(envs.reset(options={"reset_mask": ended})[0][1], expected)
        assert envs.view(1) == replace(single.view(), events=[])
    assert endings > 1


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda envs: envs.view(2), "no environment 2: they are 0 to 1"),
        (lambda envs: envs.view(1.0), "no environment 1.0"),
        (lambda envs: envs.step([[0] * 12, [0]]), "uneven rows"),
        (lambda _: gymnasium.make_vec(ID, 2.0), "num_envs is a whole number from 1, not 2.0"),
        (lambda _: gymnasium.make_vec(ID, 2, threads=None), "threads is a whole number"),
        (lambda envs: envs.game(-1), "no environment -1"),
        (lambda envs: envs.reset(options={"reset_mask": [0, 1]}), "needs 2 booleans"),
        (lambda envs: envs.reset(options={"reset_mask": [True]}), "needs 2 booleans"),
        (lambda envs: envs.reset(seed=1, options={"reset_mask": [True, True]}), "takes no seed"),
    ],
)
def test_a_misuse_of_a_batch_is_named(misuse, message):
    envs = gymnasium.make_vec(ID, 2)
    envs.reset()
    with pytest.raises(FurballError, match=message):
        misuse(envs)
