"""`furball train`: learn a pilot by reinforcement."""

import os
import shlex
import signal
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from furball import FurballError, load_scenario
from furball.text import printable
from furball_cli.output import Flag, tell

if TYPE_CHECKING:
    from furball_agents.training.run import RoundReport

MAX_SHOWN_OPPONENTS = 4
RECENT_ROUNDS = 10
LINE_SECONDS = 10.0

Words = Annotated[list[str] | None, Parameter(negative=(), consume_multiple=True)]
Threads = Annotated[int | None, Parameter(validator=validators.Number(gte=1, lte=1_024))]


def train(
    *,
    out: Path,
    scenario: Words = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    config: Path | None = None,
    init: str | None = None,
    opponents: Words = None,
    teammates: Words = None,
    commands: Words = None,
    teachers: Words = None,
    command_teachers: Words = None,
    result_head: Flag = False,
    rewards: Words = None,
    hidden: Annotated[list[int] | None, Parameter(negative=(), consume_multiple=True)] = None,
    ppo: Words = None,
    threads: Threads = None,
    device: str = "cpu",
    resume: Flag = False,
    overwrite: Flag = False,
) -> None:
    """Train a pilot against a league of other pilots and its own past selves. Ctrl-C saves and stops.

    Parameters
    ----------
    out
        The policy file, NAME.safetensors. The checkpoint and TensorBoard logs go in NAME.run/.
    scenario
        Built-in names or TOML files. They share the steps equally; name one twice for a double share.
    minutes
        How long the whole run trains, not counting loading and compiling.
    steps
        Or how many orders it learns from. The same settings and threads give the same weights.
    seed
        Fixes the first weights and every match. The default is 0.
    config
        A TOML file of settings. Flags override it.
    init
        A policy to start from: a .safetensors file, champion or trained.
    opponents
        Who flies the enemy, as PILOT or PILOT=WEIGHT. Besides any pilot there are self and past-self.
    teammates
        The same, for the learner's teammates.
    commands
        Teach it to obey the radio: what its leaders say, as COMMAND or COMMAND=WEIGHT. none is silence.
    teachers
        Copy a policy in a scenario, and ignore the rewards there, as SCENARIO=POLICY.
    command_teachers
        The same for the steps that have a command to obey, which --teachers leaves out.
    result_head
        Also learn to predict the result, and keep that in the policy.
    rewards
        Weights of reward terms, as TERM=WEIGHT.
    hidden
        The width of each hidden layer. The default is 256 256.
    ppo
        PPO's settings, as NAME=VALUE, such as entropy=0.02. The manual lists them.
    threads
        The default is one for each core.
    device
        Where torch runs the network, such as cuda. The matches always run on the CPU.
    resume
        Go on from the checkpoint.
    overwrite
        Start again, in place of an earlier policy and checkpoint.
    """
    require_torch()
    from furball_agents.training.run_files import RunFiles
    from furball_agents.training.settings import make_settings

    tables = {
        "opponents": opponents,
        "teammates": teammates,
        "commands": commands,
        "rewards": rewards,
        "ppo": ppo,
    }
    flags = {
        "scenarios": scenario,
        "minutes": minutes,
        "steps": steps,
        "seed": seed,
        "init": init,
        "hidden": hidden,
        "teachers": _by_scenario("--teachers", teachers),
        "command_teachers": _by_scenario("--command-teachers", command_teachers),
        "result_head": result_head or None,
    }
    settings = make_settings(flags | {key: _table(key, words) for key, words in tables.items()}, config)
    files = RunFiles(out.expanduser())
    for name in settings.scenarios:
        load_scenario(name)  # before torch, which is slow to load
    files.check(resume=resume, overwrite=overwrite)

    from furball_agents.cores import usable_cores
    from furball_agents.training.run import TrainingRun

    run = TrainingRun(settings, files, resume=resume, threads=threads or usable_cores(), device=device)
    with _stop_on_signals() as stopping:
        tell(f"Training. For charts: tensorboard --logdir {shlex.quote(str(files.folder))}")
        show_progress(run.rounds(stopping))
    if run.progress.rounds:
        print(printable(f"Saved {out} after {run.progress.steps:,} steps and {run.progress.seconds:.0f} s."))
        if run.share_done < 1:
            tell("To go on, give the same command with --resume.")
    if run.share_done < 1:
        raise KeyboardInterrupt


def require_torch() -> None:
    """Check that torch is installed, and set it up for when it is imported."""
    if not (find_spec("torch") and find_spec("tensorboard")):
        raise FurballError("training needs furball[train]: add it with `pip install torch tensorboard`")
    # Threads that spin gain nothing here, and on a busy machine they slow training several times over.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def _by_scenario(option: str, words: Words) -> dict[str, str] | None:
    """Read an option's SCENARIO=POLICY words."""
    policies = {}
    for word in words or ():
        scenario, _, policy = word.partition("=")
        if not policy:
            raise FurballError(printable(f"{option} takes SCENARIO=POLICY, not {word!r}"))
        policies[scenario] = policy
    return policies or None


def _table(option: str, words: list[str] | None) -> dict[str, float] | None:
    """Parse NAME=NUMBER words. In a pool the number may be left out, and repeats add up."""
    if words is None:
        return None
    table: dict[str, float] = {}
    is_pool = option in ("opponents", "teammates", "commands")
    for word in words:
        name, _, number = word.rpartition("=")
        try:
            value = float(number if name else "")
        except ValueError:
            if not is_pool:
                raise FurballError(printable(f"--{option} takes NAME=NUMBER, not {word!r}")) from None
            name, value = word, 1.0
        table[name] = value + (table.get(name, 0) if is_pool else 0)
    return table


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


def show_progress(reports: Iterable["RoundReport"]) -> None:
    """Show a progress bar on a terminal, and otherwise print a line every few seconds."""
    errors, printed_at = Console(stderr=True), -LINE_SECONDS
    recent = deque["RoundReport"](maxlen=RECENT_ROUNDS)
    columns = (
        BarColumn(None),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(*columns, console=errors, disable=not errors.is_terminal) as bar:
        task = bar.add_task("", total=1)
        for report in reports:
            recent.append(report)
            status = f"{report.steps / 1e6:.1f}M steps; {_win_rates(recent)}"
            bar.update(task, completed=report.share_done, description=status)
            if bar.disable and (report.seconds - printed_at >= LINE_SECONDS or report.share_done == 1):
                printed_at = report.seconds
                tell(f"{report.share_done:4.0%} {report.seconds:4.0f} s  {status}")


def _win_rates(recent: Collection["RoundReport"]) -> str:
    """Describe the recent scores against the opponents that were met most, other than itself."""
    matches, points = Counter[str](), defaultdict[str, float](float)
    for report in recent:
        for opponent, scores in report.scores.items():
            matches[opponent] += len(scores)
            points[opponent] += scores.sum()
    if len(matches) > 1:
        del matches["self"]
    shown = sorted(opponent for opponent, _ in matches.most_common(MAX_SHOWN_OPPONENTS))
    rates = [printable(f"{opponent} {points[opponent] / matches[opponent]:.0%}") for opponent in shown]
    return "vs " + ", ".join(rates) if rates else "no enemy aircraft"
