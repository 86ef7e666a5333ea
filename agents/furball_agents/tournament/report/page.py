"""Renders a report's web pages, each of which needs no other file and runs no script."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

import jinja2
from msgspec import Struct

from furball.text import printable
from furball_agents.bots.diagnostics import printable_lines
from furball_agents.ratings import GameCounts
from furball_agents.tournament.report import text
from furball_agents.tournament.report.model import StandingsRow, TournamentReport

TICK_STEPS = 10, 20, 50, 100, 250, 500, 1_000, 2_000
MAX_TICKS = 6
MARGIN_ELO = 10


class RatingAxis(Struct, frozen=True):
    """The scale on which ratings are drawn. Lengths and positions on it are CSS percentages."""

    low: float
    high: float

    @classmethod
    def around(cls, standings: Sequence[StandingsRow]) -> "RatingAxis":
        ends = [end for row in standings for end in (row.rating, *(row.interval or ()))]
        return cls(min(ends, default=0) - MARGIN_ELO, max(ends, default=0) + MARGIN_ELO)

    @property
    def ticks(self) -> range:
        step = next((step for step in TICK_STEPS if self.high - self.low < MAX_TICKS * step), TICK_STEPS[-1])
        return range(math.ceil(self.low / step) * step, math.floor(self.high) + 1, step)

    def length(self, elo: float) -> str:
        return f"{elo / (self.high - self.low):.3%}"

    def position(self, rating: float) -> str:
        return self.length(rating - self.low)


def report_html(report: TournamentReport, replay_links: Mapping[str, str]) -> str:
    """The page. `replay_links` has the address of each sample game that has a replay, by its id."""
    return render(
        "report.html",
        report=report,
        axis=RatingAxis.around(report.standings),
        cross=_cross_table(report),
        endings=_endings_by_scenario(report),
        links={game.id: replay_links.get(game.id) for game in report.samples},
    )


def render(template: str, **values: object) -> str:
    return report_templates().get_template(template).render(**values)


@cache
def report_templates() -> jinja2.Environment:
    """The report's templates. They escape every value, and write an integer with thousands separators."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: f"{value:,}" if type(value) is int else value,
    )
    templates.globals["text"] = text
    templates.filters |= {"printable": printable, "printable_lines": printable_lines}
    templates.tests["replay_file"] = lambda link: link.endswith(".furball")
    return templates


def _cross_table(report: TournamentReport) -> dict[tuple[str, str], GameCounts]:
    cross: defaultdict[tuple[str, str], GameCounts] = defaultdict(GameCounts)
    for pairing in report.pairings:
        games = pairing.pairs.games
        cross[pairing.first, pairing.second] += games
        cross[pairing.second, pairing.first] += games.reversed()
    return dict(cross)


def _endings_by_scenario(report: TournamentReport) -> list[tuple[str, Counter[str]]]:
    endings = [Counter[str]() for _ in report.scenarios]
    for pairing in report.pairings:
        endings[pairing.scenario].update(pairing.reasons)
    return [
        (scenario.name, +ended) for scenario, ended in zip(report.scenarios, endings, strict=True) if +ended
    ]
