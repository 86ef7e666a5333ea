"""The cockpit: the screen on which a player flies."""

import time
from contextlib import suppress
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Static

from furball import FurballError, Order, Preview, View
from furball.command import Kind
from furball.drawing.symbols import CAUTION, DANGER, FAINT, GOOD
from furball.protocol import Welcome
from furball.text import printable
from furball_clients.seat import Seat
from furball_clients.terminal.match_screen import COMMON_HINTS, MatchScreen
from furball_clients.terminal.notices import seconds_to_order, verdict
from furball_clients.terminal.order_draft import OrderDraft
from furball_clients.terminal.order_options import ORDER_OPTIONS, target_of
from furball_clients.terminal.order_text import bail_out_warning, flight_phrases, option_phrases, warnings
from furball_clients.terminal.radio import ADDRESSEE_KEY, COMMAND_KEYS, RadioRows
from furball_clients.terminal.widgets import Plot, TurnLog, key_hint, missed_turns

AUTO_SEND_SECONDS = 1.0
DOUBLE_PRESS_SECONDS = 0.45  # against AI pilots the next turn opens between the two presses
OUTDATED_PREVIEW_SECONDS = 0.4  # an earlier order's preview stays this long, so that it does not flicker
RISKS_UNKNOWN = "Waiting for the server: this order's risks are not known yet."
FLYING_HINTS = [
    key_hint("←→", "turn"),
    key_hint("↑↓", "speed"),
    key_hint("w s", "climb"),
    key_hint("enter", "send"),
]


