"""Chances and their calibration. Nothing here depends on just what `champion` predicts."""

import numpy as np
import pytest

from furball import Game, load_scenario
from furball_agents.debrief.cached_network import CachedNetwork
from furball_agents.debrief.calibration import calibrate, fit_coefficients, stored_coefficients
from furball_agents.debrief.chances import Positions, win_chances
from furball_agents.encoding.arrays import RADIO_OBSERVATION_SIZE
from furball_agents.pilots.neural.saved_policy import CHAMPION
from tests.core.rules.staged_match import FOE, ME, Match, fly


def positions_of(game):
    positions = Positions(3, len(game.teams))
    positions.add(game.uncensored(), 0)
    return positions


def test_a_stage_counts_damage_age_and_aircraft_out_of_control():
    match = Match(game=Game(load_scenario("dogfight"), 1))
    assert positions_of(match.game).stages().tolist() == [[0, 0, 0]]
    full_hp = match[ME].hp
    match.game.step({seat: fly(30, bail_out=seat == "red-2") for seat in match.game.seats})
    match.stage(ME, hp=full_hp - 4).stage(FOE, blackout_turns=2)
    [stage] = positions_of(match.game).stages()
    assert stage == pytest.approx([(1 + 4 / full_hp) / 4, 1 / 11, 1 / 3])


def test_a_chance_is_the_calibrated_odds():
    game = Match(game=Game(load_scenario("duel"), 1)).stage(ME, hp=5).game
    [[blue, red]], [stage] = positions_of(game).odds(), positions_of(game).stages()
    power = np.exp(stored_coefficients() @ [1, *stage])
    assert win_chances(game)[0] == pytest.approx(1 / (1 + (red / blue) ** power))


def test_calibration_keeps_the_order_of_the_teams_and_what_is_certain():
    odds = np.array([[3.0, 1, 2], [1, 0, 0], [1, 1, 0]])
    open_match, won, drawn = calibrate(odds, np.ones((3, 3)), np.array([-3.0, 1, -2, -1]))
    assert open_match.argsort().tolist() == [1, 2, 0] and open_match.sum() == pytest.approx(1)
    assert (won.tolist(), drawn.tolist()) == ([1, 0, 0], [0.5, 0.5, 0])


def test_the_fit_finds_the_coefficients_that_made_the_scores():
    dice, true = np.random.default_rng(1), np.array([-0.3, 1.0, -0.8, 0.4])
    odds, stages = np.exp(dice.normal(size=(20_000, 2))), dice.random((20_000, 3))
    scores = dice.random(len(odds)) < calibrate(odds, stages, true)[:, 0]
    assert fit_coefficients(odds, stages, scores) == pytest.approx(true, abs=0.15)


def test_remembered_outputs_are_the_networks_own():
    rows = np.random.default_rng(1).random((4, RADIO_OBSERVATION_SIZE), np.float32)
    network = CachedNetwork(CHAMPION.network)
    for chosen in ([0, 1, 0], [1, 1], [3, 0, 2, 3]):
        assert np.array_equal(network.outputs(rows[chosen]), CHAMPION.network.outputs(rows[chosen]))
