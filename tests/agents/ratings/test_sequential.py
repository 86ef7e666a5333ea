import math

import numpy as np
import pytest
from scipy.optimize import minimize

from furball import FurballError
from furball_agents.ratings import HalfPoints, Hypotheses, SequentialTest
from tests.agents.ratings.simulated import GAME_MODELS, GameModel, expected, play, sequential_runs

WIN, DRAW, LOSS = HalfPoints.WIN, HalfPoints.DRAW, HalfPoints.LOSS


def run_test(outcomes, batches=1, **hypotheses):
    test = SequentialTest(Hypotheses(**hypotheses))
    for batch in np.array_split(outcomes, batches):
        test.add(batch)
    return test


def best_log_likelihood(counts, score):
    sums = {"type": "eq", "fun": lambda chances: [chances.sum() - 1, chances @ np.linspace(0, 1, 5) - score]}
    found = minimize(
        lambda chances: -np.log(chances) @ counts,
        np.full(5, 0.2),
        bounds=[(1e-9, 1)] * 5,
        constraints=sums,
        tol=1e-12,
    )
    return -found.fun


@pytest.mark.parametrize("model", [GameModel(), GameModel(draws=0.4, side=0.2)])
def test_the_ratio_is_that_of_the_best_distribution_under_each_hypothesis(model):
    test = run_test(play(np.random.default_rng(0), 30, 40, model))
    counts = np.array(test.pairs.by_points)
    direct = best_log_likelihood(counts, expected(20)) - best_log_likelihood(counts, 0.5)
    assert test.llr == pytest.approx(direct, abs=1e-4)


def test_batches_do_not_move_the_stop():
    outcomes = play(np.random.default_rng(0), 80, 400, GameModel(draws=0.2))
    stops = {
        (test.verdict, test.pairs, test.llr) for test in (run_test(outcomes, each) for each in (1, 7, 500))
    }
    [(verdict, pairs, _)] = stops
    assert verdict == "better"
    assert run_test(outcomes[: pairs.total - 1]).verdict == "undecided"


@pytest.mark.parametrize(
    ("pair", "verdict", "pairs"),
    [
        ((WIN, LOSS), "not-better", 50),
        ((DRAW, DRAW), "not-better", 50),
        ((LOSS, LOSS), "not-better", 50),
        ((WIN, WIN), "better", math.ceil(math.log(19) / math.log(2 * expected(20)))),
    ],
)
def test_pairs_that_all_end_alike_soon_settle_it(pair, verdict, pairs):
    test = run_test([pair] * 100)
    assert (test.verdict, test.pairs.total) == (verdict, pairs)


def test_an_unchanged_pilot_passes_a_test_of_doing_no_harm():
    assert run_test([(WIN, LOSS)] * 100, elo0=-20, elo1=0).verdict == "better"


@pytest.mark.parametrize(
    "hypotheses", [{"elo1": 0}, {"elo0": math.nan}, {"elo1": math.inf}, {"alpha": 0}, {"beta": 0.5}], ids=str
)
def test_invalid_hypotheses_are_refused(hypotheses):
    with pytest.raises(FurballError, match=next(iter(hypotheses))):
        Hypotheses(**hypotheses)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["luck follows the pilot", "luck follows the side"])
def test_the_error_rates_are_kept(model):
    hypotheses, runs = Hypotheses(elo1=40, alpha=0.05, beta=0.1), 800
    false_passes, _ = sequential_runs(runs, hypotheses, hypotheses.elo0, GAME_MODELS[model])
    passes, _ = sequential_runs(runs, hypotheses, hypotheses.elo1, GAME_MODELS[model])
    for measured, stated in (false_passes, hypotheses.alpha), (1 - passes, hypotheses.beta):
        assert stated / 2 < measured < stated + 2 * math.sqrt(stated * (1 - stated) / runs)
