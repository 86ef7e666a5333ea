"""A policy's forward pass in numpy, which gives the same bits whatever the batch size or the BLAS library.

Weights and activations are rounded to a grid and bounded, so that every partial sum of a layer is exact
in float64. The order of summation, which BLAS varies with the size of the batch, then cannot matter.
"""

from collections.abc import Sequence
from typing import Annotated, Protocol

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from furball_agents.encoding.arrays import CHOICE_COUNT, RADIO_OBSERVATION_SIZE, Doubles, Floats

# 2 × 14 bits of fraction, and 6 + 8 + 10 of magnitude, fit in a float64's 53.
GRID = 2.0**14
MAX_WEIGHT = 2.0**6
MAX_ACTIVATION = 2.0**8
MAX_WIDTH = 2**10
ROWS_AT_ONCE = 128  # so that a layer's outputs stay in the processor's cache

Layer = tuple[Floats, Floats]  # weights by output and input, and biases


class Logits(Protocol):
    """A function from rows of observations to rows of logits."""

    @property
    def has_radio(self) -> bool:
        """Whether the observations are those of `Furball-v1`."""

    def __call__(self, observations: Floats, /) -> NDArray[np.floating]: ...


class Normalization(Struct, frozen=True):
    """The network's input is `(observation - mean) / std`, clipped to ±`clip`."""

    mean: list[float]
    std: list[Annotated[float, Meta(gt=0)]]
    clip: Annotated[float, Meta(gt=0, le=MAX_ACTIVATION)]


def relu(sums: Doubles) -> Doubles:
    return sums.clip(0.0, MAX_ACTIVATION * GRID, out=sums)


def tanh(sums: Doubles) -> Doubles:
    """Libraries differ in tanh's last bits, but for no input on the grid does that change how it rounds."""
    return np.tanh(np.rint(sums) / GRID) * GRID


# They take and give numbers of the grid's steps, so that rounding to the grid is one operation.
ACTIVATIONS = {"relu": relu, "tanh": tanh}


class Network:
    """Dense layers, from observations to a logit for each choice of each head.

    One output more is the result head: the logit of the chance that the seat's team wins.
    """

    def __init__(
        self, layers: Sequence[Layer], activation: str = "relu", normalization: Normalization | None = None
    ) -> None:
        self._activation = ACTIVATIONS[activation]
        self._normalization = normalization and (
            np.array(normalization.mean),
            np.array(normalization.std),
            normalization.clip,
        )
        self._weights = [_grid_steps(weights.T) / GRID for weights, _ in layers]
        self._biases = [_grid_steps(biases) for _, biases in layers]
        self.has_radio = len(self._weights[0]) == RADIO_OBSERVATION_SIZE

    def __call__(self, observations: Floats) -> Doubles:
        return self.outputs(observations)[:, :CHOICE_COUNT]

    def as_inputs(self, observations: Floats) -> Floats:
        """Return observations of either environment with the radio's numbers cut off, or added as zeros."""
        size = len(self._weights[0])
        return np.pad(observations[:, :size], ((0, 0), (0, max(size - observations.shape[1], 0))))

    def outputs(self, observations: Floats) -> Doubles:
        """Return the logits, and after them that of any result head."""
        inputs: NDArray[np.floating] = observations
        if self._normalization:
            mean, std, clip = self._normalization
            inputs = ((observations - mean) / std).clip(-clip, clip)
        used = inputs.any(axis=0)  # in most scenarios, most of an observation's slots are empty
        inputs, first_weights = inputs.compress(used, axis=1), self._weights[0][used]
        logits = np.empty((len(inputs), len(self._biases[-1])))
        for start in range(0, len(inputs), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            sums = _grid_steps(inputs[rows]) @ first_weights
            sums += self._biases[0]
            for weights, biases in zip(self._weights[1:], self._biases[1:], strict=True):
                outputs = self._activation(sums)
                sums = np.rint(outputs, out=outputs) @ weights
                sums += biases
            np.multiply(sums, 1 / GRID, out=logits[rows])
        return logits


def _grid_steps(numbers: NDArray[np.floating]) -> Doubles:
    """Round numbers to the grid, and return how many of its steps each is."""
    scaled: Doubles = np.multiply(numbers, GRID, dtype=np.float64, order="C")
    np.rint(scaled, out=scaled)
    return scaled
