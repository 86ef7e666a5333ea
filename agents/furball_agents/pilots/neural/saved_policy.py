"""A policy file as a pilot factory, and the one that comes with Furball."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from furball import Pilot

if TYPE_CHECKING:
    from furball_agents.pilots.neural.network import Network


class SavedPolicy:
    """Makes pilots that share one network. The file, safetensors and the compiler load on first use."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def network(self) -> "Network":
        from furball_agents.pilots.neural.network import Network
        from furball_agents.pilots.neural.policy_file import load_policy

        return Network(load_policy(self.path)[1])

    def __call__(self) -> Pilot:
        from furball_agents.pilots.neural.pilots import NeuralPilot

        return NeuralPilot(self.network)


TRAINED_PATH = Path(__file__).with_name("trained.safetensors")
TRAINED = SavedPolicy(TRAINED_PATH)
