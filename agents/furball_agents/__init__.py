"""Furball's pilots and environments. Importing this registers `Furball-v0` with Gymnasium.

Every name loads on first use, so that the import does not pay for the compiler.
"""

from importlib import import_module
from typing import TYPE_CHECKING

import gymnasium

if TYPE_CHECKING:
    from furball_agents.envs.parallel import parallel_env
    from furball_agents.pilots.neural.pilots import PolicyPilot
    from furball_agents.loader import load_pilot

__all__ = ["PolicyPilot", "load_pilot", "parallel_env"]

_HOMES = {
    "PolicyPilot": "furball_agents.pilots.neural.pilots",
    "load_pilot": "furball_agents.loader",
    "parallel_env": "furball_agents.envs.parallel",
}

gymnasium.register(
    "Furball-v0",
    entry_point="furball_agents.envs.single:FurballEnv",
    vector_entry_point="furball_agents.envs.vector:FurballVectorEnv",
)


def __getattr__(name: str) -> object:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'furball_agents' has no attribute {name!r}")
