"""The waiting room, where players choose seats and chat until the match starts."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.screen import Screen
from textual.widgets import Static

from furball.drawing.symbols import FAINT
from furball.protocol import Created, Roster, SeatInfo
from furball.text import printable
from furball_clients.client import Client, Hosted
from furball_clients.names import VERIFIED, shown_name
from furball_clients.seat import Seat
from furball_clients.terminal.notices import TICK_SECONDS, ChatPrinter, NoticeBar, format_clock
from furball_clients.terminal.widgets import TurnLog, WrappingRow, key_hint

SEAT_HINTS = [key_hint("↑↓", "choose"), key_hint("m", "sit there")]
HOST_HINTS = [key_hint("f", "its pilot"), key_hint("k", "kick"), key_hint("enter", "start")]
COMMON_HINTS = [key_hint("c", "chat"), key_hint("?", "help"), key_hint("q", "quit")]


@dataclass(frozen=True)
class PlayerSeat:
    """The seat that the terminal client plays, with its client and what else the command knows of it."""

    client: Client
    seat: Seat
    created: Created | None = None  # the creator's token, for a match that no player hosts
    invitation: str = ""  # the command by which a friend joins; none for a match that is played alone

    @property
    def hosted(self) -> Hosted | None:
        """What `start`, `kick` and the like take, if the player has the host's powers just now."""
        return self.seat.match if self.seat.hosting else self.created


class WaitingRoom(Screen[None]):
    """Lists the seats. `attempt` runs a request in the background and shows its error."""

    DEFAULT_CSS = """
    WaitingRoom #seats { height: auto; max-height: 45%; margin: 1 2 0 2; scrollbar-size-vertical: 1; }
    WaitingRoom #message { margin: 1 2; }
    WaitingRoom TurnLog { height: 1fr; margin: 0 2; scrollbar-size-vertical: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        ("up", "choose(-1)"),
        ("down", "choose(1)"),
        ("m", "move"),
        ("f", "fill"),
        ("k", "kick"),
        ("enter", "start"),
    ]

    def __init__(self, context: PlayerSeat, attempt: Callable[[Awaitable[object]], object]) -> None:
        super().__init__()
        self._attempt = attempt
        self._seat_context = context
        self._seat = context.seat
        self._chosen = context.seat.name or ""
        self._chat = ChatPrinter(context.seat)
        self._list, self._message, self._log = Static(), Static(id="message"), TurnLog()
        self._hints = Static(classes="bar")
        self._roster: Roster | None = None
        self._starts_at: float | None = None

    @property
    def _seats(self) -> dict[str, SeatInfo]:
        return self._roster.seats if self._roster else {}

    def compose(self) -> ComposeResult:
        yield Static(Text(printable(f"Match {self._seat.match}"), "bold"), classes="bar")
        yield NoticeBar(self._seat)
        yield VerticalScroll(self._list, id="seats", can_focus=False)
        yield self._message
        yield self._log
        yield self._hints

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
        self._message.update(self._start_message())
        seat_hints = SEAT_HINTS if self._seat.name and not self._seat.rated else []
        host_hints = HOST_HINTS if self._seat_context.hosted else []
        self._hints.update(WrappingRow(seat_hints + host_hints + COMMON_HINTS))
        self._chat.write_to(self._log)

    def action_choose(self, step: int) -> None:
        if self._chosen in (names := list(self._seats)):
            row = (names.index(self._chosen) + step) % len(names)
            self._chosen = names[row]
            self.query_one("#seats").scroll_to(y=row - 1, animate=False)
            self.redraw()

    def action_move(self) -> None:
        if self._seat.name not in (None, self._chosen):
            self._attempt(self._seat.move(self._chosen))

    def action_fill(self) -> None:
        """Change the chosen seat's AI pilot to the server's next one."""
        client, info = self._seat_context.client, self._seats.get(self._chosen)
        if (hosted := self._seat_context.hosted) and info:
            pilots = client.welcome.pilots
            following = pilots.index(info.pilot) + 1 if info.pilot in pilots else 0
            self._attempt(client.fill(hosted, self._chosen, pilots[following % len(pilots)]))

    def action_kick(self) -> None:
        if (hosted := self._seat_context.hosted) and self._chosen != self._seat.name:
            self._attempt(self._seat_context.client.kick(hosted, self._chosen))

    def action_start(self) -> None:
        if hosted := self._seat_context.hosted:
            self._attempt(self._seat_context.client.start(hosted))

    def _row(self, name: str, info: SeatInfo) -> Text:
        """Format a seat. The mark of a token's holder has its own column, which no name can reach."""
        place = f"{'>' if name == self._chosen else ' '} {name:10} {VERIFIED if info.verified else ' '}"
        if info.reserved:
            return Text(printable(f"{place} kept for its last player"), FAINT)
        if info.name is None:
            return Text(printable(f"{place} open ({info.pilot} if nobody takes it)"), FAINT)
        note = " (you)" if name == self._seat.name else "" if info.connected else " (away)"
        player = shown_name(info.name, info.verified)
        return Text(printable(f"{place} {player}{note}{' (host)' * info.host}"))

    def _start_message(self) -> Text:
        lines = [Text(_describe_terms(self._roster)), Text()] if self._roster else []
        if self._seat_context.invitation:
            lines += [
                Text("A friend joins with:"),
                Text(printable(self._seat_context.invitation), "bold"),
                Text(),
            ]
        if self._seat.rated:
            left = format_clock(max((self._starts_at or 0) - time.monotonic(), 0))
            looking = Text(f"Looking for a rival. If none comes in {left}, you meet the built-in pilot.")
            return Text("\n").join([*lines, looking])
        hosting = self._seat_context.hosted is not None
        if self._starts_at is not None:
            when = f"in {format_clock(max(self._starts_at - time.monotonic(), 0))}"
            if self._roster and self._roster.rematch:
                when = f"when the others are back, or without them {when}"
        else:
            when = "when you press enter" if hosting else "when the host starts it"
        full = "Every seat is taken. " if self._seat.waits_for_host else ""
        return Text("\n").join([*lines, Text(f"{full}The match begins {when}.")])


def _describe_terms(roster: Roster) -> str:
    """Say what the clock is, and that a rematch is not rated."""
    rematch = "A rematch, not rated. " if roster.rematch else ""
    if not roster.turn_seconds:
        return rematch + ("" if roster.turn_seconds is None else "No clock.")
    bank = f", with {format_clock(roster.bank_seconds)} in hand" if roster.bank_seconds else ""
    return f"{rematch}Clock: {format_clock(roster.turn_seconds)} a turn{bank}."
