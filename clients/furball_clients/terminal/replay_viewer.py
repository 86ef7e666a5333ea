"""The terminal's replay viewer."""

from typing import ClassVar

from msgspec.structs import replace
from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid, VerticalScroll
from textual.widgets import Static

from furball import Replay, View
from furball.drawing.record_sheet import draw_standings
from furball.drawing.symbols import CAUTION
from furball.narration import describe_result
from furball.replay.text import describe_sketches, describe_turn
from furball.text import printable
from furball_clients.terminal.dialogs import TextPage
from furball_clients.terminal.widgets import Plot, RecordSheet, WrappingRow, key_hint, turn_summary

PLAY_SECONDS = 0.8
HINTS = [
    key_hint("←→", "turn"),
    key_hint("home end", "first, last"),
    key_hint("space", "play"),
    key_hint("t", "team"),
    key_hint("a", "aircraft"),
    key_hint("+-", "zoom"),
    key_hint("↑↓", "log"),
    key_hint("pgup pgdn", "units"),
    key_hint("v", "rolls"),
    key_hint("q", "quit"),
]


class ReplayViewer(App[None]):
    """Steps through a replay, as `team` saw it or with everything shown, starting after `turn`."""

    TITLE = "Furball"
    ENABLE_COMMAND_PALETTE = False
    CSS = """
    .bar { background: $panel; }
    #panels { height: 1fr; grid-size: 2 2; grid-columns: 1fr 38; grid-rows: 1fr 27%; }
    Plot { height: 100%; }
    RecordSheet { padding-left: 1; background: $surface; scrollbar-size-vertical: 1; }
    #log { column-span: 2; scrollbar-size-vertical: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        ("right", "step(1)"),
        ("left", "step(-1)"),
        ("home", "jump(False)"),
        ("end", "jump(True)"),
        ("space", "play"),
        ("t", "next_team"),
        ("a", "next_aircraft"),
        ("plus,equals_sign", "zoom(1)"),
        ("minus", "zoom(-1)"),
        ("0", "zoom(0)"),
        ("up", "scroll('#log', -1)"),
        ("down", "scroll('#log', 1)"),
        ("pageup", "scroll('RecordSheet', -8)"),
        ("pagedown", "scroll('RecordSheet', 8)"),
        ("v", "rolls"),
        ("q", "quit"),
        Binding("ctrl+c", "quit", priority=True),
    ]

    def __init__(self, replay: Replay, team: str | None = None, turn: int = 0) -> None:
        super().__init__()
        self._replay = replay
        self.team, self.turn = team, turn
        self.seat: str | None = None
        self.playing = False
        self._heading, self._summary = Static(classes="bar"), Static()
        self._plot, self._sheet = Plot(), RecordSheet()
        self._log_pane = VerticalScroll(self._summary, id="log", can_focus=False)

    @property
    def view(self) -> View:
        view = self._replay.view(self.turn, self.team)
        return replace(view, seat=self.seat) if self.seat in view.aircraft else view

    def compose(self) -> ComposeResult:
        yield self._heading
        yield Grid(self._plot, self._sheet, self._log_pane, id="panels")
        yield Static(WrappingRow(HINTS), classes="bar")

    def on_mount(self) -> None:
        self.set_interval(PLAY_SECONDS, self.tick)
        self._redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Disable the viewer's keys while a page of text is open."""
        return action == "quit" or not isinstance(self.screen, TextPage)

    def tick(self) -> None:
        if self.playing:
            self.playing = self.turn + 1 < self._replay.turns
            self._go_to(self.turn + 1)

    def action_step(self, turns: int) -> None:
        self.playing = False
        self._go_to(self.turn + turns)

    def action_jump(self, to_end: bool) -> None:
        self.action_step(self._replay.turns if to_end else -self.turn)

    def action_play(self) -> None:
        self.playing = not self.playing
        self._go_to(0 if self.turn == self._replay.turns else self.turn)

    def action_next_team(self) -> None:
        self.team, self.seat = _next_choice(self.team, self._replay.teams), None
        self._redraw()

    def action_next_aircraft(self) -> None:
        seats = [seat for seat, one in self.view.aircraft.items() if self.team in (None, one.team)]
        self.seat = _next_choice(self.seat, seats)
        self._redraw()

    def action_zoom(self, steps: int) -> None:
        self._plot.zoom(steps)

    def action_scroll(self, selector: str, lines: int) -> None:
        self.query_one(selector).scroll_relative(y=lines, animate=False)

    def action_rolls(self) -> None:
        self.playing = False
        self.push_screen(TextPage(self._turn_summary(self.view, in_full=True)))

    def _go_to(self, turn: int) -> None:
        self.turn = min(max(turn, 0), self._replay.turns)
        self._redraw()

    def _redraw(self) -> None:
        view = self.view
        self._heading.update(WrappingRow(self._heading_phrases(view)))
        self._plot.show(view)
        self._sheet.show(view)
        self._summary.update(self._turn_summary(view))
        self._log_pane.scroll_home(animate=False)

    def _turn_summary(self, view: View, *, in_full: bool = False) -> Text:
        commands = self._replay.commands(self.turn, self.team) if self.turn else {}
        sketched = map(Text, describe_sketches(self._replay, self.turn, self.team))
        return Text("\n").join([turn_summary(view, commands, in_full=in_full), *sketched])

    def _heading_phrases(self, view: View) -> list[Text]:
        phrases = [
            Text(printable(view.scenario), "bold"),
            Text(describe_turn(self._replay, self.turn) + (" ▶" if self.playing else "")),
            Text(printable(f"as {self.team} saw it") if self.team else "all sides"),
        ]
        if pilot := self._replay.pilots_in(self.turn).get(self.seat or ""):
            phrases.append(Text(printable(f"{self.seat} flown by {pilot}")))
        if view.zone:
            phrases.append(draw_standings(view))
        if view.reason:
            phrases.append(Text(f"{describe_result(self._replay.result)}.", f"bold {CAUTION}"))
        return phrases


def _next_choice(chosen: str | None, choices: list[str]) -> str | None:
    """Return the choice after `chosen`. None comes before the first and after the last."""
    ring = [None, *choices]
    return ring[(ring.index(chosen) + 1) % len(ring)] if chosen in ring else None
