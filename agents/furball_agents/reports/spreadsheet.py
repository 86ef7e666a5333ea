"""A report as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from furball.text import printable
from furball_agents.reports.report import Report

STANDING_COLUMNS = (
    *("rank", "name", "pilot", "rating", "low", "high"),
    *("games", "wins", "draws", "losses", "score", "faults", "forfeits"),
)
PAIRING_COLUMNS = "first", "second", "scenario", "wins", "draws", "losses"
# Of what begins with a letter, a spreadsheet converts truth values and dates such as "March 2" or "SEPT1".
CONVERTED = re.compile(r"(true|false) *|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d.*", re.I)


def standings_csv(report: Report) -> str:
    rows = (
        (
            *(each.rank, each.name, each.pilot, each.rating, *(each.interval or (None, None))),
            *(each.games, each.wins, each.draws, each.losses, each.score and round(each.score, 4)),
            *(sum(each.faults.values()), each.forfeits),
        )
        for each in report.standings
    )
    return _csv(STANDING_COLUMNS, rows)


def pairings_csv(report: Report) -> str:
    rows = (
        (each.first, each.second, report.scenarios[each.scenario].name, each.wins, each.draws, each.losses)
        for each in report.pairings
    )
    return _csv(PAIRING_COLUMNS, rows)


def _csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    sheet = io.StringIO()
    writer = csv.writer(sheet, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return sheet.getvalue()


def _as_text(name: str) -> str:
    """An apostrophe keeps a spreadsheet from reading a name as a formula, number, date or truth value."""
    name = printable(name)
    return name if name[:1].isalpha() and not CONVERTED.fullmatch(name) else f"'{name}"
