"""Checkpoints, which hold all that a run needs to go on exactly where it stopped."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, ClassVar

from msgspec import Meta

from furball_agents.pilots.neural.tensor_file import MEGABYTE, FileMetadata, Tensors, file_error, read_tensors

Count = Annotated[int, Meta(ge=0)]


class TrainingProgress(FileMetadata):
    """How far a run has got. Each round's randomness follows from the seed and the round's number."""

    KIND: ClassVar[str] = "checkpoint"
    VERSION: ClassVar[int] = 1
    MAX_BYTES: ClassVar[int] = 64 * MEGABYTE

    scenarios: list[str]
    seed: Count
    steps_per_match: list[Annotated[float, Meta(ge=1)]]  # a running average for each scenario
    rounds: Count = 0
    steps: Count = 0
    seconds: float = 0.0


def load_checkpoint(path: Path, lengths: Mapping[str, int]) -> tuple[TrainingProgress, Tensors]:
    """Read a checkpoint. `lengths` names each tensor that it must hold, with the length of its rows."""
    progress, tensors = read_tensors(path, TrainingProgress)
    found = {name: tensor.shape[1:] for name, tensor in tensors.items() if tensor.size}
    wanted = {name: (length,) for name, length in lengths.items()}
    if found != wanted or len(progress.steps_per_match) != len(progress.scenarios):
        raise file_error(path, "is not of the network that this Furball trains")
    return progress, tensors
