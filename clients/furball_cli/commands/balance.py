"""`furball balance`: how scenarios play out between tacticians."""

from typing import TYPE_CHECKING, Annotated

import msgspec
from cyclopts import Parameter, validators
from rich import box
from rich.console import Console
from rich.progress import track
from rich.table import Table

from furball import load_scenario, scenario_names
from furball.dice_secret import secret_from_seed
from furball_cli.output import JsonFlag, print_json

if TYPE_CHECKING:
    from furball_agents.sim.balance import BalanceReport

MatchCount = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=100_000))]


def balance(*scenarios: str, matches: MatchCount = 2_000, seed: int = 0, json: JsonFlag = False) -> None:
    """Play each scenario many times, and report who wins, how, and at what speeds.

    Parameters
    ----------
    scenarios
        Built-in names or TOML files; every built-in one by default.
    matches
        How many matches each figure rests on.
    seed
        The seed of the first match.
    """
    loaded = {name: load_scenario(name) for name in scenarios or scenario_names()}

    from furball_agents.sim.balance import measure_balance

    secrets = [secret_from_seed(seed + match) for match in range(matches)]
    errors = Console(stderr=True)
    names = track(loaded, "Playing", console=errors, transient=True, disable=not errors.is_terminal)
    reports = {name: measure_balance(loaded[name], secrets) for name in names}
    kinds = next(iter(reports.values())).events
    unseen = [kind for kind in kinds if not any(report.events[kind] for report in reports.values())]
    if json:
        print_json({"scenarios": msgspec.to_builtins(reports), "events_never_seen": unseen})
        return
    console = Console(markup=False, emoji=False, highlight=False, width=None if errors.is_terminal else 160)
    console.print(_endings_table(reports), _rivals_table(reports), _speeds_table(reports))
    console.print(f"Kinds of event that never occurred: {', '.join(unseen) or 'none'}")


def _endings_table(reports: dict[str, "BalanceReport"]) -> Table:
    reasons = next(iter(reports.values())).reasons
    table = Table("scenario", "wins", "draws", *reasons, "median turns", box=box.MARKDOWN)
    for name, report in reports.items():
        wins = ", ".join(f"{team} {share:.0%}" for team, share in report.wins.items())
        shares = (f"{share:.1%}" for share in (report.draws, *report.reasons.values()))
        table.add_row(name, wins, *shares, str(report.median_turns))
    return table


def _rivals_table(reports: dict[str, "BalanceReport"]) -> Table:
    table = Table("score against tactician", *next(iter(reports.values())).rival_scores, box=box.MARKDOWN)
    for name, report in reports.items():
        cells = [
            " / ".join(f"{score:.0%}" for score in teams.values()) for teams in report.rival_scores.values()
        ]
        if any(cells):
            table.add_row(name, *cells)
    return table


def _speeds_table(reports: dict[str, "BalanceReport"]) -> Table:
    table = Table("scenario", "card (stall to top speed): mean speed flown / when firing", box=box.MARKDOWN)
    for name, report in reports.items():
        cells = (
            f"{s.team} {s.card} ({s.min_speed}–{s.top_speed}): {s.flown} / {s.firing}" for s in report.speeds
        )
        table.add_row(name, "\n".join(cells))
    return table
