"""Screens that open over another: the help, the full log, the chat line and the question on leaving."""

from typing import ClassVar, Literal

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from furball.protocol.requests import MAX_CHAT_CHARACTERS
from furball_clients.terminal.widgets import KEY_STYLE, WrappingRow, key_hint

INTRODUCTION = """\
Everyone orders five seconds of flight in secret; then all fly at once. Shoot
the enemy down, or lead by 10 points: the team with most aircraft in the green
ring, within its levels, scores one each turn. Guns fire by themselves when an
enemy is in their arc: for fixed guns dead ahead, and at your level unless you
are climbing or diving toward it. Fast, tight turns black your pilot out."""

KEYS = {
    "Flying: the yellow line is your order. A point is 10 m, a level or a 30° step": {
        "← →": "turn 30°, up to 180° a turn",
        "↑ ↓": "5 points faster or slower; with shift, 1",
        "w s": "climb or dive 5 levels; with shift, 1",
        "enter": "send the order; you can send another until the turn is flown",
        "r x": "repeat last turn's flight; drop this leg, or straighten out",
        "n tab [ ]": "add a leg; choose one; make it shorter or longer",
        "i": "take a hint as your order; again for the next. Only against AI",
    },
    "Fighting: each key steps through its choices, and shows only if it is of use": {
        "b o": "bursts to allow; range to hold fire for (closer hits more often)",
        "t a": "preferred target; aim at the engine or crew, at −6 to hit",
        "d f": "fly defensively: +4 AC, but no attacks or zone points; drop a flare",
        "l g": "launch a missile; strafe a ground unit",
        "m e": "push for extra points, on a piloting roll; bail out, from level 10 up",
    },
    "The radio, if you have a teammate: command before you send; it stands": {
        "1": "attack my target: the one that your order names, or else the nearest",
        "2 3 4 5": "cover me; form up; engage freely; break off",
        "6": "choose one wingman, or the whole team",
    },
    "Looking": {
        "+ - 0": "zoom in, zoom out, fit everything",
        "v": "the full log, with every roll and modifier",
        "pgup pgdn": "scroll the contacts",
    },
    "With others": {
        "c C": "chat to everyone; to your team",
        "p": "pause or go on, if you are the host",
        "R N": "at the end, a rematch or the next rated match; the next difficulty",
        "q": "leave the match",
    },
}

LEGEND = """\
North is up. An arrow is an aircraft, with its level beside it and last turn's
path in dots. * is a missile, ■ a ground unit, ◆ an objective and × a wreck.
A line in your team's colour is the path that an AI wingman plans to fly.
Contacts show the clock bearing (12h is ahead, 3h to your right), the distance
over the ground and the levels above you. Gun range counts the height too.
The edge goes to the pilot who out-flew a nearby enemy: +4 to hit it next turn.
AC is armour class: a shot hits if a d20 and its bonuses reach it."""


def help_text() -> Text:
    lines = [Text(INTRODUCTION)]
    for heading, keys in KEYS.items():
        lines.append(Text(heading, "bold underline"))
        lines += [Text.assemble((f"{key:10}", KEY_STYLE), words) for key, words in keys.items()]
    return Text("\n").join([*lines, Text(), Text(LEGEND)])


class TextPage(ModalScreen[None]):
    """A page of text that scrolls."""

    BINDINGS: ClassVar[list[BindingType]] = [("escape,q,enter,question_mark,v", "dismiss")]
    DEFAULT_CSS = (
        "TextPage { background: $background; } TextPage > VerticalScroll { scrollbar-size-vertical: 1; }"
    )

    def __init__(self, text: Text, *, from_end: bool = False) -> None:
        super().__init__()
        self._text = text
        self._from_end = from_end

    def compose(self) -> ComposeResult:
        yield VerticalScroll(Static(self._text))
        yield Static(WrappingRow([key_hint("↑↓", "scroll"), key_hint("esc", "back")]), classes="bar")

    def on_mount(self) -> None:
        if self._from_end:
            self.query_one(VerticalScroll).scroll_end(animate=False)


class LeaveDialog(ModalScreen[str]):
    """Asks whether to leave. Its result is "quit", "give up" or ""."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("y,q", "dismiss('quit')"),
        ("g", "dismiss('give up')"),
        ("n,escape", "dismiss('')"),
    ]
    DEFAULT_CSS = """
    LeaveDialog { align: center middle; }
    LeaveDialog > Static { width: auto; padding: 1 3; background: $panel; }
    """

    def __init__(self, *, can_return: bool, rated: bool = False) -> None:
        super().__init__()
        self._can_return = can_return
        self._rated = rated

    def compose(self) -> ComposeResult:
        returning = [
            key_hint("y", "for now: the same command brings you back"),
            key_hint("g", "give the seat up"),
        ]
        if self._rated:
            returning = [key_hint("y", "for now: your clock runs on"), key_hint("g", "forfeit")]
        choices = returning if self._can_return else [key_hint("y", "leave")]
        yield Static(Text("\n").join([Text("Leave the match?\n"), *choices, key_hint("n", "stay")]))


class ChatInput(ModalScreen[str]):
    """A line for typing chat. Its result is the text, or "" if it is cancelled."""

    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss('')")]
    DEFAULT_CSS = "ChatInput { align-vertical: bottom; background: transparent; }"

    def __init__(self, to: Literal["all", "team"], text: str = "") -> None:
        super().__init__()
        self.to = to
        self._input = Input(
            text,
            placeholder=f"Say to {to}: enter sends, esc cancels",
            max_length=MAX_CHAT_CHARACTERS,
            select_on_focus=False,
            compact=True,
        )

    def compose(self) -> ComposeResult:
        yield self._input

    def copy(self) -> "ChatInput":
        return ChatInput(self.to, self._input.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip())
