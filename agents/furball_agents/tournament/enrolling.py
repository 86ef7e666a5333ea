"""Fitting what is asked for now to what a folder already holds, so that nothing else is mixed in."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from msgspec.structs import asdict

from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.records import Enrolled, Terms


class Roll(NamedTuple):
    numbers: list[int]  # for each entrant asked for
    stale: dict[int, str]  # the stored entrants whose games no longer count, and why


def check_same_terms(stored: Terms, asked: Terms, folder: str) -> None:
    """Only the number of games can rise."""
    kinds = {True: "a gauntlet", False: "a round robin"}
    names = ", ".join(scenario.name for scenario in stored.scenarios)
    games = 2 * stored.pairs * len(stored.scenarios)
    differences = {
        f"under version {stored.rules_version} of the rules": stored.rules_version != asked.rules_version,
        "with another seed": stored.seed != asked.seed,
        f"over other scenarios, or another version of them ({names})": (
            sorted(stored.scenario_digests) != sorted(asked.scenario_digests)
        ),
        f"as {kinds[stored.gauntlet]}": stored.gauntlet != asked.gauntlet,
        f"with {games:,} games a pairing, which can rise but not fall": stored.pairs > asked.pairs,
    }
    for name, value in asdict(stored.limits).items():
        differences[f"with {name} = {value!r}"] = value != getattr(asked.limits, name)
    if found := next((words for words, differs in differences.items() if differs), None):
        raise TournamentError(
            f"{folder} holds a tournament begun {found}: ask for the same, or give another --out"
        )


def call_roll(stored: Mapping[int, Enrolled], asked: Sequence[Enrolled]) -> Roll:
    """An entrant is known by its files, so one that has only moved or been retyped keeps its games."""
    left, numbers = dict(stored), dict[int, int]()
    for same_spec in (True, False):
        for place, entrant in enumerate(asked):
            alike = (
                number
                for number, known in left.items()
                if (known.digest, known.challenger) == (entrant.digest, entrant.challenger)
                and (known.pilot == entrant.pilot or not same_spec)
            )
            if place not in numbers and (number := next(alike, None)) is not None:
                numbers[place] = number
                del left[number]
    typed, unused = {entrant.pilot for entrant in asked}, count(max(stored, default=-1) + 1)
    return Roll(
        [numbers[place] if place in numbers else next(unused) for place in range(len(asked))],
        {
            number: f"{known.pilot} {'has changed' if known.pilot in typed else 'is left out'}"
            for number, known in left.items()
        },
    )
