"""The screen on which a match is followed."""

from collections import defaultdict
from contextlib import suppress
from typing import ClassVar

from msgspec.structs import replace
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Grid, Horizontal
from textual.screen import Screen
from textual.widgets import Static

from furball import FurballError, View
from furball.drawing import draw_heading
from furball.narration import deciding_rule, describe_result
from furball.view import CommandView
from furball_clients.seat import Seat
from furball_clients.terminal.dialogs import TextPage
from furball_clients.terminal.notices import TICK_SECONDS, ChatPrinter, NoticeBar, clock
from furball_clients.terminal.widgets import (
    Plot,
    RecordSheet,
    TurnLog,
    WrappingRow,
    command_line,
    key_hint,
    turn_summary,
)

WATCHING = "You are watching. Players cannot hear you until the match is over."
COMMON_HINTS = [key_hint("v", "log"), key_hint("?", "help"), key_hint("q", "quit")]


class MatchScreen(Screen[None]):
    """The plot, the record sheet and the log. A watcher gets it as it is; the cockpit adds the controls.

    `extra_hints` are for keys that the app handles.
    """

    CSS_PATH = "match_screen.tcss"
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
        self.seat = seat
        self.extra_hints = extra_hints
        self.history: list[View] = []
        self._recalled: list[View] = []  # the turns that were missed; only their events are their own
        self._commands: defaultdict[int, dict[str, CommandView]] = defaultdict(dict)  # by turn and wingman
        self._chat = ChatPrinter(seat)

    def compose(self) -> ComposeResult:
        with Horizontal(id="top", classes="bar"):
            yield Static(id="heading")
            yield Static(id="clock")
        yield NoticeBar(self.seat)
        yield Grid(Plot(), RecordSheet(), TurnLog())
        yield from self.compose_footer()
        yield Static(id="keys", classes="bar")

    def compose_footer(self) -> ComposeResult:
        """Yield the rows between the log and the key hints."""
        yield Static(id="status", classes="order")

    def on_mount(self) -> None:
        self.set_interval(TICK_SECONDS, self.tick)

    def open_turn(self, view: View) -> None:
        if missed := range(self.history[-1].turn if self.history else 0, view.turn - 1):
            self._recall(missed, view, self.query_one(TurnLog).add_line(Text(), shown=False))
        self._log_commands(view, view.turn - 1)
        self.query_one(TurnLog).add_turn(view)
        self._log_commands(view, view.turn)
        self.history.append(view)
        self.query_one("#heading", Static).update(draw_heading(view))
        self.query_one(RecordSheet).show(view)

    def catch_up(self) -> None:
        """Take in any command that has changed the view since its turn opened."""
        if (view := self.seat.view) and view.turn == self.history[-1].turn:
            self.history[-1] = view
            self._log_commands(view, view.turn)
            self.query_one(RecordSheet).show(view)

    def _log_commands(self, view: View, turn: int) -> None:
        """Write the view's commands that were given in `turn`, unless the log has them."""
        logged = self._commands[turn]
        for wingman, one in view.aircraft.items():
            if one.command is None or one.command.turn != turn:
                continue
            bare = replace(one.command, unable=None)  # a later view's `unable` is about a later turn
            if wingman not in logged or replace(logged[wingman], unable=None) != bare:
                logged[wingman] = one.command if view.turn == turn else bare
                self.query_one(TurnLog).add_line(command_line(wingman, logged[wingman]))

    @work
    async def _recall(self, turns: range, view: View, place: Static) -> None:
        """Write the turns that this client missed at their place in the log."""
        summaries = []
        with suppress(FurballError):  # a lost seat or server is reported by the app
            for turn in turns:
                if events := await self.seat.recall(turn):
                    self._recalled.append(past := replace(view, turn=turn + 1, events=events))
                    summaries.append(turn_summary(past))
        place.update(Text("\n").join(summaries))
        place.display = bool(summaries)

    def tick(self) -> None:
        self.query_one("#clock", Static).update(clock(self.seat))
        self._chat.write_to(self.query_one(TurnLog))

    def redraw(self) -> None:
        self.query_one(Plot).show(self.history[-1])
        result = self.seat.result
        rule = deciding_rule(result, self.history[-1]) if result else None
        status = Text(f"{describe_result(result)}." if result else WATCHING, "bold")
        self.show_row("#status", [status, Text(f"{rule}.")] if rule else [status])
        self.show_row("#keys", self.extra_hints + COMMON_HINTS)

    def action_zoom(self, steps: int) -> None:
        self.query_one(Plot).zoom(steps)

    def action_page_contacts(self, pages: int) -> None:
        sheet = self.query_one(RecordSheet)
        sheet.scroll_relative(y=pages * (sheet.size.height - 1), animate=False)

    def action_full_log(self) -> None:
        views = sorted(self._recalled + self.history, key=lambda view: view.turn)
        turns = [
            turn_summary(view, self._commands[view.turn - 1], in_full=True) for view in views if view.events
        ]
        self.app.push_screen(
            TextPage(Text("\n\n").join(turns) or Text("Nothing has happened yet."), from_end=True)
        )

    def show_row(self, selector: str, phrases: list[Text]) -> None:
        self.query_one(selector, Static).update(WrappingRow(phrases))
