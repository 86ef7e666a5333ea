"""`furball evaluate`: one pilot's score against another."""

import sys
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


def evaluate(
    pilot: str,
    opponent: str,
    /,
    *,
    scenario: str = "dogfight",
    matches: MatchCount = 2_000,
    seed: int = 0,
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
    """
    loaded = load_scenario(scenario)

    from furball_agents.sim.evaluate import evaluate as run_evaluation

    errors = Console(stderr=True)
    bar = Progress(console=errors, transient=True, disable=not errors.is_terminal)
    with redirect_stdout(sys.stderr), bar:  # whatever a pilot prints stays out of the result
        task = bar.add_task("Playing", total=1)
        report = run_evaluation(
            loaded, pilot, opponent, matches, seed, lambda share: bar.update(task, completed=share)
        )
    if json:
        arguments = {"pilot": pilot, "opponent": opponent, "scenario": scenario, "seed": seed}
        print_json(arguments | msgspec.to_builtins(report))
    else:
        heading = f"{pilot} scores {report.score:.1%} against {opponent} in {scenario}"
        print(*map(printable, (heading, *_details(report))), sep="\n  ")


def _details(report: "Evaluation") -> list[str]:
    low, high = report.interval
    endings = (f"{reason} {count / report.matches:.1%}" for reason, count in report.reasons.items())
    return [
        f"95% interval: {low:.1%} to {high:.1%}",
        f"{report.matches:,} matches: {report.wins:,} won, {report.draws:,} drawn, {report.losses:,} lost",
        "score as " + ", as ".join(f"{team} {score:.1%}" for team, score in report.score_as.items()),
        f"endings: {', '.join(endings)}; median {report.median_turns:g} turns",
    ]
