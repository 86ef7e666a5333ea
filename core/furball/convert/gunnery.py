"""The figures of the gunnery rules that every view carries."""

import math

from furball.convert.words import words
from furball.rules.codes import Calibre
from furball.rules.geometry import TAN_15, TAN_30, TAN_SCALE
from furball.rules.ground import STRIP_WIDTH_FEET
from furball.rules.guns import INCREMENT_M, MAX_INCREMENTS
from furball.view import Gunnery


def _degrees(tangent: int) -> int:
    return round(math.degrees(math.atan(tangent / TAN_SCALE)))


_increment_m = {words(Calibre)[calibre]: int(INCREMENT_M[calibre]) for calibre in sorted(Calibre)}

GUNNERY = Gunnery(
    calibres=list(_increment_m),
    increment_m=_increment_m,
    increments=MAX_INCREMENTS,
    fixed_arc_deg=_degrees(TAN_15),
    missile_arc_deg=_degrees(TAN_30),
    strip_width_feet=STRIP_WIDTH_FEET,
)
