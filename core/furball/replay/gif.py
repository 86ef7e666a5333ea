"""A replay as an animated GIF."""

import io
import math
from collections.abc import Iterator
from itertools import pairwise

from PIL import Image

from furball.drawing.image import draw_image
from furball.drawing.image_camera import Camera, camera_for
from furball.limits import IMPULSES
from furball.replay.motion import moment
from furball.replay.reading import Replay
from furball.view import View

SIZE_PX = 640
MOST_FRAMES = 240  # a longer match is drawn in longer steps, which bounds the time, the memory and the file
IMPULSES_A_FRAME = (2, 5, 10)
FRAME_MS = 140
FIRST_MS, LAST_MS = 800, 3_000
COLOURS = 96


def to_gif(replay: Replay, team: str | None = None) -> bytes:
    shots = list(_shots(replay.views(team)))
    shots = shots[: -1 : math.ceil(len(shots) / MOST_FRAMES)] + shots[-1:]
    frames = (
        draw_image(view, SIZE_PX, camera=camera).quantize(COLOURS, Image.Quantize.FASTOCTREE)
        for view, camera in shots
    )
    durations = [FIRST_MS, *[FRAME_MS] * (len(shots) - 2), LAST_MS]
    file = io.BytesIO()
    next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0)
    return file.getvalue()


def _shots(views: list[View]) -> Iterator[tuple[View, Camera]]:
    """The camera glides from each turn's framing to the next."""
    step = next((step for step in IMPULSES_A_FRAME if len(views) * IMPULSES / step <= MOST_FRAMES), IMPULSES)
    cameras = [camera_for(*views[turn : turn + 2]) for turn in range(len(views))]
    yield views[0], cameras[0]
    for (before, after), (start, end) in zip(pairwise(views), pairwise(cameras), strict=True):
        for impulse in range(step, IMPULSES + 1, step):
            yield moment(before, after, impulse), start.toward(end, impulse / IMPULSES)
    yield views[-1], cameras[-1]
