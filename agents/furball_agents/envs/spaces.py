"""The environments' Gymnasium spaces, and the checks on the weights, seeds and options that users give."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np
from gymnasium.spaces import Box, MultiDiscrete
from numpy.typing import NDArray

from furball_agents.encoding.arrays import HEAD_SIZES, OBSERVATION_SIZE, REWARD_TERMS, Doubles, Flags
from furball_agents.errors import EnvError

Info = dict[str, Any]

HEAD_SLICES = [slice(*ends) for ends in pairwise([0, *accumulate(HEAD_SIZES.tolist())])]
DEFAULT_WEIGHTS = {"result": 1.0, "score": 0.5}


def observation_space() -> Any:
    return Box(-1.0, 1.0, (OBSERVATION_SIZE,), np.float32)


def action_space() -> MultiDiscrete:
    return MultiDiscrete(HEAD_SIZES)


def split_mask(flat: Flags) -> tuple[NDArray[np.int8], ...]:
    """Copy a flat mask into one int8 array for each head, as `MultiDiscrete.sample` takes it."""
    numbers = flat.astype(np.int8)
    return tuple([numbers[..., head] for head in HEAD_SLICES])


def weight_array(weights: Mapping[str, float] | None) -> Doubles:
    """Check reward weights and return one for each term. A term that is not named keeps its default."""
    if not isinstance(weights, Mapping | None):
        raise EnvError(f"reward_weights maps terms to weights, as in {DEFAULT_WEIGHTS}: got {weights!r}")
    chosen = DEFAULT_WEIGHTS | dict(weights or {})
    for term, weight in chosen.items():
        if term not in REWARD_TERMS:
            raise EnvError(f"unknown reward term {term!r}: the terms are {', '.join(REWARD_TERMS)}")
        if not is_finite(weight):
            raise EnvError(f"the weight of {term!r} is {weight!r}, not a finite number")
    return np.array([chosen.get(term, 0.0) for term in REWARD_TERMS], np.float64)


def is_finite(number: Any) -> bool:
    """Say whether it is a real number that a float can hold."""
    try:
        return isinstance(number, Real) and math.isfinite(number)
    except OverflowError:
        return False


def check_options(options: object, known: Sequence[str] = ()) -> None:
    """Refuse `reset` options that would do nothing."""
    if not isinstance(options, Mapping | None):
        raise EnvError(f"reset options are a dict, not {options!r:.60}")
    if unknown := [name for name in options or () if name not in known]:
        raise EnvError(f"unknown reset option {unknown[0]!r}: it takes {', '.join(known) or 'none'}")


def check_seed(seed: object) -> int | None:
    """Check a seed and return it as a plain int, since Gymnasium refuses numpy's."""
    if seed is None:
        return None
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise EnvError(f"a seed is a whole number from 0, not {seed!r}")
    return int(seed)
