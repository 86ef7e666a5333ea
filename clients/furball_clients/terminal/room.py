"""The waiting room: who sits where, and the changes that can be made before the start."""

import time
from typing import TYPE_CHECKING, ClassVar, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.screen import Screen
from textual.widgets import Static

from furball.drawing.symbols import FAINT
from furball.protocol import Roster, SeatInfo
from furball.text import printable
from furball_clients.terminal.live import TICK_SECONDS, Banner, ChatFeed
from furball_clients.terminal.notices import duration
from furball_clients.terminal.order_text import hint
from furball_clients.terminal.table import Table
from furball_clients.terminal.widgets import Phrases, TurnLog

if TYPE_CHECKING:
    from furball_clients.terminal.app import TerminalClient

SEAT_HINTS = [hint("↑↓", "choose"), hint("m", "sit there")]
CREATOR_HINTS = [hint("f", "its pilot"), hint("k", "kick"), hint("enter", "start")]
STANDING_HINTS = [hint("c", "chat"), hint("?", "help"), hint("q", "quit")]


class Room(Screen[None]):
    DEFAULT_CSS = """
    Room #seats { height: auto; max-height: 45%; margin: 1 2 0 2; scrollbar-size-vertical: 1; }
    Room #advice { margin: 1 2; }
    Room TurnLog { height: 1fr; margin: 0 2; scrollbar-size-vertical: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        ("up", "choose(-1)"),
        ("down", "choose(1)"),
        ("m", "move"),
        ("f", "fill"),
        ("k", "kick"),
        ("enter", "start"),
    ]

    def __init__(self, table: Table) -> None:
        super().__init__()
        self._table = table
        self._seat = table.seat
        self._chosen = table.seat.name or ""
        self._chat = ChatFeed(table.seat)
        self._list, self._words, self._log = Static(), Static(id="advice"), TurnLog()
        self._roster: Roster | None = None
        self._starts_at: float | None = None

    @property
    def _seats(self) -> dict[str, SeatInfo]:
        return self._roster.seats if self._roster else {}

    @property
    def _client(self) -> "TerminalClient":
        return cast("TerminalClient", self.app)

    def compose(self) -> ComposeResult:
        hints = (SEAT_HINTS if self._seat.name and not self._seat.rated else []) + (
            CREATOR_HINTS if self._table.created else []
        )
        yield Static(Text(printable(f"Match {self._seat.match}"), "bold"), classes="bar")
        yield Banner(self._seat)
        yield VerticalScroll(self._list, id="seats", can_focus=False)
        yield self._words
        yield self._log
        yield Static(Phrases(hints + STANDING_HINTS), classes="bar")

    def on_mount(self) -> None:
        self.set_interval(TICK_SECONDS, self.redraw)
        self.redraw()

    def redraw(self) -> None:
        if (roster := self._seat.roster) and roster is not self._roster:
            self._roster = roster
            wait_ms = roster.starts_in_ms
            self._starts_at = None if wait_ms is None else time.monotonic() + wait_ms / 1000
        rows = [self._row(name, info) for name, info in self._seats.items()]
        self._list.update(Text("\n").join(rows))
        self._words.update(self._advice())
        self._chat.write_to(self._log)

    def action_choose(self, step: int) -> None:
        if self._chosen in (names := list(self._seats)):
            row = (names.index(self._chosen) + step) % len(names)
            self._chosen = names[row]
            self.query_one("#seats").scroll_to(y=row - 1, animate=False)
            self.redraw()

    def action_move(self) -> None:
        if self._seat.name not in (None, self._chosen):
            self._client.attempt(self._table.move(self._chosen))

    def action_fill(self) -> None:
        client, info = self._table.client, self._seats.get(self._chosen)
        if self._table.created and info:
            pilots = client.welcome.pilots
            following = pilots.index(info.pilot) + 1 if info.pilot in pilots else 0
            self._client.attempt(
                client.fill(self._table.created, self._chosen, pilots[following % len(pilots)])
            )

    def action_kick(self) -> None:
        if self._table.created and self._chosen != self._seat.name:
            self._client.attempt(self._table.client.kick(self._table.created, self._chosen))

    def action_start(self) -> None:
        if self._table.created:
            self._client.attempt(self._table.client.start(self._table.created))

    def _row(self, name: str, info: SeatInfo) -> Text:
        place = f"{'>' if name == self._chosen else ' '} {name:12}"
        if info.name is None:
            return Text(printable(f"{place} open ({info.pilot} if nobody takes it)"), FAINT)
        note = " (you)" if name == self._seat.name else "" if info.connected else " (away)"
        return Text(printable(f"{place} {info.name}{note}"))

    def _advice(self) -> Text:
        lines = []
        if self._table.invitation:
            lines += [Text("A friend joins with:"), Text(printable(self._table.invitation), "bold"), Text()]
        if self._seat.rated:
            left = duration(max((self._starts_at or 0) - time.monotonic(), 0))
            return Text(f"Looking for a rival. If none comes in {left}, you meet the built-in pilot.")
        if self._starts_at is not None:
            otherwise = f"in {duration(max(self._starts_at - time.monotonic(), 0))}"
        else:
            otherwise = "when you press enter" if self._table.created else "when its creator starts it"
        return Text("\n").join([*lines, Text(f"The match begins when every seat is taken, or {otherwise}.")])
