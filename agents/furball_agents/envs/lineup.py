"""Who flies each seat of an environment."""

from dataclasses import dataclass
from pathlib import Path

from furball import Scenario, load_scenario
from furball.bridge.opening import load_opening
from furball_agents.pilots import BUILTIN_PILOTS, PilotFactory, load_team
from furball_agents.scripted.scripts import Script

ENV_PILOT = "pursuit"  # part of Furball-v0's episodes, so it does not follow the server's default


@dataclass(frozen=True)
class Lineup:
    """Every seat is either a learner's or has a pilot."""

    scenario: Scenario
    learners: list[str]
    pilots: dict[str, PilotFactory]

    def script_of(self, seat: str) -> Script:
        """A user's subclass of a built-in pilot inherits `script`, but flies by its own `order`."""
        factory = self.pilots.get(seat)
        built_in = factory in BUILTIN_PILOTS.values()
        return getattr(factory, "script", Script.UNSCRIPTED) if built_in else Script.UNSCRIPTED


def one_learner(scenario: Scenario | str | Path, seat: str | None, opponent: str, teammate: str) -> Lineup:
    checked, roster, _ = load_opening(scenario if isinstance(scenario, Scenario) else load_scenario(scenario))
    learner = roster.seats[0 if seat is None else roster.seat_index(seat)]
    pilots: dict[str, PilotFactory] = {}
    for team in checked.teams:
        if learner in team.seats:
            pilots |= load_team(teammate, [other for other in team.seats if other != learner])
        elif team.seats:
            pilots |= load_team(opponent, team.seats)
    return Lineup(checked, [learner], pilots)
