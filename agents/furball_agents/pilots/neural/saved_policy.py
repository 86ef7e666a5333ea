"""A policy file as a pilot factory, and those that come with Furball."""

from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from furball import Pilot

if TYPE_CHECKING:
    from furball_agents.pilots.neural.network import Logits, Network


class NetworkPolicy(ABC):
    """Makes pilots that sample one network's logits. A batch flies all their seats in one forward pass."""

    @property
    @abstractmethod
    def network(self) -> "Logits": ...

    @property
    def obeys_commands(self) -> bool:
        return self.network.has_radio

    def __call__(self) -> Pilot:
        from furball_agents.pilots.neural.pilots import NeuralPilot

        return NeuralPilot(self.network)


class SavedPolicy(NetworkPolicy):
    """A policy file. The file, safetensors and the compiler load on first use."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def network(self) -> "Network":
        from furball_agents.pilots.neural.policy_file import load_network

        return load_network(self.path)


TRAINED_PATH = Path(__file__).with_name("trained.safetensors")
TRAINED = SavedPolicy(TRAINED_PATH)
CHAMPION = SavedPolicy(Path(__file__).with_name("champion.safetensors"))
