"""Writes a report's shared files: the JSON, two CSV tables and the web page."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import msgspec

from furball.files import write_atomically
from furball.text import printable
from furball_agents.tournament.report.model import TournamentReport
from furball_agents.tournament.report.page import report_html
from furball_agents.tournament.report.shared import shared_report

PAGE_FILE, JSON_FILE = "report.html", "report.json"
STANDINGS_FILE, PAIRINGS_FILE = "standings.csv", "pairings.csv"
REPORT_FILES = PAGE_FILE, JSON_FILE, STANDINGS_FILE, PAIRINGS_FILE
CSV_ENCODING = "utf-8-sig"  # Excel needs the byte order mark
STANDINGS_COLUMNS = (
    *("rank", "name", "pilot", "rating", "low", "high"),
    *("games", "wins", "draws", "losses", "score", "faults", "forfeits"),
)
PAIRINGS_COLUMNS = "first", "second", "scenario", "wins", "draws", "losses"
# A spreadsheet converts these although they begin with a letter: "true", "March 2", "SEPT1".
BOOLEAN_OR_DATE = re.compile(
    r"(true|false) *|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d.*", re.IGNORECASE
)


def write_report(
    report: TournamentReport, folder: Path, replay_links: Mapping[str, str] | None = None
) -> Path:
    """Write the files, with nothing private in them, and return the page's path.

    `replay_links` are by game id, relative to `folder`.
    """
    report = shared_report(report)
    _write(folder / JSON_FILE, json.dumps(msgspec.to_builtins(report), indent=1) + "\n")
    _write(folder / STANDINGS_FILE, _standings_csv(report), CSV_ENCODING)
    _write(folder / PAIRINGS_FILE, _pairings_csv(report), CSV_ENCODING)
    _write(folder / PAGE_FILE, report_html(report, replay_links or {}))
    return folder / PAGE_FILE


def _write(path: Path, text: str, encoding: str = "utf-8") -> None:
    write_atomically(path, text.encode(encoding, errors="replace"))


def _standings_csv(report: TournamentReport) -> str:
    rows = (
        (
            *(row.rank, row.name, row.pilot, row.rating, *(row.interval or (None, None))),
            *(row.games, row.wins, row.draws, row.losses, row.score and round(row.score, 4)),
            *(sum(row.faults.values()), row.forfeits),
        )
        for row in report.standings
    )
    return csv_table(STANDINGS_COLUMNS, rows)


def _pairings_csv(report: TournamentReport) -> str:
    rows = (
        (row.first, row.second, report.scenarios[row.scenario].name, row.wins, row.draws, row.losses)
        for row in report.pairings
    )
    return csv_table(PAIRINGS_COLUMNS, rows)


def csv_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Write a table as CSV in which every string stays text in a spreadsheet."""
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return output.getvalue()


def spreadsheet_text(name: str) -> str:
    """Put an apostrophe before a name that a spreadsheet would read as a formula, number, date or boolean."""
    name = printable(name)
    return name if name[:1].isalpha() and not BOOLEAN_OR_DATE.fullmatch(name) else f"'{name}"
