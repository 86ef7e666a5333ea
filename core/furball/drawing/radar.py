"""Draws the match from above, north up, in braille characters."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise

from rich.cells import cell_len
from rich.text import Text

from furball.drawing.symbols import ARROWS, CAUTION, DANGER, DEGREES_PER_FACING, FAINT, team_colours
from furball.events import Waypoint
from furball.text import printable
from furball.view import View

Point = tuple[float, float]  # metres east, metres north
Cell = tuple[int, int]  # column, row
Dot = tuple[float, float]  # across, down

DOTS_ACROSS = 2
DOTS_DOWN = 4
BRAILLE_BLANK = 0x2800
DOT_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
SMALLEST_M_PER_DOT = 5.0
SCALE_STEP = 2 ** (
    1 / 4
)  # the scale moves in steps, so that the plot contains still while an order is edited
ZOOM_STEP = 1.5
MARGIN_DOTS = 3
NOSE_DOTS = 6
SCALE_BAR_CELLS = 5
MAX_FULL_NAMES = 4
OFF_ROW_COST = 3  # counted like hidden cells, since a label on another row may seem another aircraft's
ZONE_STYLE = "#3f9f7f"
ARENA_STYLE = "#875f5f"


def draw_radar(
    view: View,
    columns: int,
    rows: int,
    *,
    path: Sequence[Waypoint] = (),
    plans: Sequence[Sequence[Waypoint]] = (),
    zoom: int = 0,
) -> Text:
    """A plot that fits every unit, the zone and the previewed `path`, with last turn's trails.

    `plans` are the paths that teammates mean to fly.
    Each step of `zoom` looks closer, at the view's own aircraft if it has one; below 0 it looks wider.
    """
    plot = _RadarRenderer(view, max(columns, 1), max(rows, 1), path, zoom)
    plot.draw_circle((0, 0), view.arena_radius_m, ARENA_STYLE, gap_dots=3)
    if view.zone:
        plot.draw_circle((view.zone.x_m, view.zone.y_m), view.zone.radius_m, ZONE_STYLE, gap_dots=1)
    plot.draw_trails()
    for plan in plans:
        plot.draw_path(plan, plot.colours[view.me.team])
    plot.draw_units(path)
    plot.draw_scale_bar()
    plot.draw_labels(path)
    return plot.canvas.to_text()


class _RadarRenderer:
    """Draws the layers of one plot. Later layers cover earlier ones."""

    def __init__(self, view: View, columns: int, rows: int, path: Sequence[Waypoint], zoom: int) -> None:
        self.view = view
        self.canvas = _BrailleCanvas(columns, rows)
        self.colours = team_colours(view)
        self.middle = columns * DOTS_ACROSS / 2, rows * DOTS_DOWN / 2
        self.aircraft = {
            seat: one for seat, one in view.aircraft.items() if one.airborne or seat == view.seat
        }
        points = _points_of_interest(view)
        easts, norths = zip(*points, strict=True)
        self.centre = (min(easts) + max(easts)) / 2, (min(norths) + max(norths)) / 2
        self.m_per_dot = (
            self._scale_to_fit([*points, *((waypoint.x_m, waypoint.y_m) for waypoint in path)])
            / ZOOM_STEP**zoom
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
        """The nearest cell on the canvas, so that a unit outside the plot shows at the edge."""
        column, row = _cell_of(self.dot_at(x_m, y_m))
        return min(max(column, 0), self.canvas.columns - 1), min(max(row, 0), self.canvas.rows - 1)

    def draw_circle(self, centre: Point, radius_m: int, style: str, gap_dots: int) -> None:
        count = math.ceil(math.tau * radius_m / self.m_per_dot / gap_dots)
        for step in range(count):
            angle = math.tau * step / count
            x_m, y_m = centre[0] + radius_m * math.sin(angle), centre[1] + radius_m * math.cos(angle)
            self.canvas.dot(self.dot_at(x_m, y_m), style)

    def draw_trails(self) -> None:
        for event in self.view.events:
            owner = self.view.aircraft.get(event.unit or "")
            style = f"dim {self.colours[owner.team]}" if owner else FAINT
            for waypoint in event.path:
                self.canvas.dot(self.dot_at(waypoint.x_m, waypoint.y_m), style)

    def draw_path(self, path: Sequence[Waypoint], style: str) -> None:
        for start, end in pairwise(self.dot_at(waypoint.x_m, waypoint.y_m) for waypoint in path):
            self.canvas.line(start, end, style)
        if path:
            self._draw_mark(path[-1].x_m, path[-1].y_m, ARROWS[path[-1].facing], f"bold {style}")

    def draw_units(self, path: Sequence[Waypoint]) -> None:
        for unit in self.view.ground.values():
            mark = "×" if unit.lost else "◆" if unit.objective else "■"
            self._draw_mark(unit.x_m, unit.y_m, mark, FAINT if unit.lost else self.colours[unit.team])
        self.draw_path(path, CAUTION)
        for missile in self.view.missiles.values():
            style = DANGER if missile.target == self.view.seat else self.colours[missile.team]
            self._draw_mark(missile.x_m, missile.y_m, "*", style)
        # Where two share a cell the later one shows, so wrecks go first and this seat last.
        for seat, one in sorted(
            self.aircraft.items(), key=lambda it: (it[0] == self.view.seat, not it[1].lost)
        ):
            if one.lost:
                self._draw_mark(one.x_m, one.y_m, "×", self.colours[one.team])
                continue
            if not (path and seat == self.view.seat):
                self._draw_nose(self.dot_at(one.x_m, one.y_m), one.facing, self.colours[one.team])
            self._draw_mark(one.x_m, one.y_m, ARROWS[one.facing], f"bold reverse {self.colours[one.team]}")

    def _draw_mark(self, x_m: float, y_m: float, mark: str, style: str) -> None:
        self.canvas.write(self.cell_at(x_m, y_m), mark, style)

    def _draw_nose(self, dot: Dot, facing: int, style: str) -> None:
        """Draw a line along the facing, since there are twelve facings but only eight arrows."""
        angle = math.radians(facing * DEGREES_PER_FACING)
        tip = dot[0] + NOSE_DOTS * math.sin(angle), dot[1] - NOSE_DOTS * math.cos(angle)
        self.canvas.line(dot, tip, style)

    def draw_scale_bar(self) -> None:
        metres = round(SCALE_BAR_CELLS * DOTS_ACROSS * self.m_per_dot, -1)
        bar = f"{'─' * SCALE_BAR_CELLS} {metres:.0f} m"
        self._label([(0, self.canvas.rows - 1), (0, 0)], bar, FAINT)

    def draw_labels(self, path: Sequence[Waypoint]) -> None:
        for seat, one in sorted(self.aircraft.items(), key=lambda item: item[0] != self.view.seat):
            name = "you" if seat == self.view.seat else self._short_name(seat, one.team)
            style = FAINT if one.lost else self.colours[one.team]
            self._label_beside(self.cell_at(one.x_m, one.y_m), f"{printable(name)} {one.level}", style)
        if path and path[-1].level != path[0].level:
            self._label_beside(self.cell_at(path[-1].x_m, path[-1].y_m), str(path[-1].level), CAUTION)

    def _short_name(self, seat: str, team: str) -> str:
        initials = {name[0] for name in self.view.teams}
        if len(self.aircraft) <= MAX_FULL_NAMES or len(initials) < len(self.view.teams):
            return seat
        return team[0] + seat.removeprefix(f"{team}-")

    def _label_beside(self, cell: Cell, text: str, style: str) -> None:
        column, row = cell
        starts = (column + 2, column - 1 - cell_len(text))
        self._label([(start, row + down) for down in (0, -1, 1) for start in starts], text, style)

    def _label(self, places: list[Cell], text: str, style: str) -> None:
        """Write a label where it covers least, or leave it out if there is no room."""
        hidden = {
            place: count
            for place in places
            if (count := self.canvas.cells_hidden_by(place, text)) is not None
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


def _cell_of(dot: Dot) -> Cell:
    return int(dot[0] // DOTS_ACROSS), int(dot[1] // DOTS_DOWN)


class _BrailleCanvas:
    """A grid of cells, each of which shows a letter or a braille pattern of 2 by 4 dots.

    What falls outside is dropped. A cell takes the style of the last dot put in it.
    """

    def __init__(self, columns: int, rows: int) -> None:
        self.columns = columns
        self.rows = rows
        self._dots: dict[Cell, tuple[int, str]] = {}
        self._letters: dict[Cell, tuple[str, str]] = {}

    def contains(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.columns and 0 <= cell[1] < self.rows

    def dot(self, dot: Dot, style: str) -> None:
        cell = _cell_of(dot)
        if self.contains(cell):
            bits, _ = self._dots.get(cell, (0, ""))
            bit = DOT_BITS[int(dot[1]) % DOTS_DOWN][int(dot[0]) % DOTS_ACROSS]
            self._dots[cell] = bits | bit, style

    def line(self, start: Dot, end: Dot, style: str) -> None:
        across, down = end[0] - start[0], end[1] - start[1]
        steps = int(max(abs(across), abs(down))) + 1
        for step in range(steps + 1):
            self.dot((start[0] + across * step / steps, start[1] + down * step / steps), style)

    def write(self, cell: Cell, text: str, style: str) -> None:
        column, row = cell
        for char in text:
            for place in range(cell_len(char)):  # a wide character leaves its second cell empty
                self._letters[column, row] = ("" if place else char), style
                column += 1

    def cells_hidden_by(self, cell: Cell, text: str) -> int | None:
        """How many cells of dots `text` would hide; None if it would hide a letter or run off the edge."""
        cells = [(cell[0] + place, cell[1]) for place in range(cell_len(text))]
        if any(one in self._letters or not self.contains(one) for one in cells):
            return None
        return sum(one in self._dots for one in cells)

    def to_text(self) -> Text:
        text = Text(no_wrap=True)
        for row in range(self.rows):
            text.append("\n" if row else "")
            cells = (self._content((column, row)) for column in range(self.columns))
            for style, run in groupby(cells, key=lambda content: content[1]):
                text.append("".join(char for char, _ in run), style)
        return text

    def _content(self, cell: Cell) -> tuple[str, str]:
        if cell in self._letters:
            return self._letters[cell]
        bits, style = self._dots.get(cell, (0, ""))
        return chr(BRAILLE_BLANK + bits) if bits else " ", style
