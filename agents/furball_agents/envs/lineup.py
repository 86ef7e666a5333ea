"""Who flies each seat of an environment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from furball import PilotError, Scenario, load_scenario
from furball.convert.from_scenario import load_opening
from furball_agents.errors import EnvError
from furball_agents.loader import load_team
from furball_agents.pilots.registry import PilotFactory
from furball_agents.pilots.spec import split_team
from furball_agents.pilots.scripted.pilots import script_of
from furball_agents.pilots.scripted.scripts import Script

ENV_PILOT = "pursuit"  # part of Furball-v0's episodes, so it does not follow the server's default

PilotChoice = str | Path | PilotFactory  # a spec, or something to call for each new pilot


@dataclass(frozen=True)
class Lineup:
    """Every seat is either a learner's or has a pilot."""

    scenario: Scenario
    learners: list[str]
    pilots: dict[str, PilotFactory]
    names: dict[str, str] = field(default_factory=dict)  # of the pilots, for replays

    def script_of(self, seat: str) -> Script:
        return script_of(self.pilots.get(seat))


def one_learner(
    scenario: Scenario | str | Path, seat: str | None, opponent: PilotChoice, teammate: PilotChoice
) -> Lineup:
    checked, roster, _ = load_opening(_scenario_of(scenario))
    learner = roster.seats[0 if seat is None else roster.seat_index(seat)]
    choices = [
        (teammate if learner in team.seats else opponent, [other for other in team.seats if other != learner])
        for team in checked.teams
        if team.seats
    ]
    return _line_up(checked, choices)


def many_learners(scenario: Scenario | str | Path, pilots: Mapping[str, PilotChoice]) -> Lineup:
    """`pilots` is keyed by team or seat, and a seat's own entry comes before its team's."""
    checked, roster, _ = load_opening(_scenario_of(scenario))
    if not isinstance(pilots, Mapping):
        raise EnvError(f"pilots maps teams or seats to pilots, as in {{'red': 'pursuit'}}: got {pilots!r}")
    known = [*roster.teams, *roster.seats]
    if unknown := [name for name in pilots if name not in known]:
        raise EnvError(f"unknown team or seat {unknown[0]!r}: {checked.name} has {', '.join(known)}")
    choices = [(pilots[team.name], team.seats) for team in checked.teams if team.name in pilots]
    lineup = _line_up(checked, choices + [(pilots[seat], [seat]) for seat in roster.seats if seat in pilots])
    if not lineup.learners:
        raise EnvError("every seat has a pilot: leave at least one for an agent")
    return lineup


def _scenario_of(scenario: Scenario | str | Path) -> Scenario:
    if not isinstance(scenario, Scenario | str | Path):
        raise EnvError(f"a scenario is a name, a path or a Scenario, not {scenario!r}")
    return scenario if isinstance(scenario, Scenario) else load_scenario(scenario)


def _line_up(scenario: Scenario, choices: list[tuple[PilotChoice, list[str]]]) -> Lineup:
    """The seats that no choice covers are the learners'."""
    pilots: dict[str, PilotFactory] = {}
    names: dict[str, str] = {}
    for choice, seats in choices:
        if isinstance(choice, str | Path):
            pilots |= load_team(str(choice), seats)
            parts = split_team(str(choice))
        elif callable(choice):
            pilots |= dict.fromkeys(seats, choice)
            parts = [getattr(choice, "__name__", "pilot")]
        else:
            raise PilotError(
                f"give a pilot spec, or a class or function that makes a pilot for each match: "
                f"got {type(choice).__name__}"
            )
        names |= {seat: parts[min(place, len(parts) - 1)] for place, seat in enumerate(seats)}
    learners = [seat for team in scenario.teams for seat in team.seats if seat not in pilots]
    return Lineup(scenario, learners, pilots, names)
