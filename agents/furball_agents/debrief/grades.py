"""Grades and hints. Each is made from one seat's view, so it cannot depend on what the seat did not see."""

import math
from functools import partial
from typing import NamedTuple

from furball import Order, Preview, View, preview
from furball.convert.from_view import SeatReader
from furball.debrief import AssessedOrder, Grade, Severity
from furball.errors import IllegalOrder
from furball.limits import CM_PER_LEVEL, CM_PER_M, CM_PER_POINT, FACINGS
from furball_agents.debrief.chances import rounded
from furball_agents.debrief.descriptions import describe_danger, describe_order, describe_shot
from furball_agents.debrief.forecasts import forecast_next_turn, forecast_turn
from furball_agents.debrief.order_search import HINT_EFFORT, OrderSearch, grade_effort
from furball_agents.debrief.reasons import give_reason

SEVERITIES: dict[Severity, float] = {"blunder": 0.15, "mistake": 0.10, "inaccuracy": 0.05, "slight": 0.0}
LEAST_ERROR = 0.001
KEY_TURNS = 3

MOST_HINTS = 3
THIRD_HINT_MARGIN = 0.05  # a third hint must be this close to the first
# Orders are different choices if their ends differ this much in heading, or in place for the distance flown.
DIFFERENT_STEPS, DIFFERENT_SHARE = 2, 1 / 3


class Comparison(NamedTuple):
    """An order and the best that the search found, with the team's chance after each."""

    flown: Order
    best: Order
    flown_chance: float
    best_chance: float

    @property
    def error(self) -> float:
        lost = rounded(self.best_chance - self.flown_chance)
        return lost if lost >= LEAST_ERROR else 0.0


class SeatGrader:
    """Grades one seat's orders through a match, and keeps its largest errors."""

    def __init__(self) -> None:
        self._reader = SeatReader()
        self._worst: list[tuple[View, Comparison]] = []

    def add(self, view: View, order: Order) -> float:
        """Return the error of a legal order."""
        comparison = _compare_with_best(view, order, self._reader)
        if comparison.error:
            self._worst.append((view, comparison))
            self._worst = sorted(self._worst, key=lambda kept: -kept[1].error)[:KEY_TURNS]
        return comparison.error

    @property
    def key_turn_numbers(self) -> list[int]:
        return [view.turn for view, _ in self._worst]

    def key_turns(self) -> list[Grade]:
        return [_explain(view, comparison, self._reader) for view, comparison in self._worst]


def grade_order(view: View, order: Order) -> Grade:
    """Grade an order of the view's seat. Raise IllegalOrder unless the seat owes one and may give this."""
    preview(view, order)
    if view.seat not in view.awaiting:
        raise IllegalOrder(f"{view.seat} owes no order in turn {view.turn} (rule 10.1)", "10.1")
    reader = SeatReader()
    return _explain(view, _compare_with_best(view, order, reader), reader)


def _compare_with_best(view: View, order: Order, reader: SeatReader) -> Comparison:
    """Score a legal order beside the best. That is all of a grade that most orders of a debrief need."""
    search = OrderSearch(view, reader.read(view), grade_effort(view))
    best = search.ranked_orders()[0]
    return Comparison(order, best, *map(rounded, search.scores([order, best])))


def _explain(view: View, comparison: Comparison, reader: SeatReader) -> Grade:
    """Make a comparison into a grade, with both orders' paths and forecasts, and a reason."""
    search, error = OrderSearch(view, reader.read(view), grade_effort(view)), comparison.error
    flown = _assess(search, comparison.flown, comparison.flown_chance)
    better = _assess(search, comparison.best, comparison.best_chance) if error else None
    return Grade(
        turn=view.turn,
        error=error,
        severity=next(word for word, least in SEVERITIES.items() if error >= least),
        flown=flown,
        better=better,
        reason=give_reason(view, flown, better, partial(forecast_next_turn, search)),
    )


def hints(view: View) -> list[AssessedOrder]:
    """Return two or three good orders that really differ, the best first.

    There is one if the seat has only one thing worth doing, and none if it owes no order.
    """
    battle = SeatReader().read(view)
    if view.seat not in view.awaiting:
        return []
    search = OrderSearch(view, battle, HINT_EFFORT)
    chosen: list[tuple[Order, Preview]] = []
    for order in search.ranked_orders():
        path = preview(view, order)
        is_fatal = order.bail_out or path.crashes or path.leaves_arena
        if not (chosen and is_fatal) and all(_are_different(order, path, *other) for other in chosen):
            chosen.append((order, path))
        if len(chosen) == MOST_HINTS:
            break
    orders = [order for order, _ in chosen]
    scored = sorted(zip(map(rounded, search.scores(orders)), orders, strict=True), key=lambda pair: -pair[0])
    if len(scored) == MOST_HINTS and scored[-1][0] < scored[0][0] - THIRD_HINT_MARGIN:
        scored.pop()
    return [_assess(search, order, chance) for chance, order in scored]


def _are_different(order: Order, path: Preview, other: Order, other_path: Preview) -> bool:
    end, other_end = path.path[-1], other_path.path[-1]
    rise_m = (end.level - other_end.level) * CM_PER_LEVEL / CM_PER_M
    flown_m = max(path.speed, other_path.speed) * CM_PER_POINT / CM_PER_M
    steps = (end.facing - other_end.facing) % FACINGS
    return (
        (order.defensive, order.bail_out) != (other.defensive, other.bail_out)
        or math.hypot(end.x_m - other_end.x_m, end.y_m - other_end.y_m, rise_m) > DIFFERENT_SHARE * flown_m
        or min(steps, FACINGS - steps) >= DIFFERENT_STEPS
    )


def _assess(search: OrderSearch, order: Order, win_chance: float) -> AssessedOrder:
    path, forecast = preview(search.view, order), forecast_turn(search, order)
    return AssessedOrder(
        order=order,
        preview=path,
        win_chance=win_chance,
        forecast=forecast,
        description=describe_order(search.view, order, path, forecast),
        shot=describe_shot(order, forecast),
        danger=describe_danger(path, forecast),
    )
