"""Checkpoints, which hold all that a run needs to go on exactly where it stopped."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, ClassVar

from msgspec import Meta, field
from msgspec.structs import replace

from furball_agents.pilots.neural.tensor_file import MEGABYTE, FileMetadata, Tensors, file_error, read_tensors
from furball_agents.training.settings import DEFAULT_HIDDEN, TrainingSettings, Widths

Count = Annotated[int, Meta(ge=0)]


class TrainingProgress(FileMetadata):
    """How far a run has got. Each round's randomness follows from the seed and the round's number."""

    KIND: ClassVar[str] = "checkpoint"
    VERSION: ClassVar[int] = 2
    MAX_BYTES: ClassVar[int] = 512 * MEGABYTE

    scenarios: list[str]
    seed: Count
    steps_per_match: list[Annotated[float, Meta(ge=1)]]  # a running average for each scenario
    rounds: Count = 0
    steps: Count = 0
    seconds: float = 0.0
    # Version 2:
    hidden: Widths = field(default_factory=DEFAULT_HIDDEN.copy)
    radio: bool = False
    result_head: bool = False
    settings: TrainingSettings = TrainingSettings()  # less the budget

    def has_radio(self) -> bool:
        return self.radio

    def full_settings(self) -> TrainingSettings:
        return replace(self.settings, scenarios=self.scenarios, seed=self.seed)


def load_checkpoint(path: Path) -> tuple[TrainingProgress, Tensors]:
    progress, tensors = read_tensors(path, TrainingProgress)
    if len(progress.steps_per_match) != len(progress.scenarios):
        raise file_error(path, "is damaged: its lists differ in length")
    return progress, tensors


def check_lengths(path: Path, tensors: Tensors, lengths: Mapping[str, int]) -> None:
    """Raise unless a checkpoint has the tensors that `lengths` names, with rows of those lengths."""
    found = {name: tensor.shape[1:] for name, tensor in tensors.items() if tensor.size}
    if found != {name: (length,) for name, length in lengths.items()}:
        raise file_error(path, "is not of the network that its header describes")
