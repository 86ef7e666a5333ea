"""A policy file: a network's layers, and how it was trained."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from furball_agents.envs.spaces import HEAD_SIZES, OBSERVATION_SIZE
from furball_agents.pilots.neural.tensor_file import (
    MEGABYTE,
    Contents,
    Tensors,
    read_tensors,
    refusal,
    write_tensors,
)
from furball_agents.pilots.neural.network import MAX_WEIGHT, MAX_WIDTH, Layer

CHOICES = int(HEAD_SIZES.sum())
MAX_LAYERS = 8


class Pedigree(Contents):
    KIND: ClassVar[str] = "policy"
    VERSION: ClassVar[int] = 1
    MAX_BYTES: ClassVar[int] = 32 * MEGABYTE

    command: str
    scenarios: list[str]
    seed: int
    steps: int


def save_policy(path: Path, pedigree: Pedigree, layers: Sequence[Layer]) -> None:
    tensors: Tensors = {}
    for index, layer in enumerate(layers):
        tensors |= dict(zip(_names(index), layer, strict=True))
    write_tensors(path, pedigree, tensors)


def load_policy(path: Path) -> tuple[Pedigree, list[Layer]]:
    pedigree, tensors = read_tensors(path, Pedigree)
    names = [_names(index) for index in range(len(tensors) // 2)]
    if not 0 < len(names) <= MAX_LAYERS or set(tensors) != {name for pair in names for name in pair}:
        raise refusal(path, f"does not hold the weights and biases of 1 to {MAX_LAYERS} layers")
    layers = [(tensors[weights], tensors[biases]) for weights, biases in names]
    if not _fit_together(layers):
        shape = f"from {OBSERVATION_SIZE} numbers to {CHOICES}, at most {MAX_WIDTH} wide"
        raise refusal(path, f"has layers that do not lead {shape}")
    if any(np.abs(tensor).max() > MAX_WEIGHT for tensor in tensors.values()):
        raise refusal(path, f"has a weight beyond ±{MAX_WEIGHT:.0f}")
    return pedigree, layers


def _names(index: int) -> tuple[str, str]:
    return f"layers.{index}.weight", f"layers.{index}.bias"


def _fit_together(layers: Sequence[Layer]) -> bool:
    width = OBSERVATION_SIZE
    for weights, biases in layers:
        if biases.ndim != 1 or not 0 < len(biases) <= MAX_WIDTH or weights.shape != (len(biases), width):
            return False
        width = len(biases)
    return width == CHOICES
