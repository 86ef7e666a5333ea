"""What the terminal says about a match besides its turns: the clock, notices, chat and the result."""

from rich.text import Text
from textual.widgets import Static

from furball import Result, View
from furball.drawing.symbols import CAUTION, DANGER, FAINT, GOOD
from furball.narration import deciding_rule, describe_result
from furball.protocol import Said
from furball.text import printable
from furball_clients.names import VERIFIED, shown_name
from furball_clients.seat import Seat
from furball_clients.terminal.widgets import TurnLog, WrappingRow

TICK_SECONDS = 0.25
LOW_TIME_SECONDS = 10
CHAT_STYLE = "cyan"


def format_clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{minutes}:{rest:02}"


def seconds_to_order(seat: Seat) -> float | None:
    """Return the time left on the clock and in the bank together."""
    return None if seat.seconds_left is None else seat.seconds_left + (seat.bank_seconds or 0)


def clock(seat: Seat) -> Text:
    """Format the clock and the bank, in red when time is short."""
    left, in_all = seat.seconds_left, seconds_to_order(seat)
    if left is None or in_all is None:
        return Text()
    bank = "" if seat.bank_seconds is None else f" + {format_clock(seat.bank_seconds)}"
    return Text(format_clock(left) + bank, DANGER if in_all < LOW_TIME_SECONDS else "bold")


def notices(seat: Seat) -> list[Text]:
    """Return the notices that apply now: a reconnect, a pause, a takeover, faults and the like."""
    if not seat.connected:
        return [Text(" Reconnecting… ", f"reverse {DANGER}")]
    if seat.offer and seat.name and not seat.rated:
        return [Text(printable(f"{seat.offer.by} offers a rematch: press R."), GOOD)]
    if seat.offer and not seat.name:
        return [
            Text(printable(f"{seat.offer.by} offers a rematch: --match {seat.offer.sequel} --watch"), GOOD)
        ]
    if seat.roster is None or seat.result:
        return []
    lines = [Text(" Paused by the host ", f"reverse {CAUTION}")] if seat.roster.paused else []
    if seat.taken_over:
        lines.append(Text("An AI pilot has your seat. Any flying key takes it back.", CAUTION))
    others = [name for name, info in seat.roster.seats.items() if info.taken_over and name != seat.name]
    if others:
        lines.append(Text(printable(f"An AI pilot stands in for {', '.join(others)}."), CAUTION))
    if seat.rated:
        faults = [f"{info.name} {info.faults}" for info in seat.roster.seats.values() if info.faults]
        words = f"Faults: {', '.join(faults)}. Three forfeit." if faults else "A rated match."
        lines.append(Text(printable(words), CAUTION if faults else FAINT))
    if turns := seat.roster.reveal_after_turns:
        lines.append(Text(f"Watchers may see everything, {turns} turn{'s' * (turns > 1)} late.", CAUTION))
    return lines


def chat_line(said: Said) -> Text:
    """Format a line. The mark of a token's holder is in the first column, which no name can reach."""
    audience = "" if said.to == "all" else f", to {said.to}"
    speaker = printable(f"{shown_name(said.name, said.verified)} ({said.speaker or 'watching'}{audience}): ")
    mark = (VERIFIED, f"reverse {GOOD}") if said.verified else ("·", FAINT)
    return Text.assemble(mark, " ", (speaker, f"bold {CHAT_STYLE}"), (printable(said.text), CHAT_STYLE))


def verdict(result: Result, view: View) -> list[Text]:
    """Say whether the view's team won, how the match ended, and by what rule."""
    won = result.winner == view.team
    word, colour = (
        ("DRAW", CAUTION) if not result.winner else ("VICTORY", GOOD) if won else ("DEFEAT", DANGER)
    )
    phrases = [Text(f" {word} ", f"reverse {colour}"), Text(describe_result(result) + ".", "bold")]
    rule = deciding_rule(result, view)
    return [*phrases, Text(f"{rule}.")] if rule else phrases


class NoticeBar(Static):
    """Shows a seat's notices. It takes no room while there are none."""

    def __init__(self, seat: Seat) -> None:
        super().__init__()
        self._seat = seat
        self._shown: list[Text] = []
        self.display = False

    def on_mount(self) -> None:
        self.set_interval(TICK_SECONDS, self._tick)

    def _tick(self) -> None:
        if (lines := notices(self._seat)) != self._shown:
            self._shown, self.display = lines, bool(lines)
            self.update(WrappingRow(lines))


class ChatPrinter:
    """Copies new lines of chat to a log. It polls, since chat goes on after a seat's updates end."""

    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._lines_written = 0

    def write_to(self, log: TurnLog) -> None:
        for said in self._seat.chat[self._lines_written :]:
            log.add_line(chat_line(said))
        self._lines_written = len(self._seat.chat)
