"""The terminal client: a waiting room, then the cockpit."""

from collections.abc import Awaitable, Callable
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from furball import FurballError, View
from furball.drawing.symbols import FAINT
from furball.narration import printable
from furball_clients.seat import Seat
from furball_clients.terminal.cockpit import STANDING_HINTS, Cockpit
from furball_clients.terminal.order_text import hint
from furball_clients.terminal.pages import LeaveQuestion, Page, help_text
from furball_clients.terminal.widgets import Phrases


class TerminalClient(App[FurballError | None]):
    """Flies `seat` from the keyboard. It returns the error that ended it, if one did.

    `invitation` is the command by which a friend joins. Only a match's creator has `start`.
    """

    TITLE = "Furball"
    ENABLE_COMMAND_PALETTE = False
    CSS = ".bar { background: $panel; } #room { height: 1fr; padding: 1 2; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        ("enter", "start"),
        ("question_mark,h,f1", "help"),
        ("q", "leave"),
        Binding("ctrl+c", "quit", priority=True),
    ]

    def __init__(
        self, seat: Seat, invitation: str = "", start: Callable[[], Awaitable[None]] | None = None
    ) -> None:
        super().__init__()
        self._seat = seat
        self._invitation = invitation
        self._start = start
        self._room = Static(id="room")
        self.cockpit: Cockpit | None = None

    def compose(self) -> ComposeResult:
        start = [hint("enter", "start now, with AI in the open seats")] if self._start else []
        yield self._room
        yield Static(Phrases(start + STANDING_HINTS[1:]), classes="bar")

    def on_mount(self) -> None:
        self._follow()

    @work
    async def _follow(self) -> None:
        try:
            async for update in self._seat.updates():
                if isinstance(update, View):
                    await self._open_turn(update)
                elif self.cockpit:
                    self.cockpit.redraw()
                else:
                    self._room.update(self._waiting_room())
        except FurballError as error:
            self.exit(error)

    async def _open_turn(self, view: View) -> None:
        if self.cockpit is None:
            cockpit = Cockpit(self._seat, view)
            await self.push_screen(cockpit)
            self.cockpit = cockpit
        self.cockpit.open_turn(view)

    async def action_start(self) -> None:
        if self._start and self._seat.view is None:
            try:
                await self._start()
            except FurballError as error:
                self.exit(error)

    def action_help(self) -> None:
        self.push_screen(Page(help_text()))

    def action_leave(self) -> None:
        if self._seat.result or self._seat.view is None:
            self.exit()
        else:
            self.push_screen(LeaveQuestion(), lambda sure: self.exit() if sure else None)

    def _waiting_room(self) -> Text:
        lines = [Text(printable(f"Match {self._seat.match}"), "bold"), Text()]
        for seat, info in (self._seat.roster.seats if self._seat.roster else {}).items():
            if info.name is None:
                lines.append(Text(printable(f"{seat:12} open ({info.pilot} if nobody takes it)"), FAINT))
            else:
                note = " (you)" if seat == self._seat.name else "" if info.connected else " (away)"
                lines.append(Text(printable(f"{seat:12} {info.name}{note}")))
        if self._invitation:
            lines += [Text("\nA friend joins with:"), Text(printable(self._invitation), "bold")]
        starter = "you press enter" if self._start else "its creator starts it"
        return Text("\n").join(
            [*lines, Text(f"\nThe match begins when every seat is taken, or when {starter}.")]
        )
