import itertools
import subprocess
import sys

import choix
import numpy as np
import pytest

from furball_agents.ratings import GameCounts, GamePairCounts, HalfPoints, Rating, rate
from tests.agents.ratings.simulated import (
    GAME_MODELS,
    GameModel,
    coverage,
    expected,
    ladder_coverage,
    random_ratings,
    tournament,
)

BEATS = GamePairCounts(two_wins=6, win_and_loss=3, two_losses=1)
SHAPES = {
    "round robin": tournament(
        np.random.default_rng(0), [1400, 1450, 1500, 1600, 1700], 10, GameModel(draws=0.3)
    ),
    "twins": {(0, 1): BEATS, (0, 2): BEATS, (1, 2): GamePairCounts(win_and_loss=10)},
    "ring": {(each, (each + 1) % 5): BEATS for each in range(5)},
    "islands": {(0, 1): BEATS, (2, 3): BEATS},
    "equal scores from different results": {
        (0, 1): GamePairCounts(two_draws=8),
        (0, 2): GamePairCounts(two_wins=4, two_losses=4),
    },
}


def width(rating):
    low, high = rating.interval
    return high - low


def test_pairs_are_counted_by_how_they_ended():
    pairs = GamePairCounts.of([*itertools.product(HalfPoints, repeat=2), (HalfPoints.WIN, HalfPoints.WIN)])
    assert pairs == GamePairCounts(
        two_wins=2, win_and_draw=2, win_and_loss=2, two_draws=1, draw_and_loss=2, two_losses=1
    )
    assert pairs.games == GameCounts(wins=8, draws=6, losses=6)
    assert pairs.reversed().games == pairs.games.reversed()
    assert pairs + GamePairCounts.of([]) == pairs


@pytest.mark.parametrize(("pairs", "with_prior", "tolerance"), [(2_000, False, 0.3), (3, True, 0.3)])
@pytest.mark.parametrize("gauntlet", [False, True])
def test_ratings_agree_with_choix(pairs, with_prior, tolerance, gauntlet):
    random = np.random.default_rng(5)
    results = tournament(random, random_ratings(random, 6), pairs, GameModel(), gauntlet)
    wins = np.zeros((6, 6))
    for (a, b), played in results.items():
        wins[a, b], wins[b, a] = played.games.wins, played.games.losses
    if with_prior:
        shares = (wins + wins.T) / (wins + wins.T).sum(axis=1, keepdims=True)
        wins += (shares + shares.T) / 2
    theirs = choix.ilsr_pairwise_dense(wins) * 400 / np.log(10)
    ours = np.array([each.rating for each in rate(results, players=range(6), resamples=0).values()])
    assert ours - ours.mean() == pytest.approx(theirs - theirs.mean(), abs=tolerance)


def test_a_draw_is_half_a_win_and_three_to_one_is_191_points():
    for played in GamePairCounts(win_and_draw=10**6), GamePairCounts(two_wins=3 * 10**6, two_losses=10**6):
        assert [each.rating for each in rate({("a", "b"): played}).values()] == [1595.4, 1404.6]


def test_1500_scores_half_against_the_field():
    ratings = np.array([each.rating for each in rate(SHAPES["round robin"]).values()])
    assert expected(1500 - ratings).mean() == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize("results", SHAPES.values(), ids=SHAPES)
def test_names_order_and_sides_change_nothing(results):
    ratings, random = rate(results), np.random.default_rng(0)
    for _ in range(4):
        names = [f"pilot {each}" for each in random.permutation(len(ratings))]
        entries = [
            ((names[a], names[b]), pairs)
            if random.random() < 0.5
            else ((names[b], names[a]), pairs.reversed())
            for (a, b), pairs in results.items()
        ]
        random.shuffle(entries)
        again = rate(dict(entries), players=sorted(names))
        assert {player: again[names[player]] for player in ratings} == ratings


def test_forty_straight_wins_give_an_exact_binomial_interval():
    ratings = rate({("a", "b"): GamePairCounts(two_wins=20)})
    low, high = ratings["a"].interval
    assert expected(2 * (low - 1500)) == pytest.approx(0.025 ** (1 / 40), abs=0.015)
    assert low < ratings["a"].rating < high < 2500
    assert ratings["a"].rating + ratings["b"].rating == pytest.approx(3000)


def test_an_unbeaten_and_a_winless_pilot_hardly_widen_the_others_intervals():
    results = {("top", each): GamePairCounts(two_wins=50) for each in ("a", "b", "bottom")}
    results |= {(each, "bottom"): GamePairCounts(two_wins=50) for each in "ab"}
    ratings = rate(results | {("a", "b"): GamePairCounts(two_wins=15, win_and_loss=25, two_losses=10)})
    assert sorted(ratings, key=lambda each: -ratings[each].rating) == ["top", "a", "b", "bottom"]
    assert min(width(ratings["top"]), width(ratings["bottom"])) > 300
    assert width(ratings["a"]) < 90


def test_a_long_chain_of_sweeps_is_fitted_in_order():
    ratings = rate({(each, each + 1): GamePairCounts(two_wins=500_000) for each in range(8)}, resamples=100)
    points = [each.rating for each in ratings.values()]
    assert points == sorted(points, reverse=True)
    assert np.isfinite([each.interval for each in ratings.values()]).all()


def test_games_that_are_missing_show_as_wide_intervals():
    joined = rate(SHAPES["islands"] | {(1, 2): BEATS}, players=["absent"])
    assert width(rate(SHAPES["islands"])[0]) > 1.5 * width(joined[0])
    assert joined["absent"].rating == 1500
    assert width(joined["absent"]) > 1_500
    assert rate({}) == {}
    assert rate({}, players=["alone"])["alone"].rating == 1500


def test_pairs_that_all_tie_give_a_narrow_interval():
    assert 0 < width(rate({("a", "b"): GamePairCounts(win_and_loss=100)})["a"]) < 10


def test_anchors_stay_and_the_rest_are_rated_against_them():
    results = {("bot", "low"): GameCounts(wins=6_000, draws=3_000), ("low", "bot"): GameCounts(wins=1_000)}
    ratings = rate(results | {("bot", "bot"): GameCounts(wins=5)}, anchors={"low": 900, "idle": 2100})
    assert ratings["low"] == Rating(900, (900, 900))
    assert ratings["idle"] == Rating(2100, (2100, 2100))
    assert ratings["bot"].rating == pytest.approx(900 + 190.8, abs=0.2)
    assert ratings["bot"].interval[0] < 1090 < ratings["bot"].interval[1]
    assert rate({}, anchors={"low": 900}) == {"low": Rating(900, (900, 900))}


def test_rating_needs_no_compiler():
    code = "import sys, furball_agents.ratings; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize("model", GAME_MODELS.values(), ids=GAME_MODELS)
def test_intervals_cover_the_truth(model):
    assert 0.92 <= coverage(1_000, players=5, pairs=50, model=model) <= 0.98


@pytest.mark.slow
def test_intervals_cover_the_truth_in_a_gauntlet_and_on_a_ladder():
    assert 0.92 <= coverage(800, 8, 25, GAME_MODELS["luck follows the pilot"], gauntlet=True) <= 0.98
    assert 0.92 <= ladder_coverage(600) <= 0.98
