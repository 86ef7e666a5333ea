"""A stored tournament's reports, with the replays of a sample of its games."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

from msgspec.structs import replace

from furball_agents.bots.report import Fault
from furball_agents.reports import Report, SampleGame, Trouble, make_report, write_report
from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.games import Replayer, StoredGame, conduct_in, find_game
from furball_agents.tournament.records import GameId
from furball_agents.tournament.store import Store
from furball_agents.tournament.tally import Tally

REPLAYS = "replays"
REPORT_FILES = ("report.html", "report.json", "standings.csv", "pairings.csv")
SAMPLE_PAIRS = 12
FAULTY_SAMPLES_EACH = 2
MOST_FAULTY_SAMPLES = 100

Export = Callable[[bytes], tuple[str, bytes]]  # a replay, as the suffix and contents of a file to link to


def as_replay_file(replay: bytes) -> tuple[str, bytes]:
    return ".furball", replay


def publish(store: Store, tally: Tally, folder: Path, export: Export = as_replay_file) -> Report:
    """Writes the reports. Until the end they link to no replay, which would give away dice to come."""
    games = [game for chosen in _sample(store, tally) if (game := find_game(store, chosen))]
    place = {number: index for index, number in enumerate(tally.terms.entrants)}
    summary = replace(
        tally.summary(),
        samples=[_described(store, game, place) for game in games],
        replay_command=f"furball tournament replay {shlex.quote(str(folder))} GAME",
    )
    report, links = make_report(summary), {}
    if tally.games == tally.games_planned:
        replayer = Replayer(store, tally.terms)
        (folder / REPLAYS).mkdir(exist_ok=True)
        for game in games:
            with suppress(TournamentError):  # played by another version of Furball
                suffix, contents = export(replayer.replay(game))
                links[str(game.id)] = link = f"{REPLAYS}/{game.id}{suffix}"
                (folder / link).write_bytes(contents)
    write_report(report, folder, links.get)
    return report


def withdraw_reports(folder: Path) -> None:
    """Before more games are played: the reports would be stale, and they show the seed."""
    for path in [*(folder / name for name in REPORT_FILES), *(folder / REPLAYS).glob("*-*-*-*.*")]:
        if path.parent == folder or path.stem.replace("-", "").isdecimal():
            path.unlink(missing_ok=True)


def _sample(store: Store, tally: Tally) -> list[GameId]:
    """The first pairs of a spread of pairings, and each entrant's first faulty games."""
    meetings = list(product(range(len(tally.terms.scenarios)), tally.pairings))
    if len(meetings) > SAMPLE_PAIRS:
        meetings = [meetings[place * len(meetings) // SAMPLE_PAIRS] for place in range(SAMPLE_PAIRS)]
    firsts = [
        GameId(*sides, scenario, number)
        for scenario, (first, second) in meetings
        for number in range(SAMPLE_PAIRS // len(meetings))
        for sides in ((first, second), (second, first))
    ]
    return list(dict.fromkeys([*_faulty(store), *firsts]))


def _faulty(store: Store) -> Iterator[GameId]:
    shown: Counter[int] = Counter()
    for game, trace in store.faulty_games():
        culprits = [entrant for entrant, side in zip(game.sides, trace.conduct, strict=True) if side.faults]
        wanted = [entrant for entrant in culprits if shown[entrant] < FAULTY_SAMPLES_EACH]
        if wanted and shown.total() < MOST_FAULTY_SAMPLES:
            shown.update(wanted)
            yield game


def _described(store: Store, game: StoredGame, place: dict[int, int]) -> SampleGame:
    troubles = [
        Trouble(
            contender=place[entrant],
            faults=[describe_fault(fault) for fault in conduct.faults],
            stderr="\n".join(conduct.stderr.values()),
        )
        for entrant, conduct in zip(game.id.sides, conduct_in(store, game.id), strict=True)
        if conduct.faults
    ]
    return SampleGame(
        id=str(game.id),
        scenario=game.id.scenario,
        sides=[place[entrant] for entrant in game.id.sides],
        winner=None if game.winner is None else place[game.winner],
        reason=game.reason,
        turns=game.turns,
        troubles=troubles,
    )


def describe_fault(fault: Fault) -> str:
    when = f"on turn {fault.turn}" if fault.turn else "at the start"
    return f"{fault.seat}, {fault.kind.value} {when}: {fault.message}"
