"""A script that measures the intervals' coverage on real games, where every pairing has the same dice."""

import itertools

import numpy as np

from furball_agents.ratings import GamePairCounts, rate
from furball_agents.tournament.compare import play_pairs
from furball_agents.tournament.config import TournamentConfig

PILOTS = "pursuit", "tactician", "trained"
TOURNAMENTS, PAIRS = 400, 25


def outcomes(first, second):
    config = TournamentConfig(scenarios=["duel"], games=2 * TOURNAMENTS * PAIRS, seed=1)
    with play_pairs(first, second, config) as pairs:
        return np.reshape([pair.half_points for pair in pairs], (TOURNAMENTS, PAIRS, 2))


def main():
    """One long tournament stands for the truth, and is cut into short ones."""
    played = {met: outcomes(*met) for met in itertools.combinations(PILOTS, 2)}
    truth = rate({met: GamePairCounts.of(each) for met, each in played.items()}, resamples=0)
    covered = [
        found.interval[0] <= truth[pilot].rating <= found.interval[1]
        for number in range(TOURNAMENTS)
        for pilot, found in rate(
            {met: GamePairCounts.of(each[number]) for met, each in played.items()}
        ).items()
    ]
    print(f"{np.mean(covered):.1%} of {len(covered):,} intervals")


if __name__ == "__main__":
    main()
