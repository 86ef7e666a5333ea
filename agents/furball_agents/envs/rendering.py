"""The render modes that every environment has."""

from typing import Any

import numpy as np

from furball import View
from furball_agents.errors import EnvError

RENDER_METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array"], "render_fps": 2}


def check_render_mode(mode: str | None) -> str | None:
    if mode not in (None, *RENDER_METADATA["render_modes"]):
        raise EnvError(
            f"unknown render mode {mode!r}: the modes are {', '.join(RENDER_METADATA['render_modes'])}"
        )
    return mode


def render_view(view: View, mode: str) -> Any:
    """Draw a view as text or as an array of pixels."""
    # Imported here, so that training need not load Rich or Pillow.
    from furball.drawing import draw_text
    from furball.drawing.image import draw_image

    return draw_text(view) if mode == "ansi" else np.array(draw_image(view))
