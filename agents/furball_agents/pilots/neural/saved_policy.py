"""A policy file as a pilot factory. Nothing is read or imported until it is needed."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from furball import Pilot

if TYPE_CHECKING:
    from furball_agents.pilots.neural.network import Network

TRAINED_PATH = Path(__file__).with_name("trained.safetensors")


class SavedPolicy:
    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def network(self) -> "Network":
        from furball_agents.pilots.neural.policy_file import load_policy
        from furball_agents.pilots.neural.network import Network

        return Network(load_policy(self.path)[1])

    def __call__(self) -> Pilot:
        from furball_agents.policies.pilot import NetworkPilot

        return NetworkPilot(self.network)


TRAINED = SavedPolicy(TRAINED_PATH)
