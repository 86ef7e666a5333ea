"""Widgets and text that show a view, whether it is live or from a replay."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import takewhile

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from furball import Event, View, Waypoint
from furball.drawing import draw_contacts, draw_radar, draw_sheet
from furball.drawing.symbols import DANGER, FAINT, GOOD
from furball.narration import describe_command, describe_event, in_brief
from furball.text import printable
from furball.view import CommandView

ZOOM_RANGE = range(-3, 7)
KEY_STYLE = "bold #ffaf00"
RADIO_STYLE = "#d7af5f"
PHRASE_GAP = "  "


class Plot(Widget):
    """The match from above, drawn in braille, with the path of the order being edited and the plans."""

    def __init__(self) -> None:
        super().__init__()
        self._view: View | None = None
        self._path: Sequence[Waypoint] = ()
        self._plans: Sequence[Sequence[Waypoint]] = ()
        self._zoom = 0

    def show(
        self, view: View, path: Sequence[Waypoint] = (), plans: Sequence[Sequence[Waypoint]] = ()
    ) -> None:
        self._view, self._path, self._plans = view, path, plans
        self.refresh()

    def zoom(self, steps: int) -> None:
        """Zoom in or out. 0 steps goes back to fitting everything."""
        if self._zoom + steps in ZOOM_RANGE:
            self._zoom = self._zoom + steps if steps else 0
        self.refresh()

    def render(self) -> Text:
        if self._view is None:
            return Text()
        return draw_radar(
            self._view, self.size.width, self.size.height, path=self._path, plans=self._plans, zoom=self._zoom
        )


class RecordSheet(VerticalScroll, can_focus=False):
    """The seat's record sheet above its contacts."""

    def compose(self) -> ComposeResult:
        yield Static()

    def show(self, view: View) -> None:
        parts = [draw_sheet(view, view.seat)] if view.seat else []
        self.query_one(Static).update(Text("\n").join([*parts, draw_contacts(view)]))


class TurnLog(VerticalScroll, can_focus=False):
    """What happened in each turn, the newest last."""

    def on_mount(self) -> None:
        self.anchor()

    def add_turn(self, view: View) -> None:
        if view.events:
            self.add_line(turn_summary(view))

    def add_line(self, text: Text, *, shown: bool = True) -> Static:
        line = Static(text)
        line.display = shown
        self.mount(line)
        self.anchor()
        return line


class WrappingRow:
    """A row of phrases that wraps between them, never inside one."""

    def __init__(self, phrases: Sequence[Text]) -> None:
        self._phrases = phrases

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        line = Text()
        for phrase in self._phrases:
            if line and line.cell_len + len(PHRASE_GAP) + phrase.cell_len > options.max_width:
                yield line
                line = Text()
            line = Text.assemble(line, PHRASE_GAP if line else "", phrase)
        yield line


def key_hint(key: str, words: str, style: str = "") -> Text:
    """Format a key and what it does."""
    return Text.assemble((key, KEY_STYLE), " ", (words, style))


def command_line(wingman: str, command: CommandView) -> Text:
    return Text(describe_command(wingman, command), RADIO_STYLE)


def turn_summary(
    view: View, commands: Mapping[str, CommandView] | None = None, *, in_full: bool = False
) -> Text:
    """Describe the turn that led to `view`, starting with the `commands` given in it.

    In full it has the routine rolls too, and every modifier.
    """
    events = (
        view.events if in_full else in_brief(e for e in view.events if not _is_minor_event_of_others(view, e))
    )
    lines = [Text(describe_event(event, itemised=in_full), _style(view, event)) for event in events]
    for line in lines:
        line.highlight_regex(r" \(\d.*\)$", f"not bold {FAINT}")
    lines[:0] = [command_line(wingman, command) for wingman, command in (commands or {}).items()]
    if total := _damage_total(view):
        lines.append(total)
    heading = Text(f"Turn {view.turn - 1}: " if view.turn > 1 else "At the start: ", "bold")
    return Text.assemble(heading, Text("\n").join(lines) or Text("nothing to report", FAINT))


def missed_turns(history: Sequence[View], view: View) -> str | None:
    """Say which turns just passed without an order from this seat, since they can go by too fast to see."""
    missed = list(takewhile(lambda past: past.seat not in past.awaiting, reversed(history)))
    if not missed or view.seat not in view.awaiting:
        return None
    first, last = missed[-1], missed[0]
    turns = f"turn {last.turn}" if first is last else f"turns {first.turn} to {last.turn}"
    state = "blacked out" if first.me.blackout_turns else "out of control"
    return f"You were {state} for {turns}. Press v to see what happened."


def _is_minor_event_of_others(view: View, event: Event) -> bool:
    """Whether it is another aircraft's miss, edge or maneuver roll, which would bury this seat's events."""
    missed = event.target is not None and event.roll is not None and event.roll.outcome == "failure"
    jockeying = event.kind in ("edge", "maneuver-points")
    return (missed or jockeying) and view.seat not in (None, event.unit, event.target)


def _damage_total(view: View) -> Text | None:
    """Total the turn's damage in one line, for a log that is too short to show every event."""
    lost_hp: Counter[str] = Counter()
    for event in view.events:
        victim = {"damage": event.target, "airframe-stress": event.unit}.get(event.kind)
        if victim and event.amount:
            lost_hp[victim] += event.amount
    losses = ", ".join(f"{'you' if unit == view.seat else unit} {hp} hp" for unit, hp in lost_hp.items())
    return Text(printable(f"Turn {view.turn - 1} cost {losses}"), "bold") if losses else None


def _style(view: View, event: Event) -> str:
    """Colour an event red if it harms this team, and green if it harms another."""
    victim = {"damage": event.target, "lost": event.unit, "blackout": event.unit, "stall": event.unit}
    unit = (view.aircraft | view.ground).get(victim.get(event.kind) or "")
    if unit is None:
        return ""
    return DANGER if unit.team == view.team else f"bold {GOOD}"
