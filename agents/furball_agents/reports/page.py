"""A report as one web page that needs no other file and runs no script."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import jinja2
from msgspec import Struct

from furball.text import printable
from furball_agents.ratings import Games
from furball_agents.reports import words
from furball_agents.reports.report import Report, Standing

ReplayLink = Callable[[str], str | None]

TICK_STEPS = 10, 20, 50, 100, 250, 500, 1_000, 2_000
MOST_TICKS = 6
MARGIN_ELO = 10


class Axis(Struct, frozen=True):
    """The scale on which ratings are drawn."""

    low: float
    high: float

    @classmethod
    def around(cls, standings: Sequence[Standing]) -> "Axis":
        ends = [end for each in standings for end in (each.rating, *(each.interval or ()))]
        return cls(min(ends, default=0) - MARGIN_ELO, max(ends, default=0) + MARGIN_ELO)

    @property
    def ticks(self) -> range:
        step = next((step for step in TICK_STEPS if self.high - self.low < MOST_TICKS * step), TICK_STEPS[-1])
        return range(math.ceil(self.low / step) * step, math.floor(self.high) + 1, step)

    def length(self, elo: float) -> str:
        return f"{elo / (self.high - self.low):.3%}"

    def place(self, rating: float) -> str:
        return self.length(rating - self.low)


def report_html(report: Report, replay_link: ReplayLink) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: f"{value:,}" if type(value) is int else value,
    )
    templates.filters |= {"printable": printable, "printable_lines": _printable_lines}
    templates.tests["replay_file"] = lambda link: link.endswith(".furball")
    return templates.get_template("report.html").render(
        report=report,
        words=words,
        axis=Axis.around(report.standings),
        cross=_cross_table(report),
        endings=_endings_by_scenario(report),
        links={game.id: replay_link(game.id) for game in report.samples},
    )


def _printable_lines(text: str) -> str:
    return "\n".join(printable(line.expandtabs()) for line in text.splitlines())


def _cross_table(report: Report) -> dict[tuple[str, str], Games]:
    cross: defaultdict[tuple[str, str], Games] = defaultdict(Games)
    for meeting in report.pairings:
        games = meeting.pairs.games
        cross[meeting.first, meeting.second] += games
        cross[meeting.second, meeting.first] += games.reversed()
    return dict(cross)


def _endings_by_scenario(report: Report) -> list[tuple[str, Counter[str]]]:
    endings = [Counter[str]() for _ in report.scenarios]
    for meeting in report.pairings:
        endings[meeting.scenario].update(meeting.reasons)
    return [
        (scenario.name, +ended) for scenario, ended in zip(report.scenarios, endings, strict=True) if +ended
    ]
