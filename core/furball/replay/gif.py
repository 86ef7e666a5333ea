"""A replay as an animated GIF."""

import io
import math
from collections.abc import Iterator
from itertools import pairwise

from PIL import Image

from furball.drawing.camera import Camera, camera_for
from furball.drawing.image import draw_image
from furball.limits import IMPULSES
from furball.replay.interpolate import view_at_impulse
from furball.replay.reader import Replay
from furball.view import View

SIZE_PX = 640
MAX_FRAMES = 240  # a longer match is drawn in longer steps, which bounds the time, the memory and the file
IMPULSES_PER_FRAME = (2, 5, 10)
FRAME_MS = 140
FIRST_MS, LAST_MS = 800, 3_000
COLOURS = 96


def to_gif(replay: Replay, team: str | None = None) -> bytes:
    frame_views = list(_frame_views(replay.views(team)))
    frame_views = frame_views[: -1 : math.ceil(len(frame_views) / MAX_FRAMES)] + frame_views[-1:]
    frames = (
        draw_image(view, SIZE_PX, camera=camera).quantize(COLOURS, Image.Quantize.FASTOCTREE)
        for view, camera in frame_views
    )
    durations = [FIRST_MS, *[FRAME_MS] * (len(frame_views) - 2), LAST_MS]
    file = io.BytesIO()
    next(frames).save(file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0)
    return file.getvalue()


def _frame_views(views: list[View]) -> Iterator[tuple[View, Camera]]:
    """Yield each frame's view and camera. The camera moves evenly from each turn's position to the next."""
    step = next((step for step in IMPULSES_PER_FRAME if len(views) * IMPULSES / step <= MAX_FRAMES), IMPULSES)
    cameras = [camera_for(*views[turn : turn + 2]) for turn in range(len(views))]
    yield views[0], cameras[0]
    for (before, after), (start, end) in zip(pairwise(views), pairwise(cameras), strict=True):
        for impulse in range(step, IMPULSES + 1, step):
            yield view_at_impulse(before, after, impulse), start.toward(end, impulse / IMPULSES)
    yield views[-1], cameras[-1]
