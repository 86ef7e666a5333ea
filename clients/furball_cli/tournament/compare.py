"""`furball compare`: test whether one pilot is better than another."""

from dataclasses import asdict
from typing import Annotated

import msgspec
from cyclopts import Parameter, validators
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from furball.text import printable
from furball_agents.ratings import Hypotheses, SequentialTest
from furball_agents.tournament.compare import compare_pilots
from furball_agents.tournament.config import MAX_GAMES, TournamentConfig, make_config
from furball_agents.tournament.report.comparison import Comparison, describe_comparison
from furball_cli.output import Flag, JsonFlag, print_json, tell
from furball_cli.tournament.bot_flags import BotFlags, run_with_consent
from furball_cli.tournament.command import Repeated

MaxGames = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=MAX_GAMES))]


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
    max_games: MaxGames = 20_000,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    insecure_cluster: Flag = False,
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
    insecure_cluster
        Allow a scheduler that is not on loopback and does not use tls://.
    """
    hypotheses = Hypotheses(elo0=elo0, elo1=elo1, alpha=alpha, beta=beta)
    flags = {"scenarios": scenario, "games": max_games, "seed": seed, "workers": workers, "cluster": cluster}
    flags["insecure_cluster"] = insecure_cluster
    config = make_config(flags | asdict(bots or BotFlags()))

    def run(agreed: TournamentConfig) -> Comparison:
        with _ComparisonSpinner() as spinner:
            return compare_pilots(new, old, hypotheses, agreed, spinner.show)

    comparison = run_with_consent(config, run)
    if json:
        print_json(msgspec.to_builtins(comparison))
    else:
        print(*map(printable, describe_comparison(comparison)), sep="\n  ")


class _ComparisonSpinner:
    """Shows the test's progress on standard error, and after Ctrl-C says how far it got."""

    def __init__(self) -> None:
        errors = Console(stderr=True)
        columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        self._bar = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
        self._task = self._bar.add_task("Starting", total=None)
        self._line = "no games"

    def __enter__(self) -> "_ComparisonSpinner":
        self._bar.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._bar.stop()
        if kind is KeyboardInterrupt:
            tell(f"Stopped undecided after {self._line}.")

    def show(self, test: SequentialTest) -> None:
        games, (low, high) = test.pairs.games, test.hypotheses.bounds
        evidence = f"ratio {test.llr:+z.2f}, stops at {low:+.2f} or {high:+.2f}"
        self._line = f"{games.total:,} games, scoring {games.score:.1%}; {evidence}"
        self._bar.update(self._task, description=self._line)
