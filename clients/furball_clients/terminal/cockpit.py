"""The screen on which a seat is flown."""

from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Grid, Horizontal
from textual.screen import Screen
from textual.widgets import Static

from furball import FurballError, Order, Preview, View
from furball.drawing import draw_heading
from furball.drawing.symbols import CAUTION, DANGER, FAINT, GOOD
from furball.narration import describe_result, printable
from furball_clients.seat import Seat
from furball_clients.terminal.draft import Draft
from furball_clients.terminal.options import OPTIONS
from furball_clients.terminal.order_text import flight_phrases, hint, option_phrases, warnings
from furball_clients.terminal.pages import Page
from furball_clients.terminal.widgets import Phrases, Radar, Sheet, TurnLog, missed_turns, turn_account

TICK_SECONDS = 0.25
HURRY_SECONDS = 10
LAST_CALL_SECONDS = 1.0
FLYING_HINTS = [hint("←→", "turn"), hint("↑↓", "speed"), hint("w s", "climb, dive"), hint("enter", "send")]
STANDING_HINTS = [hint("v", "log"), hint("?", "help"), hint("q", "quit")]


class Cockpit(Screen[None]):
    CSS_PATH = "cockpit.tcss"
    HORIZONTAL_BREAKPOINTS: ClassVar[list[tuple[int, str]]] = [(0, "-narrow"), (120, "-wide")]  # type: ignore[misc]
    BINDINGS: ClassVar[list[BindingType]] = [
        ("left", "edit('steer', -1)"),
        ("right", "edit('steer', 1)"),
        ("up", "edit('throttle', 5)"),
        ("down", "edit('throttle', -5)"),
        ("shift+up", "edit('throttle', 1)"),
        ("shift+down", "edit('throttle', -1)"),
        ("w", "edit('climb', 5)"),
        ("s", "edit('climb', -5)"),
        ("W", "edit('climb', 1)"),
        ("S", "edit('climb', -1)"),
        ("n", "edit('add_leg')"),
        ("x,backspace", "edit('drop_leg')"),
        ("tab", "edit('select_leg', 1)"),
        ("shift+tab", "edit('select_leg', -1)"),
        ("left_square_bracket", "edit('stretch', -1)"),
        ("right_square_bracket", "edit('stretch', 1)"),
        *((option.key, f"edit('cycle', '{option.key}')") for option in OPTIONS),
        ("r", "repeat"),
        ("enter,space", "send"),
        ("plus,equals_sign", "zoom(1)"),
        ("minus", "zoom(-1)"),
        ("0", "zoom(0)"),
        ("pageup", "page_contacts(-1)"),
        ("pagedown", "page_contacts(1)"),
        ("v", "full_log"),
    ]

    def __init__(self, seat: Seat, view: View) -> None:
        super().__init__()
        self._seat = seat
        self._history: list[View] = []
        self.draft = self._last_draft = Draft.first(view)
        self._touched = False
        self._sent: Order | None = None
        self._preview: Preview | None = None
        self._problem = ""

    @property
    def _awaited(self) -> bool:
        return self._seat.name in self.draft.view.awaiting and self._seat.result is None

    def compose(self) -> ComposeResult:
        with Horizontal(id="top", classes="bar"):
            yield Static(id="heading")
            yield Static(id="clock")
        yield Grid(Radar(), Sheet(), TurnLog())
        yield Static(id="flight", classes="order")
        yield Static(id="status", classes="order")
        yield Static(id="options", classes="order")
        yield Static(id="keys", classes="bar")

    def on_mount(self) -> None:
        self.set_interval(TICK_SECONDS, self.tick)
        self.query_one(TurnLog).add_line(Text(f"{_goal(self.draft.view)} Press ? for help."))

    def open_turn(self, view: View) -> None:
        log = self.query_one(TurnLog)
        log.add_turn(view)
        if self._history and self._seat.name in self._history[-1].awaiting and self._sent is None:
            log.add_line(Text("Time ran out, so an AI pilot flew that turn for you.", CAUTION))
        if missed := missed_turns(self._history, view):
            log.add_line(Text(missed, CAUTION))
        self._history.append(view)
        self._last_draft, self.draft = self.draft, self.draft.next_turn(view)
        self._touched, self._sent, self._preview, self._problem = False, None, None, ""
        self.query_one("#heading", Static).update(draw_heading(view))
        self.query_one(Sheet).show(view)
        self._redraw_and_preview()

    def tick(self) -> None:
        """Show the clock, and send an edited order rather than lose it to the deadline."""
        left = self._seat.seconds_left
        clock = Text() if left is None else Text(_clock(left), DANGER if left < HURRY_SECONDS else "bold")
        self.query_one("#clock", Static).update(clock)
        if left is not None and left < LAST_CALL_SECONDS and self._touched and not self.draft.order.bail_out:
            self.action_send()

    def action_edit(self, change: str, *arguments: object) -> None:
        if self._awaited:
            getattr(self.draft, change)(*arguments)
            self._touched = True
            self._redraw_and_preview()

    def action_repeat(self) -> None:
        self.action_edit("repeat", self._last_draft)

    def action_send(self) -> None:
        if self._awaited:
            self._touched = False
            self._send(self.draft.order, self.draft.view, self._sent)
            self._sent = self.draft.order
            self.redraw()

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

    def redraw(self) -> None:
        awaited = self._awaited
        self.query_one(Radar).show(self.draft.view, self._preview.path if self._preview and awaited else ())
        rows = {
            "#flight": flight_phrases(self.draft, self._preview) if awaited else [],
            "#status": self._status(),
            "#options": option_phrases(self.draft) if awaited else [],
            "#keys": (FLYING_HINTS if awaited else []) + STANDING_HINTS,
        }
        for selector, phrases in rows.items():
            self.query_one(selector, Static).update(Phrases(phrases))

    def _redraw_and_preview(self) -> None:
        self.redraw()
        if self._awaited and not self.draft.view.me.engine_stalled:
            self._ask_preview(self.draft.order, self.draft.view)

    @work(exclusive=True, group="preview")
    async def _ask_preview(self, order: Order, view: View) -> None:
        try:
            preview, problem = await self._seat.preview(order), ""
        except FurballError as error:
            preview, problem = None, str(error)
        if view is self.draft.view:
            self._preview, self._problem = preview, problem
            self.redraw()

    @work(group="send")
    async def _send(self, order: Order, view: View, standing: Order | None) -> None:
        try:
            await self._seat.order(order, view.turn)
        except FurballError as error:
            if view is self.draft.view:
                self._sent, self._problem = standing, f"Not sent: {error}"
                self.redraw()

    def _status(self) -> list[Text]:
        if result := self._seat.result:
            won = result.winner == self.draft.view.team
            verdict, colour = (
                ("VICTORY", GOOD) if won else ("DEFEAT", DANGER) if result.winner else ("DRAW", CAUTION)
            )
            return [Text(f" {verdict} ", f"reverse {colour}"), Text(describe_result(result) + ".", "bold")]
        if not self._awaited:
            state = "lost" if self.draft.view.me.lost else "out of control"
            return [Text(f"Your aircraft is {state}, so it takes no order.", CAUTION), self._waiting()]
        if self._problem:
            return [Text(self._problem, DANGER)]
        if self._sent == self.draft.order:
            return [Text("Order sent.", GOOD), self._waiting()]
        changed = [Text("Changed: enter replaces the order you sent.", "bold")] if self._sent else []
        return changed + (warnings(self.draft.view, self.draft.order, self._preview) if self._preview else [])

    def _waiting(self) -> Text:
        seats = self._seat.roster.seats if self._seat.roster else {}
        names = [
            it.name
            for seat, it in seats.items()
            if it.name and it.ordered is False and seat != self._seat.name
        ]
        return Text(printable(f"Waiting for {', '.join(names) or 'the others'}."), FAINT)


def _goal(view: View) -> str:
    keepers = {name for name, team in view.teams.items() if team.has_objective}
    attack = "Destroy the enemy's objectives (◆)" if keepers - {view.team} else "Shoot the enemy down"
    guard = " Keep your own objectives (◆) alive." if view.team in keepers else ""
    return f"{attack}{', or hold the green zone' if view.zone else ''}.{guard}"


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{minutes}:{rest:02}"
