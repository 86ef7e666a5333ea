"""Strengths from counts of results, and how far they move when the results are reweighted at random."""

import numpy as np

from furball_agents.ratings.bradley_terry import Flags, Floats, fit
from furball_agents.ratings.symmetry import Ints

PRIOR_POINTS = 0.5  # won and lost by everyone: one drawn game against an even pilot
LEAST_PRIOR_POINTS = 1e-4  # keeps a resample's fit finite; rarer than an interval's 2.5% tail
SEED = 0
CELLS_AT_ONCE = 100_000  # tables are fitted in stacks that stay in the processor's cache
TOLERANCE = 1e-6
RESAMPLE_TOLERANCE = 0.02  # of the last step; the error left is about its square


def best_strengths(counts: Ints, start: Floats, free: Flags) -> Floats:
    """`counts[a, b, n]` is how many of the games or pairs between a and b gave a n half points."""
    points = counts @ _points_of(counts)
    prior = np.full((1, len(counts)), PRIOR_POINTS)
    return fit(points[None], prior, prior, start, free, TOLERANCE).ravel()


def resampled_strengths(counts: Ints, best: Floats, free: Flags, resamples: int) -> Floats:
    """A row for each resample of the Bayesian bootstrap.

    Each game or pair gets an exponential weight, so n alike get a gamma weight and cost one draw. The prior's
    two half points are weighted too, which leaves room for the loss that an unbeaten player has yet to meet.
    """
    players, random = len(counts), np.random.default_rng(SEED)
    once = np.triu(np.ones((players, players), dtype=bool), k=1)
    first, second, half_points = np.nonzero(counts * once[:, :, None])
    alike = counts[first, second, half_points]
    cells = np.concatenate([first * players + second, second * players + first])
    worth = np.stack([_points_of(counts)[half_points], _points_of(counts)[::-1][half_points]])

    stack, rows = max(1, CELLS_AT_ONCE // players**2), []
    for done in range(0, resamples, stack):
        tables = min(stack, resamples - done)
        weights = random.standard_gamma(alike, (tables, 1, len(alike)))
        places = cells + players**2 * np.arange(tables)[:, None]
        points = np.bincount(places.ravel(), (weights * worth).ravel(), tables * players**2).astype(float)
        won, lost = random.standard_gamma(PRIOR_POINTS, (2, tables, players)).clip(LEAST_PRIOR_POINTS)
        rows.append(fit(points.reshape(tables, players, players), won, lost, best, free, RESAMPLE_TOLERANCE))
    return np.concatenate(rows)


def _points_of(counts: Ints) -> Floats:
    return np.arange(counts.shape[-1], dtype=np.float64) / 2
