"""Strengths from counts of results, and how far they move when the results are reweighted at random."""

import numpy as np

from furball_agents.ratings.bradley_terry import Flags, Floats, fit
from furball_agents.ratings.symmetry import Ints

PRIOR_POINTS = 0.5  # won and lost by everyone: one drawn game, shared out among its opponents
TETHER = 0.001  # of that game again, against an even pilot: it settles where the scale lies
LEAST_PRIOR_POINTS = 1e-4  # keeps a resample's fit finite; rarer than an interval's 2.5% tail
SEED = 0
CELLS_AT_ONCE = 50_000  # tables are fitted in stacks that stay in the processor's cache
TOLERANCE = 1e-4  # of the last step; the error left is about its square
RESAMPLE_TOLERANCE = 0.03


def best_strengths(counts: Ints, start: Floats, free: Flags) -> Floats:
    """`counts[a, b, n]` is how many of the games or pairs between a and b gave a n half points."""
    prior = np.full((1, len(counts)), PRIOR_POINTS)
    points = (counts * _points_of(counts)).sum(axis=2) + _prior_points(_shares(counts), prior, prior)
    return fit(points, TETHER * prior, TETHER * prior, start, free, TOLERANCE).ravel()


def resampled_strengths(counts: Ints, best: Floats, free: Flags, resamples: int) -> Floats:
    """A row for each resample of the Bayesian bootstrap.

    Each game or pair gets an exponential weight, so n alike get a gamma weight and cost one draw. The
    prior's half points are weighted too, which leaves room for a loss that the unbeaten have yet to meet.
    """
    players, shares, random = len(counts), _shares(counts), np.random.default_rng(SEED)
    once = np.triu(np.ones((players, players), dtype=bool), k=1)
    first, second, half_points = np.nonzero(counts * once[:, :, None])
    alike = counts[first, second, half_points].astype(np.float64)
    cells = np.concatenate([first * players + second, second * players + first])
    worth = np.stack([_points_of(counts)[half_points], _points_of(counts)[::-1][half_points]])

    stack, rows = max(1, CELLS_AT_ONCE // players**2), []
    places = cells + players**2 * np.arange(stack)[:, None]
    for done in range(0, resamples, stack):
        tables = min(stack, resamples - done)
        won, lost = random.standard_gamma(PRIOR_POINTS, (2, tables, players)).clip(LEAST_PRIOR_POINTS)
        points = _prior_points(shares, won, lost)
        weighted = random.standard_gamma(alike, (tables, 1, len(alike))) * worth
        points += np.bincount(places[:tables].ravel(), weighted.ravel(), points.size).reshape(points.shape)
        rows.append(fit(points, TETHER * won, TETHER * lost, best, free, RESAMPLE_TOLERANCE))
    return np.concatenate(rows)


def _points_of(counts: Ints) -> Floats:
    return np.arange(counts.shape[-1], dtype=np.float64) / 2


def _shares(counts: Ints) -> Floats:
    """The share of a's games that were against b."""
    met = counts.sum(axis=2)
    shares: Floats = met / met.sum(axis=1, keepdims=True).clip(1)
    return shares


def _prior_points(shares: Floats, won: Floats, lost: Floats) -> Floats:
    return won[:, :, None] * shares + lost[:, None, :] * shares.T
