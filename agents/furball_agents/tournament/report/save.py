"""Puts a stored tournament's report in its folder, with sample replays and each entrant's page."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.records import GameId, GameResult, StoredConfig
from furball_agents.tournament.replays import ReplayBuilder
from furball_agents.tournament.report.entrant_pages import (
    PAGES_FOLDER,
    delete_entrant_pages,
    write_entrant_pages,
)
from furball_agents.tournament.report.file_formats import PAGE_FILE, REPORT_FILES, write_report
from furball_agents.tournament.report.model import SampleFaults, SampleGame, TournamentReport, make_report
from furball_agents.tournament.scoreboard import Scoreboard
from furball_agents.tournament.store import ResultStore

REPLAYS_FOLDER = "replays"
SAMPLE_PAIRS = 12
FAULTY_SAMPLES_PER_ENTRANT = 2
MAX_FAULTY_SAMPLES = 100

ExportReplay = Callable[[bytes], tuple[str, bytes]]  # from a replay to the suffix and contents of its file


def publish_report(
    store: ResultStore, scoreboard: Scoreboard, folder: Path, export: ExportReplay
) -> TournamentReport:
    """Write the report's files, and return the organiser's report.

    Replays are written only at the end, since they reveal their dice.
    """
    games = [game for game_id in _choose_samples(store, scoreboard) if (game := store.game(game_id))]
    report = make_report(
        scoreboard.totals(),
        samples=[_sample_game(store, scoreboard.config, game) for game in games],
        replay_command=f"furball tournament replay {shlex.quote(str(folder))} GAME",
    )
    links = {}
    if scoreboard.finished:
        replays = ReplayBuilder(store, scoreboard.config)
        _delete_replays(folder)
        (folder / REPLAYS_FOLDER).mkdir(exist_ok=True)
        for game in games:
            with suppress(TournamentError):  # it was played by another version of Furball
                suffix, contents = export(replays.build(game))
                links[str(game.id)] = link = f"{REPLAYS_FOLDER}/{game.id}{suffix}"
                (folder / link).write_bytes(contents)
    write_report(report, folder, links)
    write_entrant_pages(store, scoreboard.config, report, folder)
    return report


def describe_files(folder: Path) -> list[str]:
    """Lines that tell the organiser which files to publish, and which not to."""
    return [
        f"The report is {folder / PAGE_FILE}",
        f"Publish only {', '.join(REPORT_FILES)} and {REPLAYS_FOLDER}/.",
        f"After the last game, send each author their own page, with its logs, from {folder / PAGES_FOLDER}",
    ]


def delete_reports(folder: Path) -> None:
    """Delete the report and replays before more games are played. They would be stale, and show the seed."""
    for name in REPORT_FILES:
        (folder / name).unlink(missing_ok=True)
    delete_entrant_pages(folder)
    _delete_replays(folder)


def _delete_replays(folder: Path) -> None:
    for path in list((folder / REPLAYS_FOLDER).glob("*-*-*-*.*")):
        if path.stem.replace("-", "").isdecimal():
            path.unlink(missing_ok=True)


def _choose_samples(store: ResultStore, scoreboard: Scoreboard) -> list[GameId]:
    """Each entrant's first games with faults, and then the first pairs of an even spread of pairings."""
    chosen = list(product(range(len(scoreboard.config.scenarios)), scoreboard.pairings))
    if len(chosen) > SAMPLE_PAIRS:
        chosen = [chosen[index * len(chosen) // SAMPLE_PAIRS] for index in range(SAMPLE_PAIRS)]
    first_games = [
        GameId(*sides, scenario, pair)
        for scenario, (first, second) in chosen
        for pair in range(SAMPLE_PAIRS // len(chosen))
        for sides in ((first, second), (second, first))
    ]
    return list(dict.fromkeys([*_first_games_with_faults(store), *first_games]))


def _first_games_with_faults(store: ResultStore) -> Iterator[GameId]:
    shown: Counter[int] = Counter()
    for game_id, trace in store.traces_with_faults():
        faulty = [entrant for entrant, log in zip(game_id.sides, trace.fault_logs, strict=True) if log.faults]
        wanted = [entrant for entrant in faulty if shown[entrant] < FAULTY_SAMPLES_PER_ENTRANT]
        if wanted and shown.total() < MAX_FAULTY_SAMPLES:
            shown.update(wanted)
            yield game_id


def _sample_game(store: ResultStore, config: StoredConfig, game: GameResult) -> SampleGame:
    names = [config.entrants[entrant].name for entrant in game.id.sides]
    incidents = [
        SampleFaults(
            name=name,
            faults=[fault.describe() for fault in log.faults],
            stderr="\n".join(log.stderr.values()),
        )
        for name, log in zip(names, store.fault_logs(game.id), strict=True)
        if log.faults
    ]
    return SampleGame(
        id=str(game.id),
        scenario=game.id.scenario,
        sides=names,
        winner=None if game.winner is None else config.entrants[game.winner].name,
        reason=game.reason,
        turns=game.turns,
        incidents=incidents,
    )
