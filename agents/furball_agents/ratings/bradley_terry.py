"""The Bradley-Terry fit. A strength is in natural log odds, and 0 stands for a rating of 1500."""

import numpy as np
from numpy.typing import NDArray

from furball_agents.blas import one_blas_thread

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

MAX_STEPS = 200
BISECTION_STEPS = 30


def expected_score(lead: Floats) -> Floats:
    """The expected score of a player whose strength is `lead` above the opponent's."""
    score: Floats = 1 / (1 + np.exp(-lead))
    return score


def fit(
    points: Floats, baseline_won: Floats, baseline_lost: Floats, start: Floats, free: Flags, tolerance: float
) -> Floats:
    """Find the maximum-likelihood strengths by Newton's method, for a stack of tables at once.

    `points[table, a, b]` is what a scored against b. `baseline_won[table, a]` and `baseline_lost` are the
    points that a won and lost against an imaginary player of strength 0. Players who are not `free` stay
    at `start`.
    """
    strengths = np.tile(start, (len(points), 1))
    unconverged = np.arange(len(points))
    for _ in range(MAX_STEPS):
        step = _newton_step(
            points[unconverged],
            baseline_won[unconverged],
            baseline_lost[unconverged],
            strengths[unconverged],
            free,
        )
        spread = step.max(axis=1, initial=0) - step.min(axis=1, initial=0)
        # Damped by log(1 + spread) / spread, a step can never overshoot on a logistic likelihood.
        damping = np.divide(np.log1p(spread), spread, out=np.ones_like(spread), where=spread > 0)
        strengths[np.ix_(unconverged, free)] += step * damping[:, None]
        unconverged = unconverged[spread > tolerance]
        if not len(unconverged):
            break
    return strengths


def _newton_step(
    points: Floats, baseline_won: Floats, baseline_lost: Floats, strengths: Floats, free: Flags
) -> Floats:
    gradient, curvature = _derivatives(points, baseline_won, baseline_lost, strengths, free)
    with one_blas_thread():
        step = np.linalg.solve(curvature, gradient[:, :, None])
    return step.squeeze(axis=2).astype(np.float64, copy=False)


def covariance(
    points: Floats, baseline_won: Floats, baseline_lost: Floats, strengths: Floats, free: Flags
) -> Floats:
    """The covariance of one table's fitted strengths, from the curvature of the likelihood there."""
    _, curvature = _derivatives(points, baseline_won, baseline_lost, strengths[None], free)
    result = np.zeros((len(free), len(free)))
    with one_blas_thread():
        result[np.ix_(free, free)] = np.linalg.inv(curvature[0])
    return result


def _derivatives(
    points: Floats, baseline_won: Floats, baseline_lost: Floats, strengths: Floats, free: Flags
) -> tuple[Floats, Floats]:
    """The gradient and the curvature of each table's log likelihood, in the free players' strengths."""
    odds = np.exp(strengths)
    loss_chance = odds[:, None, :] / (odds[:, :, None] + odds[:, None, :])
    residuals = points * loss_chance
    loss_to_baseline = 1 / (1 + odds)
    baseline_gradient = (baseline_won - baseline_lost * odds) * loss_to_baseline
    gradient = residuals.sum(axis=2) - residuals.sum(axis=1) + baseline_gradient

    residuals *= loss_chance.transpose(0, 2, 1)  # now each result's variance; in place, to save a copy
    curvature = -(residuals + residuals.transpose(0, 2, 1))
    diagonal = np.arange(len(free))
    baseline_curvature = (baseline_won + baseline_lost) * odds * loss_to_baseline**2
    curvature[:, diagonal, diagonal] = baseline_curvature - curvature.sum(axis=2)
    if not free.all():
        curvature, gradient = curvature[:, free][:, :, free], gradient[:, free]
    return gradient, curvature


def break_even_strength(strengths: Floats) -> Floats:
    """For each row, the strength that would score 50% against its players.

    Unlike the mean, it hardly moves with the guess at how far ahead an unbeaten player is.
    """
    low, high = strengths.min(axis=-1, keepdims=True), strengths.max(axis=-1, keepdims=True)
    for _ in range(BISECTION_STEPS):
        middle = (low + high) / 2
        too_strong = expected_score(middle - strengths).mean(axis=-1, keepdims=True) > 0.5
        low, high = np.where(too_strong, low, middle), np.where(too_strong, middle, high)
    even: Floats = (low + high) / 2
    return even
