"""A policy's forward pass in numpy, which gives the same bits whatever the batch size or the BLAS library.

Weights and activations are rounded to a grid and bounded, so that every partial sum of a layer is exact
in float64. The order of summation, which BLAS varies with the size of the batch, then cannot matter.
"""

from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from furball_agents.encoding.arrays import Doubles, Floats

# 2 × 14 bits of fraction, and 6 + 8 + 10 of magnitude, fit in a float64's 53.
GRID = 2.0**14
MAX_WEIGHT = 2.0**6
MAX_ACTIVATION = 2.0**8
MAX_WIDTH = 2**10

Layer = tuple[Floats, Floats]  # weights by output and input, and biases
Logits = Callable[[Floats], NDArray[np.floating]]  # from rows of observations


class Normalization(Struct, frozen=True):
    """The network's input is `(observation - mean) / std`, clipped to ±`clip`."""

    mean: list[float]
    std: list[Annotated[float, Meta(gt=0)]]
    clip: Annotated[float, Meta(gt=0, le=MAX_ACTIVATION)]


def relu(sums: Doubles) -> Doubles:
    return sums.clip(0.0, MAX_ACTIVATION)


def tanh(sums: Doubles) -> Doubles:
    """Libraries differ in tanh's last bits, but for no input on the grid does that change how it rounds."""
    return np.tanh(_on_grid(sums))


ACTIVATIONS = {"relu": relu, "tanh": tanh}


class Network:
    """Dense layers, from observations to a logit for each choice of each head."""

    def __init__(
        self, layers: Sequence[Layer], activation: str = "relu", normalization: Normalization | None = None
    ) -> None:
        self._activation = ACTIVATIONS[activation]
        self._normalization = normalization and (
            np.array(normalization.mean),
            np.array(normalization.std),
            normalization.clip,
        )
        self._layers = [(_on_grid(weights.T), _on_grid(biases)) for weights, biases in layers]

    def __call__(self, observations: Floats) -> Doubles:
        inputs: NDArray[np.floating] = observations
        if self._normalization:
            mean, std, clip = self._normalization
            inputs = ((observations - mean) / std).clip(-clip, clip)
        for weights, biases in self._layers:
            outputs: Doubles = _on_grid(inputs) @ weights + biases
            inputs = self._activation(outputs)
        return outputs


def _on_grid(numbers: NDArray[np.floating]) -> Doubles:
    scaled: Doubles = np.multiply(numbers, GRID, dtype=np.float64, order="C")
    np.rint(scaled, out=scaled)
    scaled *= 1 / GRID
    return scaled
