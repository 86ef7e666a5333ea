"""Checking that a view read from a file is safe to draw. `verify_replay` checks that it is true."""

from collections.abc import Iterator

from furball.limits import FACINGS, IMPULSES, MAX_AIRCRAFT, MAX_GROUND_UNITS, MAX_MISSILES, MAX_TEAMS
from furball.view import AircraftView, GroundView, MissileView, View

MAX_DISTANCE_M = 1_000_000  # far past anything that an arena and a fall out of it can reach
MAX_NUMBER = 2**31
MAX_NAME_CHARACTERS = 80


def view_problem(view: View) -> str | None:
    """Return the first thing that is wrong with a view, or None."""
    return next((problem for problem, passed in _checks(view) if not passed), None)


def _checks(view: View) -> Iterator[tuple[str, bool]]:
    yield "too many teams", len(view.teams) <= MAX_TEAMS
    yield "too many aircraft", len(view.aircraft) <= MAX_AIRCRAFT
    yield "too many ground units", len(view.ground) <= MAX_GROUND_UNITS
    yield "too many missiles", len(view.missiles) <= MAX_MISSILES
    yield "an impossible arena", 0 < view.arena_radius_m <= MAX_DISTANCE_M
    yield "a seat in a team's view", view.seat is None
    names = [view.scenario, *view.teams, *view.aircraft, *view.ground, *view.missiles]
    yield "an empty or overlong name", all(0 < len(name) <= MAX_NAME_CHARACTERS for name in names)
    for seat, one in view.aircraft.items():
        yield from _unit_checks(view, seat, one, one.card in view.cards.aircraft)
        yield f"{seat} has an unknown crew", one.crew in view.cards.crew
        yield f"{seat} has an unknown leader", one.command is None or one.command.leader in view.aircraft
        yield f"{seat} is in an impossible place", _is_place(one.x_m, one.y_m, one.level, one.facing)
        yield (
            f"{seat} has impossible hit points",
            -MAX_NUMBER < one.hp <= view.cards.aircraft[one.card].hp,
        )
    for name, unit in view.ground.items():
        yield from _unit_checks(view, name, unit, unit.card in view.cards.ground)
    for name, missile in view.missiles.items():
        yield from _unit_checks(view, name, missile, missile.card in view.cards.missiles)
        yield f"{name} is at an impossible height", abs(missile.altitude_m) <= MAX_DISTANCE_M
    for event in view.events:
        flyable = all(_is_place(way.x_m, way.y_m, way.level, way.facing) for way in event.path)
        yield "an impossible path", flyable and len(event.path) <= IMPULSES + 1


def _unit_checks(
    view: View, name: str, unit: AircraftView | GroundView | MissileView, has_card: bool
) -> Iterator[tuple[str, bool]]:
    yield f"{name} is of an unknown team", unit.team in view.teams
    yield f"{name} has an unknown card", has_card
    yield f"{name} is in an impossible place", _is_place(unit.x_m, unit.y_m)


def _is_place(x_m: float, y_m: float, level: int = 0, facing: int = 0) -> bool:
    return max(abs(x_m), abs(y_m), abs(level)) <= MAX_DISTANCE_M and 0 <= facing < FACINGS
