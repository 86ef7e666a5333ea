"""Who flies each seat of an environment."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path

from furball import PilotError, Scenario, load_scenario
from furball.convert.from_scenario import load_start
from furball_agents.bots.pilot import BotPilotFactory
from furball_agents.errors import EnvError
from furball_agents.pilot_loader import load_team
from furball_agents.pilots.registry import PilotFactory
from furball_agents.pilots.scripted.pilots import script_of
from furball_agents.pilots.scripted.scripts import ScriptId
from furball_agents.pilots.spec import assign_seats, split_team

DEFAULT_ENV_PILOT = "pursuit"  # part of Furball-v0's episodes, so it does not follow the server's default

PilotChoice = str | Path | PilotFactory  # a spec or a factory


@dataclass(frozen=True)
class Lineup:
    """A scenario in which every seat either is a learner's or has a pilot."""

    scenario: Scenario
    learners: list[str]
    pilots: dict[str, PilotFactory]
    names: dict[str, str] = field(default_factory=dict)  # of the pilots, for replays

    def scripts(self) -> list[ScriptId]:
        """The script of each seat, in order. Learners and Python pilots are UNSCRIPTED."""
        return [script_of(self.pilots.get(seat)) for seat in self.scenario.seats]

    def python_pilots(self) -> dict[str, PilotFactory]:
        """The pilots that the batch kernel cannot fly, and that are called from Python."""
        return {seat: pilot for seat, pilot in self.pilots.items() if script_of(pilot) == ScriptId.UNSCRIPTED}

    def stop_bots(self) -> None:
        for pilot in self.pilots.values():
            if isinstance(pilot, BotPilotFactory):
                pilot.close()


def lineup_for_one_learner(
    scenario: Scenario | str | Path, seat: str | None, opponent: PilotChoice, teammate: PilotChoice
) -> Lineup:
    """Seat one learner, by default in the first seat, with `teammate` beside it and `opponent` elsewhere."""
    checked, units, _ = load_start(_scenario_of(scenario))
    learner = units.seats[0 if seat is None else units.seat_index(seat)]
    choices = [
        (teammate if learner in team.seats else opponent, [other for other in team.seats if other != learner])
        for team in checked.teams
        if team.seats
    ]
    return _load_lineup(checked, choices)


def lineup_for_many_learners(scenario: Scenario | str | Path, pilots: Mapping[str, PilotChoice]) -> Lineup:
    """Seat `pilots`, keyed by team or seat, and leave the rest to learners. A seat overrides its team."""
    checked, units, _ = load_start(_scenario_of(scenario))
    if not isinstance(pilots, Mapping):
        raise EnvError(f"pilots maps teams or seats to pilots, as in {{'red': 'pursuit'}}: got {pilots!r}")
    known = [*units.teams, *units.seats]
    if unknown := [name for name in pilots if name not in known]:
        raise EnvError(f"unknown team or seat {unknown[0]!r}: {checked.name} has {', '.join(known)}")
    choices = [(pilots[team.name], team.seats) for team in checked.teams if team.name in pilots]
    choices += [(pilots[seat], [seat]) for seat in units.seats if seat in pilots]
    lineup = _load_lineup(checked, choices)
    if not lineup.learners:
        raise EnvError("every seat has a pilot: leave at least one for an agent")
    return lineup


def _scenario_of(scenario: Scenario | str | Path) -> Scenario:
    if not isinstance(scenario, Scenario | str | Path):
        raise EnvError(f"a scenario is a name, a path or a Scenario, not {scenario!r}")
    return scenario if isinstance(scenario, Scenario) else load_scenario(scenario)


def _load_lineup(scenario: Scenario, choices: list[tuple[PilotChoice, list[str]]]) -> Lineup:
    """Load each choice for its seats. The seats that no choice covers are the learners'."""
    pilots: dict[str, PilotFactory] = {}
    names: dict[str, str] = {}
    for choice, seats in choices:
        if isinstance(choice, str | Path):
            pilots |= load_team(str(choice), seats)
            parts = split_team(str(choice))
        elif callable(choice):
            # A bot's factory is copied, so that closing this environment stops no other user's processes.
            pilots |= dict.fromkeys(seats, copy(choice) if isinstance(choice, BotPilotFactory) else choice)
            parts = [getattr(choice, "__name__", "pilot")]
        else:
            raise PilotError(
                f"give a pilot spec, or a class or function that makes a pilot for each match: "
                f"got {type(choice).__name__}"
            )
        names |= assign_seats(parts, seats)
    learners = [seat for team in scenario.teams for seat in team.seats if seat not in pilots]
    return Lineup(scenario, learners, pilots, names)
