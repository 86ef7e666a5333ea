"""The scenarios and pilots that a server offers. Names from the network are only ever looked up here."""

from functools import cache

from furball import PilotError, Scenario, ScenarioError, load_scenario, scenario_names
from furball.protocol import ErrorCode, Refusal, ScenarioInfo
from furball.scenario.load import scenario_from_text
from furball_agents.pilots.registry import BUILTIN_PILOTS, DEFAULT_PILOT
from furball_server.settings import PilotFactory, Settings

MAX_CUSTOM_BYTES = 32 * 1024
MARKS = "=,.[{"  # the time to parse TOML, on the event loop, goes by how many of these it has
MAX_MARKS = 3_000
MAX_PROBLEM_CHARACTERS = 1_000
MAX_AIRCRAFT_TURNS = 4_000  # bounds a match's replay, and the time to recover it


class Catalogue:
    def __init__(self, settings: Settings) -> None:
        self.scenarios = _built_in_scenarios() | dict(settings.scenarios)
        self.pilots: dict[str, PilotFactory] = {**BUILTIN_PILOTS, **settings.pilots}
        self._operators_pilots = set(settings.pilots)
        self.default_pilot = settings.default_pilot or DEFAULT_PILOT
        if self.default_pilot not in self.pilots:
            raise PilotError(self._no_pilot(self.default_pilot))
        self.descriptions = {name: _describe(scenario) for name, scenario in self.scenarios.items()}

    def scenario(self, name: str) -> Scenario:
        if name not in self.scenarios:
            problem = f"unknown scenario {name!r}: this server has {', '.join(self.scenarios)}"
            raise Refusal(ErrorCode.UNKNOWN_SCENARIO, problem)
        return self.scenarios[name]

    def custom(self, text: str) -> Scenario:
        """A client's own scenario, from the text of its file."""
        if (size := len(text.encode())) > MAX_CUSTOM_BYTES:
            raise Refusal(ErrorCode.BAD_SCENARIO, f"the scenario is {size} bytes, {MAX_CUSTOM_BYTES} allowed")
        if (marks := sum(map(text.count, MARKS))) > MAX_MARKS:
            problem = (
                f"the scenario is too intricate: it has {marks} of the marks {MARKS}, {MAX_MARKS} allowed"
            )
            raise Refusal(ErrorCode.BAD_SCENARIO, problem)
        try:
            scenario = scenario_from_text(text.removeprefix("\N{BYTE ORDER MARK}"), "scenario_toml")
        except ScenarioError as error:
            raise Refusal(ErrorCode.BAD_SCENARIO, str(error)[:MAX_PROBLEM_CHARACTERS]) from error
        if (aircraft := len(scenario.seats)) * scenario.turn_limit > MAX_AIRCRAFT_TURNS:
            most = MAX_AIRCRAFT_TURNS // aircraft
            problem = f"with {aircraft} aircraft, this server allows a turn_limit of {most} at most"
            raise Refusal(ErrorCode.BAD_SCENARIO, problem)
        return scenario

    def pilot(self, name: str) -> str:
        if name not in self.pilots:
            raise Refusal(ErrorCode.UNKNOWN_PILOT, self._no_pilot(name))
        return name

    def slow_built_ins(self) -> set[str]:
        """Those that are compiled when first asked, so that the server's start does not wait for them."""
        slow = {name for name, factory in BUILTIN_PILOTS.items() if not getattr(factory, "instant", False)}
        return slow - self._operators_pilots

    def fill(self, seats: list[str], asked: str | dict[str, str] | None) -> dict[str, str]:
        """The pilot of every seat."""
        chosen = dict.fromkeys(seats, asked) if isinstance(asked, str) else asked or {}
        for seat, pilot in chosen.items():
            if seat not in seats:
                raise Refusal(ErrorCode.UNKNOWN_SEAT, f"no seat {seat!r}: there are {', '.join(seats)}")
            self.pilot(pilot)
        return dict.fromkeys(seats, self.default_pilot) | chosen

    def _no_pilot(self, name: str) -> str:
        return f"unknown pilot {name!r}: this server has {', '.join(self.pilots)}"


@cache
def _built_in_scenarios() -> dict[str, Scenario]:
    return {name: load_scenario(name) for name in scenario_names()}


def _describe(scenario: Scenario) -> ScenarioInfo:
    teams = {team.name: team.seats for team in scenario.teams}
    return ScenarioInfo(name=scenario.name, description=scenario.description, teams=teams)
