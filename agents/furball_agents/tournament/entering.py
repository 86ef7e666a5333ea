"""From the specs that were typed to the entrants that can play."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from furball import PilotError, Scenario
from furball_agents.bots.entrants import Entrant, Kind, load_entrant
from furball_agents.bots.limits import BotLimits
from furball_agents.reports import Broken
from furball_agents.tournament.pilot_versions import versions_of

Tell = Callable[[str], object]


def digest_of(entrant: Entrant) -> str:
    """Identify an entrant by its commands and files, and the versions of any built-in pilots in it."""
    names = [member.run for member in entrant.members if member.kind == Kind.BUILT_IN]
    return f"{entrant.digest}+{versions_of(names)}" if names else entrant.digest


def load_entrants(
    specs: Sequence[str], skip: Sequence[Path], tell: Tell
) -> tuple[list[Entrant], list[Broken]]:
    """One pilot named twice enters once, as first typed. Two copies of one bot are two entrants."""
    entrants: dict[object, Entrant] = {}
    broken: dict[str, Broken] = {}
    for spec in specs:
        try:
            entrant = load_entrant(spec, skip)
        except PilotError as error:
            broken[spec] = Broken(pilot=spec, error=str(error))
            continue
        identity = tuple((member.kind, member.folder, member.run) for member in entrant.members)
        if entrants.setdefault(identity, entrant) is not entrant:
            tell(f"{spec} is entered twice, and plays once.")
    return _named_apart(list(entrants.values())), list(broken.values())


def _named_apart(entrants: list[Entrant]) -> list[Entrant]:
    """Everyone whose name is another's too is told apart by spec, so that nobody can pose as another."""
    for _ in entrants:  # a longer name may in turn be someone's own
        uses = Counter(_plain(entrant.name) for entrant in entrants)
        clashing = [one for one in entrants if uses[_plain(one.name)] > 1 and one.name != one.spec]
        if not clashing:
            break
        entrants = [
            replace(one, name=f"{one.name} ({one.spec})") if one in clashing else one for one in entrants
        ]
    return entrants


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def make_ready(
    entrant: Entrant, scenarios: Sequence[Scenario], limits: BotLimits, *, qualified: bool = False
) -> Entrant:
    """Builds it and sees that it can play, or raises PilotError. A `qualified` one need only start."""
    seats = max(len(team.seats) for scenario in scenarios for team in scenario.teams)
    if len(entrant.members) > seats:
        raise PilotError(
            f"{entrant.spec!r} names {len(entrant.members)} pilots, and no team has over {seats}"
        )
    if all(member.kind == Kind.BUILT_IN for member in entrant.members):
        return entrant  # and the runner need not load the compiler

    from furball_agents.bots.building import build_entrant
    from furball_agents.bots.referee import Referee
    from furball_agents.tournament.qualifying import qualify

    build_entrant(entrant, limits)
    entrant = entrant.as_built()
    if qualified or entrant.batchable:
        with Referee(limits) as referee:
            referee.try_out(entrant)
    else:
        qualify(entrant, scenarios, limits)
    return entrant
