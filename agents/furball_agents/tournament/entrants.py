"""Loads a tournament's entrants, gives them distinct names, and gets each ready to play."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from furball import PilotError, Scenario
from furball.files import readable_name
from furball_agents.bots.entrant import Entrant, PilotFiles, load_entrant
from furball_agents.bots.limits import BotLimits
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_agents.pilots.spec import MANIFEST, PilotKind, split_team
from furball_agents.tournament.records import BrokenEntrant, versions_of


def versioned_digest(entrant: Entrant) -> str:
    """Identify an entrant by its commands and files, and the versions of any built-in pilots in it."""
    names = [source.run for source in entrant.pilots if source.kind == PilotKind.BUILT_IN]
    return f"{entrant.digest}+{versions_of(names)}" if names else entrant.digest


def load_entrants(
    specs: Sequence[str], skip: Sequence[Path], notify: Callable[[str], object]
) -> tuple[list[Entrant], list[BrokenEntrant]]:
    """Load each spec, and return the entrants that loaded and those that did not.

    A pilot that is named twice enters once, as it was first typed. Two copies of a bot are two entrants.
    """
    entrants: dict[object, Entrant] = {}
    broken: dict[str, BrokenEntrant] = {}
    pilot_specs: dict[object, str] = {}
    for spec in specs:
        try:
            entrant = load_entrant(spec, skip)
        except PilotError as error:
            broken[spec] = BrokenEntrant(pilot=readable_name(spec), error=readable_name(str(error)))
            continue
        identity = tuple(map(_identity, entrant.pilots))
        if entrants.setdefault(identity, entrant) is not entrant:
            notify(f"{readable_name(spec)} is entered twice, and plays once.")
        for source, part in zip(entrant.pilots, split_team(spec), strict=True):
            pilot_specs.setdefault(_identity(source), readable_name(part.strip()))
            if source.kind == PilotKind.BUILT_IN and Path(part, MANIFEST).is_file():
                notify(f"{part} is the built-in pilot. To enter the folder of that name, write ./{part}")
    named = _with_distinct_pilots(list(entrants.values()), pilot_specs)
    return _with_distinct_names(named), list(broken.values())


def _identity(source: PilotFiles) -> object:
    return source.kind, source.folder, source.run


def _with_distinct_pilots(entrants: list[Entrant], specs: dict[object, str]) -> list[Entrant]:
    """Add its spec to the name of each pilot that shares it with another, or with any built-in pilot."""
    holders = defaultdict[str, set[object]](set, {name: {name} for name in BUILT_IN_PILOTS})
    for source in (source for entrant in entrants for source in entrant.pilots):
        holders[_normalised(source.name)].add(_identity(source))

    def name_of(source: PilotFiles) -> str:
        spec, shared = specs[_identity(source)], len(holders[_normalised(source.name)]) > 1
        plain = not shared or source.kind == PilotKind.BUILT_IN or source.name == spec
        return source.name if plain else f"{source.name} ({spec})"

    return [replace(entrant, name="+".join(map(name_of, entrant.pilots))) for entrant in entrants]


def _with_distinct_names(entrants: list[Entrant]) -> list[Entrant]:
    """Add its spec to every entrant's name that is still shared, as a team's is with a bot named `A+B`."""
    for _ in entrants:  # repeated, since a lengthened name may clash with yet another
        uses = Counter(_normalised(entrant.name) for entrant in entrants)
        clashing = [one for one in entrants if uses[_normalised(one.name)] > 1 and one.name != one.spec]
        if not clashing:
            break
        entrants = [
            replace(one, name=f"{one.name} ({one.spec})") if one in clashing else one for one in entrants
        ]
    return entrants


def _normalised(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def prepare_entrant(
    entrant: Entrant, scenarios: Sequence[Scenario], limits: BotLimits, *, skip_trial: bool = False
) -> Entrant:
    """Build an entrant and check that it can play. Returns it as built, or raises PilotError."""
    seats = max(len(team.seats) for scenario in scenarios for team in scenario.teams)
    if len(entrant.pilots) > seats:
        raise PilotError(f"{entrant.spec!r} names {len(entrant.pilots)} pilots, and no team has over {seats}")
    if all(source.kind == PilotKind.BUILT_IN for source in entrant.pilots):
        return entrant

    # This loads numba, which a runner with only built-in pilots leaves to its workers.
    from furball_agents.tournament.preflight import preflight

    return preflight(entrant, scenarios, limits, skip_trial=skip_trial)
