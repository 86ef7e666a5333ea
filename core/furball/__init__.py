"""Furball's rules core and the plain data around it.

`Game` and `preview` load on first use, so that a client never pays for the compiler.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from furball.errors import FurballError, IllegalOrder, MatchOver, PilotError, ScenarioError, UnknownSeat
from furball.events import Event, Roll, Waypoint
from furball.limits import RULES_VERSION
from furball.order import Leg, Order, Preview
from furball.pilot import Pilot
from furball.result import Result
from furball.scenario import Scenario
from furball.scenario_file import load_scenario, scenario_names
from furball.view import AircraftView, GroundView, MissileView, TeamView, View

if TYPE_CHECKING:
    from furball.game import Game, preview

__all__ = [
    "RULES_VERSION",
    "AircraftView",
    "Event",
    "FurballError",
    "Game",
    "GroundView",
    "IllegalOrder",
    "Leg",
    "MatchOver",
    "MissileView",
    "Order",
    "Pilot",
    "PilotError",
    "Preview",
    "Result",
    "Roll",
    "Scenario",
    "ScenarioError",
    "TeamView",
    "UnknownSeat",
    "View",
    "Waypoint",
    "load_scenario",
    "preview",
    "scenario_names",
]


def __getattr__(name: str) -> object:
    if name in ("Game", "preview"):
        return getattr(import_module("furball.game"), name)
    raise AttributeError(f"module 'furball' has no attribute {name!r}")
