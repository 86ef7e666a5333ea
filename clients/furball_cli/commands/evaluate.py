"""`furball evaluate`: one pilot's score against another."""

import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

import msgspec
from rich.console import Console
from rich.progress import Progress

from furball import load_scenario
from furball.text import printable
from furball_cli.commands.balance import Matches
from furball_cli.output import JsonFlag, print_json

if TYPE_CHECKING:
    from furball_agents.sim.evaluate import Evaluation


def evaluate(
    pilot: str,
    opponent: str,
    /,
    *,
    scenario: str = "dogfight",
    matches: Matches = 2_000,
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

    from furball_agents.sim import evaluate as evaluation

    errors = Console(stderr=True)
    bar = Progress(console=errors, transient=True, disable=not errors.is_terminal)
    with redirect_stdout(sys.stderr), bar:  # whatever a pilot prints stays out of the result
        task = bar.add_task("Playing", total=1)
        found = evaluation.evaluate(
            loaded, pilot, opponent, matches, seed, lambda share: bar.update(task, completed=share)
        )
    if json:
        asked = {"pilot": pilot, "opponent": opponent, "scenario": scenario, "seed": seed}
        print_json(asked | msgspec.to_builtins(found))
    else:
        heading = f"{pilot} scores {found.score:.1%} against {opponent} in {scenario}"
        print(*map(printable, (heading, *_details(found))), sep="\n  ")


def _details(found: "Evaluation") -> list[str]:
    low, high = found.interval
    endings = (f"{reason} {count / found.matches:.1%}" for reason, count in found.reasons.items())
    return [
        f"95% interval: {low:.1%} to {high:.1%}",
        f"{found.matches:,} matches: {found.wins:,} won, {found.draws:,} drawn, {found.losses:,} lost",
        "score as " + ", as ".join(f"{team} {score:.1%}" for team, score in found.score_as.items()),
        f"endings: {', '.join(endings)}; median {found.median_turns:g} turns",
    ]
