import numpy as np
import pytest

from furball import load_scenario
from furball.rules.enums import NONE
from furball_agents.training.league import OPPONENTS, TEAMMATES, SeatController, draw_matchups

SCENARIOS = [load_scenario(name) for name in ("duel", "dogfight", "strafe")]


def test_the_learner_flies_either_side_with_and_against_everyone():
    matchups = draw_matchups(SCENARIOS[1:2], [2000], np.random.default_rng(0))
    teams, matches = matchups.controllers.reshape(-1, 2, 2), np.arange(2000)
    own, enemy = np.sort(teams[matches, matchups.team]), teams[matches, 1 - matchups.team]
    assert matchups.team.mean() == pytest.approx(0.5, abs=0.05)
    assert (set(own[:, 0]), set(own[:, 1])) == ({SeatController.SELF}, set(TEAMMATES))
    assert set(matchups.opponent) == set(OPPONENTS)
    assert (enemy == matchups.opponent[:, None]).all()


def test_a_match_with_no_enemy_aircraft_has_no_opponent():
    matchups = draw_matchups(SCENARIOS, [5, 5, 5], np.random.default_rng(0))
    assert (matchups.opponent == NONE).tolist() == [False] * 10 + [True] * 5
