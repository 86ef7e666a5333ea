import msgspec
import numpy as np
import pytest

from furball import load_scenario
from furball.rules.codes import NONE
from furball_agents.pilots.neural.policy_file import CHOICES
from furball_agents.training import rollout
from furball_agents.training.league import OPPONENTS, TEAMMATES, Flier, draw_fixtures
from furball_agents.training.rollout import DISCOUNT, GAE_LAMBDA, Moment, estimate_advantages, play_round

SCENARIOS = [load_scenario(name) for name in ("duel", "dogfight", "strafe")]


def indifferent(observations):
    return np.zeros((len(observations), CHOICES), np.float32), np.zeros(len(observations), np.float32)


def test_the_learner_flies_either_side_with_and_against_everyone():
    fixtures = draw_fixtures(SCENARIOS[1:2], [2000], np.random.default_rng(0))
    teams, matches = fixtures.fliers.reshape(-1, 2, 2), np.arange(2000)
    own, enemy = np.sort(teams[matches, fixtures.team]), teams[matches, 1 - fixtures.team]
    assert fixtures.team.mean() == pytest.approx(0.5, abs=0.05)
    assert (set(own[:, 0]), set(own[:, 1])) == ({Flier.SELF}, set(TEAMMATES))
    assert set(fixtures.opponent) == set(OPPONENTS)
    assert (enemy == fixtures.opponent[:, None]).all()


def test_a_match_with_no_enemy_aircraft_has_no_opponent():
    fixtures = draw_fixtures(SCENARIOS, [5, 5, 5], np.random.default_rng(0))
    assert (fixtures.opponent == NONE).tolist() == [False] * 10 + [True] * 5


def test_a_lost_seat_is_paid_what_its_team_goes_on_to_earn():
    moments = [
        Moment(np.array([0, 1]), np.array([0.0, 0.0]), np.array([0.1, 0.2])),
        Moment(np.array([1]), np.array([-0.25]), np.array([0.3])),
    ]
    last = 1.0 + 0.25 - 0.3
    first = -0.25 + DISCOUNT * 0.3 - 0.2 + DISCOUNT * GAE_LAMBDA * last
    assert estimate_advantages(moments, np.array([1.0, 1.0])) == pytest.approx([1.0 - 0.1, first, last])


def test_a_round_has_a_row_for_each_order_and_pays_by_the_result(monkeypatch):
    monkeypatch.setattr(rollout, "DISCOUNT", 1.0)
    monkeypatch.setattr(rollout, "GAE_LAMBDA", 1.0)
    monkeypatch.setattr(rollout, "TURN_LIMIT_COST", 0.0)
    monkeypatch.setattr(rollout, "REWARD_WEIGHTS", rollout.weigh_terms({"score": 0.0}))
    fixtures = draw_fixtures(SCENARIOS, [20, 20, 5], np.random.default_rng(0))
    experience, scores, steps = play_round(SCENARIOS, fixtures, indifferent, indifferent)
    assert {len(column) for column in experience} == {steps.sum()}
    one_sided = fixtures.opponent != Flier.SELF
    losing_steps = steps[one_sided & (scores == 0)].sum()
    assert set(experience.advantages) <= {-1, 0, 1}
    assert 0 < losing_steps <= (experience.advantages == -1).sum() <= losing_steps + steps[~one_sided].sum()


def test_running_out_the_clock_costs_every_seat(monkeypatch):
    monkeypatch.setattr(rollout, "REWARD_WEIGHTS", rollout.weigh_terms({"result": 0.0, "score": 0.0}))
    one_turn = [msgspec.structs.replace(load_scenario("gunship"), turn_limit=1)]
    fixtures = draw_fixtures(one_turn, [4], np.random.default_rng(0))
    experience = play_round(one_turn, fixtures, indifferent, indifferent).experience
    assert set(experience.advantages) == {-rollout.TURN_LIMIT_COST}


def test_running_out_the_clock_is_free_for_a_team_that_wins_by_keeping_its_objective(monkeypatch):
    monkeypatch.setattr(rollout, "REWARD_WEIGHTS", rollout.weigh_terms({"result": 1.0, "score": 0.0}))
    escort = msgspec.structs.replace(load_scenario("escort"), turn_limit=1)
    fixtures = draw_fixtures([escort], [40], np.random.default_rng(0))
    experience = play_round([escort], fixtures, indifferent, indifferent).experience
    assert set(experience.advantages) == {1, -1 - rollout.TURN_LIMIT_COST}
