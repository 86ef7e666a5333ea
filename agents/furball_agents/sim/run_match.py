"""Playing matches between pilots: one in a `Game`, or many in the batch kernel."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from furball import Game, Order, PilotError, Result, Scenario
from furball.rules.enums import NONE, EndReason, code_of
from furball.rules.record import new_records
from furball.sketch import SketchBook
from furball_agents.pilot_loader import load_team
from furball_agents.pilots.driver import MatchPilots
from furball_agents.pilots.registry import PilotFactory
from furball_agents.pilots.scripted.scripts import ScriptId
from furball_agents.sim.batch import MatchBatch
from furball_agents.sim.lineups import SeatPilot, fixed_lineup, seat_pilot
from furball_agents.sim.seating import MatchEnding

BATCH_MATCHES = 512  # enough to keep a network's matrix products efficient
SCRIPTED_BATCH_MATCHES = 64  # with no network, few enough to stay in a core's cache


def pair_with_teams(scenario: Scenario, specs: Sequence[str]) -> list[tuple[str, list[str]]]:
    """Pair each spec with the seats of its team. Teams that have no aircraft may all be left out."""
    teams = [team for team in scenario.teams if team.seats or len(specs) == len(scenario.teams)]
    if len(specs) != len(teams):
        names = ", ".join(team.name for team in teams)
        raise PilotError(f"{scenario.name} needs a pilot for each of {names}: {len(teams)}, not {len(specs)}")
    return [(spec, team.seats) for spec, team in zip(specs, teams, strict=True)]


def seat_pilots(scenario: Scenario, specs: Sequence[str]) -> dict[str, PilotFactory]:
    """Load a factory for each seat, from one spec for each team."""
    teams = [load_team(spec, seats) for spec, seats in pair_with_teams(scenario, specs)]
    return {seat: factory for team in teams for seat, factory in team.items()}


def play_match(
    game: Game,
    factories: Mapping[str, PilotFactory],
    after_turn: Callable[[Mapping[str, Order]], None] | None = None,
    sketch_books: Mapping[str, SketchBook] | None = None,
) -> Result:
    """Play `game` to its end. A pilot that raises or gives an illegal order stops it with a PilotError."""
    pilots = MatchPilots(factories, game)
    while (result := game.result) is None:
        orders = pilots.orders(game)
        if sketch_books:
            pilots.sketch(game, orders, sketch_books)
        game.step(orders)
        if after_turn:
            after_turn(orders)
    pilots.finish(result)
    return result


def play_matches(
    scenario: Scenario,
    pilots: Mapping[str, PilotFactory],
    secrets: Sequence[bytes],
    batch_matches: int = BATCH_MATCHES,
) -> Any:
    """Play a match for each secret, as `play_match` would, and return an array of `MatchEnding`.

    They are played in batches if every pilot is a script or a saved policy, and otherwise one by one.
    """
    seated = [seat_pilot(seat, pilots[seat]) for seat in scenario.seats]
    if any(pilot.needs_python for pilot in seated):
        return _play_one_by_one(scenario, pilots, secrets)
    size = batch_matches if any(pilot.is_policy for pilot in seated) else SCRIPTED_BATCH_MATCHES
    return _play_batches(
        MatchBatch([fixed_lineup(scenario, seated)], max(1, min(size, len(secrets)))), secrets
    )


def play_scripted(scenario: Scenario, scripts: Sequence[ScriptId], secrets: Sequence[bytes]) -> Any:
    """Play a match for each secret, with a script for each seat, and return an array of `MatchEnding`."""
    return _play_batches(_scripted_batch(scenario, scripts, count_events=False), secrets)


def play_and_count_events(
    scenario: Scenario, scripts: Sequence[ScriptId], secrets: Sequence[bytes]
) -> tuple[Any, Any]:
    """Like `play_scripted`, but slower: it also returns the `EventCounts` of all the matches."""
    batch = _scripted_batch(scenario, scripts, count_events=True)
    return _play_batches(batch, secrets), batch.event_counts[0]


def _scripted_batch(scenario: Scenario, scripts: Sequence[ScriptId], count_events: bool) -> MatchBatch:
    if len(scripts) != len(scenario.seats) or ScriptId.UNSCRIPTED in scripts:
        raise ValueError(f"{scenario.name} needs a script for each of its {len(scenario.seats)} seats")
    lineup = fixed_lineup(scenario, [SeatPilot(script.name, script=script) for script in scripts])
    return MatchBatch([lineup], SCRIPTED_BATCH_MATCHES, count_events=count_events)


def _play_batches(batch: MatchBatch, secrets: Sequence[bytes]) -> Any:
    """Play every secret's match, one batch after another."""
    endings = new_records(MatchEnding, len(secrets))
    for first in range(0, len(secrets), batch.count):
        some = secrets[first : first + batch.count]
        endings[first : first + batch.count] = batch.play_out(b"".join(some))
    return endings


def _play_one_by_one(scenario: Scenario, pilots: Mapping[str, PilotFactory], secrets: Sequence[bytes]) -> Any:
    endings, teams = new_records(MatchEnding, len(secrets)), [team.name for team in scenario.teams]
    for ending, secret in zip(endings, secrets, strict=True):
        result = play_match(Game(scenario, secret=secret), pilots)
        ending["winner"] = NONE if result.winner is None else teams.index(result.winner)
        ending["reason"], ending["turns"] = code_of(EndReason, result.reason), result.turns
    return endings
