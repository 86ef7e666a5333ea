"""Saving and loading a policy file: a network's layers, and how it was trained."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from msgspec import UNSET, Meta, UnsetType

from furball_agents.encoding.arrays import CHOICE_COUNT, observation_size
from furball_agents.pilots.neural.network import MAX_WEIGHT, MAX_WIDTH, Layer, Network, Normalization
from furball_agents.pilots.neural.tensor_file import (
    MEGABYTE,
    FileMetadata,
    Tensors,
    file_error,
    read_tensors,
    write_tensors,
)

MAX_LAYERS = 8


class PolicyMetadata(FileMetadata):
    """How a policy was trained, and what its network has besides layers."""

    KIND: ClassVar[str] = "policy"
    VERSION: ClassVar[int] = 2
    MAX_BYTES: ClassVar[int] = 32 * MEGABYTE

    command: str
    scenarios: list[str]
    seed: int
    steps: int
    settings: dict[str, Any] = {}
    logit_scale: Annotated[float, Meta(gt=0)] = 4.0  # by which the last layer was multiplied for saving
    # Version 2. An unset field is not written.
    activation: Literal["tanh"] | UnsetType = UNSET  # ReLU if unset
    normalization: Normalization | UnsetType = UNSET
    radio: Literal[True] | UnsetType = UNSET  # its observations are those of Furball-v1
    result_head: Literal[True] | UnsetType = UNSET  # the last layer has one output more

    def version(self) -> int:
        return 2 if self.activation or self.normalization or self.radio or self.result_head else 1

    def has_radio(self) -> bool:
        return bool(self.radio)


def save_policy(path: Path, metadata: PolicyMetadata, layers: Sequence[Layer]) -> None:
    tensors: Tensors = {}
    for index, layer in enumerate(layers):
        tensors |= dict(zip(_tensor_names(index), layer, strict=True))
    write_tensors(path, metadata, tensors)


def load_policy(path: Path) -> tuple[PolicyMetadata, list[Layer]]:
    """Read a policy file. Raise PilotError unless its layers make a network that Furball can fly."""
    metadata, tensors = read_tensors(path, PolicyMetadata)
    names = [_tensor_names(index) for index in range(len(tensors) // 2)]
    if not 0 < len(names) <= MAX_LAYERS or set(tensors) != {name for pair in names for name in pair}:
        raise file_error(path, f"does not hold the weights and biases of 1 to {MAX_LAYERS} layers")
    layers = [(tensors[weights], tensors[biases]) for weights, biases in names]
    size, outputs = observation_size(metadata.has_radio()), CHOICE_COUNT + bool(metadata.result_head)
    if not _shapes_fit(layers, size, outputs):
        shape = f"from {size} numbers to {outputs}, at most {MAX_WIDTH} wide"
        raise file_error(path, f"has layers that do not lead {shape}")
    if any(np.abs(tensor).max() > MAX_WEIGHT for tensor in tensors.values()):
        raise file_error(path, f"has a weight beyond ±{MAX_WEIGHT:.0f}")
    if (inputs := metadata.normalization) and not len(inputs.mean) == len(inputs.std) == size:
        raise file_error(path, f"has a normalization that is not of {size} numbers")
    return metadata, layers


def load_network(path: Path) -> Network:
    """Read a policy file as the network that flies."""
    return network_of(*load_policy(path))


def network_of(metadata: PolicyMetadata, layers: Sequence[Layer]) -> Network:
    return Network(layers, metadata.activation or "relu", metadata.normalization or None)


def _tensor_names(index: int) -> tuple[str, str]:
    return f"layers.{index}.weight", f"layers.{index}.bias"


def _shapes_fit(layers: Sequence[Layer], width: int, outputs: int) -> bool:
    for weights, biases in layers:
        if biases.ndim != 1 or not 0 < len(biases) <= MAX_WIDTH or weights.shape != (len(biases), width):
            return False
        width = len(biases)
    return width == outputs
