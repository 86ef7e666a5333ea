"""Draws a view as an image: the match from above, north up."""

import math

from PIL import Image

from furball.drawing.camera import Camera, camera_for
from furball.drawing.pen import BADGES, BLAST, MISSILE, SIDE, SILHOUETTES, Box, Pen, Point, faded
from furball.drawing.symbols import CAUTION, DEGREES_PER_FACING, team_colours
from furball.errors import FurballError
from furball.events import Event
from furball.view import AircraftView, View

SIZES_PX = range(32, 4097)
BAR_HEIGHT = 30  # the height of the heading and of the legend
PADDING = 12
AIRCRAFT_RADIUS, GROUND_RADIUS, MISSILE_RADIUS, BADGE_RADIUS = 11, 5, 6, 3.5
LABEL_SIZE, LABEL_HEIGHT = 11, 14
LABEL_DISTANCES = (14, 28, 46, 66)
LABEL_BEARINGS = (90, 270, 45, 135, 315, 225, 0, 180)
MAX_GRID_SQUARES = 10
TRACER_IMPULSES = 2  # older gunfire is not drawn, since both aircraft have moved on from it
PANEL, GRID, FOREGROUND, DIM = "#16222f", "#172433", "#e6edf3", "#8b9bab"
ZONE, ARENA, BLAST_COLOUR = "#3f9f7f", "#875f5f", "#ffa94d"
GUNFIRE = ("burst", "ground-fire", "strafe")


def draw_image(view: View, size_px: int = 640, *, camera: Camera | None = None) -> Image.Image:
    """A square RGB image, with last turn's trails and gunfire. By default it fits all that is in play."""
    if size_px not in SIZES_PX:
        raise FurballError(f"a picture is {SIZES_PX[0]} to {SIZES_PX[-1]} pixels a side, not {size_px}")
    renderer = _ImageRenderer(view, Pen(size_px), camera or camera_for(view))
    renderer.draw_backdrop()
    renderer.draw_trails()
    renderer.draw_ground()
    renderer.draw_gunfire()
    renderer.draw_aircraft()
    renderer.draw_missiles()
    renderer.draw_labels()
    renderer.draw_heading()
    renderer.draw_legend()
    return renderer.pen.finish()


