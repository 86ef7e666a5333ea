"""Compile the rules and every built-in pilot, so that a server starts at once and no match waits."""

from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_agents.pilots.warm_up import warm_up

warm_up(pilot.factory for pilot in BUILT_IN_PILOTS.values())
print("compiled", *BUILT_IN_PILOTS)
