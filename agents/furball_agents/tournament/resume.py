"""Matches a new run with the tournament that its folder holds, so that unlike games are never mixed."""

from collections.abc import Mapping, Sequence
from itertools import count

from msgspec.structs import asdict

from furball_agents.bots.limits import SANDBOX_FIELDS
from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.records import StoredConfig, StoredEntrant


def check_same_config(stored: StoredConfig, requested: StoredConfig, folder: str) -> None:
    """Raise TournamentError if the two differ in anything but entrants, the sandbox or a rise in games."""
    kinds = {True: "a gauntlet", False: "a round robin"}
    names = ", ".join(scenario.name for scenario in stored.scenarios)
    games = 2 * stored.pairs * len(stored.scenarios)
    differences = {
        f"under version {stored.rules_version} of the rules": stored.rules_version != requested.rules_version,
        "with another seed": stored.seed != requested.seed,
        f"over other scenarios, or another version of them ({names})": (
            sorted(stored.scenario_digests) != sorted(requested.scenario_digests)
        ),
        f"as {kinds[stored.gauntlet]}": stored.gauntlet != requested.gauntlet,
        f"with {games:,} games a pairing, which can rise but not fall": stored.pairs > requested.pairs,
    }
    for name, value in asdict(stored.limits).items():
        if name not in SANDBOX_FIELDS:
            differences[f"with {name} = {value!r}"] = value != getattr(requested.limits, name)
    if found := next((text for text, differs in differences.items() if differs), None):
        raise TournamentError(
            f"{folder} holds a tournament begun {found}: ask for the same, or give another --out"
        )


def match_entrants(
    stored: Mapping[int, StoredEntrant], requested: Sequence[StoredEntrant]
) -> tuple[list[int], dict[int, str]]:
    """Give each requested entrant its stored number, or a new one.

    Entrants are matched by digest, so one that has only moved or been retyped keeps its games. Also returns
    the stored entrants that nothing matched, by number, each with a phrase that says why.
    """
    unmatched, numbers = dict(stored), dict[int, int]()
    for same_spec in (True, False):  # so that two copies of one bot each keep their own games
        for index, entrant in enumerate(requested):
            candidates = (
                number
                for number, known in unmatched.items()
                if (known.digest, known.challenger) == (entrant.digest, entrant.challenger)
                and (known.pilot == entrant.pilot or not same_spec)
            )
            if index not in numbers and (number := next(candidates, None)) is not None:
                numbers[index] = number
                del unmatched[number]
    specs, new_numbers = {entrant.pilot for entrant in requested}, count(max(stored, default=-1) + 1)
    stale = {
        number: f"{known.pilot} {'has changed' if known.pilot in specs else 'is left out'}"
        for number, known in unmatched.items()
    }
    return [
        numbers[index] if index in numbers else next(new_numbers) for index in range(len(requested))
    ], stale
