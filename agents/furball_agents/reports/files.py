"""A report's files."""

import json
from pathlib import Path
from typing import Any

import msgspec

from furball.files import write_atomically
from furball_agents.reports.page import ReplayLink, report_html
from furball_agents.reports.report import Report
from furball_agents.reports.spreadsheet import pairings_csv, standings_csv


def report_json(report: Report) -> dict[str, Any]:
    plain: dict[str, Any] = msgspec.to_builtins(report)
    return plain


def write_report(report: Report, folder: Path, replay_link: ReplayLink = lambda game_id: None) -> Path:
    """Returns the page's path. `replay_link` gives a listed game's address relative to `folder`, or None."""
    page = folder / "report.html"
    _write(folder / "report.json", json.dumps(report_json(report), indent=1) + "\n")
    _write(folder / "standings.csv", standings_csv(report), "utf-8-sig")  # Excel needs the mark
    _write(folder / "pairings.csv", pairings_csv(report), "utf-8-sig")
    _write(page, report_html(report, replay_link))
    return page


def _write(path: Path, text: str, encoding: str = "utf-8") -> None:
    write_atomically(path, text.encode(encoding, errors="replace"))
