"""`furball compare`: is my change better?"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import msgspec
from cyclopts import Parameter, validators
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from furball.text import printable
from furball_cli.output import JsonFlag, print_json, tell
from furball_cli.tournament.command import BotFlags, Repeated

if TYPE_CHECKING:
    from furball_agents.ratings import SequentialTest

Cap = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=10**9))]


def compare(
    new: str,
    old: str,
    /,
    *,
    scenario: Repeated = None,
    elo0: float = 0,
    elo1: float = 20,
    alpha: float = 0.05,
    beta: float = 0.05,
    max_games: Cap = 20_000,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    json: JsonFlag = False,
    bots: BotFlags | None = None,
) -> None:
    """Find out whether a pilot is better than another, playing only as many games as that takes.

    Parameters
    ----------
    new
        A built-in name, file.safetensors, file.py:Class, exec:COMMAND or a bot's folder.
    old
        The pilot to beat.
    scenario
        A built-in name or a TOML file. It may be repeated. Default: dogfight.
    elo0
        A lead that should get a no.
    elo1
        A lead that should get a yes. Halving the gap from elo0 takes four times the games.
    alpha
        The chance of a yes when the lead is elo0.
    beta
        The chance of a no when the lead is elo1.
    max_games
        Stop here, undecided.
    seed
        Fixes the dice. Default: 128 random bits, shown at the end.
    workers
        How many processes play. Default: one for each core.
    cluster
        Play on the Dask scheduler at this address.
    """
    from furball_agents.ratings import Question
    from furball_agents.reports.comparison import describe_comparison
    from furball_agents.tournament import comparing
    from furball_agents.tournament.settings import make_settings

    question = Question(elo0=elo0, elo1=elo1, alpha=alpha, beta=beta)
    flags = {"scenarios": scenario, "games": max_games, "seed": seed, "workers": workers, "cluster": cluster}
    flags |= asdict(bots or BotFlags())
    settings = make_settings({key: value for key, value in flags.items() if value is not None})
    with _Spinner() as spinner:
        found = comparing.compare(new, old, question, settings, spinner.show)
    if json:
        print_json(msgspec.to_builtins(found))
    else:
        print(*map(printable, describe_comparison(found)), sep="\n  ")


class _Spinner:
    """The test so far, on standard error. After Ctrl-C its last line stays."""

    def __init__(self) -> None:
        errors = Console(stderr=True)
        columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        self._bar = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
        self._task = self._bar.add_task("Starting", total=None)
        self._line = "no games"

    def __enter__(self) -> "_Spinner":
        self._bar.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._bar.stop()
        if kind is KeyboardInterrupt:
            tell(f"Stopped undecided after {self._line}.")

    def show(self, test: "SequentialTest") -> None:
        games, (low, high) = test.pairs.games, test.question.bounds
        evidence = f"ratio {test.llr:+z.2f}, stops at {low:+.2f} or {high:+.2f}"
        self._line = f"{games.total:,} games, scoring {games.score:.1%}; {evidence}"
        self._bar.update(self._task, description=self._line)
