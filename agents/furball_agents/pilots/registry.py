"""The built-in pilots, each declared once.

Importing this module loads neither a pilot nor the compiler, so that a tournament's runner and the
command's help can read names, versions and ratings at no cost.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from furball import Pilot

PilotFactory = Callable[[], Pilot]  # called once for each seat of each match


@dataclass(frozen=True, kw_only=True)
class BuiltInPilot:
    """One entry of the registry."""

    name: str  # its spec, in lower case
    source: str  # its factory, as `module:attribute`
    script: str | None = None  # its member of `ScriptId`, if the batch kernel can fly it by itself
    version: int  # a golden test pins its orders, since stored tournaments fly their games again
    rating: float  # its fixed rating on the ladder, as measured in the docs on ratings
    obeys_commands: bool = False  # as its factory says, which may have to load a network to tell

    @cached_property
    def factory(self) -> PilotFactory:
        """The pilot's factory. The first use imports its code, and with it the compiler."""
        factory: PilotFactory = pkgutil.resolve_name(self.source)
        return factory


BUILT_IN_PILOTS = {
    pilot.name: pilot
    for pilot in (
        BuiltInPilot(
            name="random",
            source="furball_agents.pilots.scripted.pilots:RandomPilot",
            script="RANDOM",
            version=1,
            rating=374.0,
        ),
        BuiltInPilot(
            name="pursuit",
            source="furball_agents.pilots.scripted.pilots:PursuitPilot",
            script="PURSUIT",
            version=1,
            rating=1382.0,
        ),
        BuiltInPilot(
            name="tactician",
            source="furball_agents.pilots.scripted.pilots:TacticianPilot",
            script="TACTICIAN",
            version=1,
            rating=1547.0,
            obeys_commands=True,
        ),
        BuiltInPilot(
            name="search",
            source="furball_agents.pilots.search.pilot:SearchPilot",
            version=1,
            rating=1670.0,
        ),
        BuiltInPilot(
            name="trained",
            source="furball_agents.pilots.neural.saved_policy:TRAINED",
            version=1,
            rating=1827.0,
        ),
        BuiltInPilot(
            name="champion",
            source="furball_agents.pilots.neural.saved_policy:CHAMPION",
            version=1,
            rating=1899.0,
            obeys_commands=True,
        ),
        BuiltInPilot(
            name="champion-search",
            source="furball_agents.pilots.matrix_search.pilot:ChampionSearchPilot",
            version=1,
            rating=1906.0,
            obeys_commands=True,
        ),
        BuiltInPilot(
            name="difficulty-1",
            source="furball_agents.pilots.neural.difficulty:DIFFICULTY_1",
            version=1,
            rating=1169.0,
        ),
        BuiltInPilot(
            name="difficulty-2",
            source="furball_agents.pilots.neural.difficulty:DIFFICULTY_2",
            version=1,
            rating=1294.0,
        ),
        BuiltInPilot(
            name="difficulty-3",
            source="furball_agents.pilots.neural.difficulty:DIFFICULTY_3",
            version=1,
            rating=1498.0,
        ),
        BuiltInPilot(
            name="difficulty-4",
            source="furball_agents.pilots.neural.difficulty:DIFFICULTY_4",
            version=1,
            rating=1659.0,
        ),
    )
}
# Easiest first.
DIFFICULTIES = ("difficulty-1", "difficulty-2", "difficulty-3", "difficulty-4", "champion-search")
DEFAULT_PILOT = "tactician"
DEFAULT_WINGMAN = "champion"
