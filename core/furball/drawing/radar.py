"""The match from above, north up."""

import math
from collections.abc import Sequence
from itertools import pairwise

from rich.cells import cell_len
from rich.text import Text

from furball.drawing.canvas import DOTS_ACROSS, DOTS_DOWN, Canvas, Cell, Dot, cell_of
from furball.drawing.symbols import ARROWS, CAUTION, DANGER, DEGREES_PER_FACING, FAINT, team_colours
from furball.events import Waypoint
from furball.text import printable
from furball.view import View

Point = tuple[float, float]  # metres east, metres north

SMALLEST_M_PER_DOT = 5.0
SCALE_STEP = 2 ** (1 / 4)  # the scale moves in steps, so that the plot holds still while an order is edited
ZOOM_STEP = 1.5
MARGIN_DOTS = 3
NOSE_DOTS = 6
SCALE_BAR_CELLS = 5
MOST_FULL_NAMES = 4
OFF_ROW_COST = 3  # in hidden cells: a label on another row is easily taken for another aircraft's
ZONE_STYLE = "#3f9f7f"
ARENA_STYLE = "#875f5f"


def draw_radar(view: View, columns: int, rows: int, *, path: Sequence[Waypoint] = (), zoom: int = 0) -> Text:
    """A plot that fits every unit, the zone and the previewed `path`, with last turn's trails.

    Each step of `zoom` looks closer, at the view's own aircraft if it has one; below 0 it looks wider.
    """
    plot = _Plot(view, max(columns, 1), max(rows, 1), path, zoom)
    plot.circle((0, 0), view.arena_radius_m, ARENA_STYLE, gap_dots=3)
    if view.zone:
        plot.circle((view.zone.x_m, view.zone.y_m), view.zone.radius_m, ZONE_STYLE, gap_dots=1)
    plot.trails()
    plot.units(path)
    plot.scale_bar()
    plot.labels(path)
    return plot.canvas.text()


