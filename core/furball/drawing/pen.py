"""Draws anti-aliased lines, shapes and text on an image, and defines the shapes of the units."""

import math
import unicodedata
from collections.abc import Sequence
from functools import cache

from PIL import Image, ImageColor, ImageDraw, ImageFont

Point = tuple[float, float]
Box = tuple[float, float, float, float]
Outline = list[Point]  # a polygon about the origin, of radius about 1, with the nose toward +y

SIDE = 640  # every image is laid out in a square of this many units, whatever its size in pixels
OVERSAMPLING = 2  # Pillow draws hard edges, so shapes are drawn large and reduced
BACKGROUND = "#0d1622"


class Pen:
    """Draws on one square image. Positions and sizes are in layout units, from 0 to `SIDE`."""

    def __init__(self, size_px: int) -> None:
        self._image = Image.new("RGB", (size_px * OVERSAMPLING,) * 2, BACKGROUND)
        self._draw = ImageDraw.Draw(self._image)
        self._scale = size_px * OVERSAMPLING / SIDE

    def finish(self) -> Image.Image:
        return self._image.reduce(OVERSAMPLING)

    def line(self, points: Sequence[Point], colour: str, width: float = 1) -> None:
        self._draw.line(self._scaled(points), colour, self._width(width), joint="curve")

    def box(self, box: Box, colour: str) -> None:
        self._draw.rectangle([edge * self._scale for edge in box], colour)

    def circle(self, centre: Point, radius: float, colour: str, fill: str | None = None) -> None:
        # As a polygon, since an ellipse costs its whole size even where it lies outside the picture.
        angles = [math.tau * step / 180 for step in range(181)]
        points = [(centre[0] + radius * math.sin(at), centre[1] + radius * math.cos(at)) for at in angles]
        if fill:
            self._draw.polygon(self._scaled(points), fill)
        self.line(points, colour, 1.5)

    def shape(self, outline: Outline, at: Point, radius: float, colour: str, degrees: float = 0) -> None:
        """Fill an outline, turned clockwise by `degrees`. A dark edge sets it off from what is under it."""
        sin, cos = radius * math.sin(math.radians(degrees)), radius * math.cos(math.radians(degrees))
        points = [(at[0] + x * cos + y * sin, at[1] + x * sin - y * cos) for x, y in outline]
        self.line([*points, points[0]], BACKGROUND, 2.5)
        self._draw.polygon(self._scaled(points), colour)

    def text(self, at: Point, text: str, colour: str, size: int, anchor: str = "lm") -> None:
        font = _font(self._width(size))
        place, edge = self._scaled([at])[0], self._width(1.5)
        self._draw.text(
            place, _to_ascii(text), colour, font, anchor, stroke_width=edge, stroke_fill=BACKGROUND
        )

    def text_width(self, text: str, size: int) -> float:
        return _font(self._width(size)).getlength(_to_ascii(text)) / self._scale

    def shortened(self, text: str, size: int, width: float) -> str:
        """`text`, cut short with dots if it is wider than `width`."""
        if self.text_width(text, size) <= width:
            return text
        while text and self.text_width(f"{text}...", size) > width:
            text = text[:-1]
        return f"{text}..."

    def _scaled(self, points: Sequence[Point]) -> list[Point]:
        return [(x * self._scale, y * self._scale) for x, y in points]

    def _width(self, units: float) -> int:
        return max(round(units * self._scale), 1)


@cache
def faded(colour: str, strength: float) -> str:
    """`colour`, mixed into the background."""
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(BACKGROUND), strict=True)
    return "#" + "".join(f"{round(back + (front - back) * strength):02x}" for front, back in pairs)


@cache
def _font(size_px: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size_px)


def _to_ascii(text: str) -> str:
    """Drop accents and turn other scripts into "?", since Pillow's own font has little beyond ASCII."""
    letters = (char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return "".join(char if char.isascii() and char.isprintable() else "?" for char in letters)


def _mirrored(*right_side: tuple[float, float]) -> Outline:
    return [*right_side, *((-x, y) for x, y in reversed(right_side))]


def _regular_polygon(corners: int, first_degrees: float = 0, radius: float = 1) -> Outline:
    angles = (math.radians(first_degrees) + math.tau * corner / corners for corner in range(corners))
    return [(radius * math.sin(angle), radius * math.cos(angle)) for angle in angles]


# fmt: off
_TAIL = ((0.1, -0.62), (0.4, -0.78), (0.4, -0.95), (0, -0.9))
SILHOUETTES = {
    "fighter": _mirrored((0, 1), (0.15, 0.8), (0.17, 0.45), (1, 0.3), (1, 0.08), (0.17, -0.1), *_TAIL),
    "biplane": _mirrored((0.16, 0.85), (0.16, 0.62), (0.9, 0.62), (0.9, 0.12), (0.16, 0.12), *_TAIL),
    "twin": _mirrored((0, 0.85), (0.14, 0.4), (0.28, 0.4), (0.36, 0.85), (0.48, 0.38), (1.1, 0.28),
                      (1.1, 0.08), (0.16, -0.1), *_TAIL),
    "bomber": _mirrored((0, 1.15), (0.17, 0.95), (0.17, 0.5), (0.4, 0.47), (0.47, 0.72), (0.55, 0.45),
                        (0.73, 0.42), (0.8, 0.66), (0.88, 0.4), (1.35, 0.32), (1.35, 0.12), (0.17, -0.15),
                        (0.12, -0.7), (0.55, -0.9), (0.55, -1.08), (0, -1.08)),
    "jet": _mirrored((0, 1.1), (0.17, 0.4), (0.9, -0.25), (0.9, -0.48), (0.17, -0.2), (0.14, -0.6),
                     (0.42, -0.9), (0.42, -1.03), (0, -0.88)),
    "helicopter": _mirrored((0, 0.9), (0.22, 0.5), (0.75, 0.95), (0.85, 0.85), (0.28, 0.25), (0.85, -0.35),
                            (0.75, -0.45), (0.2, 0), (0.07, -0.8), (0.3, -0.85), (0.3, -1), (0, -1)),
    "grav": _mirrored((0, 1.1), (0.3, 0.1), (0.8, -0.8), (0.25, -0.55), (0, -0.8)),
}
MISSILE = _mirrored((0, 1), (0.2, 0.6), (0.2, -0.5), (0.5, -1), (0, -0.85))
# fmt: on

# One for each team, in scenario order, so that teams differ without their colours.
BADGES = (
    _regular_polygon(20),
    _regular_polygon(3, radius=1.3),
    _regular_polygon(4, 45, 1.25),
    _regular_polygon(4, radius=1.3),
)
BLAST = [
    point for pair in zip(_regular_polygon(8), _regular_polygon(8, 22.5, 0.45), strict=True) for point in pair
]
