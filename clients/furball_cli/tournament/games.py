"""`furball tournament games|game|replay`: the single games in a tournament's folder."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from cyclopts import Parameter, validators

from furball import FurballError
from furball.files import write_atomically
from furball.text import printable, suggest
from furball_cli.output import Flag, JsonFlag, print_json, tell

if TYPE_CHECKING:
    from furball_agents.tournament.games import StoredGame
    from furball_agents.tournament.records import Terms
    from furball_agents.tournament.store import Store

Count = Annotated[int, Parameter(validator=validators.Number(gte=0, lte=10**12))]


def games(
    folder: Path,
    /,
    *,
    pilot: str | None = None,
    lost_by: str | None = None,
    faults: Flag = False,
    limit: Count = 50,
    json: JsonFlag = False,
) -> None:
    """List a tournament's games, with the ids that `game` and `replay` take.

    Parameters
    ----------
    pilot
        Only those of this entrant, by name or as it was typed.
    lost_by
        Only those that this entrant lost.
    faults
        Only those with a fault.
    limit
        At most this many; 0 is all.
    """
    from furball_agents.tournament.games import all_games, find_game
    from furball_agents.tournament.store import read_store

    with read_store(folder) as (store, terms):
        loser = None if lost_by is None else _entrant(terms, lost_by)
        players = {loser, None if pilot is None else _entrant(terms, pilot)} - {None}
        faulty = (found for each, _ in store.faulty_games() if (found := find_game(store, each)))
        chosen = (
            _facts(terms, each)
            for each in (faulty if faults else all_games(store))
            if players <= set(each.id.sides) and (loser is None or each.winner not in (None, loser))
        )
        if json:
            print_json({"games": list(islice(chosen, limit or None))})
            return
        for facts in islice(chosen, limit or None):
            print(_line(facts))
        if next(chosen, None):
            tell("There are more; --limit 0 lists them all.")


def game(folder: Path, game_id: str, /, *, json: JsonFlag = False) -> None:
    """Show how one game ended, with its bots' faults and standard error."""
    from furball_agents.tournament.games import conduct_in
    from furball_agents.tournament.publishing import describe_fault
    from furball_agents.tournament.store import read_store

    with read_store(folder) as (store, terms):
        found = _find(store, game_id)
        facts, conducts = _facts(terms, found), conduct_in(store, found.id)
    if json:
        print_json(facts | {"conduct": msgspec.to_builtins(conducts)})
        return
    lines = [_line(facts)]
    for name, conduct in zip(facts["sides"], conducts, strict=True):
        lines += (f"{name} as {describe_fault(fault)}" for fault in conduct.faults)
        for seat, text in conduct.stderr.items():
            lines += [f"{name} as {seat} wrote:", *(f"  {line}".expandtabs() for line in text.splitlines())]
    print(*map(printable, lines), sep="\n")


def replay(folder: Path, game_id: str, /, *, out: Path | None = None) -> None:
    """Save one game's replay. It needs no entrant.

    Parameters
    ----------
    out
        The file. Default: GAME_ID.furball, here.
    """
    from furball_agents.tournament.games import Replayer
    from furball_agents.tournament.store import read_store

    with read_store(folder) as (store, terms):
        found = _find(store, game_id)
        saved = Replayer(store, terms).replay(found)
    write_atomically(out := out or Path(f"{found.id}.furball"), saved)
    print(printable(str(out)))


def _find(store: "Store", game_id: str) -> "StoredGame":
    from furball_agents.tournament.games import find_game
    from furball_agents.tournament.records import GameId

    if found := find_game(store, GameId.parse(game_id)):
        return found
    raise FurballError(f"no game {game_id.strip()} has been played; `furball tournament games` lists them")


def _entrant(terms: "Terms", typed: str) -> int:
    names = {entrant.name: number for number, entrant in terms.entrants.items()}
    known = names | {entrant.pilot: number for number, entrant in terms.entrants.items()}
    paths = {Path(entrant.pilot): number for number, entrant in terms.entrants.items()}  # ./al/ is al
    if (number := known.get(typed, paths.get(Path(typed)))) is None:
        raise FurballError(printable(f"no entrant is called {typed!r}; {suggest(typed, names)}"))
    return number


def _facts(terms: "Terms", stored: "StoredGame") -> dict[str, Any]:
    return {
        "id": str(stored.id),
        "scenario": terms.scenarios[stored.id.scenario].name,
        "sides": [terms.entrants[entrant].name for entrant in stored.id.sides],
        "winner": None if stored.winner is None else terms.entrants[stored.winner].name,
        "reason": stored.reason,
        "turns": stored.turns,
    }


def _line(facts: dict[str, Any]) -> str:
    outcome = "drawn" if facts["winner"] is None else f"{facts['winner']} won"
    meeting = f"{facts['scenario']}, {' v '.join(facts['sides'])}"
    return printable(f"{facts['id']}  {meeting}: {outcome} ({facts['reason']}, {facts['turns']} turns)")
