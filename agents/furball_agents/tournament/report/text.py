"""Shows a report in the terminal, and holds the wording that the web page shares with it."""

from collections.abc import Sequence

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from furball.text import printable
from furball_agents.tournament.report.model import StandingsRow, TournamentReport


def terminal_report(report: TournamentReport) -> Group:
    """The standings, followed by warnings, how games ended, faults and broken entrants."""
    lines = warnings(report)
    if report.games:
        commonest_first = sorted(report.reasons.items(), key=lambda item: -item[1])
        shares = (f"{reason} {count / report.games:.1%}" for reason, count in commonest_first if count)
        lines.append(f"{report.games:,} games ended by {', '.join(shares)}.")
    lines += [f"{row.name}: {describe_faults(row)}." for row in report.standings if row.faults]
    for broken in report.broken:
        first, *rest = broken.error.splitlines() or [""]
        lines += [f"{broken.pilot} did not play: {first}", *(f"  {line}".expandtabs() for line in rest)]
    return Group(standings_table(report.standings), Text(), *(Text(printable(line)) for line in lines))


def standings_table(standings: Sequence[StandingsRow]) -> Table:
    """The standings as a table, without any column that would be empty."""
    columns = {
        "rating": [f"{row.rating:.0f}" for row in standings],
        "95% interval": [describe_interval(row) for row in standings],
        "score": [percent(row.score) for row in standings],
        "won": [f"{row.wins:,}" for row in standings],
        "drawn": [f"{row.draws:,}" for row in standings],
        "lost": [f"{row.losses:,}" for row in standings],
        "faults": [f"{sum(row.faults.values()):,}" if row.faults else "" for row in standings],
    }
    shown = {heading: cells for heading, cells in columns.items() if any(cells)}
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("#", justify="right", no_wrap=True)
    table.add_column("pilot", overflow="fold")
    for heading in shown:
        table.add_column(heading, justify="right", no_wrap=True)
    for row, *cells in zip(standings, *shown.values(), strict=True):
        table.add_row(str(row.rank), Text(printable(row.name)), *cells)  # rich never reads Text as markup
    return table


def warnings(report: TournamentReport) -> list[str]:
    """What a reader must know before trusting the standings."""
    lines = []
    if report.games < report.games_planned:
        lines.append(f"Unfinished: {report.games:,} of {report.games_planned:,} games have been played.")
    if not report.connected:
        lines.append("No chain of games joins some of these pilots, so their ratings cannot be compared.")
    return lines


def describe_interval(row: StandingsRow) -> str:
    return "{:.0f} to {:.0f}".format(*row.interval) if row.interval else ""


def describe_faults(row: StandingsRow) -> str:
    kinds = ", ".join(f"{kind} {count:,}" for kind, count in row.faults.items())
    return f"{plural(sum(row.faults.values()), 'fault')} ({kinds}), {plural(row.forfeits, 'game')} forfeited"


def percent(score: float | None) -> str:
    return "" if score is None else f"{score:.1%}"


def whole_percent(score: float) -> int:
    """Round a score to a percentage that is 0 or 100 only if every game was lost or won."""
    return min(max(round(100 * score), 1), 99) if 0 < score < 1 else round(100 * score)


def plural(count: int, noun: str) -> str:
    """Such as "1 game" or "1,000 games"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
