"""The screen on which a seat is flown."""

from contextlib import suppress
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Static

from furball import FurballError, Order, Preview, View
from furball.drawing.symbols import CAUTION, DANGER, FAINT, GOOD
from furball.text import printable
from furball_clients.seat import Seat
from furball_clients.terminal.draft import Draft
from furball_clients.terminal.notices import seconds_to_order, verdict
from furball_clients.terminal.options import OPTIONS
from furball_clients.terminal.order_text import flight_phrases, hint, option_phrases, warnings
from furball_clients.terminal.theatre import STANDING_HINTS, Theatre
from furball_clients.terminal.widgets import Radar, TurnLog, missed_turns

LAST_CALL_SECONDS = 1.0
FLYING_HINTS = [hint("←→", "turn"), hint("↑↓", "speed"), hint("w s", "climb"), hint("enter", "send")]


class Cockpit(Theatre):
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
    ]

    def __init__(self, seat: Seat, extra_hints: list[Text], view: View) -> None:
        super().__init__(seat, extra_hints)
        self.draft = self._last_draft = Draft.first(view)
        self._touched = False
        self._sent: Order | None = None
        self._orders_on_their_way = 0
        self._preview: Preview | None = None
        self._problem = ""

    @property
    def _awaited(self) -> bool:
        return self._seat.name in self.draft.view.awaiting and self._seat.result is None

    def compose_foot(self) -> ComposeResult:
        yield Static(id="flight", classes="order")
        yield Static(id="status", classes="order")
        yield Static(id="options", classes="order")

    def on_mount(self) -> None:
        self.query_one(TurnLog).add_line(Text(f"{_goal(self.draft.view)} Press ? for help."))

    def open_turn(self, view: View) -> None:
        remarks = [self._stand_in_remark(view), missed_turns(self._history, view)]
        super().open_turn(view)
        for remark in filter(None, remarks):
            self.query_one(TurnLog).add_line(Text(remark, CAUTION))
        self._last_draft, self.draft = self.draft, self.draft.next_turn(view)
        self._touched, self._preview, self._problem = False, None, ""
        self._sent = self._seat.pending if view is self._seat.view else None
        self._redraw_and_preview()

    def _stand_in_remark(self, view: View) -> str | None:
        last = self._history[-1] if self._history else view
        if view.turn > last.turn + 1:
            return f"Turns {last.turn} to {view.turn - 1} were flown while you were cut off."
        if view.turn > last.turn and self._seat.name in last.awaiting and self._sent is None:
            flown = (
                "you flew straight on: a fault" if self._seat.rated else "an AI pilot flew that turn for you"
            )
            return f"Time ran out, so {flown}."
        return None

    def tick(self) -> None:
        """Send an edited order rather than lose it to the deadline."""
        super().tick()
        left = seconds_to_order(self._seat)
        if left is not None and left < LAST_CALL_SECONDS and self._touched and not self.draft.order.bail_out:
            self.action_send()

    def action_edit(self, change: str, *arguments: object) -> None:
        if self._seat.taken_over:
            self._take_back()
        if self._awaited:
            getattr(self.draft, change)(*arguments)
            self._touched = True
            self._redraw_and_preview()

    def action_repeat(self) -> None:
        self.action_edit("repeat", self._last_draft)

    def action_send(self) -> None:
        if self._seat.taken_over:
            self._take_back()
        if self._awaited:
            self._touched = False
            self._orders_on_their_way += 1
            self._send(self.draft.order, self.draft.view, self._sent)
            self._sent = self.draft.order
            self.redraw()

    def redraw(self) -> None:
        awaited = self._awaited
        self.query_one(Radar).show(self.draft.view, self._preview.path if self._preview and awaited else ())
        again = hint("R", "next match" if self._seat.rated else "rematch")
        hints = FLYING_HINTS if awaited else [again] if self._seat.result else []
        rows = {
            "#flight": flight_phrases(self.draft, self._preview) if awaited else [],
            "#status": self._status(),
            "#options": option_phrases(self.draft) if awaited else [],
            "#keys": hints + self._extra_hints + STANDING_HINTS,
        }
        for selector, phrases in rows.items():
            self._show(selector, phrases)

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

    @work(exclusive=True, group="take back")
    async def _take_back(self) -> None:
        with suppress(FurballError):  # the banner goes on saying so
            await self._seat.take_back()

    @work(group="send")
    async def _send(self, order: Order, view: View, standing: Order | None) -> None:
        try:
            if self._seat.rated:  # where a refused order would be a fault
                await self._seat.preview(order)
            await self._seat.order(order, view.turn)
        except FurballError as error:
            if view is self.draft.view:
                self._sent, self._problem = standing, f"Not sent: {error}"
        self._orders_on_their_way -= 1
        self.redraw()

    def _status(self) -> list[Text]:
        if result := self._seat.result:
            return verdict(result, self.draft.view.team)
        if not self._awaited:
            state = "lost" if self.draft.view.me.lost else "out of control"
            return [Text(f"Your aircraft is {state}, so it takes no order.", CAUTION), self._waiting()]
        if self._problem:
            return [Text(self._problem, DANGER)]
        if self._orders_on_their_way:
            return [Text("Sending…", CAUTION)]
        if self._sent == self.draft.order:
            return [Text("Order sent.", GOOD), self._waiting()]
        changed = [Text("You have sent another order; enter replaces it.", "bold")] if self._sent else []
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
