"""The screen on which a match is followed. The cockpit adds the controls."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Grid, Horizontal
from textual.screen import Screen
from textual.widgets import Static

from furball import View
from furball.drawing import draw_heading
from furball.narration import describe_result
from furball_clients.seat import Seat
from furball_clients.terminal.live import TICK_SECONDS, Banner, ChatFeed
from furball_clients.terminal.notices import clock
from furball_clients.terminal.order_text import hint
from furball_clients.terminal.pages import Page
from furball_clients.terminal.widgets import Phrases, Radar, Sheet, TurnLog, turn_account

STANDING_HINTS = [hint("v", "log"), hint("?", "help"), hint("q", "quit")]


class Theatre(Screen[None]):
    """`extra_hints` are for keys that the app handles."""

    CSS_PATH = "theatre.tcss"
    HORIZONTAL_BREAKPOINTS: ClassVar[list[tuple[int, str]]] = [(0, "-narrow"), (120, "-wide")]  # type: ignore[misc]
    BINDINGS: ClassVar[list[BindingType]] = [
        ("plus,equals_sign", "zoom(1)"),
        ("minus", "zoom(-1)"),
        ("0", "zoom(0)"),
        ("pageup", "page_contacts(-1)"),
        ("pagedown", "page_contacts(1)"),
        ("v", "full_log"),
    ]

    def __init__(self, seat: Seat, extra_hints: list[Text]) -> None:
        super().__init__()
        self._seat = seat
        self._extra_hints = extra_hints
        self._history: list[View] = []
        self._chat = ChatFeed(seat)

    def compose(self) -> ComposeResult:
        with Horizontal(id="top", classes="bar"):
            yield Static(id="heading")
            yield Static(id="clock")
        yield Banner(self._seat)
        yield Grid(Radar(), Sheet(), TurnLog())
        yield from self.compose_foot()
        yield Static(id="keys", classes="bar")

    def compose_foot(self) -> ComposeResult:
        yield Static(id="status", classes="order")

    def on_mount(self) -> None:
        self.set_interval(TICK_SECONDS, self.tick)

    def open_turn(self, view: View) -> None:
        self.query_one(TurnLog).add_turn(view)
        self._history.append(view)
        self.query_one("#heading", Static).update(draw_heading(view))
        self.query_one(Sheet).show(view)

    def tick(self) -> None:
        self.query_one("#clock", Static).update(clock(self._seat))
        self._chat.write_to(self.query_one(TurnLog))

    def redraw(self) -> None:
        self.query_one(Radar).show(self._history[-1])
        result = self._seat.result
        self._show(
            "#status", [Text(f"{describe_result(result)}." if result else "You are watching.", "bold")]
        )
        self._show("#keys", self._extra_hints + STANDING_HINTS)

    def action_zoom(self, steps: int) -> None:
        self.query_one(Radar).zoom(steps)

    def action_page_contacts(self, pages: int) -> None:
        sheet = self.query_one(Sheet)
        sheet.scroll_relative(y=pages * (sheet.size.height - 1), animate=False)

    def action_full_log(self) -> None:
        turns = [turn_account(view, in_full=True) for view in self._history if view.events]
        self.app.push_screen(
            Page(Text("\n\n").join(turns) or Text("Nothing has happened yet."), from_end=True)
        )

    def _show(self, selector: str, phrases: list[Text]) -> None:
        self.query_one(selector, Static).update(Phrases(phrases))
