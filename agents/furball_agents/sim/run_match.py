"""One match between pilots in this process."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from furball import Game, IllegalOrder, Order, PilotError, Result, Scenario
from furball.pilot import finish_pilot, start_pilot
from furball_agents.loader import load_team
from furball_agents.pilots.driver import describe_failure
from furball_agents.pilots.registry import PilotFactory


def seat_pilots(scenario: Scenario, specs: Sequence[str]) -> dict[str, PilotFactory]:
    """One spec for each team. A team with no aircraft may be left out."""
    teams = [team for team in scenario.teams if team.seats or len(specs) == len(scenario.teams)]
    if len(specs) != len(teams):
        names = ", ".join(team.name for team in teams)
        raise PilotError(f"{scenario.name} needs a pilot for each of {names}: {len(teams)}, not {len(specs)}")
    lineups = (load_team(spec, team.seats) for spec, team in zip(specs, teams, strict=True))
    return {seat: factory for lineup in lineups for seat, factory in lineup.items()}


def play_match(
    game: Game,
    factories: Mapping[str, PilotFactory],
    after_turn: Callable[[Mapping[str, Order]], None] | None = None,
) -> Result:
    """Fly `game` to its end. A pilot that raises or gives an illegal order stops it with a PilotError."""
    pilots = {}
    for seat in game.seats:
        with blamed_on(seat, "at the start"):
            pilots[seat] = factories[seat]()
            start_pilot(pilots[seat], seat, game.pilot_seed(seat))
    while (result := game.result) is None:
        orders = {}
        for seat in game.awaiting:
            with blamed_on(seat, f"on turn {game.turn}"):
                orders[seat] = pilots[seat].order(game.view(seat))
                game.check(seat, orders[seat])
        game.step(orders)
        if after_turn:
            after_turn(orders)
    for seat, pilot in pilots.items():
        with blamed_on(seat, "at the finish"):
            finish_pilot(pilot, result)
    return result


@contextmanager
def blamed_on(seat: str, when: str) -> Iterator[None]:
    try:
        yield
    except IllegalOrder as error:
        raise PilotError(f"illegal order {when} from the pilot of {seat}: {error}") from error
    except PilotError as error:
        raise PilotError(f"the pilot of {seat} failed {when}: {error}") from error
    except Exception as error:
        raise PilotError(f"the pilot of {seat} failed {when}: {describe_failure(error)}") from error
