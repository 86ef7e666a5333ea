"""Furball's rules core and the plain data around it.

`Game`, `preview` and `verify_replay` load on first use, so that a client never pays for the compiler.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from furball.errors import (
    FurballError,
    IllegalCommand,
    IllegalOrder,
    MatchOver,
    PilotError,
    ReplayError,
    ScenarioError,
    UnknownSeat,
)
from furball.events import Event, Roll, Waypoint
from furball.limits import RULES_VERSION
from furball.order import Leg, Order, Preview
from furball.pilot import Pilot
from furball.replay.reader import Replay, load_replay
from furball.replay.recorder import Recorder
from furball.result import Result
from furball.scenario.load import load_scenario, scenario_names
from furball.scenario.model import Scenario
from furball.sketch import Circle, Line, Text
from furball.view import AircraftView, CommandView, GroundView, Gunnery, MissileView, TeamView, View

if TYPE_CHECKING:
    from furball.game import Game, preview
    from furball.replay.resimulate import verify_replay

__all__ = [
    "RULES_VERSION",
    "AircraftView",
    "Circle",
    "CommandView",
    "Event",
    "FurballError",
    "Game",
    "GroundView",
    "Gunnery",
    "IllegalCommand",
    "IllegalOrder",
    "Leg",
    "Line",
    "MatchOver",
    "MissileView",
    "Order",
    "Pilot",
    "PilotError",
    "Preview",
    "Recorder",
    "Replay",
    "ReplayError",
    "Result",
    "Roll",
    "Scenario",
    "ScenarioError",
    "TeamView",
    "Text",
    "UnknownSeat",
    "View",
    "Waypoint",
    "load_replay",
    "load_scenario",
    "preview",
    "scenario_names",
    "verify_replay",
]


def __getattr__(name: str) -> object:
    if name in ("Game", "preview"):
        return getattr(import_module("furball.game"), name)
    if name == "verify_replay":
        return import_module("furball.replay.resimulate").verify_replay
    raise AttributeError(f"module 'furball' has no attribute {name!r}")
