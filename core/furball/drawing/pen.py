"""Smooth lines, shapes and lettering on a picture."""

import math
import unicodedata
from collections.abc import Sequence
from functools import cache

from PIL import Image, ImageColor, ImageDraw, ImageFont

from furball.drawing.image_shapes import Outline

Point = tuple[float, float]
Box = tuple[float, float, float, float]

SIDE = 640  # every picture is laid out in a square of this many units, whatever its pixels
OVERSAMPLING = 2  # Pillow draws hard edges, so shapes are drawn large and reduced
BACKGROUND = "#0d1622"


class Pen:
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
        """Turned clockwise by `degrees`, with a dark edge that parts it from what lies under it."""
        sin, cos = radius * math.sin(math.radians(degrees)), radius * math.cos(math.radians(degrees))
        points = [(at[0] + x * cos + y * sin, at[1] + x * sin - y * cos) for x, y in outline]
        self.line([*points, points[0]], BACKGROUND, 2.5)
        self._draw.polygon(self._scaled(points), colour)

    def text(self, at: Point, text: str, colour: str, size: int, anchor: str = "lm") -> None:
        font = _font(self._width(size))
        place, edge = self._scaled([at])[0], self._width(1.5)
        self._draw.text(
            place, _lettering(text), colour, font, anchor, stroke_width=edge, stroke_fill=BACKGROUND
        )

    def text_width(self, text: str, size: int) -> float:
        return _font(self._width(size)).getlength(_lettering(text)) / self._scale

    def fitted(self, text: str, size: int, width: float) -> str:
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


def _lettering(text: str) -> str:
    """Pillow's own font has little beyond ASCII, so accents are dropped and other scripts become "?"."""
    letters = (char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return "".join(char if char.isascii() and char.isprintable() else "?" for char in letters)
