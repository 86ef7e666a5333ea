"""The scenarios and pilots that a server offers. Names from the network are only ever looked up here."""

from furball import PilotError, Scenario, load_scenario, scenario_names
from furball.protocol import ErrorCode, Refusal, ScenarioInfo
from furball_agents.pilots import BUILTIN_PILOTS, DEFAULT_PILOT
from furball_server.settings import PilotFactory, Settings


class Catalogue:
    def __init__(self, settings: Settings) -> None:
        self.scenarios = {name: load_scenario(name) for name in scenario_names()} | dict(settings.scenarios)
        self.pilots: dict[str, PilotFactory] = {**BUILTIN_PILOTS, **settings.pilots}
        self.default_pilot = settings.default_pilot or DEFAULT_PILOT
        if self.default_pilot not in self.pilots:
            raise PilotError(self._no_pilot(self.default_pilot))
        self.descriptions = {name: _describe(scenario) for name, scenario in self.scenarios.items()}

    def scenario(self, name: str) -> Scenario:
        if name not in self.scenarios:
            problem = f"unknown scenario {name!r}: this server has {', '.join(self.scenarios)}"
            raise Refusal(ErrorCode.UNKNOWN_SCENARIO, problem)
        return self.scenarios[name]

    def fill(self, seats: list[str], asked: str | dict[str, str] | None) -> dict[str, str]:
        """The pilot of every seat."""
        chosen = dict.fromkeys(seats, asked) if isinstance(asked, str) else asked or {}
        for seat, pilot in chosen.items():
            if seat not in seats:
                raise Refusal(ErrorCode.UNKNOWN_SEAT, f"no seat {seat!r}: there are {', '.join(seats)}")
            if pilot not in self.pilots:
                raise Refusal(ErrorCode.UNKNOWN_PILOT, self._no_pilot(pilot))
        return dict.fromkeys(seats, self.default_pilot) | chosen

    def _no_pilot(self, name: str) -> str:
        return f"unknown pilot {name!r}: this server has {', '.join(self.pilots)}"


def _describe(scenario: Scenario) -> ScenarioInfo:
    teams = {team.name: team.seats for team in scenario.teams}
    return ScenarioInfo(name=scenario.name, description=scenario.description, teams=teams)
