"""`furball bot`: write a starter bot, check a bot for faults, or submit it to a contest."""

import shlex
import sys
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
from cyclopts import App, Parameter

from furball import FurballError, scenario_names
from furball.text import printable
from furball_agents.bots.diagnostics import IGNORED_PREFIX, last_lines
from furball_agents.bots.entrant import load_entrant
from furball_agents.tournament.config import TournamentConfig, make_config
from furball_cli.contest.submit import submit
from furball_cli.output import JsonFlag, print_json
from furball_cli.tournament.bot_flags import BotFlags, run_with_consent
from furball_cli.tournament.starters import Language, starter_files

if TYPE_CHECKING:
    from furball_agents.bots.check import TrialGame

FAULTY_STATUS = 1

app = App(name="bot", help="Write, check and submit bots in any language.")
app.command(submit)


@app.command
def new(folder: Path, /, *, language: Language = "python") -> None:
    """Write a working bot to start from.

    Parameters
    ----------
    folder
        A new or empty folder, which also names the bot.
    language
        The bot needs only that language's own tools.
    """
    files = starter_files(language, folder.resolve().name)
    try:
        if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
            raise FurballError(printable(f"{folder} is not empty; give a new folder"))
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, "utf-8")
    except OSError as error:
        raise FurballError(printable(f"cannot write to {folder}: {error.strerror}")) from error
    spec = printable(shlex.quote(str(folder if folder.is_absolute() else f"./{folder}")))
    print(f"Wrote a {language} bot. Try:")
    print(f"  furball bot check {spec}\n  furball evaluate {spec} random --matches 100")


@app.command
def check(
    spec: str,
    /,
    *,
    scenario: Annotated[list[str] | None, Parameter(negative=())] = None,
    seed: int = 0,
    config: Path | None = None,
    json: JsonFlag = False,
    bots: BotFlags | None = None,
) -> None:
    """Build a bot and fly it on each side of every scenario, under a tournament's limits.

    The status is 0 if it made no fault, 1 if it did, and 2 if it cannot enter a tournament.

    Parameters
    ----------
    spec
        A folder with a bot.toml, exec:COMMAND or file.py:Class.
    scenario
        Only this built-in name or TOML file. It may be repeated.
    seed
        Fixes the dice.
    config
        A tournament's file, whose scenarios, limits and sandbox then apply. Flags outrank it.
    """
    scenarios = scenario or (None if config else list(scenario_names()))
    settings = make_config({"scenarios": scenarios} | asdict(bots or BotFlags()), config)
    run_with_consent(settings, lambda agreed: _check(spec, agreed, seed, json=json))


def _check(spec: str, settings: TournamentConfig, seed: int, *, json: bool) -> None:
    from furball_agents.tournament.bot_check import check_bot  # it loads numba

    entrant = load_entrant(spec)
    if not json:
        seconds = settings.limits.startup_seconds
        print(printable(f"Checking {entrant.name}, which has {seconds:g} s to start."), flush=True)
    trials: list[TrialGame] = []
    for trial in check_bot(entrant, settings, seed):
        if not json:
            _print_trial(trial, with_stderr=not any(earlier.faults for earlier in trials))
        trials.append(trial)
    faults = sum(len(trial.faults) for trial in trials)
    if json:
        print_json({"bot": entrant.name, "ok": not faults, "games": msgspec.to_builtins(trials)})
    else:
        _print_summary(entrant.name, trials)
    if faults:
        sys.stdout.flush()
        sys.exit(FAULTY_STATUS)


def _print_trial(trial: "TrialGame", *, with_stderr: bool) -> None:
    """Print a game's result, and each seat's first fault of each kind."""
    outcome = "won" if trial.winner == trial.team else "lost" if trial.winner else "drew"
    game = f"{trial.scenario} as {trial.team}"
    how = f"{outcome} ({trial.reason}) after {trial.turns} turns, slowest order {trial.slowest_ms} ms"
    print(printable(f"{'FAULT' if trial.faults else 'ok':5} {game:24} {how}"), flush=True)
    firsts = {(fault.seat, fault.kind): fault for fault in reversed(trial.faults)}
    for fault in sorted(firsts.values(), key=trial.faults.index):
        print(printable(f"      {fault.seat}, turn {fault.turn}: {fault.kind}: {fault.message}"))
    if with_stderr and trial.faults and (written := trial.stderr.get(trial.faults[0].seat)):
        print(textwrap.indent(last_lines(written), "      | "))


def _print_summary(name: str, trials: "list[TrialGame]") -> None:
    faulty = sum(bool(trial.faults) for trial in trials)
    verdict = f"made faults in {faulty} of" if faulty else "made no fault in"
    print(printable(f"{name} {verdict} {len(trials)} {'game' if len(trials) == 1 else 'games'}."))
    if trials and trials[-1].stuck:
        print("The check stopped there, since each game would take as long.")
    written = (line for trial in trials for text in trial.stderr.values() for line in text.splitlines())
    ignored = next((line for line in written if line.startswith(IGNORED_PREFIX)), None)
    if ignored and not faulty:
        print(f"Lines such as `{ignored.removeprefix(IGNORED_PREFIX):.80}` on standard output were ignored.")
        print("Print notes to standard error.")
