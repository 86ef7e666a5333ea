import gymnasium
import numpy as np
import pytest

from furball import FurballError, load_scenario
from furball_agents.envs.batch import Batch
from furball_agents.envs.lineup import Lineup
from tests.agents.envs.flying import MELEE

ID = "furball_agents:Furball-v0"


@pytest.mark.parametrize(("scenario", "threads"), [("duel", 1), (MELEE, 2)])
def test_the_native_batch_plays_the_matches_of_single_environments(scenario, threads):
    native = gymnasium.make_vec(ID, 5, scenario=scenario, threads=threads)
    singles = gymnasium.make_vec(ID, 5, vectorization_mode="sync", scenario=scenario)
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


def test_self_play_in_a_duel_is_zero_sum():
    batch = Batch(Lineup(load_scenario("duel"), ["blue-1", "red-1"], {}), 8)
    batch.seed(range(8))
    batch.reset()
    paid = 0
    for _ in range(20):
        batch.rows.load_actions(np.zeros((16, 12), int), (16, 12))
        batch.step(0, 8)
        np.testing.assert_array_equal(batch.rewards[::2], -batch.rewards[1::2])
        paid += abs(batch.rewards).sum()
    assert paid > 0
