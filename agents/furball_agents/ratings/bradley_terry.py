"""The Bradley-Terry fit. Strengths here are natural log odds, and an even pilot's is 0."""

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

MAX_STEPS = 200
CENTRING_HALVINGS = 30

_blas = ThreadpoolController()


def expected_score(lead: Floats) -> Floats:
    score: Floats = 1 / (1 + np.exp(-lead))
    return score


def fit(
    points: Floats, tether_won: Floats, tether_lost: Floats, start: Floats, free: Flags, tolerance: float
) -> Floats:
    """The likeliest strengths, for a stack of tables at once, by Newton's method.

    `points[table, a, b]` is what a took from b. `tether_won[table, a]` and `tether_lost` are what a took from
    and gave to a pilot of strength 0. Players who are not `free` stay at `start`.
    """
    strengths = np.tile(start, (len(points), 1))
    unsettled = np.arange(len(points))
    for _ in range(MAX_STEPS):
        step = _newton_step(
            points[unsettled], tether_won[unsettled], tether_lost[unsettled], strengths[unsettled], free
        )
        reach = step.max(axis=1, initial=0) - step.min(axis=1, initial=0)
        # Shortened by log(1 + reach) / reach, a step can never overshoot on a logistic likelihood.
        shortening = np.divide(np.log1p(reach), reach, out=np.ones_like(reach), where=reach > 0)
        strengths[np.ix_(unsettled, free)] += step * shortening[:, None]
        unsettled = unsettled[reach > tolerance]
        if not len(unsettled):
            break
    return strengths


def _newton_step(
    points: Floats, tether_won: Floats, tether_lost: Floats, strengths: Floats, free: Flags
) -> Floats:
    odds = np.exp(strengths)
    losing = odds[:, None, :] / (odds[:, :, None] + odds[:, None, :])
    surprise = points * losing
    tether_losing = 1 / (1 + odds)
    slope = surprise.sum(axis=2) - surprise.sum(axis=1) + (tether_won - tether_lost * odds) * tether_losing

    surprise *= losing.transpose(0, 2, 1)
    curvature = -(surprise + surprise.transpose(0, 2, 1))
    own = np.arange(len(free))
    curvature[:, own, own] = (tether_won + tether_lost) * odds * tether_losing**2 - curvature.sum(axis=2)
    if not free.all():
        curvature, slope = curvature[:, free][:, :, free], slope[:, free]
    with _blas.limit(limits=1):  # on a busy machine its threads make a solve 30 times slower
        step: Floats = np.linalg.solve(curvature, slope[:, :, None]).squeeze(axis=2)
    return step


def even_strength(strengths: Floats) -> Floats:
    """For each row, the strength that would score 50% against its players.

    Unlike the mean, it hardly moves with the guess at how far ahead an unbeaten player is.
    """
    low, high = strengths.min(axis=-1, keepdims=True), strengths.max(axis=-1, keepdims=True)
    for _ in range(CENTRING_HALVINGS):
        middle = (low + high) / 2
        too_strong = expected_score(middle - strengths).mean(axis=-1, keepdims=True) > 0.5
        low, high = np.where(too_strong, low, middle), np.where(too_strong, middle, high)
    even: Floats = (low + high) / 2
    return even
