"""A sketch: the lines, circles and text that a pilot draws in one turn, for its author to see in a replay."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Literal, cast, get_args

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from furball.events import Waypoint
from furball.plain_data import to_json, to_plain
from furball.text import printable

MAX_SHAPES = 100  # for one seat in one turn
MAX_POINTS = 50  # of a line
MAX_TEXT_CHARACTERS = 80
MAX_SKETCH_BYTES = 256 * 1024  # of JSON, for one seat in one match
MAX_METRES = 1_000_000
MAX_PROBLEMS = 10  # reported for one seat in one match, so that they do not crowd out the rest of its log
LOG_PREFIX = "[sketch] "

Colour = Literal["white", "red", "orange", "yellow", "green", "blue", "purple"]
Metres = Annotated[float, Meta(ge=-MAX_METRES, le=MAX_METRES)]
if TYPE_CHECKING:
    Point = Sequence[float] | Waypoint
else:  # as plain data, a waypoint is four numbers
    Point = Annotated[Sequence[Metres], Meta(min_length=2, max_length=4)]


class _Shape(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, tag=str.lower):
    pass


class Line(_Shape, frozen=True):
    """A line through some points, each of which is `(x_m, y_m)` or a `Waypoint`."""

    points: Annotated[Sequence[Point], Meta(min_length=2, max_length=MAX_POINTS)]
    colour: Colour = "white"


class Circle(_Shape, frozen=True):
    """The outline of a circle."""

    x_m: Metres
    y_m: Metres
    radius_m: Annotated[float, Meta(ge=0, le=MAX_METRES)]
    colour: Colour = "white"


class Text(_Shape, frozen=True):
    """One line of text, centred on a place."""

    x_m: Metres
    y_m: Metres
    text: Annotated[str, Meta(max_length=MAX_TEXT_CHARACTERS)]
    colour: Colour = "white"


Shape = Line | Circle | Text
Sketch = Annotated[list[Shape], Meta(max_length=MAX_SHAPES)]
Sketches = dict[str, dict[int, Sketch]]  # by seat, and by the turn whose order was being chosen

# Advice for the commonest mistakes, by a part of the validation error.
HINTS = {
    "`$.colour`": f"; the colours are {', '.join(get_args(Colour))}",
    "`color`": "; it is spelt `colour`",
    "`$.type`": "; the types are line, circle and text",
}


class SketchBook:
    """Collects one seat's sketches in one match. It drops what is bad or past a limit, and never raises.

    `log` is given a line for each new reason for which something was dropped.
    """

    def __init__(self, log: Callable[[str], object]) -> None:
        self.by_turn: dict[int, Sketch] = {}
        self._log = log
        self._problems: set[str] = set()
        self._bytes = 0
        self._turn = self._shapes_in_turn = 0

    def add(self, turn: int, shapes: Iterable[object]) -> None:
        """Add shapes, or their plain data, to a turn's sketch. Bad ones count too, which bounds the work."""
        if turn != self._turn:
            self._turn, self._shapes_in_turn = turn, 0
        for data in shapes:
            self._shapes_in_turn += 1
            if self._shapes_in_turn > MAX_SHAPES:
                return self.report(turn, f"dropped the shapes past the limit of {MAX_SHAPES} in a turn")
            try:
                shape = _checked_shape(data)
            except (ValueError, TypeError, RecursionError) as error:
                hint = next((hint for sign, hint in HINTS.items() if sign in str(error)), "")
                self.report(turn, f"dropped a shape: {str(error)[:200]}{hint}")
                continue
            self._bytes += len(to_json(shape))
            if self._bytes > MAX_SKETCH_BYTES:
                limit = f"{MAX_SKETCH_BYTES // 1024} KiB in a game"
                return self.report(turn, f"dropped the shapes past the limit of {limit}")
            self.by_turn.setdefault(turn, []).append(shape)
        return None

    def report(self, turn: int, problem: str) -> None:
        """Log a problem, unless it has been logged before."""
        if problem not in self._problems and len(self._problems) < MAX_PROBLEMS:
            self._problems.add(problem)
            self._log(printable(f"{LOG_PREFIX}turn {turn}: {problem}"))


def sketches_in(books: Mapping[str, SketchBook]) -> Sketches:
    """Return the sketches of the seats that drew any."""
    return {seat: book.by_turn for seat, book in books.items() if book.by_turn}


def _checked_shape(data: object) -> Shape:
    """Validate a shape. Its numbers are rounded to a tenth of a metre, and its text is made printable."""
    shape: Shape = msgspec.convert(to_plain(data), Shape)
    if isinstance(shape, Line):
        points = cast(list[list[float]], shape.points)
        return replace(shape, points=[[round(x_m, 1), round(y_m, 1)] for x_m, y_m, *_ in points])
    shape = replace(shape, x_m=round(shape.x_m, 1), y_m=round(shape.y_m, 1))
    if isinstance(shape, Circle):
        return replace(shape, radius_m=round(shape.radius_m, 1))
    return replace(shape, text=printable(shape.text))