class Cockpit(MatchScreen):
    """The match screen, with the keys and the rows for editing and sending an order."""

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
        *((option.key, f"edit('cycle', '{option.key}')") for option in ORDER_OPTIONS),
        *((key, f"command('{kind}')") for key, kind in COMMAND_KEYS.items()),
        (ADDRESSEE_KEY, "next_addressee"),
        ("r", "repeat"),
        ("i", "hint"),
        ("enter,space", "send"),
    ]

    def __init__(self, seat: Seat, extra_hints: list[Text], view: View, welcome: Welcome) -> None:
        super().__init__(seat, extra_hints)
        self._rules, self._difficulties = welcome.order_rules, welcome.difficulties
        self._radio = RadioRows(seat, view, welcome.obedient_pilots)
        self.draft = self._last_draft = OrderDraft.first(view)
        self._edited = False
        self._sent: Order | None = None
        self._sent_at = -DOUBLE_PRESS_SECONDS
        self._orders_in_flight = 0
        self._preview: Preview | None = None
        self._problem = ""
        self._previewing = False
        self._hints_taken = 0  # in this turn

    @property
    def _awaited(self) -> bool:
        return self.seat.name in self.draft.view.awaiting and self.seat.result is None

    def compose_footer(self) -> ComposeResult:
        yield Static(id="flight", classes="order")
        yield Static(id="status", classes="order")
        yield Static(id="options", classes="order")
        yield self._radio

    def on_mount(self) -> None:
        hint = ", and i for a hint" if self.seat.roster and self.seat.roster.hints else ""
        self.query_one(TurnLog).add_line(Text(f"{_describe_goal(self.draft.view)} Press ? for help{hint}."))

    def open_turn(self, view: View) -> None:
        messages = [self._missed_order_message(view), missed_turns(self.history, view)]
        if self._edited and self._sent not in (None, self.draft.order):
            messages.append("Your last change was not sent, so the order that you had sent was flown.")
        super().open_turn(view)
        for message in filter(None, messages):
            self.query_one(TurnLog).add_line(Text(message, CAUTION))
        self._last_draft, self.draft = self.draft, self.draft.next_turn(view)
        self._edited, self._preview, self._problem, self._hints_taken = False, None, "", 0
        self._sent = self.seat.pending if self._is_open(view) else None
        self._redraw_and_preview()

    def _is_open(self, view: View) -> bool:
        return self.seat.view is not None and self.seat.view.turn == view.turn

    def _missed_order_message(self, view: View) -> str | None:
        """Say if the turns before this view were flown without the player's order."""
        last = self.history[-1] if self.history else view
        info = self.seat.roster.seats.get(self.seat.name or "") if self.seat.roster else None
        first_missed = (info and info.first_missed_turn) or view.turn
        if first_missed < view.turn and (view.turn != last.turn + 1 or self._sent):
            return f"Time ran out, so an AI pilot flew for you from turn {first_missed} on."
        if view.turn > last.turn + 1:
            return f"Turns {last.turn} to {view.turn - 1} were flown while you were cut off."
        if view.turn > last.turn and self.seat.name in last.awaiting and self._sent is None:
            flown = (
                "you flew straight on: a fault" if self.seat.rated else "an AI pilot flew that turn for you"
            )
            return f"Time ran out, so {flown}."
        return None

    def tick(self) -> None:
        """Update the clock, and send an edited order just before the deadline, unless it is to bail out."""
        super().tick()
        left = seconds_to_order(self.seat) if self.seat.connected else None  # a restart gives more time
        if left is not None and left < AUTO_SEND_SECONDS and self._edited and not self.draft.order.bail_out:
            self.action_send()

    def action_edit(self, change: str, *arguments: object) -> None:
        """Call the draft's method named `change`, and ask for a new preview."""
        if self.seat.taken_over:
            self._take_back()
        if self._awaited:
            getattr(self.draft, change)(*arguments)
            self._edited = True
            self._redraw_and_preview()

    def action_repeat(self) -> None:
        self.action_edit("repeat", self._last_draft)

    def action_hint(self) -> None:
        if self._awaited:
            self._take_hint(self.draft.view)

    def action_command(self, kind: Kind) -> None:
        if self.seat.taken_over:
            self._take_back()
        self._radio.give(kind)

    def action_next_addressee(self) -> None:
        self._radio.next_addressee()

    def action_send(self) -> None:
        if self.seat.taken_over:
            self._take_back()
        is_double_press = not self._edited and time.monotonic() < self._sent_at + DOUBLE_PRESS_SECONDS
        if self._awaited and self._previewing and not self.seat.connected:
            self._preview, self._problem = None, f"Not sent. {RISKS_UNKNOWN}"
            self.redraw()
        elif self._awaited and not is_double_press:
            self._edited, self._sent_at = False, time.monotonic()
            self._orders_in_flight += 1
            self._send(self.draft.order, self.draft.view, self._sent)
            self._sent = self.draft.order
            self.redraw()

    def redraw(self) -> None:
        awaited, view = self._awaited, self.history[-1] if self.history else self.draft.view
        plans = self.seat.plans.values() if self._is_open(view) and not self.seat.result else ()
        path = self._preview.path if self._preview and awaited else ()
        self.query_one(Plot).show(view, path, [plan.path for plan in plans])
        self._radio.show(view, target_of(view, self.draft.order))
        again = key_hint("R", "next match" if self.seat.rated else "rematch")
        hints = FLYING_HINTS if awaited else [again] if self.seat.result else []
        if self.seat.next_difficulty in self._difficulties:
            hints = [
                *hints,
                key_hint("N", f"difficulty {self._difficulties.index(self.seat.next_difficulty) + 1}"),
            ]
        rows = {
            "#flight": flight_phrases(self.draft, self._preview) if awaited else [],
            "#status": self._status(),
            "#options": option_phrases(self.draft) if awaited else [],
            "#keys": hints + self.extra_hints + COMMON_HINTS,
        }
        for selector, phrases in rows.items():
            self.show_row(selector, phrases)

    def _redraw_and_preview(self) -> None:
        flies = not self.draft.view.me.engine_stalled
        self._previewing = self._awaited and (flies or self.draft.order.bail_out)
        if self._previewing:
            self._ask_preview(self.draft.order, self.draft.view)
        else:
            self.workers.cancel_group(self, "preview")
            self._preview, self._problem = None, ""
        self.redraw()

    def _drop_preview(self) -> None:
        if RISKS_UNKNOWN not in self._problem:
            self._preview, self._problem = None, RISKS_UNKNOWN
            self.redraw()

    @work(exclusive=True, group="preview")
    async def _ask_preview(self, order: Order, view: View) -> None:
        overdue = self.set_timer(OUTDATED_PREVIEW_SECONDS, self._drop_preview)
        try:
            preview, problem = await self.seat.preview(order), ""
        except FurballError as error:
            preview, problem = None, str(error)
        finally:
            overdue.stop()
        if view is self.draft.view:
            self._preview, self._problem, self._previewing = preview, problem, False
            self.redraw()

    @work(exclusive=True, group="hint")
    async def _take_hint(self, view: View) -> None:
        """Make the next of this turn's hints the order, and put its shot and its danger in the log."""
        log = self.query_one(TurnLog)
        if not self._hints_taken:
            log.add_line(Text("Looking for good orders…", FAINT))
        try:
            hints = await self.seat.hints()
        except FurballError as error:
            log.add_line(Text(printable(f"No hints: {error}."), CAUTION))
            return
        if hints and view is self.draft.view:
            hint = hints[place := self._hints_taken % len(hints)]
            self._hints_taken += 1
            words = f"Hint {place + 1} of {len(hints)}: {hint.description}. {hint.shot} {hint.danger}"
            log.add_line(Text(printable(words), GOOD))
            self.action_edit("adopt", hint.order)

    @work(exclusive=True, group="take back")
    async def _take_back(self) -> None:
        with suppress(FurballError):  # the notice stays, and the player can try again
            await self.seat.take_back()

    @work(group="send")
    async def _send(self, order: Order, view: View, sent_before: Order | None) -> None:
        try:
            if self.seat.rated:  # an illegal order would count as a fault
                await self.seat.preview(order)
            await self.seat.order(order, view.turn)
        except FurballError as error:
            if view is self.draft.view:
                self._sent, self._problem = sent_before, f"Not sent: {error}"
            if sent_before not in (None, order) and self.seat.view and self.seat.view.turn > view.turn:
                late = "Your last change was not confirmed in time: your earlier order may have been flown."
                self.query_one(TurnLog).add_line(Text(late, CAUTION))
        self._orders_in_flight -= 1
        self.redraw()

    def _status(self) -> list[Text]:
        """Return the status row: the result, a problem, whether the order is sent, or its warnings."""
        if result := self.seat.result:
            return verdict(result, self.draft.view)
        if not self._awaited:
            state = "lost" if self.draft.view.me.lost else "out of control"
            return [Text(f"Your aircraft is {state}, so it takes no order.", CAUTION), self._waiting()]
        order, problem = self.draft.order, [Text(self._problem, DANGER)] if self._problem else []
        if self._sent == order:
            sending = [Text("Sending…", CAUTION), *problem]
            return sending if self._orders_in_flight else [Text("Order sent.", GOOD), self._waiting()]
        changed = [Text("Your earlier order flies unless enter replaces it.", "bold")] if self._sent else []
        if problem or not self._preview:
            return changed + problem
        risks = warnings(self.draft.view, order, self._preview)
        return changed + ([bail_out_warning(self._preview, self._rules)] if order.bail_out else []) + risks

    def _waiting(self) -> Text:
        seats = self.seat.roster.seats if self.seat.roster else {}
        names = [
            it.name
            for seat, it in seats.items()
            if it.name and it.ordered is False and seat != self.seat.name
        ]
        return Text(printable(f"Waiting for {', '.join(names) or 'the others'}."), FAINT)


def _describe_goal(view: View) -> str:
    defenders = {name for name, team in view.teams.items() if team.has_objective}
    attack = "Destroy the enemy's objectives (◆)" if defenders - {view.team} else "Shoot the enemy down"
    guard = " Keep your own objectives (◆) alive." if view.team in defenders else ""
    return f"{attack}{', or hold the green zone' if view.zone else ''}.{guard}"
