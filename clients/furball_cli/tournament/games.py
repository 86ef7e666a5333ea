"""`furball tournament games|game|replay`: list, show and export the games in a tournament's folder."""

from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import msgspec
from cyclopts import Parameter, validators

from furball import FurballError
from furball.files import readable_name, write_atomically
from furball.replay.file_format import with_sketches
from furball.text import printable, suggest
from furball_agents.tournament.public_names import public_names_by_number
from furball_agents.tournament.records import GameId, GameResult, StoredConfig
from furball_agents.tournament.replays import ReplayBuilder
from furball_agents.tournament.store import ResultStore, read_store
from furball_cli.output import Flag, JsonFlag, print_json, tell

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
    with read_store(folder) as (store, config):
        loser = None if lost_by is None else _find_entrant(config, lost_by)
        players = {loser, None if pilot is None else _find_entrant(config, pilot)} - {None}
        faulty = (found for each, _ in store.traces_with_faults() if (found := store.game(each)))
        chosen = (
            _game_data(config, each)
            for each in (faulty if faults else store.games())
            if players <= set(each.id.sides) and (loser is None or each.winner not in (None, loser))
        )
        if json:
            print_json({"games": list(islice(chosen, limit or None))})
            return
        for data in islice(chosen, limit or None):
            print(_describe_game(data))
        if next(chosen, None):
            tell("There are more; --limit 0 lists them all.")


def game(folder: Path, game_id: str, /, *, json: JsonFlag = False) -> None:
    """Show how one game ended, with its bots' faults and standard error."""
    with read_store(folder) as (store, config):
        found = _find_game(store, game_id)
        data, fault_logs = _game_data(config, found), store.fault_logs(found.id)
    if json:
        conduct = [msgspec.structs.replace(log, packed_sketches=msgspec.UNSET) for log in fault_logs]
        print_json(data | {"conduct": msgspec.to_builtins(conduct)})
        return
    lines = [_describe_game(data)]
    for name, log in zip(data["sides"], fault_logs, strict=True):
        lines += (f"{name} as {fault.describe()}" for fault in log.faults)
        for seat, text in log.stderr.items():
            lines += [f"{name} as {seat} wrote:", *(f"  {line}".expandtabs() for line in text.splitlines())]
    print(*map(printable, lines), sep="\n")


def replay(folder: Path, game_id: str, /, *, out: Path | None = None, sketches: str | None = None) -> None:
    """Save one game's replay. It needs no entrant.

    Parameters
    ----------
    out
        The file. Default: GAME_ID.furball, here.
    sketches
        Include the sketches of this entrant, by name or as it was typed.
    """
    with read_store(folder) as (store, config):
        found = _find_game(store, game_id)
        saved = ReplayBuilder(store, config).build(found)
        if sketches is not None:
            if (entrant := _find_entrant(config, sketches)) not in found.id.sides:
                raise FurballError(printable(f"{sketches} did not play in game {found.id}"))
            saved = with_sketches(saved, store.fault_logs(found.id)[found.id.sides.index(entrant)].sketches)
    write_atomically(out := out or Path(f"{found.id}.furball"), saved)
    print(printable(str(out)))


def _find_game(store: ResultStore, game_id: str) -> GameResult:
    if found := store.game(GameId.parse(game_id)):
        return found
    raise FurballError(f"no game {game_id.strip()} has been played; `furball tournament games` lists them")


def _find_entrant(config: StoredConfig, typed: str) -> int:
    typed = readable_name(typed)
    names = {entrant.name: number for number, entrant in config.entrants.items()}
    public = {name: number for number, name in public_names_by_number(config).items()}
    known = public | names | {entrant.pilot: number for number, entrant in config.entrants.items()}
    paths = {Path(entrant.pilot): number for number, entrant in config.entrants.items()}  # ./al/ is al
    if (number := known.get(typed, paths.get(Path(typed)))) is None:
        raise FurballError(printable(f"no entrant is called {typed!r}; {suggest(typed, names)}"))
    return number


def _game_data(config: StoredConfig, result: GameResult) -> dict[str, Any]:
    return {
        "id": str(result.id),
        "scenario": config.scenarios[result.id.scenario].name,
        "sides": [config.entrants[entrant].name for entrant in result.id.sides],
        "winner": None if result.winner is None else config.entrants[result.winner].name,
        "reason": result.reason,
        "turns": result.turns,
    }


def _describe_game(data: dict[str, Any]) -> str:
    outcome = "drawn" if data["winner"] is None else f"{data['winner']} won"
    matchup = f"{data['scenario']}, {' v '.join(data['sides'])}"
    return printable(f"{data['id']}  {matchup}: {outcome} ({data['reason']}, {data['turns']} turns)")
