"""Outlines for pictures, in a square from -1 to 1 with the nose toward +y."""

import math

Outline = list[tuple[float, float]]


def _mirrored(*right_side: tuple[float, float]) -> Outline:
    return [*right_side, *((-x, y) for x, y in reversed(right_side))]


def _regular(corners: int, first_degrees: float = 0, radius: float = 1) -> Outline:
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
BADGES = (_regular(20), _regular(3, radius=1.3), _regular(4, 45, 1.25), _regular(4, radius=1.3))
BLAST = [point for pair in zip(_regular(8), _regular(8, 22.5, 0.45), strict=True) for point in pair]
