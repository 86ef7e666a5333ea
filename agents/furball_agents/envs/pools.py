"""An environment's arguments for its scenarios and pilots, checked and loaded as weighted pools."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from furball import PilotError, Scenario, load_scenario
from furball.convert.from_scenario import load_start
from furball_agents.bots.pilot import BotPilotFactory
from furball_agents.envs.spaces import is_finite
from furball_agents.errors import EnvError
from furball_agents.pilot_loader import load_pilot
from furball_agents.pilots.registry import PilotFactory
from furball_agents.pilots.spec import pilot_for_place, split_team
from furball_agents.sim.lineups import LEARNER_PILOT, LineupPool, SeatPilot, SeatPool, seat_pilot

T = TypeVar("T")

DEFAULT_ENV_PILOT = "pursuit"  # part of Furball-v0's episodes, so it does not follow the server's default
ANY_SEAT, WINGMAN_SEAT = "any", "wingman"
OPPONENT_DRAW, TEAMMATE_DRAW = 1, 2

AnyPool = Mapping[Any, float] | Sequence[Any]  # see `_load_pool`
ScenarioChoice = Scenario | str | Path | AnyPool
PilotChoice = str | Path | PilotFactory | AnyPool


class Pool(NamedTuple, Generic[T]):
    items: list[T]
    weights: list[float]


Team = list[SeatPilot]  # the pilots of `A+B`
LEARNERS = Pool([[LEARNER_PILOT]], [1.0])


@dataclass(frozen=True)
class Pools:
    """Who flies. Either `pilots` names teams and seats, or one learner has an `opponent` and a `teammate`."""

    many_learners: bool = False  # whether "learner" may stand for a pilot
    scenario: Pool[tuple[str, Scenario]] = field(default_factory=lambda: Pool([], []))
    pilots: Mapping[str, Pool[Team]] | None = None
    seat: str | None = None
    opponent: Pool[Team] = LEARNERS
    teammate: Pool[Team] = LEARNERS

    def load(self, **arguments: Any) -> "Pools":
        """Return a copy in which these arguments of the environment replace the present ones."""
        loaders: dict[str, Callable[[Any], Any]] = {
            "scenario": lambda given: _load_pool("scenario", given, _load_scenario),
            "pilots": self._load_named_pools,
            "seat": lambda given: given,
            "opponent": lambda given: _load_pool("opponent", given, self._load_team),
            "teammate": lambda given: _load_pool("teammate", given, self._load_team),
        }
        return replace(self, **{name: loaders[name](given) for name, given in arguments.items()})

    def lineups(self) -> list[LineupPool]:
        """Return a lineup for each scenario and, with `seat="any"`, for each of its seats."""
        self._check_names()
        lineups = []
        for (name, scenario), weight in zip(*self.scenario, strict=True):
            if self.pilots is not None:
                variants = [_named_seats(scenario, self.pilots)]
            else:
                variants = [self._seats_around(scenario, seat) for seat in self._learner_seats(scenario)]
            lineups += [LineupPool(name, scenario, seats, weight / len(variants)) for seats in variants]
        if not all(lineup.learners for lineup in lineups):
            raise EnvError("every seat has a pilot: leave at least one for an agent")
        self._check_team_sizes()
        return lineups

    def _learner_seats(self, scenario: Scenario) -> list[str]:
        if self.seat == ANY_SEAT:
            return scenario.seats
        if self.seat == WINGMAN_SEAT:
            return [next((team.seats[1] for team in scenario.teams if team.seats[1:]), scenario.seats[0])]
        return [scenario.seats[0 if self.seat is None else load_start(scenario)[1].seat_index(self.seat)]]

    def _seats_around(self, scenario: Scenario, learner: str) -> list[SeatPool]:
        pools = {learner: SeatPool([LEARNER_PILOT])}
        for team in scenario.teams:
            others = [seat for seat in team.seats if seat != learner]
            role = (self.teammate, TEAMMATE_DRAW) if learner in team.seats else (self.opponent, OPPONENT_DRAW)
            pools |= _seat_pools(others, *role)
        return [pools[seat] for seat in scenario.seats]

    def _check_names(self) -> None:
        for name in self.pilots or ():
            if not any(_seats_named(scenario, name) is not None for _, scenario in self.scenario.items):
                scenario = self.scenario.items[0][1]
                known = ", ".join([*(team.name for team in scenario.teams), *scenario.seats])
                raise EnvError(f"unknown team or seat {name!r}: {scenario.name} has {known}")

    def _check_team_sizes(self) -> None:
        """Refuse an `A+B` whose last pilot would never fly."""
        for pool, groups in self._pools_with_their_seats():
            seats = max(groups, key=len, default=None)
            for team in pool.items:
                if seats is not None and len(team) > max(len(seats), 1):
                    spec, names = "+".join(pilot.name for pilot in team), ", ".join(seats) or "no seats"
                    raise PilotError(f"{spec!r} names {len(team)} pilots for only {names}")

    def _pools_with_their_seats(self) -> Iterator[tuple[Pool[Team], list[list[str]]]]:
        scenarios = [scenario for _, scenario in self.scenario.items]
        for name, pool in (self.pilots or {}).items():
            yield pool, [_seats_named(scenario, name) or [] for scenario in scenarios]
        teams = [
            (team.seats, learner)
            for scenario in (scenarios if self.pilots is None else ())
            for learner in self._learner_seats(scenario)
            for team in scenario.teams
            if team.seats
        ]
        yield self.opponent, [seats for seats, learner in teams if learner not in seats]
        yield (
            self.teammate,
            [[one for one in seats if one != learner] for seats, learner in teams if learner in seats],
        )

    def _load_named_pools(self, pilots: object) -> dict[str, Pool[Team]]:
        if not isinstance(pilots, Mapping):
            raise EnvError(
                f"pilots maps teams or seats to pilots, as in {{'red': 'pursuit'}}: got {pilots!r}"
            )
        return {
            name: _load_pool(f"pilots[{name!r}]", given, self._load_team) for name, given in pilots.items()
        }

    def _load_team(self, choice: object) -> Team:
        if isinstance(choice, str | Path):
            return [
                LEARNER_PILOT
                if self.many_learners and spec == LEARNER_PILOT.name
                else seat_pilot(spec, load_pilot(spec))
                for spec in split_team(str(choice))
            ]
        if not callable(choice):
            raise PilotError(
                f"give a pilot spec, or a class or function that makes a pilot for each match: "
                f"got {type(choice).__name__}"
            )
        # A bot's factory is copied, so that closing this environment stops no other user's processes.
        factory = copy(choice) if isinstance(choice, BotPilotFactory) else choice
        return [seat_pilot(getattr(choice, "__name__", "pilot"), factory)]


def _load_pool(argument: str, given: object, load: Callable[[object], T]) -> Pool[T]:
    """Load one item, a dict of weights by item, or a list of items or of (item, weight) pairs."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        listed = given if isinstance(given, list | tuple) else [given]
        pairs = [
            (one[0], one[1]) if isinstance(one, list | tuple) and len(one) == 2 else (one, 1.0)
            for one in listed
        ]
    for item, weight in pairs:
        if not is_finite(weight) or weight < 0:
            raise EnvError(
                f"in {argument}, the weight of {item!r:.60} is {weight!r:.60}, not a number from 0"
            )
    if not any(weight for _, weight in pairs):
        raise EnvError(f"{argument} is a pool with no weight above 0")
    return Pool([load(item) for item, _ in pairs], [float(weight) for _, weight in pairs])


