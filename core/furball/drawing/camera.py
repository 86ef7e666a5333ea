"""Which part of the arena an image shows."""

from dataclasses import dataclass

from furball.view import View

SMALLEST_SPAN_M = 900
MARGIN = 1.25


@dataclass(frozen=True)
class Camera:
    """A square of the arena: its centre, and the length of its side."""

    x_m: float
    y_m: float
    span_m: float

    def toward(self, other: "Camera", share: float) -> "Camera":
        """The camera that is `share` of the way from this one to `other`."""
        return Camera(
            self.x_m + (other.x_m - self.x_m) * share,
            self.y_m + (other.y_m - self.y_m) * share,
            self.span_m + (other.span_m - self.span_m) * share,
        )


def camera_for(*views: View) -> Camera:
    """The square that holds the zone and every unit still in play, in all of the views."""
    points = [point for view in views for point in _points(view)]
    if not points:
        return Camera(0, 0, 2 * views[0].arena_radius_m * MARGIN)
    easts, norths = zip(*points, strict=True)
    span_m = max(max(easts) - min(easts), max(norths) - min(norths), SMALLEST_SPAN_M)
    return Camera((min(easts) + max(easts)) / 2, (min(norths) + max(norths)) / 2, span_m * MARGIN)


def _points(view: View) -> list[tuple[float, float]]:
    just_lost = {event.unit for event in view.events if event.kind == "lost"}
    units = view.aircraft | view.ground
    points = [(one.x_m, one.y_m) for name, one in units.items() if not one.lost or name in just_lost]
    points += [(one.x_m, one.y_m) for one in view.missiles.values()]
    if zone := view.zone:
        points += [(zone.x_m + side * zone.radius_m, zone.y_m + side * zone.radius_m) for side in (-1, 1)]
    return points
