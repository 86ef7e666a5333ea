"""An order's fields besides its legs. Each has a key that steps through the values that are usable now."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from furball import Order, View
from furball.drawing.record_sheet import bearing
from furball.limits import MANEUVER_POINT_CHOICES
from furball.view import AircraftView, GroundView

OPEN_FIRE_RANGES_M = (600, 450, 300, 150)  # no gun reaches past 750 m, so that would be "any range"
FIGHTER_OPEN_FIRE_M = 450  # with a longer range, a head-on pass spends every burst on long shots


@dataclass(frozen=True)
class OrderOption:
    """One field of an order. `choices` gives its values besides the default; with none, it is hidden."""

    key: str
    field: str
    choices: Callable[[View, Order], Sequence[Any]]
    default_label: str
    chosen_label: str
    carries_over: bool = False


def first_open_fire_m(view: View) -> int | None:
    """Return the range at which the first order opens fire.

    There is none for an aircraft with gunners, who would sit silent while they were shot at from further off.
    """
    has_gunners = any(group.arc for group in view.cards.aircraft[view.me.card].guns)
    return None if has_gunners else FIGHTER_OPEN_FIRE_M


def target_of(view: View, order: Order) -> str | None:
    """Return the order's chosen target, or else the nearest enemy."""
    enemies = _nearest_enemies(view, view.aircraft) + _nearest_enemies(view, view.ground)
    return order.strafe or order.target or next(iter(enemies), None)


def _nearest_enemies(view: View, units: Mapping[str, AircraftView | GroundView]) -> list[str]:
    enemies = [name for name, unit in units.items() if unit.team != view.team and not unit.lost]
    return sorted(enemies, key=lambda name: bearing(view.me, units[name].x_m, units[name].y_m)[1])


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
    return _nearest_enemies(view, view.aircraft) if armed else []


def _ground_targets(view: View, order: Order) -> list[str]:
    return _nearest_enemies(view, view.ground) if _has_guns(view, order) else []


def _values_if(
    usable: Callable[[View, Order], object], *values: object
) -> Callable[[View, Order], Sequence[Any]]:
    return lambda view, order: values if usable(view, order) else ()


def _always(view: View, order: Order) -> bool:
    return True


BAIL_OUT = OrderOption("e", "bail_out", _values_if(_always, True), "bail out", "BAIL OUT")

# An option's choices may depend on those above it.
ORDER_OPTIONS = (
    OrderOption("d", "defensive", _values_if(_always, True), "defend", "DEFENSIVE"),
    OrderOption(
        "f",
        "flare",
        _values_if(lambda view, order: order.defensive and view.me.flares, True),
        "flare",
        "FLARE",
    ),
    OrderOption("g", "strafe", _ground_targets, "strafe", "strafe {}", carries_over=True),
    OrderOption(
        "b",
        "bursts",
        _values_if(lambda view, order: _has_guns(view, order) and not order.strafe, 2, 1, 0),
        "bursts 3",
        "bursts {}",
        carries_over=True,
    ),
    OrderOption(
        "o",
        "open_fire_m",
        _values_if(_fires, *OPEN_FIRE_RANGES_M),
        "any range",
        "within {} m",
        carries_over=True,
    ),
    OrderOption("t", "target", _targets, "nearest", "at {}", carries_over=True),
    OrderOption(
        "a",
        "aim",
        _values_if(lambda view, order: _fires(view, order) and not order.strafe, "engine", "crew"),
        "aim",
        "aim {}",
        carries_over=True,
    ),
    OrderOption("l", "missile", _missiles, "missile", "launch {}"),
    OrderOption("m", "maneuver_points", _values_if(_always, *MANEUVER_POINT_CHOICES[1:]), "push", "push +{}"),
    BAIL_OUT,
)
