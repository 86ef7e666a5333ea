"""Views of the impulses inside a turn, made from the paths in its events."""

from msgspec.structs import replace

from furball.events import Event, Waypoint
from furball.limits import CM_PER_LEVEL, CM_PER_M
from furball.view import MissileView, View

M_PER_LEVEL = CM_PER_LEVEL // CM_PER_M


def view_at_impulse(before: View, after: View, impulse: int) -> View:
    """Return the view at the end of an impulse of the turn between two views, with its events so far.

    Units have moved, and those lost so far are marked. All else about them is as it was `before`.
    """
    events = [_so_far(event, impulse) for event in after.events if event.path or event.impulse <= impulse]
    aircraft, ground = after.aircraft | before.aircraft, after.ground | before.ground
    missiles: dict[str, MissileView] = {}
    spent = {event.missile for event in events if event.kind in ("missile-hit", "missile-spent")}
    for event in events:
        unit = event.unit or ""
        if event.kind == "flight" and event.path and unit in aircraft:
            at = event.path[-1]
            aircraft[unit] = replace(aircraft[unit], x_m=at.x_m, y_m=at.y_m, level=at.level, facing=at.facing)
        elif event.kind == "missile-flight" and event.path and unit in aircraft and event.missile:
            if event.missile not in spent:
                missiles[event.missile] = _missile(before, event, aircraft[unit].team, event.path[-1])
        elif event.kind == "lost" and unit in aircraft:
            aircraft[unit] = replace(aircraft[unit], lost=event.detail)
        elif event.kind == "lost" and unit in ground:
            ground[unit] = replace(ground[unit], lost=event.detail)
    return replace(before, aircraft=aircraft, ground=ground, missiles=missiles, events=events)


def _so_far(event: Event, impulse: int) -> Event:
    return replace(event, path=event.path[: impulse + 1]) if event.path else event


def _missile(before: View, flight: Event, team: str, at: Waypoint) -> MissileView:
    known = before.missiles.get(flight.missile or "")
    return MissileView(
        team=team,
        card=known.card if known else "missile",
        launcher=flight.unit or "",
        target=flight.target or "",
        x_m=at.x_m,
        y_m=at.y_m,
        altitude_m=at.level * M_PER_LEVEL,
        fuel_turns=known.fuel_turns if known else 0,
    )
