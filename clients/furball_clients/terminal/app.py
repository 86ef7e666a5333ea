"""The terminal client's app: the waiting room, and then the cockpit or a watcher's screen."""

from collections.abc import Awaitable
from typing import ClassVar, Literal

from textual import work
from textual.app import App
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from furball import FurballError, View
from furball.protocol import Radio, Roster
from furball_clients.seat import Seat
from furball_clients.terminal.cockpit import Cockpit
from furball_clients.terminal.dialogs import ChatInput, LeaveDialog, TextPage, help_text
from furball_clients.terminal.match_screen import MatchScreen
from furball_clients.terminal.waiting_room import PlayerSeat, WaitingRoom
from furball_clients.terminal.widgets import key_hint


class TerminalClient(App[FurballError | Seat | None]):
    """Flies or watches a seat from the keyboard. It returns the error that ended it, or a rematch's seat."""

    TITLE = "Furball"
    ENABLE_COMMAND_PALETTE = False
    CSS = ".bar { background: $panel; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        ("c", "chat('all')"),
        ("C", "chat('team')"),
        ("p", "pause"),
        ("R", "rematch"),
        ("N", "next_difficulty"),
        ("question_mark,h,f1", "help"),
        ("q", "leave"),
        Binding("ctrl+c", "quit", priority=True),
    ]

    def __init__(self, context: PlayerSeat) -> None:
        super().__init__()
        self._seat_context = context
        self._seat = context.seat
        self._room = WaitingRoom(context, self.attempt)
        self._match_screen: MatchScreen | None = None
        self.gave_up = False

    def get_default_screen(self) -> WaitingRoom:
        return self._room

    def on_mount(self) -> None:
        self._follow()

    @work
    async def attempt(self, request: Awaitable[object]) -> None:
        """Await a request in the background, since it may have to wait for a reconnect. Show any error."""
        try:
            await request
        except FurballError as error:
            self.notify(str(error), severity="error", markup=False)

    @work
    async def _follow(self) -> None:
        """Pass each of the seat's updates to the current screen."""
        was_hosting: bool | None = None
        try:
            async for update in self._seat.updates():
                if isinstance(update, Roster):
                    if update.hosting and was_hosting is False:
                        self.notify("You are the host now.")
                    was_hosting = update.hosting
                if isinstance(update, View):
                    await self._open_turn(update)
                elif self._match_screen:
                    if isinstance(update, Radio):
                        self._match_screen.catch_up()
                    self._match_screen.redraw()
                elif self._room.is_mounted:
                    self._room.redraw()
        except FurballError as error:
            self.exit(error)

    async def _open_turn(self, view: View) -> None:
        if self._match_screen is None:
            self._match_screen = await self._open_match_screen(view)
        self._match_screen.open_turn(view)
        self._match_screen.redraw()

    async def _open_match_screen(self, view: View) -> MatchScreen:
        """Leave the waiting room. An open chat line stays on top, or its letters would steer the aircraft."""
        hints = [key_hint("c", "chat")] if self._seat_context.invitation or self._seat.rated else []
        welcome = self._seat_context.client.welcome
        screen = (
            Cockpit(self._seat, hints, view, welcome) if self._seat.name else MatchScreen(self._seat, hints)
        )
        typing = self.screen.copy() if isinstance(self.screen, ChatInput) else None
        if isinstance(self.screen, ModalScreen):
            await self.pop_screen()
        await self.push_screen(screen)
        if typing:
            self._open_chat(typing)
        return screen

    def action_chat(self, to: Literal["all", "team"]) -> None:
        self._open_chat(ChatInput(to))

    def _open_chat(self, box: ChatInput) -> None:
        def say(text: str | None) -> None:
            if text:
                self.attempt(self._seat.say(text, box.to))

        self.push_screen(box, say)

    def action_pause(self) -> None:
        if (hosted := self._seat_context.hosted) is None:
            self.notify("Only the match's host can pause it.")
        elif self._seat.roster:
            self.attempt(self._seat_context.client.pause(hosted, not self._seat.roster.paused))

    def action_rematch(self) -> None:
        if self._seat.result and self._seat.name:
            self.attempt(self._rematch())

    def action_next_difficulty(self) -> None:
        if self._seat.next_difficulty:
            self.attempt(self._rematch(self._seat.next_difficulty))

    async def _rematch(self, fill: str | None = None) -> None:
        self.exit(await (self._seat_context.client.queue() if self._seat.rated else self._seat.rematch(fill)))

    def action_help(self) -> None:
        self.push_screen(TextPage(help_text()))

    def action_leave(self) -> None:
        if self._seat.result or self._seat.name is None:
            self.exit()
        else:
            rated = self._seat.rated
            forfeits = rated and self._seat.view is not None
            self.push_screen(
                LeaveDialog(can_return=rated or bool(self._seat_context.invitation), rated=forfeits),
                self._quit,
            )

    def _quit(self, choice: str | None) -> None:
        if choice:
            self.gave_up = choice == "give up"
            self.exit()