def _load_scenario(given: object) -> tuple[str, Scenario]:
    if isinstance(given, Scenario):
        return given.name, load_start(given)[0]
    if not isinstance(given, str | Path):
        raise EnvError(f"a scenario is a name, a path or a Scenario, not {given!r}")
    return str(given), load_start(load_scenario(given))[0]


def _seats_named(scenario: Scenario, name: str) -> list[str] | None:
    teams = {team.name: team.seats for team in scenario.teams}
    return teams.get(name, [name] if name in scenario.seats else None)


def _named_seats(scenario: Scenario, pilots: Mapping[str, Pool[Team]]) -> list[SeatPool]:
    """Seat `pilots`, and leave the rest to learners. A seat's entry overrides its team's."""
    pools = dict.fromkeys(scenario.seats, SeatPool([LEARNER_PILOT]))
    for draw, name in enumerate([*(team.name for team in scenario.teams), *scenario.seats], 1):
        if name in pilots:
            pools |= _seat_pools(_seats_named(scenario, name) or [], pilots[name], draw)
    return list(pools.values())


def _seat_pools(seats: Sequence[str], teams: Pool[Team], draw: int) -> dict[str, SeatPool]:
    return {
        seat: SeatPool([pilot_for_place(team, place) for team in teams.items], teams.weights, draw)
        for place, seat in enumerate(seats)
    }
