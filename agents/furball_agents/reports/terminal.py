"""A report for the terminal. Names go in as `Text`, which rich never reads as markup."""

from collections.abc import Sequence

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from furball.text import printable
from furball_agents.reports import words
from furball_agents.reports.report import Report, Standing


def standings_table(standings: Sequence[Standing]) -> Table:
    columns = {
        "rating": [f"{each.rating:.0f}" for each in standings],
        "95% interval": [words.interval(each) for each in standings],
        "score": [words.share(each.score) for each in standings],
        "won": [f"{each.wins:,}" for each in standings],
        "drawn": [f"{each.draws:,}" for each in standings],
        "lost": [f"{each.losses:,}" for each in standings],
        "faults": [f"{sum(each.faults.values()):,}" if each.faults else "" for each in standings],
    }
    shown = {heading: cells for heading, cells in columns.items() if any(cells)}
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("#", justify="right", no_wrap=True)
    table.add_column("pilot", overflow="fold")
    for heading in shown:
        table.add_column(heading, justify="right", no_wrap=True)
    for standing, *cells in zip(standings, *shown.values(), strict=True):
        table.add_row(str(standing.rank), Text(printable(standing.name)), *cells)
    return table


def terminal_report(report: Report) -> Group:
    lines = words.cautions(report)
    if report.games:
        endings = (f"{reason} {count / report.games:.1%}" for reason, count in words.endings(report))
        lines.append(f"{report.games:,} games ended by {', '.join(endings)}.")
    lines += [f"{each.name}: {words.faults(each)}." for each in report.standings if each.faults]
    for broken in report.broken:
        first, *rest = broken.error.splitlines() or [""]
        lines += [f"{broken.pilot} did not play: {first}", *(f"  {line}".expandtabs() for line in rest)]
    return Group(standings_table(report.standings), Text(), *(Text(printable(line)) for line in lines))
