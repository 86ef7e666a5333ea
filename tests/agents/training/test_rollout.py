import numpy as np
import pytest
from msgspec.structs import replace

from furball import load_scenario
from furball_agents.encoding.arrays import CHOICE_COUNT
from furball_agents.training.league import PastSelf, league_env
from furball_agents.training.rollout import RolloutStep, collect_rollout, estimate_advantages
from furball_agents.training.settings import OPPONENTS, PpoSettings, TrainingSettings

UNDISCOUNTED = PpoSettings(discount=1, gae_lambda=1)
NO_REWARDS = dict.fromkeys(("result", "score", "control", "damage_dealt", "turn_limit"), 0.0)


def uniform_policy(observations):
    return np.zeros((len(observations), CHOICE_COUNT), np.float32), np.zeros(len(observations), np.float32)


def rollout_of(scenario, matches, opponents=None, **rewards):
    settings = TrainingSettings(rewards=NO_REWARDS | rewards, opponents=opponents, ppo=UNDISCOUNTED)
    past_self = PastSelf(has_radio=False)
    past_self.network.actor_critic = uniform_policy
    env = league_env(scenario, matches + 3, settings, past_self, threads=2)
    return collect_rollout(env, scenario, matches, uniform_policy, settings, np.random.default_rng(0))


def test_a_lost_seat_is_paid_what_its_team_goes_on_to_earn():
    steps = [
        RolloutStep(np.array([0, 1]), np.array([0.0, 0.0]), np.array([0.1, 0.2])),
        RolloutStep(np.array([1]), np.array([-0.25]), np.array([0.3])),
    ]
    last = 1.0 + 0.25 - 0.3
    first = -0.25 + 0.9 * 0.3 - 0.2 + 0.9 * 0.5 * last
    advantages = estimate_advantages(steps, np.array([1.0, 1.0]), PpoSettings(discount=0.9, gae_lambda=0.5))
    assert advantages == pytest.approx([1.0 - 0.1, first, last])


def test_every_order_of_a_match_is_paid_by_its_result():
    experience, scores, _ = rollout_of(load_scenario("dogfight"), 60, {"random": 1}, result=1)
    assert len({len(column) for column in experience}) == 1
    assert {-1, 1} <= set(experience.advantages) <= {-1, 0, 1}
    one = rollout_of(load_scenario("dogfight"), 1, {"tactician": 1}, result=1)
    assert (set(one.experience.advantages), one.scores.tolist(), len(scores)) == ({-1}, [0], 60)


def test_the_learner_meets_every_opponent_and_none_where_no_enemy_flies():
    assert set(rollout_of(load_scenario("duel"), 200).opponents) == set(OPPONENTS)
    assert set(rollout_of(load_scenario("strafe"), 3).opponents) == {""}


def test_running_out_the_clock_costs_every_seat():
    one_turn = replace(load_scenario("gunship"), turn_limit=1)
    assert set(rollout_of(one_turn, 4, turn_limit=-2).experience.advantages) == {-2}


def test_running_out_the_clock_is_free_for_a_team_that_wins_by_keeping_its_objective():
    escort = replace(load_scenario("escort"), turn_limit=1)
    assert set(rollout_of(escort, 40, result=1, turn_limit=-2).experience.advantages) == {1, -3}


def test_only_matches_against_itself_teach_the_result_head():
    even = rollout_of(load_scenario("duel"), 20, {"self": 1}, result=1).experience
    assert even.is_even.all()
    assert even.scores.tolist() == ((even.advantages + 1) / 2).tolist()
    assert not rollout_of(load_scenario("duel"), 20, {"pursuit": 1}).experience.is_even.any()
