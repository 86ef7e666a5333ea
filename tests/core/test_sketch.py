import itertools
import math

import numpy as np
import pytest

from furball import Circle, Line, Text, Waypoint
from furball.plain_data import to_json
from furball.sketch import MAX_PROBLEMS, MAX_SHAPES, MAX_SKETCH_BYTES, SketchBook

DOT = Circle(0, 0, 1)
LOOP = []
LOOP.append(LOOP)


def drawn(*turns):
    log = []
    book = SketchBook(log.append)
    for turn, shapes in enumerate(turns, 1):
        book.add(turn, shapes)
    return book.by_turn, log


def test_shapes_are_kept_rounded_and_printable():
    shapes = [
        Line([Waypoint(1.26, 2, 100, 3), (np.float32(3), np.int64(4))], "red"),
        {"type": "circle", "x_m": 1, "y_m": -2.04, "radius_m": 30.55555},
        Text(0, 0, "\x1b[2J\ud800<b>é"),
    ]
    kept = [Line([[1.3, 2], [3, 4]], "red"), Circle(1, -2, 30.6), Text(0, 0, "\ufffd[2J\ufffd<b>é")]
    assert drawn(shapes, []) == ({1: kept}, [])


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        (Circle(math.nan, 0, 1), "x_m"),
        (Circle(0, 10**400, 1), "y_m"),
        (Circle(0, 0, -1), "radius_m"),
        (Circle(0, 0, 1, "pink"), "the colours are white, red"),
        (Line([(0, 0)]), "length >= 2"),
        (Line([(0, 0)] * 51), "length <= 50"),
        (Line([(0, 0), (1,)]), "points[1]"),
        (Line([(0, 0), (1, math.inf)]), "points[1][1]"),
        (Text(0, 0, "x" * 81), "length <= 80"),
        (Text(0, 0, 7), "`str`"),
        ({"type": "square\x1b"}, "line, circle and text"),
        ({"type": "circle", "color": "red"}, "spelt `colour`"),
        (object(), "not plain data"),
        (None, "null"),
        (LOOP, "recursion"),
    ],
)
def test_a_bad_shape_is_dropped_with_its_cause_once(shape, cause):
    by_turn, (line,) = drawn([shape, DOT], [DOT, shape])
    assert by_turn == {1: [DOT], 2: [DOT]}
    assert line.startswith("[sketch] turn 1: dropped a shape: ") and cause in line and line.isprintable()


def test_a_turn_takes_a_limited_number_of_shapes_good_or_bad():
    by_turn, log = drawn(itertools.repeat(DOT), itertools.repeat(None), [DOT])
    assert {turn: len(shapes) for turn, shapes in by_turn.items()} == {1: MAX_SHAPES, 3: 1}
    assert len(log) == 2 and "limit of 100 in a turn" in log[0]


def test_a_game_takes_a_limited_number_of_bytes():
    by_turn, (line,) = drawn(*[[Text(0, 0, "é" * 80)] * MAX_SHAPES] * 20)
    size = sum(len(to_json(shape)) for shapes in by_turn.values() for shape in shapes)
    assert MAX_SKETCH_BYTES - 300 < size <= MAX_SKETCH_BYTES
    assert "limit of 256 KiB in a game" in line


def test_only_the_first_problems_are_logged():
    assert len(drawn([{"type": str(number)} for number in range(50)])[1]) == MAX_PROBLEMS
