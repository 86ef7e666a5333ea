"""A 95% interval for one pilot's lead over another that holds whenever, and however, the games were stopped.

A lead is ruled out if bets against it, one on each pair, would have multiplied a stake 40 times. Bets at the
true lead are fair, so by Ville's inequality they ever do that with a chance of at most 1 in 40 on each side.
"""

import math

import numpy as np

from furball_agents.ratings.counts import GamePairCounts
from furball_agents.ratings.elo import score_from_elo
from furball_agents.ratings.sequential import BISECTION_STEPS, PAIR_SCORES

TAIL_CHANCE = 0.025
UNBOUNDED_ELO = 3_000.0  # stands for infinity, which JSON lacks
# The gains are averaged over these sizes of bet. Large bets suit short runs, and small bets long ones.
BET_SHARES = np.geomspace(0.03, 0.95, 8)[:, np.newaxis]


def lead_interval(pairs: GamePairCounts) -> tuple[float, float]:
    """Return the lowest and highest lead, in Elo, that the pairs do not rule out."""
    return _lowest_lead(pairs), -_lowest_lead(pairs.reversed())


def _lowest_lead(pairs: GamePairCounts) -> float:
    counts, low, high = np.array(pairs.by_points), -UNBOUNDED_ELO, UNBOUNDED_ELO
    log_threshold = math.log(len(BET_SHARES) / TAIL_CHANCE)
    for _ in range(BISECTION_STEPS):
        lead = (low + high) / 2
        log_gains = np.log1p(BET_SHARES * (PAIR_SCORES / score_from_elo(lead) - 1)) @ counts
        low, high = (lead, high) if np.logaddexp.reduce(log_gains) >= log_threshold else (low, lead)
    return round(low, 1)
