"""Fits strengths to counts of results, with a prior, and resamples them by the Bayesian bootstrap."""

import numpy as np
from numpy.typing import NDArray

from furball_agents.ratings.bradley_terry import Flags, Floats, Ints, covariance, fit

PRIOR_POINTS = 0.5  # each player is given one drawn game, shared among its opponents
BASELINE_WEIGHT = 0.001  # a fraction of a drawn game against strength 0, which fixes the scale's origin
MIN_PRIOR_POINTS = 1e-4  # keeps a resample's fit finite; it applies less often than the 2.5% tail
SEED = 0
CELLS_AT_ONCE = 50_000  # tables are fitted in stacks that stay in the processor's cache
TOLERANCE = 1e-4  # the size of the last Newton step; the error left is about its square
RESAMPLE_TOLERANCE = 0.03


def best_strengths(counts: Ints, start: Floats, free: Flags) -> Floats:
    """Fit each player's strength.

    `counts[a, b, n]` is the number of games or pairs between a and b in which a scored n half points.
    """
    return fit(*_with_prior(counts), start, free, TOLERANCE).ravel()


def strength_covariance(counts: Ints, best: Floats, free: Flags) -> Floats:
    """A quick estimate of the covariance of the best strengths, which takes all games as independent."""
    return covariance(*_with_prior(counts), best, free)


def _with_prior(counts: Ints) -> tuple[Floats, Floats, Floats]:
    """The table of points, and the points won and lost against the baseline, as `fit` takes them."""
    prior = np.full((1, len(counts)), PRIOR_POINTS)
    points = (counts * _points_of(counts)).sum(axis=2) + _prior_points(_shares(counts), prior, prior)
    return points, BASELINE_WEIGHT * prior, BASELINE_WEIGHT * prior


def resampled_strengths(counts: Ints, best: Floats, free: Flags, resamples: int) -> Floats:
    """Fit the strengths again for each resample of the Bayesian bootstrap, and return a row for each.

    Each game or pair gets an exponential weight. The weights of n equal results sum to a gamma variate, so
    one random number serves for them all. The prior is reweighted too, so that an unbeaten player's
    interval allows for a loss.
    """
    players, shares, random = len(counts), _shares(counts), np.random.default_rng(SEED)
    upper_triangle = np.triu(np.ones((players, players), dtype=bool), k=1)
    first, second, half_points = np.nonzero(counts * upper_triangle[:, :, None])
    repeats = counts[first, second, half_points].astype(np.float64)
    cells = np.concatenate([first * players + second, second * players + first])
    values = np.stack([_points_of(counts)[half_points], _points_of(counts)[::-1][half_points]])

    stack, rows = max(1, CELLS_AT_ONCE // players**2), []
    places = cells + players**2 * np.arange(stack)[:, None]
    for done in range(0, resamples, stack):
        tables = min(stack, resamples - done)
        won, lost = random.standard_gamma(PRIOR_POINTS, (2, tables, players)).clip(MIN_PRIOR_POINTS)
        points = _prior_points(shares, won, lost)
        weighted = random.standard_gamma(repeats, (tables, 1, len(repeats))) * values
        points += np.bincount(places[:tables].ravel(), weighted.ravel(), points.size).reshape(points.shape)
        rows.append(
            fit(points, BASELINE_WEIGHT * won, BASELINE_WEIGHT * lost, best, free, RESAMPLE_TOLERANCE)
        )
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


def canonical_order(counts: Ints, marks: NDArray[np.float64]) -> tuple[Ints, Ints]:
    """Order the players by their results alone, so that names and entry order cannot change a resample.

    Returns the order, and a class for each place in it. Players share a class if no result tells them apart.
    `counts[a, b]` is a's record against b. Players with different `marks` are in different classes.
    """
    records = _ranks(counts.reshape(-1, counts.shape[-1])).reshape(len(counts), len(counts))
    places = classes = _refined(records, _ranks(marks[:, None]))
    while (sizes := np.bincount(places)).max() > 1:
        # The tied players are interchangeable, so single out any one. That may separate the rest.
        chosen = np.argmax(places == np.argmax(sizes > 1))
        places = _refined(records, _ranks(np.column_stack([places, np.arange(len(places)) != chosen])))
    order = np.argsort(places)
    return order, classes[order]


def _refined(records: Ints, classes: Ints) -> Ints:
    """Split classes until their members have the same records against the same classes."""
    while True:
        met = np.sort(records * len(classes) + classes, axis=1)
        finer = _ranks(np.column_stack([classes, met]))
        if finer.max() == classes.max():
            return finer
        classes = finer


def _ranks(rows: NDArray[np.generic]) -> Ints:
    """Each row's place among the distinct rows, in order."""
    # `np.unique` would hold up every other thread meanwhile: a contest's pages, for 0.2 s with 300 entrants.
    order = np.lexsort(rows.T[::-1])
    ranks = np.zeros(len(rows), np.int64)
    ranks[order[1:]] = (rows[order[1:]] != rows[order[:-1]]).any(axis=1).cumsum()
    return ranks
