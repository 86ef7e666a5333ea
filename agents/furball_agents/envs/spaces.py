"""The environments' Gymnasium spaces, and the checks on the weights, seeds and options that users give."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from gymnasium.spaces import Box, MultiDiscrete
from numpy.typing import NDArray

from furball.command import KINDS, NO_COMMAND
from furball_agents.encoding.arrays import (
    HEAD_SIZES,
    HEAD_SLICES,
    RADIO_REWARD_TERMS,
    REWARD_TERMS,
    Doubles,
    Flags,
    observation_size,
)
from furball_agents.errors import EnvError

Info = dict[str, Any]

DEFAULT_WEIGHTS = {"result": 1.0, "score": 0.5}
RADIO_WEIGHTS = {"obedience": 0.3, "leader_damage": -0.3}
COMMANDS = (NO_COMMAND, *KINDS)  # in the order of `CommandKind`

CommandWeights = Mapping[str, float]


def observation_space(radio: bool) -> Any:
    return Box(-1.0, 1.0, (observation_size(radio),), np.float32)


def action_space() -> MultiDiscrete:
    return MultiDiscrete(HEAD_SIZES)


def split_mask(flat: Flags) -> tuple[NDArray[np.int8], ...]:
    """Copy a flat mask into one int8 array for each head, as `MultiDiscrete.sample` takes it."""
    numbers = flat.astype(np.int8)
    return tuple([numbers[..., head] for head in HEAD_SLICES])


def weight_array(weights: Mapping[str, float] | None, radio: bool = False) -> Doubles:
    """Check reward weights and return one for each term. A term that is not named keeps its default."""
    if not isinstance(weights, Mapping | None):
        raise EnvError(f"reward_weights maps terms to weights, as in {DEFAULT_WEIGHTS}: got {weights!r}")
    terms = RADIO_REWARD_TERMS if radio else REWARD_TERMS
    chosen = DEFAULT_WEIGHTS | (RADIO_WEIGHTS if radio else {}) | dict(weights or {})
    for term, weight in chosen.items():
        if term not in terms:
            raise EnvError(f"unknown reward term {term!r}: the terms are {', '.join(terms)}")
        if not is_finite(weight):
            raise EnvError(f"the weight of {term!r} is {weight!r}, not a finite number")
    return np.array([chosen.get(term, 0.0) for term in terms], np.float64)


def command_weights(commands: CommandWeights | None) -> list[float]:
    """Check a leader's commands and return a weight for each of `COMMANDS`, or none if there is no radio."""
    if commands is None:
        return []
    if not isinstance(commands, Mapping):
        raise EnvError(f"commands maps commands to weights, as in {{'cover': 1}}: got {commands!r:.60}")
    for kind, weight in commands.items():
        if kind not in COMMANDS:
            raise EnvError(f"unknown command {kind!r:.60}: the commands are {', '.join(COMMANDS)}")
        if not is_finite(weight) or weight < 0:
            raise EnvError(f"in commands, the weight of {kind!r} is {weight!r:.60}, not a number from 0")
    if not any(commands.values()):
        raise EnvError(f"commands has no weight above 0: for a silent leader, give {{{NO_COMMAND!r}: 1}}")
    return [float(commands.get(kind, 0)) for kind in COMMANDS]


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
