"""A tournament's results as a terminal table, JSON, CSV and a web page."""

from furball_agents.reports.files import report_json, write_report
from furball_agents.reports.report import Report, Standing, make_report, standings
from furball_agents.reports.summary import Broken, Contender, Pairing, SampleGame, Summary, Trouble
from furball_agents.reports.terminal import standings_table, terminal_report

__all__ = [
    "Broken",
    "Contender",
    "Pairing",
    "Report",
    "SampleGame",
    "Standing",
    "Summary",
    "Trouble",
    "make_report",
    "report_json",
    "standings",
    "standings_table",
    "terminal_report",
    "write_report",
]
