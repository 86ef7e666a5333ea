"""`furball dataset`: observations, masks and actions for imitation."""

import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
from cyclopts import Parameter
from rich.console import Console
from rich.progress import track

from furball import FurballError, load_scenario
from furball.files import check_writable
from furball.text import printable, suggest
from furball_cli.commands.balance import MatchCount
from furball_cli.output import JsonFlag, print_json

if TYPE_CHECKING:
    from furball_agents.imitation.dataset import Dataset, FitReport

DEFAULT_MATCHES = 1_000

Names = Annotated[list[str] | None, Parameter(negative=())]


def dataset(
    *replays: Path,
    out: Path,
    flown_by: Names = None,
    pilot: str | None = None,
    opponent: str | None = None,
    scenario: Names = None,
    matches: MatchCount | None = None,
    seed: int | None = None,
    json: JsonFlag = False,
) -> None:
    """Turn replays, or a pilot's matches, into observations, masks and nearest actions for imitation.

    Parameters
    ----------
    replays
        Replay files, or folders to search for .furball files.
    out
        The dataset, NAME.npz.
    flown_by
        Take only the orders of the pilot with this name from the replays. It may be repeated.
    pilot
        Play matches, and take this pilot's orders: a built-in name, file.safetensors, file.py:Class,
        exec:COMMAND or a bot's folder.
    opponent
        Who flies the other teams. By default the pilot flies them all, and all their orders are taken.
    scenario
        A built-in name or a TOML file; dogfight by default. It may be repeated.
    matches
        How many to play in all. The default is 1,000.
    seed
        The first seed. The default is 0.
    """
    if not replays and pilot is None:
        raise FurballError("give replays, or a pilot whose matches to play with --pilot")
    if flown_by and not replays:
        raise FurballError("--flown-by chooses among the pilots of replays, and none were given")
    if pilot is None and (opponent, scenario, matches, seed) != (None,) * 4:
        raise FurballError("--opponent, --scenario, --matches and --seed are for the matches of a --pilot")
    if out.suffix != ".npz":
        raise FurballError(printable(f"--out is {out}, and a dataset's name must end in .npz"))
    check_writable(out)
    files = _replay_files(replays)

    from furball_agents.imitation.dataset import Dataset

    gathered, errors = Dataset(), Console(stderr=True)
    progress = partial(track, console=errors, transient=True, disable=not errors.is_terminal)
    with redirect_stdout(sys.stderr):  # whatever a pilot prints stays out of the result
        games = []
        if pilot is not None:
            games = _games(
                gathered, pilot, opponent, scenario or ["dogfight"], matches or DEFAULT_MATCHES, seed or 0
            )
        for file in progress(files, "Reading"):
            gathered.add_replay(file, flown_by or ())
        _check_names(flown_by or (), gathered.pilots_met)
        for play in progress(games, "Playing"):
            play()
    if not len(gathered):
        raise FurballError("there is no legal order to make a dataset of")
    gathered.save(out)
    if json:
        print_json(msgspec.to_builtins(gathered.report()))
    else:
        print(*map(printable, _describe(out, gathered.report())), sep="\n  ")


def _check_names(names: Sequence[str], met: set[str]) -> None:
    for name in names:
        if name not in met:
            advice = suggest(name, sorted(met))
            raise FurballError(printable(f"nobody named {name!r} flew in these replays; {advice}"))


def _replay_files(paths: Sequence[Path]) -> list[Path]:
    """Return the files, and those in the folders, each once."""
    files: dict[Path, Path] = {}
    for path in paths:
        found = sorted(path.rglob("*.furball")) if path.is_dir() else [path]
        if not found:
            raise FurballError(printable(f"{path} holds no .furball file"))
        files |= {file.resolve(): file for file in found}
    return list(files.values())


def _games(
    gathered: "Dataset",
    pilot: str,
    opponent: str | None,
    scenarios: Sequence[str],
    matches: int,
    first_seed: int,
) -> list[Callable[[], None]]:
    """Return a function to play each match. Every seed is flown in each scenario, and from each side."""
    from furball import Game
    from furball_agents.sim.evaluate import lineups_by_team

    sides = []
    for name in scenarios:
        loaded = load_scenario(name)
        lineups = lineups_by_team(loaded, pilot, opponent or pilot)
        if opponent:
            sides += [(loaded, lineup, loaded.teams[team].seats) for team, lineup in lineups.items()]
        else:
            sides.append((loaded, next(iter(lineups.values())), loaded.seats))

    def play(seed: int, side: int) -> None:
        loaded, lineup, seats = sides[side]
        gathered.add_game(f"{loaded.name}, seed {seed}", Game(loaded, seed), lineup, seats)

    return [partial(play, first_seed + index // len(sides), index % len(sides)) for index in range(matches)]


def _describe(out: Path, fit: "FitReport") -> list[str]:
    mean, median, p95 = fit.position_error_m.values()
    return [
        f"Saved {out}: {fit.orders:,} orders from {fit.matches:,} match{'es' * (fit.matches != 1)}",
        f"exact: {fit.exact:.1%}",
        f"the same flight: {fit.same_flight:.1%}; weapons: {fit.same_weapons:.1%}; "
        f"range for opening fire: {fit.same_range:.1%}",
        f"error in the end position: mean {mean:.1f} m, median {median:.1f} m, 95% within {p95:.1f} m",
        f"the same end facing: {fit.same_facing:.1%}; mean error {fit.mean_facing_error_deg:.1f}°",
        *([f"skipped, since today's rules forbid them: {fit.skipped:,}"] if fit.skipped else []),
    ]