class _ImageRenderer:
    """Draws the layers of one image. Later layers cover earlier ones."""

    def __init__(self, view: View, pen: Pen, camera: Camera) -> None:
        self.view, self.pen, self.camera = view, pen, camera
        self.scale = (SIDE - 2 * BAR_HEIGHT) / camera.span_m
        self.colours = team_colours(view)
        self.badges = dict(zip(self.colours, BADGES, strict=False))
        self.paths = {event.missile or event.unit: event.path for event in view.events if event.path}
        self.occupied: list[Box] = []  # areas that labels should not cover
        least_m = camera.span_m / MAX_GRID_SQUARES
        decade = 10 ** math.floor(math.log10(least_m))
        self.grid_m = next(step * decade for step in (1, 2, 5, 10) if step * decade >= least_m)

    def at(self, x_m: float, y_m: float) -> Point:
        """Where a point of the arena is in the image."""
        east_m, north_m = x_m - self.camera.x_m, y_m - self.camera.y_m
        return SIDE / 2 + east_m * self.scale, SIDE / 2 - north_m * self.scale

    def draw_backdrop(self) -> None:
        if zone := self.view.zone:
            self.pen.circle(self.at(zone.x_m, zone.y_m), zone.radius_m * self.scale, ZONE, faded(ZONE, 0.12))
        east, north = round(self.camera.x_m / self.grid_m), round(self.camera.y_m / self.grid_m)
        for step in range(-MAX_GRID_SQUARES, MAX_GRID_SQUARES + 1):
            x, y = self.at((east + step) * self.grid_m, (north + step) * self.grid_m)
            self.pen.line([(x, 0), (x, SIDE)], GRID)
            self.pen.line([(0, y), (SIDE, y)], GRID)
        self.pen.circle(self.at(0, 0), self.view.arena_radius_m * self.scale, ARENA)

    def draw_trails(self) -> None:
        for name, path in self.paths.items():
            owner = self.view.aircraft.get(name or "")
            colour, width = (self.colours[owner.team], 2) if owner else (FOREGROUND, 1)
            points = [self.at(waypoint.x_m, waypoint.y_m) for waypoint in path]
            for end in range(1, len(points)):
                self.pen.line(points[end - 1 : end + 1], faded(colour, 0.15 + 0.5 * end / len(points)), width)

    def draw_ground(self) -> None:
        for unit in self.view.ground.values():
            at, colour = self.at(unit.x_m, unit.y_m), self.colours[unit.team]
            if unit.lost:
                self._draw_cross(at, faded(colour, 0.5))
                continue
            if unit.objective:
                self.pen.circle(at, GROUND_RADIUS + 4, CAUTION)
            if self.view.cards.ground[unit.card].guns:
                self.pen.line([at, (at[0] + 2 * GROUND_RADIUS, at[1] - 2 * GROUND_RADIUS)], colour, 2)
            self.pen.shape(self.badges[unit.team], at, GROUND_RADIUS, colour)
            self._occupy(at, GROUND_RADIUS + 2)

    def draw_gunfire(self) -> None:
        now = max((len(path) - 1 for path in self.paths.values()), default=0)
        for event in self.view.events:
            start, end = self._position_at(event.unit, event), self._position_at(event.target, event)
            if event.kind in GUNFIRE and start and end and now - event.impulse < TRACER_IMPULSES:
                missed = event.roll is not None and event.roll.outcome != "success"
                self.pen.line([start, end], faded(CAUTION, 0.35 if missed else 1))
            elif event.kind == "damage" and end:
                self.pen.shape(BLAST, end, 7, BLAST_COLOUR)
            elif event.kind == "lost" and start and event.detail in ("destroyed", "crashed"):
                self.pen.shape(BLAST, start, 17, BLAST_COLOUR)

    def draw_aircraft(self) -> None:
        for seat, one in sorted(self.view.aircraft.items(), key=lambda it: (not it[1].lost, it[1].level)):
            at, colour = self.at(one.x_m, one.y_m), self.colours[one.team]
            if not one.airborne:
                self._draw_cross(at, faded(colour, 0.5))
                continue
            if seat == self.view.seat or one.objective:
                self.pen.circle(at, AIRCRAFT_RADIUS + 5, FOREGROUND if seat == self.view.seat else CAUTION)
            outline = SILHOUETTES[self.view.cards.aircraft[one.card].silhouette]
            colour = faded(colour, 0.4) if one.lost else colour
            self.pen.shape(outline, at, AIRCRAFT_RADIUS, colour, one.facing * DEGREES_PER_FACING)
            self._occupy(at, AIRCRAFT_RADIUS)

    def draw_missiles(self) -> None:
        for name, missile in self.view.missiles.items():
            degrees = 0.0
            if len(path := self.paths.get(name, [])) > 1:
                degrees = math.degrees(math.atan2(path[-1].x_m - path[-2].x_m, path[-1].y_m - path[-2].y_m))
            elif target := self.view.aircraft.get(missile.target):
                degrees = math.degrees(math.atan2(target.x_m - missile.x_m, target.y_m - missile.y_m))
            at = self.at(missile.x_m, missile.y_m)
            self.pen.shape(MISSILE, at, MISSILE_RADIUS, FOREGROUND, degrees)
            self._occupy(at, MISSILE_RADIUS)

    def draw_labels(self) -> None:
        for seat, one in self.view.aircraft.items():
            if not one.lost:
                self._draw_label(seat.rpartition("-")[2], one)

    def draw_heading(self) -> None:
        view = self.view
        status = f"turn {view.turn} of {view.turn_limit}"
        if view.reason:
            status = (
                f"{f'{view.winner} wins' if view.winner else 'a draw'} ({view.reason}), turn {view.turn - 1}"
            )
        title = view.scenario + (f", as {view.team} sees it" if view.team else "")
        status = self.pen.shortened(status, 13, SIDE * 0.6)
        room = SIDE - 3 * PADDING - self.pen.text_width(status, 13)
        self.pen.box((0, 0, SIDE, BAR_HEIGHT), PANEL)
        self.pen.text((PADDING, BAR_HEIGHT / 2), self.pen.shortened(title, 15, room), FOREGROUND, 15)
        self.pen.text(
            (SIDE - PADDING, BAR_HEIGHT / 2), status, CAUTION if view.reason else FOREGROUND, 13, "rm"
        )
        key = f"grid {self.grid_m:g} m; labels: seat, level"
        self.pen.text((PADDING, SIDE - BAR_HEIGHT - PADDING), key, DIM, 10)

    def draw_legend(self) -> None:
        self.pen.box((0, SIDE - BAR_HEIGHT, SIDE, SIDE), PANEL)
        width, y = (SIDE - PADDING) / len(self.colours), SIDE - BAR_HEIGHT / 2
        for place, (name, colour) in enumerate(self.colours.items()):
            team, x = self.view.teams[name], PADDING + place * width
            lost = sum(one.team == name and bool(one.lost) for one in self.view.aircraft.values())
            words = [f"{team.aircraft_count - lost}/{team.aircraft_count}"] if team.aircraft_count else []
            words += [f"zone {team.control_points}"] if self.view.zone else []
            figures = "  out" if team.out else "".join(f"  {word}" for word in words)
            room = width - 2 * PADDING - self.pen.text_width(figures, 13)
            self.pen.shape(self.badges[name], (x + 5, y), 5, colour)
            self.pen.text((x + 16, y), self.pen.shortened(name, 13, room) + figures, colour, 13)

    def _draw_label(self, number: str, one: AircraftView) -> None:
        """Draw the team's badge, the seat's number and the level, with a bar of hit points if it is hurt."""
        text, colour, at = f"{number}  L{one.level}", self.colours[one.team], self.at(one.x_m, one.y_m)
        width = self.pen.text_width(text, LABEL_SIZE) + 3 * BADGE_RADIUS + 2
        box = min(_boxes_around(at, width), key=self._clashing_area)
        self.occupied.append(box)
        left, top, right, bottom = box
        nearest = min(max(at[0], left), right), min(max(at[1], top), bottom)
        if math.dist(at, nearest) > LABEL_DISTANCES[0] + 2:
            self.pen.line([at, nearest], faded(colour, 0.6), 0.5)
        self.pen.shape(
            self.badges[one.team], (left + BADGE_RADIUS + 1, (top + bottom) / 2), BADGE_RADIUS, colour
        )
        self.pen.text((right, (top + bottom) / 2), text, colour, LABEL_SIZE, "rm")
        if (health := max(one.hp, 0) / self.view.cards.aircraft[one.card].hp) < 1:
            self.pen.line([(left, bottom), (right, bottom)], faded(colour, 0.3), 2)
            self.pen.line([(left, bottom), (left + width * health, bottom)], FOREGROUND, 2)

    def _clashing_area(self, box: Box) -> float:
        """The area of `box` that is off the plot or covers something else."""
        off_plot = _overlap(box, box) - _overlap(box, (0, BAR_HEIGHT, SIDE, SIDE - BAR_HEIGHT))
        return round(off_plot + sum(_overlap(box, other) for other in self.occupied))

    def _position_at(self, name: str | None, event: Event) -> Point | None:
        """Where a unit was when the event happened."""
        if path := self.paths.get(name):
            waypoint = path[min(max(event.impulse, 0), len(path) - 1)]
            return self.at(waypoint.x_m, waypoint.y_m)
        unit = self.view.aircraft.get(name or "") or self.view.ground.get(name or "")
        return self.at(unit.x_m, unit.y_m) if unit else None

    def _draw_cross(self, at: Point, colour: str) -> None:
        for slant in (-4, 4):
            self.pen.line([(at[0] - 4, at[1] - slant), (at[0] + 4, at[1] + slant)], colour, 2)

    def _occupy(self, at: Point, radius: float) -> None:
        self.occupied.append((at[0] - radius, at[1] - radius, at[0] + radius, at[1] + radius))


def _boxes_around(at: Point, width: float) -> list[Box]:
    """Places for a label, the nearest first."""
    boxes = []
    for distance in LABEL_DISTANCES:
        for bearing in map(math.radians, LABEL_BEARINGS):
            x = at[0] + math.sin(bearing) * (distance + width / 2)
            y = at[1] - math.cos(bearing) * (distance + LABEL_HEIGHT / 2)
            boxes.append((x - width / 2, y - LABEL_HEIGHT / 2, x + width / 2, y + LABEL_HEIGHT / 2))
    return boxes


def _overlap(one: Box, other: Box) -> float:
    across = min(one[2], other[2]) - max(one[0], other[0])
    down = min(one[3], other[3]) - max(one[1], other[1])
    return max(across, 0) * max(down, 0)
