"""The compiled layouts as flat arrays and Gymnasium spaces, and the checks on what users pass in."""

import math
from collections.abc import Mapping
from itertools import accumulate, pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np
from gymnasium.spaces import Box, MultiDiscrete
from numpy.typing import ArrayLike, NDArray

from furball.rules.codes import NONE
from furball.rules.record import dtype_of, new_records
from furball_agents.encoding.actions import copy_choices
from furball_agents.encoding.layout import Action, Mask, Observation, RewardTerms, Sights
from furball_agents.errors import EnvError

Floats = NDArray[np.float32]

HEADS = dtype_of(Action).names or ()
HEAD_SIZES = np.array([dtype_of(Mask)[head].shape[0] for head in HEADS], np.int64)
HEAD_SLICES = [slice(*ends) for ends in pairwise([0, *accumulate(HEAD_SIZES.tolist())])]
OBSERVATION_SIZE = dtype_of(Observation).itemsize // np.dtype(np.float32).itemsize
REWARD_TERMS = dtype_of(RewardTerms).names or ()
DEFAULT_WEIGHTS = {"result": 1.0, "score": 0.5}


def observation_space() -> Any:
    return Box(-1.0, 1.0, (OBSERVATION_SIZE,), np.float32)


def action_space() -> MultiDiscrete:
    return MultiDiscrete(HEAD_SIZES)


def split_mask(flat: NDArray[np.bool_]) -> tuple[NDArray[np.int8], ...]:
    """A copy, in the form that `MultiDiscrete.sample` takes."""
    numbers = flat.astype(np.int8)
    return tuple([numbers[..., head] for head in HEAD_SLICES])


def weigh_terms(weights: Mapping[str, float] | None) -> NDArray[np.float64]:
    """A term that is not named keeps its default weight."""
    if not isinstance(weights, Mapping | None):
        raise EnvError(f"reward_weights maps terms to weights, as in {DEFAULT_WEIGHTS}: got {weights!r}")
    chosen = DEFAULT_WEIGHTS | dict(weights or {})
    for term, weight in chosen.items():
        if term not in REWARD_TERMS:
            raise EnvError(f"unknown reward term {term!r}: the terms are {', '.join(REWARD_TERMS)}")
        if not isinstance(weight, Real) or not math.isfinite(weight):
            raise EnvError(f"the weight of {term!r} is {weight!r}, not a finite number")
    return np.array([chosen.get(term, 0.0) for term in REWARD_TERMS], np.float64)


def check_seed(seed: object) -> int | None:
    """As a plain int, since Gymnasium refuses numpy's."""
    if seed is None:
        return None
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise EnvError(f"a seed is a whole number from 0, not {seed!r}")
    return int(seed)


def check_actions(actions: ArrayLike, shape: tuple[int, ...], whose: str = "") -> NDArray[np.int64]:
    """A copy. Whether each choice exists is checked as it is loaded."""
    try:
        given = np.asarray(actions)
    except ValueError as error:
        raise EnvError(f"expected integer actions of shape {shape}{whose}, got uneven rows") from error
    if given.shape != shape or given.dtype.kind not in "iu":
        raise EnvError(
            f"expected integer actions of shape {shape}{whose}, got {given.dtype} of shape {given.shape}"
        )
    return given.astype(np.int64, order="C")


def flatten(records: Any, kind: type[np.generic]) -> Any:
    """The same memory, as a row of numbers for each record."""
    return records.view(np.uint8).view(kind).reshape(len(records), -1)


class Rows:
    """What passes between compiled code and learners, a row for each: records, and flat views of them."""

    def __init__(self, count: int) -> None:
        self.records = tuple(new_records(kind, count) for kind in (Action, Observation, Mask, Sights))
        actions, observations, masks, _ = self.records
        self._actions = flatten(actions, np.int32)
        self.observations: Floats = flatten(observations, np.float32)
        self.masks: NDArray[np.bool_] = flatten(masks, np.bool_)

    def load_actions(self, actions: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.int64]:
        """Compiled code checks no bounds, so nothing reaches it but through here. Returns a copy, in rows."""
        rows: Any = check_actions(actions, shape).reshape(self._actions.shape)
        row, head = copy_choices(self._actions, rows, HEAD_SIZES)
        if row != NONE:
            raise EnvError(f"the {HEADS[head]} choice is {rows[row, head]}, not 0 to {HEAD_SIZES[head] - 1}")
        return np.asarray(rows)
