"""Players of known strength. Run it with `coverage`, `sequential` or `stopped` for the docs' figures."""

import itertools
import sys
from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from furball_agents.ratings import GameCounts, GamePairCounts, Hypotheses, SequentialTest, rate
from furball_agents.ratings.confidence_sequence import lead_interval


class GameModel(NamedTuple):
    """How simulated games differ from coin tosses. None of it changes a pair's expected score."""

    draws: float = 0.0  # their share between equals, with even sides
    side: float = 0.0  # 0.3: between equals the better side scores 65%
    tied: float = 0.0  # the share of pairs whose games share their luck; negative if it goes with the side


GAME_MODELS = {
    "plain": GameModel(),
    "luck follows the pilot": GameModel(draws=0.2, side=0.3, tied=0.6),
    "luck follows the side": GameModel(draws=0.2, side=0.3, tied=-0.6),
    "mostly draws": GameModel(draws=0.8, side=0.1),
}


def expected(lead):
    return 1 / (1 + 10 ** (-lead / 400))


def play(random, lead, pairs, model):
    score = expected(lead)
    scores = score + np.array([1, -1]) * model.side * min(score, 1 - score)
    half_draws = model.draws * np.minimum(scores, 1 - scores)
    luck = random.random((pairs, 2))
    tied = random.random(pairs) < abs(model.tied)
    luck[tied, 1] = luck[tied, 0] if model.tied > 0 else 1 - luck[tied, 0]
    return (luck < scores - half_draws).astype(int) + (luck < scores + half_draws)


def random_ratings(random, players, spread=150):
    strengths = random.normal(0, spread, players)
    even = brentq(lambda rating: expected(rating - strengths).mean() - 0.5, -2_000, 2_000)
    return 1500 + strengths - even


def tournament(random, truth, pairs, model, gauntlet=False):
    met = [each for each in itertools.combinations(range(len(truth)), 2) if not gauntlet or 0 in each]
    return {(a, b): GamePairCounts.of(play(random, truth[a] - truth[b], pairs, model)) for a, b in met}


def coverage(intervals, players, pairs, model, gauntlet=False):
    random, covered = np.random.default_rng(1), []
    while len(covered) < intervals:
        truth = random_ratings(random, players)
        ratings = rate(tournament(random, truth, pairs, model, gauntlet))
        covered += [each.interval[0] <= truth[player] <= each.interval[1] for player, each in ratings.items()]
    return np.mean(covered)


def ladder_coverage(intervals, games=30):
    """Two anchors and four others, who all meet in single games."""
    random, covered = np.random.default_rng(1), []
    while len(covered) < intervals:
        truth, results = random_ratings(random, 6), {}
        for a, b in itertools.combinations(range(6), 2):
            outcomes = play(random, truth[a] - truth[b], games // 2, GameModel(draws=0.2))
            losses, draws, wins = np.bincount(outcomes.ravel(), minlength=3)
            results[a, b] = GameCounts(wins, draws, losses)
        ratings = rate(results, anchors={0: truth[0], 1: truth[1]})
        covered += [
            ratings[each].interval[0] <= truth[each] <= ratings[each].interval[1] for each in range(2, 6)
        ]
    return np.mean(covered)


def finished_tests(runs, hypotheses, lead, model):
    random = np.random.default_rng(1)
    for _ in range(runs):
        test = SequentialTest(hypotheses)
        while test.verdict == "undecided":
            test.add(play(random, lead, 250, model))
        yield test


def stopped_coverage(runs, lead, model):
    """The share of finished tests whose interval held the true lead."""
    intervals = (lead_interval(test.pairs) for test in finished_tests(runs, Hypotheses(), lead, model))
    return np.mean([low <= lead <= high for low, high in intervals])


def sequential_runs(runs, hypotheses, lead, model):
    """The share of runs that said better, and their mean length in games."""
    verdicts, games = Counter(), 0
    for test in finished_tests(runs, hypotheses, lead, model):
        verdicts[test.verdict] += 1
        games += 2 * test.pairs.total
    return verdicts["better"] / runs, games / runs


def print_coverage():
    shapes = (2, 50, False), (5, 5, False), (5, 50, False), (8, 25, True), (20, 1, False)
    for players, pairs, gauntlet in shapes:
        shares = (coverage(2_000, players, pairs, each, gauntlet) for each in GAME_MODELS.values())
        print(f"{players=} {pairs=} {gauntlet=}", *(f"{share:.1%}" for share in shares), flush=True)
    print(f"ladder {ladder_coverage(2_000):.1%}")


def print_sequential():
    for lead in 0, 20:
        runs = (sequential_runs(2_000, Hypotheses(), lead, each) for each in GAME_MODELS.values())
        print(f"{lead=}", *(f"{better:.2%} in {games:,.0f}" for better, games in runs), sep=" | ", flush=True)


def print_stopped():
    for lead in 0, 10, 20, 100:
        shares = (stopped_coverage(1_000, lead, each) for each in GAME_MODELS.values())
        print(f"{lead=}", *(f"{share:.1%}" for share in shares), sep=" | ", flush=True)


if __name__ == "__main__":
    {"coverage": print_coverage, "sequential": print_sequential, "stopped": print_stopped}[sys.argv[1]]()
