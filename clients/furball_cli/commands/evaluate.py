"""`furball evaluate`: one pilot's score against another."""

import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

import msgspec
from rich.console import Console
from rich.progress import Progress

from furball import load_scenario
from furball.text import printable
from furball_cli.commands.balance import MatchCount
from furball_cli.output import JsonFlag, print_json

if TYPE_CHECKING:
    from furball_agents.sim.evaluate import Evaluation
    from furball_agents.sim.teamwork import CommandReport, Share


def evaluate(
    pilot: str,
    opponent: str,
    /,
    *,
    scenario: str = "dogfight",
    matches: MatchCount = 2_000,
    seed: int = 0,
    teamwork: bool = False,
    json: JsonFlag = False,
) -> None:
    """Score a pilot against another over many matches, flying each seed from every side.

    Parameters
    ----------
    pilot
        A built-in name, file.safetensors, file.py:Class, exec:COMMAND or a bot's folder.
        A+B names a team seat by seat.
    opponent
        The same, for every other team.
    scenario
        A built-in name or a TOML file.
    matches
        How many in all, rounded up so that each side gets as many.
    seed
        The first seed.
    teamwork
        Also play the matches under each radio command, and report on the pilot's wingmen.
    """
    loaded = load_scenario(scenario)

    from furball_agents.sim.evaluate import evaluate as run_evaluation
    from furball_agents.sim.teamwork import measure_teamwork

    games, errors = (loaded, pilot, opponent, matches, seed), Console(stderr=True)
    bar = Progress(console=errors, transient=True, disable=not errors.is_terminal)
    with redirect_stdout(sys.stderr), bar:  # whatever a pilot prints stays out of the result
        commands = measure_teamwork(*games, _progress(bar, "Playing under commands")) if teamwork else {}
        report = run_evaluation(*games, _progress(bar, "Playing"))
    if json:
        arguments = {"pilot": pilot, "opponent": opponent, "scenario": scenario, "seed": seed}
        extra = {"teamwork": msgspec.to_builtins(commands)} if teamwork else {}
        print_json(arguments | msgspec.to_builtins(report) | extra)
    else:
        heading = f"{pilot} scores {report.score:.1%} against {opponent} in {scenario}"
        print(*map(printable, (heading, *_details(report))), sep="\n  ")
        if teamwork:
            print("", *_teamwork_table(commands), sep="\n")


def _progress(bar: Progress, label: str) -> Callable[[float], None]:
    task = bar.add_task(label, total=1)
    return lambda share: bar.update(task, completed=share)


def _teamwork_table(commands: Mapping[str, "CommandReport"]) -> list[str]:
    def percent(found: "Share | None") -> str:
        return (
            f"{found.share:.1%} ({found.interval[0] * 100:.1f}–{found.interval[1] * 100:.1f})"
            if found
            else ""
        )

    rows = [("command", "score", "leader survives", "separation", "turns obeyed")]
    for kind, one in commands.items():
        metres = "" if one.median_separation_m is None else f"{one.median_separation_m:,.0f} m"
        rows.append((kind, percent(one.score), percent(one.leader_survival), metres, percent(one.obedience)))
    return ["{:<10}{:>20}{:>20}{:>12}{:>22}".format(*row).rstrip() for row in rows]


def _details(report: "Evaluation") -> list[str]:
    low, high = report.interval
    endings = (f"{reason} {count / report.matches:.1%}" for reason, count in report.reasons.items())
    return [
        f"95% interval: {low:.1%} to {high:.1%}",
        f"{report.matches:,} matches: {report.wins:,} won, {report.draws:,} drawn, {report.losses:,} lost",
        "score as " + ", as ".join(f"{team} {score:.1%}" for team, score in report.score_as.items()),
        f"endings: {', '.join(endings)}; median {report.median_turns:g} turns",
    ]
