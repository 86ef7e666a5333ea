"""Furball's pilots and environments. Importing this registers `Furball-v0` and `Furball-v1` with Gymnasium.

Each name is imported on first use, so that importing the package does not load the compiler.
"""

import warnings
from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium

if TYPE_CHECKING:
    from furball_agents.envs.parallel import parallel_env
    from furball_agents.envs.parallel_vector import parallel_vector_env
    from furball_agents.envs.sb3 import SB3VecEnv as SB3VecEnv
    from furball_agents.export.export_policy import export_policy as export_policy
    from furball_agents.pilot_loader import load_pilot
    from furball_agents.pilots.neural.pilots import PolicyPilot

__all__ = ["PolicyPilot", "load_pilot", "parallel_env", "parallel_vector_env"]

_MODULE_OF = {
    "PolicyPilot": "furball_agents.pilots.neural.pilots",
    "SB3VecEnv": "furball_agents.envs.sb3",  # not in __all__, or `import *` would need Stable-Baselines3
    "export_policy": "furball_agents.export.export_policy",  # nor this, which needs torch
    "load_pilot": "furball_agents.pilot_loader",
    "parallel_env": "furball_agents.envs.parallel",
    "parallel_vector_env": "furball_agents.envs.parallel_vector",
}

_ENTRY_POINTS: dict[str, Any] = {
    "entry_point": "furball_agents.envs.single:FurballEnv",
    "vector_entry_point": "furball_agents.envs.vector:FurballVectorEnv",
}
_COMMANDS = {"attack": 1, "cover": 1, "form-up": 1, "engage": 1, "break-off": 1}

gymnasium.register("Furball-v0", **_ENTRY_POINTS)
gymnasium.register(
    "Furball-v1",
    kwargs={"scenario": "dogfight", "seat": "wingman", "teammate": "tactician", "commands": _COMMANDS},
    **_ENTRY_POINTS,
)
# Gymnasium takes the lower version for an outdated one, but both are current.
warnings.filterwarnings("ignore", ".*Furball-v0 is out of date", DeprecationWarning)


def __getattr__(name: str) -> object:
    if name in _MODULE_OF:
        return getattr(import_module(_MODULE_OF[name]), name)
    raise AttributeError(f"module 'furball_agents' has no attribute {name!r}")
