"""Wording that the terminal and the page share."""

from furball_agents.reports.report import Report, Standing


def share(score: float | None) -> str:
    return "" if score is None else f"{score:.1%}"


def whole_percent(score: float) -> int:
    """0 and 100 are kept for a clean sweep."""
    return min(max(round(100 * score), 1), 99) if 0 < score < 1 else round(100 * score)


def interval(standing: Standing) -> str:
    return "{:.0f} to {:.0f}".format(*standing.interval) if standing.interval else ""


def faults(standing: Standing) -> str:
    kinds = ", ".join(f"{kind} {count:,}" for kind, count in standing.faults.items())
    total = counted(sum(standing.faults.values()), "fault")
    return f"{total} ({kinds}), {counted(standing.forfeits, 'game')} forfeited"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def endings(report: Report) -> list[tuple[str, int]]:
    """The ways in which games ended, commonest first."""
    return sorted((each for each in report.reasons.items() if each[1]), key=lambda each: -each[1])


def cautions(report: Report) -> list[str]:
    """What a reader must know before trusting the standings."""
    lines = []
    if report.games < report.games_planned:
        lines.append(f"Unfinished: {report.games:,} of {report.games_planned:,} games have been played.")
    if not report.connected:
        lines.append("No chain of games joins some of these pilots, so their ratings cannot be compared.")
    return lines
