"""The cockpit's radio: the key for each command, and what each wingman has answered."""

from collections.abc import Collection

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.widgets import Static

from furball import FurballError, View
from furball.command import Kind
from furball.drawing.symbols import CAUTION, DANGER, FAINT, GOOD
from furball.narration import command_words, describe_command, unable_words
from furball.text import printable
from furball_clients.seat import Seat
from furball_clients.terminal.widgets import WrappingRow, key_hint

COMMAND_KEYS: dict[str, Kind] = {"1": "attack", "2": "cover", "3": "form-up", "4": "engage", "5": "break-off"}
ADDRESSEE_KEY = "6"


def wingmen_of(view: View) -> list[str]:
    """Return the seat's teammates that are still in the fight. A seat that is out of it has none."""
    flying = [seat for seat, one in view.aircraft.items() if one.team == view.team and not one.lost]
    return [seat for seat in flying if seat != view.seat] if view.seat in flying else []


class RadioRows(VerticalGroup):
    """Gives commands and shows the answers. It takes no room while there is nobody to command."""

    def __init__(self, seat: Seat, view: View, obedient_pilots: Collection[str]) -> None:
        super().__init__()
        self._seat = seat
        self._view = view
        self._obedient_pilots = obedient_pilots
        self._target: str | None = None
        self._addressee: str | None = None  # None is the whole team
        self._commands_in_flight = 0
        self._failure = ""
        self._answers, self._keys = Static(), Static()

    @property
    def _wingmen(self) -> list[str]:
        return [] if self._seat.result else wingmen_of(self._view)

    def compose(self) -> ComposeResult:
        yield self._answers
        yield self._keys

    def show(self, view: View, target: str | None) -> None:
        """Show a view's commands. `target` is what "attack" would name."""
        if view.turn != self._view.turn:
            self._failure = ""
        self._view, self._target = view, target
        if self._addressee not in self._wingmen:
            self._addressee = None
        self._redraw()

    def give(self, kind: Kind) -> None:
        """Give a command to the chosen wingman, or to the whole team."""
        if not self._wingmen:
            return
        if not self._seat.connected:
            self._failure = "there is no connection"
        elif kind == "attack" and self._target is None:
            self._failure = "no enemy is in sight yet"
        else:
            self._failure = ""
            self._commands_in_flight += 1
            self._send(kind, self._addressee, self._target if kind == "attack" else None)
        self._redraw()

    def next_addressee(self) -> None:
        """Choose the next wingman, and after the last one the whole team."""
        choices = [None, *self._wingmen]
        place = choices.index(self._addressee) if self._addressee in choices else 0
        self._addressee = choices[(place + 1) % len(choices)]
        self._redraw()

    @work
    async def _send(self, kind: Kind, to: str | None, target: str | None) -> None:
        try:
            await self._seat.command(kind, to, target)
        except FurballError as error:
            self._failure = str(error)
        self._commands_in_flight -= 1
        self._redraw()

    def _redraw(self) -> None:
        keys = [key_hint(key, command_words(kind, self._target)) for key, kind in COMMAND_KEYS.items()]
        if len(self._wingmen) > 1:
            keys.append(key_hint(ADDRESSEE_KEY, printable(f"to {self._addressee or 'team'}")))
        phrases = [Text("Sending…", CAUTION)] if self._commands_in_flight else self._answer_phrases()
        if self._failure:
            phrases.insert(0, Text(f"Not sent: {self._failure}.", DANGER))
        if command := self._view.me.command:
            phrases.insert(0, Text(f" {describe_command('you', command)} ", f"reverse {CAUTION}"))
        self.display, self._answers.display = bool(self._wingmen), bool(phrases)
        self._answers.update(WrappingRow(phrases))
        self._keys.update(WrappingRow(keys))

    def _answer_phrases(self) -> list[Text]:
        """Return the answers of the wingmen that have a command. Those who give the same share a phrase."""
        groups: dict[tuple[str, str], list[str]] = {}
        for wingman in self._wingmen:
            if answer := self._answer_of(wingman):
                groups.setdefault(answer, []).append(wingman)
        return [
            Text(printable(f"{', '.join(seats)}: {words}."), style)
            for (words, style), seats in groups.items()
        ]

    def _answer_of(self, wingman: str) -> tuple[str, str] | None:
        """Return a wingman's answer and its style. Only a pilot that is known to obey acknowledges."""
        if (command := self._view.aircraft[wingman].command) is None:
            return None
        info = self._seat.roster.seats[wingman] if self._seat.roster else None
        pilot = info.pilot if info and (info.name is None or info.taken_over) else None
        if pilot and pilot not in self._obedient_pilots:
            return "its pilot does not obey commands", CAUTION
        words = command_words(command.kind, command.target)
        if command.leader != self._view.seat:
            words += f" (from {command.leader})"
        if command.unable:
            return f"{words}, unable: {unable_words(command.unable)}", CAUTION
        return (f"{words}, acknowledged", GOOD) if pilot else (f"{words}, sent", FAINT)
