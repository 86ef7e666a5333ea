"""Correcting the result head's chances for pilots of any strength.

The head learnt from `champion` against itself. Weaker pilots waste a good position, but keep the damage that
they have done. So the odds are raised to a power that depends on the fight's `Stage`: the exponential of a
weighted sum, which is never negative and so never changes who leads.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np

from furball.rules.record import dtype_of
from furball_agents.debrief.observers import Stage
from furball_agents.encoding.arrays import Doubles

COEFFICIENTS_PATH = Path(__file__).with_name("calibration.json")
TERMS = ("constant", *(dtype_of(Stage).names or ()))
FIT_STEPS = 20


@cache
def stored_coefficients() -> Doubles:
    stored = json.loads(COEFFICIENTS_PATH.read_bytes())
    return np.array([stored[term] for term in TERMS])


def calibrate(odds: Doubles, stages: Doubles, coefficients: Doubles) -> Doubles:
    """Return chances by position and team, from the head's odds and each position's stage."""
    powered = odds ** np.exp(_with_constant(stages) @ coefficients)[:, None]
    chances: Doubles = powered / powered.sum(axis=1, keepdims=True)
    return chances


def fit_coefficients(odds: Doubles, stages: Doubles, scores: Doubles) -> Doubles:
    """Return the coefficients under which the first of two teams' scores are likeliest, by Fisher scoring."""
    terms, coefficients = _with_constant(stages), np.zeros(len(TERMS))
    for _ in range(FIT_STEPS):
        first, second = calibrate(odds, stages, coefficients).T
        slopes = terms * np.log(first / second)[:, None]
        coefficients += np.linalg.solve((slopes.T * first * second) @ slopes, slopes.T @ (scores - first))
    return coefficients


def _with_constant(stages: Doubles) -> Doubles:
    return np.insert(stages, 0, 1, axis=1)
