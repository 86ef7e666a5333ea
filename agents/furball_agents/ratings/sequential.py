"""Tests whether one pilot beats another: a generalised sequential probability ratio test on pairs."""

import math
from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from furball import FurballError
from furball_agents.ratings.bradley_terry import Floats
from furball_agents.ratings.counts import GamePairCounts
from furball_agents.ratings.elo import score_from_elo

Verdict = Literal["better", "not-better", "undecided"]

PAIR_SCORES = np.linspace(0, 1, 5)
BISECTION_STEPS = 30
MAX_ELO = 1_000


class Hypotheses(Struct, frozen=True, kw_only=True):
    """The two leads that the test decides between, and its error rates.

    A true lead of `elo0` passes with chance `alpha`, and one of `elo1` fails with chance `beta`.
    """

    elo0: float = 0.0
    elo1: float = 20.0
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        if not -MAX_ELO <= self.elo0 < self.elo1 <= MAX_ELO:
            raise FurballError(
                f"elo0 must be below elo1, and both within ±{MAX_ELO}; got {self.elo0:g} and {self.elo1:g}"
            )
        for name, chance in ("alpha", self.alpha), ("beta", self.beta):
            if not 0 < chance < 0.5:
                raise FurballError(f"{name} must be above 0 and below 0.5; got {chance:g}")

    @property
    def bounds(self) -> tuple[float, float]:
        """Wald's bounds. The test stops when the log-likelihood ratio leaves them."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)


class SequentialTest:
    """A test in progress. It checks the bounds after every pair, so batching cannot change where it stops."""

    def __init__(self, hypotheses: Hypotheses) -> None:
        self.hypotheses = hypotheses
        self.pairs = GamePairCounts()
        self.llr = 0.0
        self.verdict: Verdict = "undecided"

    def add(self, outcomes: ArrayLike) -> None:
        """Add rows of the new pilot's two `HalfPoints`, in schedule order, until there is a verdict."""
        rows = np.asarray(outcomes, dtype=np.int64).reshape(-1, 2)
        if self.verdict != "undecided" or not len(rows):
            return
        running = np.eye(len(PAIR_SCORES))[rows.sum(axis=1)].cumsum(axis=0) + self.pairs.by_points
        under_elo0 = _likelihood_loss(running, self.hypotheses.elo0)
        llrs = under_elo0 - _likelihood_loss(running, self.hypotheses.elo1)
        low, high = self.hypotheses.bounds
        last = min(np.flatnonzero((llrs <= low) | (llrs >= high)), default=len(rows) - 1)
        self.pairs += GamePairCounts.of(rows[: last + 1])
        self.llr = float(llrs[last])
        self.verdict = "better" if self.llr >= high else "not-better" if self.llr <= low else "undecided"


def _likelihood_loss(counts: Floats, lead: float) -> Floats:
    """For each row of counts, the log-likelihood lost by the best distribution that has this lead.

    That distribution is counts / (1 + multiplier × gap). The Lagrange multiplier is found by
    bisection. Where it reaches its limit, the rest of the weight lies on a result not yet seen, so pairs that
    all end alike need no special case.
    """
    score = score_from_elo(lead)
    gaps = PAIR_SCORES - score
    multiplier = np.full((len(counts), 1), (1 / score - 1 / (1 - score)) / 2)
    step = (1 / score + 1 / (1 - score)) / 2
    weighted_gaps = counts * gaps
    for _ in range(BISECTION_STEPS):
        step /= 2
        multiplier += np.copysign(step, (weighted_gaps / (1 + multiplier * gaps)).sum(axis=1, keepdims=True))
    loss: Floats = (counts * np.log1p(multiplier * gaps)).sum(axis=1)
    return loss
