"""All that a run needs in order to go on exactly where it stopped."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, ClassVar

from msgspec import Meta

from furball_agents.pilots.neural.tensor_file import MEGABYTE, Contents, Tensors, read_tensors, refusal

Count = Annotated[int, Meta(ge=0)]


class Progress(Contents):
    """Each round's dice follow from the seed and the round's number, so no generator is stored."""

    KIND: ClassVar[str] = "checkpoint"
    VERSION: ClassVar[int] = 1
    MAX_BYTES: ClassVar[int] = 64 * MEGABYTE

    scenarios: list[str]
    seed: Count
    steps_per_match: list[Annotated[float, Meta(ge=1)]]  # for each scenario, lately
    rounds: Count = 0
    steps: Count = 0
    seconds: float = 0.0


def load_checkpoint(path: Path, lengths: Mapping[str, int]) -> tuple[Progress, Tensors]:
    """`lengths` has the length of a row of each tensor that it must hold."""
    progress, tensors = read_tensors(path, Progress)
    found = {name: tensor.shape[1:] for name, tensor in tensors.items() if tensor.size}
    wanted = {name: (length,) for name, length in lengths.items()}
    if found != wanted or len(progress.steps_per_match) != len(progress.scenarios):
        raise refusal(path, "is not of the network that this Furball trains")
    return progress, tensors
