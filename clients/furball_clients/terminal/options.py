"""The parts of an order besides its legs. Each is a key that steps through what the aircraft can do now."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from furball import Order, View
from furball.drawing.sheet import bearing
from furball.limits import MANEUVER_POINT_CHOICES

OPEN_FIRE_RANGES_M = (600, 450, 300, 150)


@dataclass(frozen=True)
class Option:
    """`choices` are the values besides the order's default. With none, the option is not offered."""

    key: str
    field: str
    choices: Callable[[View, Order], Sequence[Any]]
    at_default: str
    when_chosen: str
    carries_over: bool = False


def _may_attack(view: View, order: Order) -> bool:
    return not order.defensive


def _has_guns(view: View, order: Order) -> bool:
    return _may_attack(view, order) and any(view.me.rounds or ())


def _fires(view: View, order: Order) -> bool:
    return _has_guns(view, order) and order.bursts != 0


def _missiles(view: View, order: Order) -> list[str]:
    aboard = [kind for kind, count in (view.me.missiles or {}).items() if count]
    return aboard if _may_attack(view, order) and view.enemies else []


def _targets(view: View, order: Order) -> list[str]:
    armed = _has_guns(view, order) or _missiles(view, order)
    enemies = view.enemies if armed else {}
    return sorted(enemies, key=lambda seat: bearing(view.me, enemies[seat].x_m, enemies[seat].y_m)[1])


def _ground_targets(view: View, order: Order) -> list[str]:
    units = {name: unit for name, unit in view.ground.items() if unit.team != view.team and not unit.lost}
    nearest_first = sorted(units, key=lambda name: bearing(view.me, units[name].x_m, units[name].y_m)[1])
    return nearest_first if _has_guns(view, order) else []


def _where(
    usable: Callable[[View, Order], object], *values: object
) -> Callable[[View, Order], Sequence[Any]]:
    return lambda view, order: values if usable(view, order) else ()


def _always(view: View, order: Order) -> bool:
    return True


BAIL_OUT = Option("e", "bail_out", _where(_always, True), "bail out", "BAIL OUT")

# An option's choices may depend on those above it.
OPTIONS = (
    Option("d", "defensive", _where(_always, True), "defend", "DEFENSIVE"),
    Option(
        "f", "flare", _where(lambda view, order: order.defensive and view.me.flares, True), "flare", "FLARE"
    ),
    Option("g", "strafe", _ground_targets, "strafe", "strafe {}", carries_over=True),
    Option(
        "b",
        "bursts",
        _where(lambda view, order: _has_guns(view, order) and not order.strafe, 2, 1, 0),
        "bursts 3",
        "bursts {}",
        carries_over=True,
    ),
    Option(
        "o", "open_fire_m", _where(_fires, *OPEN_FIRE_RANGES_M), "any range", "within {} m", carries_over=True
    ),
    Option("t", "target", _targets, "nearest", "at {}", carries_over=True),
    Option(
        "a",
        "aim",
        _where(lambda view, order: _fires(view, order) and not order.strafe, "engine", "crew"),
        "aim",
        "aim {}",
        carries_over=True,
    ),
    Option("l", "missile", _missiles, "missile", "launch {}"),
    Option("m", "maneuver_points", _where(_always, *MANEUVER_POINT_CHOICES[1:]), "push", "push +{}"),
    BAIL_OUT,
)
