import numpy as np

from furball_agents.ratings import GamePairCounts, rate
from furball_agents.ratings.confidence_sequence import lead_interval
from tests.agents.ratings.simulated import GAME_MODELS, play, stopped_coverage


def test_it_holds_the_true_lead_where_the_sequential_test_stops():
    assert stopped_coverage(60, 10, GAME_MODELS["mostly draws"]) >= 0.95


def test_it_holds_for_someone_who_stops_at_the_luckiest_moment():
    random, misses = np.random.default_rng(1), 0
    for _ in range(100):
        outcomes = play(random, 0, 1_000, GAME_MODELS["plain"])
        z_scores = (outcomes.sum(axis=1) - 2).cumsum() / np.sqrt(np.arange(1, 1_001))
        low, high = lead_interval(GamePairCounts.of(outcomes[: 21 + np.abs(z_scores[20:]).argmax()]))
        misses += not low <= 0 <= high
    assert misses <= 5


def test_it_is_less_than_twice_as_wide_as_the_interval_of_a_fixed_number_of_games():
    pairs = GamePairCounts.of(play(np.random.default_rng(1), 40, 400, GAME_MODELS["plain"]))
    fixed_low, fixed_high = rate({("new", "old"): pairs}, anchors={"old": 0.0})["new"].interval
    low, high = lead_interval(pairs)
    assert low < fixed_low and fixed_high < high < low + 2 * (fixed_high - fixed_low)
