"""The terminal client: a waiting room, then the cockpit or a watcher's screen."""

from collections.abc import Awaitable
from typing import ClassVar, Literal

from textual import work
from textual.app import App
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from furball import FurballError, View
from furball_clients.seat import Seat
from furball_clients.terminal.cockpit import Cockpit
from furball_clients.terminal.order_text import hint
from furball_clients.terminal.pages import ChatBox, LeaveQuestion, Page, help_text
from furball_clients.terminal.room import Room
from furball_clients.terminal.table import Table
from furball_clients.terminal.theatre import Theatre


class TerminalClient(App[FurballError | Seat | None]):
    """Flies a seat from the keyboard. It returns the error that ended it, or a seat in a rematch."""

    TITLE = "Furball"
    ENABLE_COMMAND_PALETTE = False
    CSS = ".bar { background: $panel; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        ("c", "chat('all')"),
        ("C", "chat('team')"),
        ("p", "pause"),
        ("R", "rematch"),
        ("question_mark,h,f1", "help"),
        ("q", "leave"),
        Binding("ctrl+c", "quit", priority=True),
    ]

    def __init__(self, table: Table) -> None:
        super().__init__()
        self._table = table
        self._seat = table.seat
        self._room = Room(table)
        self._theatre: Theatre | None = None
        self.gave_up = False

    def get_default_screen(self) -> Room:
        return self._room

    def on_mount(self) -> None:
        self._follow()

    @work
    async def attempt(self, request: Awaitable[object]) -> None:
        """In the background, since a request waits out a reconnection. A refusal is only shown."""
        try:
            await request
        except FurballError as error:
            self.notify(str(error), severity="error", markup=False)

    @work
    async def _follow(self) -> None:
        try:
            async for update in self._seat.updates():
                if isinstance(update, View):
                    await self._open_turn(update)
                elif self._theatre:
                    self._theatre.redraw()
                elif self._room.is_mounted:
                    self._room.redraw()
        except FurballError as error:
            self.exit(error)

    async def _open_turn(self, view: View) -> None:
        if self._theatre is None:
            self._theatre = await self._leave_room(view)
        self._theatre.open_turn(view)
        self._theatre.redraw()

    async def _leave_room(self, view: View) -> Theatre:
        """A line of chat that is being typed stays on top, or its letters would fly the aircraft."""
        hints = [hint("c", "chat")] if self._table.invitation or self._seat.rated else []
        theatre = Cockpit(self._seat, hints, view) if self._seat.name else Theatre(self._seat, hints)
        typing = self.screen.copy() if isinstance(self.screen, ChatBox) else None
        if isinstance(self.screen, ModalScreen):
            await self.pop_screen()
        await self.push_screen(theatre)
        if typing:
            self._open_chat(typing)
        return theatre

    def action_chat(self, to: Literal["all", "team"]) -> None:
        self._open_chat(ChatBox(to))

    def _open_chat(self, box: ChatBox) -> None:
        def say(text: str | None) -> None:
            if text:
                self.attempt(self._seat.say(text, box.to))

        self.push_screen(box, say)

    def action_pause(self) -> None:
        if self._table.created is None:
            self.notify("Only the match's creator can pause it.")
        elif self._seat.roster:
            self.attempt(self._table.client.pause(self._table.created, not self._seat.roster.paused))

    def action_rematch(self) -> None:
        if self._seat.result and self._seat.name:
            self.attempt(self._rematch())

    async def _rematch(self) -> None:
        self.exit(await (self._table.client.queue() if self._seat.rated else self._seat.rematch()))

    def action_help(self) -> None:
        self.push_screen(Page(help_text()))

    def action_leave(self) -> None:
        if self._seat.result or self._seat.name is None:
            self.exit()
        else:
            rated = self._seat.rated
            stakes = rated and self._seat.view is not None
            self.push_screen(
                LeaveQuestion(can_return=rated or bool(self._table.invitation), rated=stakes), self._quit
            )

    def _quit(self, choice: str | None) -> None:
        if choice:
            self.gave_up = choice == "give up"
            self.exit()
