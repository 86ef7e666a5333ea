"""The options of a training run, and the paths of its files."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from furball import Scenario
from furball.files import check_writable
from furball_agents.errors import TrainingError


@dataclass(frozen=True)
class TrainingConfig:
    """What to train. Each entry of `scenarios` gets an equal share of the steps.

    The budget, `steps` or `minutes`, is for the whole run, however often it is resumed.
    """

    scenarios: list[Scenario]
    names: list[str]  # as they were typed, less their folders
    seed: int
    out: Path
    steps: int | None = None
    minutes: float | None = None

    @property
    def folder(self) -> Path:
        return self.out.with_suffix(".run")

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.safetensors"

    @property
    def command(self) -> str:
        """The command that asks for this run, as the policy file records it."""
        budget = f"--steps {self.steps}" if self.steps else f"--minutes {self.minutes:g}"
        return f"furball train {options_for(self.names, self.seed)} {budget}"

    def share_done(self, steps: int, seconds: float) -> float:
        """The share of the budget that is spent, from 0 to 1."""
        return min(1.0, seconds / (60 * self.minutes) if self.minutes else steps / (self.steps or 1))

    def check(self, *, resume: bool, overwrite: bool) -> None:
        """Raise for any fault that can be found before torch is loaded."""
        if (self.steps is None) == (self.minutes is None):
            raise TrainingError("say how long to train, with either --minutes or --steps")
        if resume and overwrite:
            raise TrainingError("give --resume or --overwrite, not both")
        if self.out.suffix != ".safetensors":
            raise TrainingError(
                f"--out must end in .safetensors, which makes it a pilot spec: got {self.out}"
            )
        check_writable(self.out)
        if resume and not self.checkpoint.exists():
            raise TrainingError(f"there is no run to resume: {self.checkpoint} does not exist")
        if not resume and not overwrite and (self.out.exists() or self.checkpoint.exists()):
            earlier = self.out if self.out.exists() else self.checkpoint
            advice = "--resume to go on, " if self.checkpoint.exists() else ""
            raise TrainingError(
                f"{earlier} exists: give {advice}--overwrite to start again, or another --out"
            )


def options_for(names: list[str], seed: int) -> str:
    """The command-line options that give these scenarios and this seed."""
    return " ".join(f"--scenario {shlex.quote(name)}" for name in names) + f" --seed {seed}"
