"""Pilot specs: the one way that commands and environments name a pilot."""

from collections.abc import Callable
from pathlib import Path

from furball import Pilot, PilotError
from furball_agents.pilots.python_file import load_python_pilot
from furball_agents.pilots.saved_policy import TRAINED_PATH, SavedPolicy
from furball_agents.scripted.pilots import PursuitPilot, RandomPilot, TacticianPilot
from furball_agents.scripted.scripts import Script
from furball_agents.search.pilot import SearchPilot

PilotFactory = Callable[[], Pilot]

BUILTIN_PILOTS: dict[str, PilotFactory] = {
    "random": RandomPilot,
    "pursuit": PursuitPilot,
    "tactician": TacticianPilot,
    "search": SearchPilot,
    "trained": SavedPolicy(TRAINED_PATH),
}
DEFAULT_PILOT = "tactician"


def load_pilot(spec: str) -> PilotFactory:
    """Something to call for each new pilot, from a built-in name, `file.py:Class` or a policy file."""
    spec = spec.strip()
    if built_in := BUILTIN_PILOTS.get(spec.lower()):
        return built_in.ready() if isinstance(built_in, SavedPolicy) else built_in
    if spec.lower().endswith(".safetensors"):
        return SavedPolicy(Path(spec).expanduser()).ready()
    if spec.endswith(".py"):
        return load_python_pilot(Path(spec).expanduser(), "")
    path, _, class_name = spec.rpartition(":")
    if path.endswith(".py"):
        return load_python_pilot(Path(path).expanduser(), class_name)
    names = ", ".join(BUILTIN_PILOTS)
    raise PilotError(f"unknown pilot {spec!r}: give file.py:Class, file.safetensors or one of {names}")


def script_of(factory: PilotFactory | None) -> Script:
    """A user's subclass of a built-in pilot inherits `script`, but flies by its own `order`."""
    built_in = factory in BUILTIN_PILOTS.values()
    return getattr(factory, "script", Script.UNSCRIPTED) if built_in else Script.UNSCRIPTED


def split_team(spec: str) -> list[str]:
    """`A+B` as its specs. A plus sign inside the path of a file that exists is left alone."""
    if "+" in spec and Path(spec.rpartition(":")[0] or spec).is_file():
        return [spec]
    return spec.split("+")


def load_team(spec: str, seats: list[str]) -> dict[str, PilotFactory]:
    """`A+B` names a team seat by seat; the last one named flies the seats left over."""
    parts = split_team(spec)
    if len(parts) > max(len(seats), 1):
        raise PilotError(f"{spec!r} names {len(parts)} pilots for only {', '.join(seats) or 'no seats'}")
    factories = [load_pilot(part) for part in parts]
    return {seat: factories[min(place, len(factories) - 1)] for place, seat in enumerate(seats)}
