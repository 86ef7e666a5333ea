"""`furball train`: learn a pilot by reinforcement."""

import shlex
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from furball import FurballError, load_scenario
from furball.text import printable
from furball_cli.output import Flag

if TYPE_CHECKING:
    from furball_agents.training.run import RoundReport

MAX_MINUTES = 1_000_000
SHOWN_OPPONENTS = ("pursuit", "tactician", "past-self")
RECENT_ROUNDS = 10
LINE_SECONDS = 10.0


def train(
    *,
    scenario: Annotated[list[str], Parameter(negative=(), consume_multiple=True)],
    out: Path,
    minutes: float | None = None,
    steps: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    seed: Annotated[int, Parameter(validator=validators.Number(gte=0, lt=2**63))] = 0,
    resume: Flag = False,
    overwrite: Flag = False,
) -> None:
    """Train a pilot against a league of scripts and its own past selves. Ctrl-C saves and stops.

    Parameters
    ----------
    scenario
        Built-in names or TOML files. They share the steps equally; name one twice for a double share.
    out
        The policy file, NAME.safetensors. The checkpoint and TensorBoard logs go in NAME.run/.
    minutes
        How long the whole run trains, not counting loading and compiling.
    steps
        Or how many orders it learns from. The same seed and steps give the same weights.
    seed
        Fixes the first weights and every match.
    resume
        Go on from the checkpoint.
    overwrite
        Start again, in place of an earlier policy and checkpoint.
    """
    if not (find_spec("torch") and find_spec("tensorboard")):
        raise FurballError("training needs furball[train]: add it with `pip install torch tensorboard`")
    if minutes is not None and not 0 < minutes <= MAX_MINUTES:
        raise FurballError(f"--minutes must be over 0 and at most {MAX_MINUTES:,}, not {minutes:g}")

    from furball_agents.training.config import TrainingConfig

    scenarios = [load_scenario(name) for name in scenario]
    names = [printable(Path(name).name) for name in scenario]
    config = TrainingConfig(scenarios, names, seed, out.expanduser(), steps, minutes)
    config.check(resume=resume, overwrite=overwrite)

    from furball_agents.training.run import TrainingRun

    run = TrainingRun(config, resume=resume)
    with _stop_on_signals() as stopping:
        _print_status(f"Training. For charts: tensorboard --logdir {shlex.quote(str(config.folder))}")
        _show_progress(run.rounds(stopping))
    if run.progress.rounds:
        print(printable(f"Saved {out} after {run.progress.steps:,} steps and {run.progress.seconds:.0f} s."))
        if run.share_done < 1:
            _print_status("To go on, give the same command with --resume.")
    if run.share_done < 1:
        raise KeyboardInterrupt


@contextmanager
def _stop_on_signals() -> Iterator[Callable[[], bool]]:
    """Yield a function that says whether SIGINT or SIGTERM has come.

    The signal interrupts nothing, so the round is finished and the checkpoint is exact.
    """
    caught: list[int] = []
    before = {
        number: signal.signal(number, lambda number, _: caught.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield lambda: bool(caught)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _show_progress(reports: Iterable["RoundReport"]) -> None:
    """Show a progress bar on a terminal, and otherwise print a line every few seconds."""
    errors, printed_at = Console(stderr=True), -LINE_SECONDS
    recent = deque["RoundReport"](maxlen=RECENT_ROUNDS)
    columns = (BarColumn(None), TaskProgressColumn(), TimeRemainingColumn(), TextColumn("{task.description}"))
    with Progress(*columns, console=errors, disable=not errors.is_terminal) as bar:
        task = bar.add_task("", total=1)
        for report in reports:
            recent.append(report)
            status = f"{report.steps / 1e6:.1f}M steps; {_win_rates(recent)}"
            bar.update(task, completed=report.share_done, description=status)
            if bar.disable and (report.seconds - printed_at >= LINE_SECONDS or report.share_done == 1):
                printed_at = report.seconds
                _print_status(f"{report.share_done:4.0%} {report.seconds:4.0f} s  {status}")


def _win_rates(recent: Iterable["RoundReport"]) -> str:
    rates = []
    for opponent in SHOWN_OPPONENTS:
        if matches := sum(len(report.scores[opponent]) for report in recent):
            rates.append(
                f"{opponent} {sum(report.scores[opponent].sum() for report in recent) / matches:.0%}"
            )
    return "vs " + ", ".join(rates) if rates else "no enemy aircraft"


def _print_status(words: str) -> None:
    print(printable(words), file=sys.stderr)
