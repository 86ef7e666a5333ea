import msgspec
import numpy as np
import pytest

from furball import load_scenario
from furball_agents.encoding.arrays import CHOICE_COUNT
from furball_agents.training import rollout
from furball_agents.training.league import SeatController, draw_matchups
from furball_agents.training.rollout import (
    DISCOUNT,
    GAE_LAMBDA,
    RolloutStep,
    collect_rollout,
    estimate_advantages,
)

SCENARIOS = [load_scenario(name) for name in ("duel", "dogfight", "strafe")]


def uniform_policy(observations):
    return np.zeros((len(observations), CHOICE_COUNT), np.float32), np.zeros(len(observations), np.float32)


def test_a_lost_seat_is_paid_what_its_team_goes_on_to_earn():
    steps = [
        RolloutStep(np.array([0, 1]), np.array([0.0, 0.0]), np.array([0.1, 0.2])),
        RolloutStep(np.array([1]), np.array([-0.25]), np.array([0.3])),
    ]
    last = 1.0 + 0.25 - 0.3
    first = -0.25 + DISCOUNT * 0.3 - 0.2 + DISCOUNT * GAE_LAMBDA * last
    assert estimate_advantages(steps, np.array([1.0, 1.0])) == pytest.approx([1.0 - 0.1, first, last])


def test_a_round_has_a_row_for_each_order_and_pays_by_the_result(monkeypatch):
    monkeypatch.setattr(rollout, "DISCOUNT", 1.0)
    monkeypatch.setattr(rollout, "GAE_LAMBDA", 1.0)
    monkeypatch.setattr(rollout, "TURN_LIMIT_COST", 0.0)
    monkeypatch.setattr(rollout, "REWARD_WEIGHTS", rollout.weight_array({"score": 0.0}))
    matchups = draw_matchups(SCENARIOS, [20, 20, 5], np.random.default_rng(0))
    experience, scores, steps = collect_rollout(SCENARIOS, matchups, uniform_policy, uniform_policy)
    assert {len(column) for column in experience} == {steps.sum()}
    one_sided = matchups.opponent != SeatController.SELF
    losing_steps = steps[one_sided & (scores == 0)].sum()
    assert set(experience.advantages) <= {-1, 0, 1}
    assert 0 < losing_steps <= (experience.advantages == -1).sum() <= losing_steps + steps[~one_sided].sum()


def test_running_out_the_clock_costs_every_seat(monkeypatch):
    monkeypatch.setattr(rollout, "REWARD_WEIGHTS", rollout.weight_array({"result": 0.0, "score": 0.0}))
    one_turn = [msgspec.structs.replace(load_scenario("gunship"), turn_limit=1)]
    matchups = draw_matchups(one_turn, [4], np.random.default_rng(0))
    experience = collect_rollout(one_turn, matchups, uniform_policy, uniform_policy).experience
    assert set(experience.advantages) == {-rollout.TURN_LIMIT_COST}


def test_running_out_the_clock_is_free_for_a_team_that_wins_by_keeping_its_objective(monkeypatch):
    monkeypatch.setattr(rollout, "REWARD_WEIGHTS", rollout.weight_array({"result": 1.0, "score": 0.0}))
    escort = msgspec.structs.replace(load_scenario("escort"), turn_limit=1)
    matchups = draw_matchups([escort], [40], np.random.default_rng(0))
    experience = collect_rollout([escort], matchups, uniform_policy, uniform_policy).experience
    assert set(experience.advantages) == {1, -1 - rollout.TURN_LIMIT_COST}
