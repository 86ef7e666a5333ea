"""Draws a view as text: a radar plot, a record sheet and a table of contacts.

The parts are Rich `Text`, which prints in colour and whose `.plain` is the bare characters.
"""

from furball.drawing.radar import draw_radar
from furball.drawing.record_sheet import draw_contacts, draw_heading, draw_sheet
from furball.narration import describe_event, in_brief
from furball.view import View

__all__ = ["draw_contacts", "draw_heading", "draw_radar", "draw_sheet", "draw_text"]


def draw_text(view: View, columns: int = 72, rows: int = 20) -> str:
    """The whole view as plain text, around a plot of `columns` by `rows` characters."""
    parts = [draw_heading(view), draw_radar(view, columns, rows)]
    if view.seat:
        parts.append(draw_sheet(view, view.seat))
    parts.append(draw_contacts(view))
    lines = [line.rstrip() for part in parts for line in part.plain.split("\n")]
    lines += [describe_event(event) for event in in_brief(view.events)]
    return "\n".join(lines) + "\n"
