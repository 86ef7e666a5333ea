"""Writes a private page for each entrant: its faults, logs and lost games, or why it was left out.

A page needs no other file, and of a rival it holds only the name and what a replay shows.
"""

import base64
import re
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import count, islice
from pathlib import Path

import numpy as np
from msgspec import Struct

from furball.files import storable_name
from furball.replay.file_format import with_sketches
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_agents.ratings import HalfPoints
from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.public_names import public_names_by_number, public_specs, replace_spec
from furball_agents.tournament.records import FaultLog, GameId, StoredConfig
from furball_agents.tournament.replays import ReplayBuilder
from furball_agents.tournament.report.model import TournamentReport
from furball_agents.tournament.report.page import render
from furball_agents.tournament.store import ResultStore

PAGES_FOLDER = "private-pages"
OWNER_ONLY = 0o700
MAX_LISTED_GAMES = 20  # with faults, and as many lost, though every rival that won has at least one
MAX_REPLAYS = 5  # in each of the two lists
MAX_FILE_STEM = 60


class EntrantGame(Struct, kw_only=True):
    """One game, as one of its entrants may see it."""

    id: str
    scenario: str
    opponent: str
    outcome: str
    reason: str
    turns: int
    log: FaultLog  # the entrant's own
    replay: str  # its file in base64, with the entrant's own sketches, if the page has it


def write_entrant_pages(
    store: ResultStore, config: StoredConfig, report: TournamentReport, folder: Path
) -> None:
    """Replace the pages in a tournament's folder. They hold replays only if `report` is of all the games."""
    delete_entrant_pages(folder)
    (pages := folder / PAGES_FOLDER).mkdir(OWNER_ONLY, exist_ok=True)
    rows, names = {row.pilot: row for row in report.standings}, public_names_by_number(config)
    specs = public_specs([*rows, *(broken.pilot for broken in config.broken)])
    reader = _GameReader(store, config, names, finished=report.games == report.games_planned)
    with_faults, lost = _games_with_faults(store), _lost_games(store, len(config.entrants) - 1)
    for number, entrant in config.entrants.items():
        only_lost = [game_id for game_id in lost[number] if game_id not in with_faults[number]]
        # So that a bot that never failed or lost still gets a log.
        first = [] if only_lost or with_faults[number] else _first_game(store, config, number)
        page = render(
            "entrant.html",
            report=report,
            name=names[number],
            row=rows[entrant.pilot],
            with_faults=reader.read(number, with_faults[number]),
            lost=reader.read(number, only_lost),
            first=reader.read(number, first),
        )
        _write_page(pages, specs[entrant.pilot], page)
    for broken in config.broken:
        name = specs[broken.pilot]
        error = replace_spec(broken.error, broken.pilot, name)
        _write_page(pages, name, render("entrant.html", report=report, name=name, row=None, error=error))


def delete_entrant_pages(folder: Path) -> None:
    for path in list((folder / PAGES_FOLDER).glob("*.html")):
        path.unlink(missing_ok=True)


def _write_page(folder: Path, spec: str, page: str) -> None:
    """Write a page to a new file that is named after its entrant."""
    stem = storable_name(re.sub(r"\W+", "-", spec)[:MAX_FILE_STEM].strip("-") or "entrant")
    paths = (folder / f"{stem}{f'-{number}' if number > 1 else ''}.html" for number in count(1))
    next(path for path in paths if not path.exists()).write_bytes(page.encode(errors="replace"))


def _first_game(store: ResultStore, config: StoredConfig, entrant: int) -> list[GameId]:
    """The entrant's first game, or nothing if it has played none."""
    game_ids = (GameId(entrant, rival, 0, 0) for rival in config.entrants if rival != entrant)
    return list(islice(filter(store.game, game_ids), 1))


def _games_with_faults(store: ResultStore) -> defaultdict[int, list[GameId]]:
    """Each entrant's first games with faults of its own."""
    games = defaultdict[int, list[GameId]](list)
    for game_id, trace in store.traces_with_faults():
        for entrant, log in zip(game_id.sides, trace.fault_logs, strict=True):
            if log.faults and len(games[entrant]) < MAX_LISTED_GAMES:
                games[entrant].append(game_id)
    return games


def _lost_games(store: ResultStore, rivals: int) -> defaultdict[int, list[GameId]]:
    """Each entrant's first losses to each rival, with the rivals taking turns."""
    per_rival, taken = max(1, MAX_LISTED_GAMES // rivals), Counter[tuple[int, int]]()
    found: list[tuple[int, GameId, int]] = []
    for result in store.chunks():
        chunk, (first, second) = result.chunk, result.chunk.pairing
        for loser, rival, points in ((first, second, HalfPoints.LOSS), (second, first, HalfPoints.WIN)):
            losses = np.argwhere(result.packed["half_points"] == points)[: per_rival - taken[loser, rival]]
            for row, index_in_pair in losses.tolist():
                found.append((taken[loser, rival], GameId.of(chunk, chunk.pairs[row], index_in_pair), loser))
                taken[loser, rival] += 1
    games = defaultdict[int, list[GameId]](list)
    for _, game_id, loser in sorted(found):
        games[loser].append(game_id)
    return games


class _GameReader:
    """Reads stored games from one entrant's side."""

    def __init__(
        self, store: ResultStore, config: StoredConfig, names: dict[int, str], *, finished: bool
    ) -> None:
        self._store, self._config, self._names, self._finished = store, config, names, finished
        self._replays = ReplayBuilder(store, config)

    def read(self, entrant: int, game_ids: list[GameId]) -> list[EntrantGame]:
        """The games, the first few with replays. A built-in pilot has no author to watch them."""
        parts = self._config.entrants[entrant].pilot.lower().split("+")
        replays = MAX_REPLAYS if self._finished and not BUILT_IN_PILOTS.keys() >= set(parts) else 0
        return [self._game(entrant, each, with_replay=index < replays) for index, each in enumerate(game_ids)]

    def _game(self, entrant: int, game_id: GameId, *, with_replay: bool) -> EntrantGame:
        game, side, replay = self._store.game(game_id), game_id.sides.index(entrant), b""
        assert game is not None
        log = self._store.fault_logs(game_id)[side]
        with suppress(TournamentError):  # it was played by another version of Furball
            replay = with_sketches(self._replays.build(game), log.sketches) if with_replay else b""
        return EntrantGame(
            id=str(game_id),
            scenario=self._config.scenarios[game_id.scenario].name,
            opponent=self._names[game_id.sides[1 - side]],
            outcome={None: "Drew with", entrant: "Beat"}.get(game.winner, "Lost to"),
            reason=game.reason,
            turns=game.turns,
            log=log,
            replay=base64.b64encode(replay).decode(),
        )
