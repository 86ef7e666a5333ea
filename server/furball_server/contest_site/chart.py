"""Lays out ratings for the site's charts, which are SVG with no script and no inline style."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from furball_agents.contest import ContestEntrant, RatingPoint
from furball_agents.ratings import Rating
from furball_agents.tournament.report.page import MARGIN_ELO, RatingAxis

SHORTEST_SPAN = timedelta(minutes=2)


class Stretch(NamedTuple):
    """One version's part of a chart. Its points are as SVG takes them, in a square with sides of 100."""

    version: int
    line: str
    band: str  # the outline of its intervals, if they are drawn


class RatingChart(NamedTuple):
    """Entrants' ratings over time."""

    axis: RatingAxis
    start: datetime
    end: datetime
    stretches: dict[ContestEntrant, list[Stretch]]

    @classmethod
    def of(cls, histories: Mapping[ContestEntrant, Sequence[RatingPoint]]) -> "RatingChart | None":
        """Return the chart, or None if nobody has a rating yet. Only a lone entrant's intervals are drawn."""
        points = [point for history in histories.values() for point in history]
        if not points:
            return None
        end = max(point.time for point in points)
        start = min(end - SHORTEST_SPAN, *(point.time for point in points))
        alone = len(histories) == 1
        axis = rating_axis((point.rating for point in points), with_intervals=alone)
        chart = cls(axis, start, end, {})
        for entrant, history in histories.items():
            chart.stretches[entrant] = [
                chart._stretch(number, list(own), with_band=alone)
                for number, own in groupby(history, lambda point: point.version)
            ]
        return chart

    def depth(self, rating: float) -> float:
        """How far from the top a rating is drawn, out of 100."""
        return round(100 * (self.axis.high - rating) / (self.axis.high - self.axis.low), 2)

    def _stretch(self, version: int, points: list[RatingPoint], *, with_band: bool) -> Stretch:
        line = self._places((point.time, point.rating.rating) for point in points)
        bounded = [(one.time, one.rating.interval) for one in points if with_band and one.rating.interval]
        lows = self._places((time, low) for time, (low, _) in bounded)
        highs = self._places((time, high) for time, (_, high) in reversed(bounded))
        return Stretch(version, " ".join([*line, line[-1]]), " ".join(lows + highs))  # a lone point needs two

    def _places(self, ratings: Iterable[tuple[datetime, float]]) -> list[str]:
        start, top = self.start, self.axis.high
        across, down = 100 / (self.end - start).total_seconds(), 100 / (top - self.axis.low)
        return [
            f"{across * (time - start).total_seconds():.2f},{down * (top - rating):.2f}"
            for time, rating in ratings
        ]


def rating_axis(ratings: Iterable[Rating | None], *, with_intervals: bool = True) -> RatingAxis:
    """The axis that holds these ratings."""
    known = [each for each in ratings if each]
    ends = [each.rating for each in known]
    ends += [end for each in known if with_intervals for end in each.interval or ()]
    return RatingAxis(min(ends, default=0) - MARGIN_ELO, max(ends, default=0) + MARGIN_ELO)
