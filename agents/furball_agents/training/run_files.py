"""The files of a training run: its policy, and the folder with its checkpoint and logs."""

from pathlib import Path
from typing import NamedTuple

from furball.files import check_writable
from furball_agents.errors import TrainingError


class RunFiles(NamedTuple):
    policy: Path

    @property
    def folder(self) -> Path:
        return self.policy.with_suffix(".run")

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.safetensors"

    def check(self, *, resume: bool, overwrite: bool) -> None:
        """Raise if a run could not be saved, would replace another unasked, or has nothing to resume."""
        if resume and overwrite:
            raise TrainingError("give --resume or --overwrite, not both")
        if self.policy.suffix != ".safetensors":
            raise TrainingError(
                f"--out must end in .safetensors, which makes it a pilot spec: got {self.policy}"
            )
        check_writable(self.policy)
        if resume and not self.checkpoint.exists():
            raise TrainingError(f"there is no run to resume: {self.checkpoint} does not exist")
        if not resume and not overwrite and (self.policy.exists() or self.checkpoint.exists()):
            earlier = self.policy if self.policy.exists() else self.checkpoint
            advice = "--resume to go on, " if self.checkpoint.exists() else ""
            raise TrainingError(
                f"{earlier} exists: give {advice}--overwrite to start again, or another --out"
            )

    def make_folder(self) -> None:
        try:
            self.folder.mkdir(exist_ok=True)
        except OSError as error:
            raise TrainingError(f"cannot make {self.folder}: {(error.strerror or '').lower()}") from error
        check_writable(self.checkpoint)
