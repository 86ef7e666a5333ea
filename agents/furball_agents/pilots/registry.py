"""Pilot specs: the one way that commands and environments name a pilot."""

from collections.abc import Callable

from furball import Pilot, PilotError
from furball_agents.bots.entrants import Kind, load_member
from furball_agents.bots.pilot import BotPilots
from furball_agents.pilots.python_file import load_python_pilot
from furball_agents.pilots.saved_policy import TRAINED_PATH, SavedPolicy
from furball_agents.pilots.spec import path_of, python_class
from furball_agents.pilots.spec import split_team as split_team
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
    """Something to call for each new pilot. A bot's folder is built now."""
    member = load_member(spec)
    if member.kind == Kind.BUILT_IN:
        built_in = BUILTIN_PILOTS[member.run]
        return built_in.ready() if isinstance(built_in, SavedPolicy) else built_in
    if member.kind == Kind.POLICY:
        return SavedPolicy(path_of(spec.strip())).ready()
    if member.kind == Kind.PYTHON and (found := python_class(spec.strip())):
        return load_python_pilot(*found)
    return BotPilots(member)


def script_of(factory: PilotFactory | None) -> Script:
    """A user's subclass of a built-in pilot inherits `script`, but flies by its own `order`."""
    built_in = factory in BUILTIN_PILOTS.values()
    return getattr(factory, "script", Script.UNSCRIPTED) if built_in else Script.UNSCRIPTED


def load_team(spec: str, seats: list[str]) -> dict[str, PilotFactory]:
    """`A+B` names a team seat by seat; the last one named flies the seats left over."""
    parts = split_team(spec)
    if len(parts) > max(len(seats), 1):
        raise PilotError(f"{spec!r} names {len(parts)} pilots for only {', '.join(seats) or 'no seats'}")
    factories = [load_pilot(part) for part in parts]
    return {seat: factories[min(place, len(factories) - 1)] for place, seat in enumerate(seats)}
