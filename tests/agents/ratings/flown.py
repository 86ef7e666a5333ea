"""Coverage on real games, where every pairing meets the same dice. Run it as a module."""

import itertools

import numpy as np

from furball_agents.ratings import Pairs, rate
from furball_agents.tournament.stream import pairs_in_order

PILOTS = "pursuit", "tactician", "trained"
TOURNAMENTS, PAIRS = 400, 25


def outcomes(first, second):
    with pairs_in_order(first, second, scenarios=["duel"], most_pairs=TOURNAMENTS * PAIRS, seed=1) as pairs:
        return np.reshape([pair.half_points for pair in pairs], (TOURNAMENTS, PAIRS, 2))


def main():
    """One long tournament stands for the truth, and is cut into short ones."""
    played = {met: outcomes(*met) for met in itertools.combinations(PILOTS, 2)}
    truth = rate({met: Pairs.of(each) for met, each in played.items()}, resamples=0)
    covered = [
        found.interval[0] <= truth[pilot].rating <= found.interval[1]
        for number in range(TOURNAMENTS)
        for pilot, found in rate({met: Pairs.of(each[number]) for met, each in played.items()}).items()
    ]
    print(f"{np.mean(covered):.1%} of {len(covered):,} intervals")


if __name__ == "__main__":
    main()
