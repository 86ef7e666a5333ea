"""The scenarios and pilots that a server offers. A name from a client is only looked up, never loaded."""

from functools import cache

from furball import PilotError, Scenario, ScenarioError, load_scenario, scenario_names
from furball.pilot import obeys_commands
from furball.protocol import ErrorCode, Refusal, ScenarioInfo
from furball.scenario.load import scenario_from_text
from furball_agents.pilots.registry import BUILT_IN_PILOTS, DEFAULT_PILOT, DEFAULT_WINGMAN, PilotFactory
from furball_server.match.seats import SeatPilots, SeatState
from furball_server.settings import Settings

MAX_CUSTOM_BYTES = 32 * 1024
TOML_MARKS = "=,.[{"  # the time to parse TOML, on the event loop, goes by how many of these it has
MAX_TOML_MARKS = 3_000
MAX_PROBLEM_CHARACTERS = 1_000
MAX_AIRCRAFT_TURNS = 4_000  # bounds a match's replay, and the time to recover it


class Catalogue:
    """The built-in scenarios and pilots, and the operator's. A lookup that fails raises `Refusal`."""

    def __init__(self, settings: Settings) -> None:
        self.scenarios = _built_in_scenarios() | dict(settings.scenarios)
        self.descriptions = {name: _describe(scenario) for name, scenario in self.scenarios.items()}
        built_in = {name: pilot.factory for name, pilot in BUILT_IN_PILOTS.items()}
        self.pilots: dict[str, PilotFactory] = built_in | dict(settings.pilots)
        declared = BUILT_IN_PILOTS | dict(settings.pilots)
        self.obedient_pilots = [name for name, pilot in declared.items() if obeys_commands(pilot)]
        self._built_in_pilots = [name for name in built_in if name not in settings.pilots]
        self.default_pilot = settings.default_pilot or DEFAULT_PILOT
        self.default_wingman = settings.wingman or (None if settings.default_pilot else DEFAULT_WINGMAN)
        for name in (self.default_pilot, self.default_wingman):
            if name and name not in self.pilots:
                raise PilotError(self._unknown_pilot(name))

    def scenario(self, name: str) -> Scenario:
        if name not in self.scenarios:
            problem = f"unknown scenario {name!r}: this server has {', '.join(self.scenarios)}"
            raise Refusal(ErrorCode.UNKNOWN_SCENARIO, problem)
        return self.scenarios[name]

    def custom_scenario(self, text: str) -> Scenario:
        """Parse a client's own scenario from the text of its file, within the server's limits."""
        if (size := len(text.encode())) > MAX_CUSTOM_BYTES:
            raise Refusal(ErrorCode.BAD_SCENARIO, f"the scenario is {size} bytes, {MAX_CUSTOM_BYTES} allowed")
        if (marks := sum(map(text.count, TOML_MARKS))) > MAX_TOML_MARKS:
            count = f"it has {marks} of the marks {TOML_MARKS}, {MAX_TOML_MARKS} allowed"
            raise Refusal(ErrorCode.BAD_SCENARIO, f"the scenario is too intricate: {count}")
        try:
            scenario = scenario_from_text(text.removeprefix("\N{BYTE ORDER MARK}"), "scenario_toml")
        except ScenarioError as error:
            raise Refusal(ErrorCode.BAD_SCENARIO, str(error)[:MAX_PROBLEM_CHARACTERS]) from error
        if (aircraft := len(scenario.seats)) * scenario.turn_limit > MAX_AIRCRAFT_TURNS:
            most = MAX_AIRCRAFT_TURNS // aircraft
            problem = f"with {aircraft} aircraft, this server allows a turn_limit of {most} at most"
            raise Refusal(ErrorCode.BAD_SCENARIO, problem)
        return scenario

    def check_pilot(self, name: str) -> None:
        if name not in self.pilots:
            raise Refusal(ErrorCode.UNKNOWN_PILOT, self._unknown_pilot(name))

    def pilots_by_seat(
        self, seats: list[str], fill: str | dict[str, str] | None, wingman: str | None
    ) -> dict[str, SeatPilots]:
        """Return every seat's pilots, given the `fill` and `wingman` of a `create`."""
        chosen = dict.fromkeys(seats, fill) if isinstance(fill, str) else fill or {}
        for seat, pilot in chosen.items():
            if seat not in seats:
                raise Refusal(ErrorCode.UNKNOWN_SEAT, f"no seat {seat!r}: there are {', '.join(seats)}")
            self.check_pilot(pilot)
        if wingman is not None:
            self.check_pilot(wingman)
        defaults = dict.fromkeys(seats, SeatPilots(self.default_pilot, wingman or self.default_wingman))
        return defaults | {seat: SeatPilots(pilot, wingman) for seat, pilot in chosen.items()}

    def still_offered(self, seat: SeatState) -> SeatPilots:
        """Return a stored seat's pilots, with the default in place of any that the operator has withdrawn."""
        return SeatPilots(
            seat.pilot if seat.pilot in self.pilots else self.default_pilot,
            seat.wingman if seat.wingman in (None, *self.pilots) else self.default_wingman,
        )

    def lazily_compiled_pilots(self) -> set[str]:
        """Return the built-in pilots that are slow to compile.

        All but the defaults compile when first asked.
        """
        return {name for name in self._built_in_pilots if not BUILT_IN_PILOTS[name].script}

    def pilots_to_warm_up(self) -> list[str]:
        """Return the pilots to compile at the start. An operator's own pilot flies only real matches."""
        lazy = self.lazily_compiled_pilots() - {self.default_pilot, self.default_wingman}
        return [name for name in self._built_in_pilots if name not in lazy]

    def _unknown_pilot(self, name: str) -> str:
        return f"unknown pilot {name!r}: this server has {', '.join(self.pilots)}"


@cache
def _built_in_scenarios() -> dict[str, Scenario]:
    return {name: load_scenario(name) for name in scenario_names()}


def _describe(scenario: Scenario) -> ScenarioInfo:
    teams = {team.name: team.seats for team in scenario.teams}
    return ScenarioInfo(name=scenario.name, description=scenario.description, teams=teams)