class _Plot:
    def __init__(self, view: View, columns: int, rows: int, path: Sequence[Waypoint], zoom: int) -> None:
        self.view = view
        self.canvas = Canvas(columns, rows)
        self.colours = team_colours(view)
        self.middle = columns * DOTS_ACROSS / 2, rows * DOTS_DOWN / 2
        self.aircraft = {
            seat: one for seat, one in view.aircraft.items() if one.airborne or seat == view.seat
        }
        points = _points_of_interest(view)
        easts, norths = zip(*points, strict=True)
        self.centre = (min(easts) + max(easts)) / 2, (min(norths) + max(norths)) / 2
        self.m_per_dot = (
            self._scale_to_fit([*points, *((way.x_m, way.y_m) for way in path)]) / ZOOM_STEP**zoom
        )
        if zoom > 0 and view.seat:
            self.centre = view.me.x_m, view.me.y_m

    def _scale_to_fit(self, points: list[Point]) -> float:
        needed = max(
            abs(point[axis] - self.centre[axis]) / max(self.middle[axis] - MARGIN_DOTS, 1)
            for point in points
            for axis in (0, 1)
        )
        steps = math.ceil(math.log(max(needed / SMALLEST_M_PER_DOT, 1), SCALE_STEP))
        return float(SMALLEST_M_PER_DOT * SCALE_STEP**steps)

    def dot_at(self, x_m: float, y_m: float) -> Dot:
        return (
            self.middle[0] + (x_m - self.centre[0]) / self.m_per_dot,
            self.middle[1] - (y_m - self.centre[1]) / self.m_per_dot,
        )

    def cell_at(self, x_m: float, y_m: float) -> Cell:
        """The nearest cell on the canvas, so that a unit out of sight shows at the edge."""
        column, row = cell_of(self.dot_at(x_m, y_m))
        return min(max(column, 0), self.canvas.columns - 1), min(max(row, 0), self.canvas.rows - 1)

    def circle(self, centre: Point, radius_m: int, style: str, gap_dots: int) -> None:
        count = math.ceil(math.tau * radius_m / self.m_per_dot / gap_dots)
        for step in range(count):
            angle = math.tau * step / count
            x_m, y_m = centre[0] + radius_m * math.sin(angle), centre[1] + radius_m * math.cos(angle)
            self.canvas.dot(self.dot_at(x_m, y_m), style)

    def trails(self) -> None:
        for event in self.view.events:
            owner = self.view.aircraft.get(event.unit or "")
            style = f"dim {self.colours[owner.team]}" if owner else FAINT
            for way in event.path:
                self.canvas.dot(self.dot_at(way.x_m, way.y_m), style)

    def units(self, path: Sequence[Waypoint]) -> None:
        for unit in self.view.ground.values():
            mark = "×" if unit.lost else "◆" if unit.objective else "■"
            self._mark(unit.x_m, unit.y_m, mark, FAINT if unit.lost else self.colours[unit.team])
        for start, end in pairwise(self.dot_at(way.x_m, way.y_m) for way in path):
            self.canvas.line(start, end, CAUTION)
        if path:
            self._mark(path[-1].x_m, path[-1].y_m, ARROWS[path[-1].facing], f"bold {CAUTION}")
        for missile in self.view.missiles.values():
            style = DANGER if missile.target == self.view.seat else self.colours[missile.team]
            self._mark(missile.x_m, missile.y_m, "*", style)
        # Where two share a cell the later shows: wrecks first, this seat last.
        for seat, one in sorted(
            self.aircraft.items(), key=lambda it: (it[0] == self.view.seat, not it[1].lost)
        ):
            if one.lost:
                self._mark(one.x_m, one.y_m, "×", self.colours[one.team])
                continue
            if not (path and seat == self.view.seat):
                self._nose(self.dot_at(one.x_m, one.y_m), one.facing, self.colours[one.team])
            self._mark(one.x_m, one.y_m, ARROWS[one.facing], f"bold reverse {self.colours[one.team]}")

    def _mark(self, x_m: float, y_m: float, mark: str, style: str) -> None:
        self.canvas.write(self.cell_at(x_m, y_m), mark, style)

    def _nose(self, dot: Dot, facing: int, style: str) -> None:
        """There are twelve facings but only eight arrows."""
        angle = math.radians(facing * DEGREES_PER_FACING)
        tip = dot[0] + NOSE_DOTS * math.sin(angle), dot[1] - NOSE_DOTS * math.cos(angle)
        self.canvas.line(dot, tip, style)

    def scale_bar(self) -> None:
        metres = round(SCALE_BAR_CELLS * DOTS_ACROSS * self.m_per_dot, -1)
        bar = f"{'─' * SCALE_BAR_CELLS} {metres:.0f} m"
        self._label([(0, self.canvas.rows - 1), (0, 0)], bar, FAINT)

    def labels(self, path: Sequence[Waypoint]) -> None:
        for seat, one in sorted(self.aircraft.items(), key=lambda item: item[0] != self.view.seat):
            name = "you" if seat == self.view.seat else self._short_name(seat, one.team)
            style = FAINT if one.lost else self.colours[one.team]
            self._label_beside(self.cell_at(one.x_m, one.y_m), f"{printable(name)} {one.level}", style)
        if path and path[-1].level != path[0].level:
            self._label_beside(self.cell_at(path[-1].x_m, path[-1].y_m), str(path[-1].level), CAUTION)

    def _short_name(self, seat: str, team: str) -> str:
        initials = {name[0] for name in self.view.teams}
        if len(self.aircraft) <= MOST_FULL_NAMES or len(initials) < len(self.view.teams):
            return seat
        return team[0] + seat.removeprefix(f"{team}-")

    def _label_beside(self, cell: Cell, text: str, style: str) -> None:
        column, row = cell
        starts = (column + 2, column - 1 - cell_len(text))
        self._label([(start, row + down) for down in (0, -1, 1) for start in starts], text, style)

    def _label(self, places: list[Cell], text: str, style: str) -> None:
        """Write at the place that hides least. In a crowd a label is left out rather than garbled."""
        hidden = {
            place: count for place in places if (count := self.canvas.crowding(place, text)) is not None
        }
        if hidden:
            best = min(hidden, key=lambda place: hidden[place] + OFF_ROW_COST * (place[1] != places[0][1]))
            self.canvas.write(best, text, style)


def _points_of_interest(view: View) -> list[Point]:
    points: list[Point] = [
        (one.x_m, one.y_m) for seat, one in view.aircraft.items() if not one.lost or seat == view.seat
    ]
    points += [(one.x_m, one.y_m) for one in view.ground.values() if not one.lost]
    points += [(one.x_m, one.y_m) for one in view.missiles.values()]
    if zone := view.zone:
        points += [(zone.x_m + side * zone.radius_m, zone.y_m + side * zone.radius_m) for side in (-1, 1)]
    return points or [
        (-view.arena_radius_m, -view.arena_radius_m),
        (view.arena_radius_m, view.arena_radius_m),
    ]
