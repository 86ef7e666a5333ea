"""A report as one web page that needs no other file."""

from collections.abc import Callable

from furball_agents.reports.report import Report

ReplayLink = Callable[[str], str | None]


def report_html(report: Report, replay_link: ReplayLink) -> str:
    return ""
