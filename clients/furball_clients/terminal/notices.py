"""What the terminal says of a match besides its turns: the clock, the connection, the seats and chat."""

from rich.text import Text

from furball import Result
from furball.drawing.symbols import CAUTION, DANGER, FAINT, GOOD
from furball.narration import describe_result
from furball.protocol import Said
from furball.text import printable
from furball_clients.seat import Seat

HURRY_SECONDS = 10
CHAT_STYLE = "cyan"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{minutes}:{rest:02}"


def seconds_to_order(seat: Seat) -> float | None:
    """The clock and the bank together."""
    return None if seat.seconds_left is None else seat.seconds_left + (seat.bank_seconds or 0)


def clock(seat: Seat) -> Text:
    left, in_all = seat.seconds_left, seconds_to_order(seat)
    if left is None or in_all is None:
        return Text()
    bank = "" if seat.bank_seconds is None else f" + {duration(seat.bank_seconds)}"
    return Text(duration(left) + bank, DANGER if in_all < HURRY_SECONDS else "bold")


def notices(seat: Seat) -> list[Text]:
    if not seat.connected:
        return [Text(" Reconnecting… ", f"reverse {DANGER}")]
    if seat.offer and seat.name and not seat.rated:
        return [Text(printable(f"{seat.offer.by} offers a rematch: press R."), GOOD)]
    if seat.roster is None or seat.result:
        return []
    lines = [Text(" Paused by the creator ", f"reverse {CAUTION}")] if seat.roster.paused else []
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
    audience = "" if said.to == "all" else f", to {said.to}"
    speaker = printable(f"{said.name} ({said.speaker or 'watching'}{audience}): ")
    return Text.assemble((speaker, f"bold {CHAT_STYLE}"), (printable(said.text), CHAT_STYLE))


def verdict(result: Result, team: str | None) -> list[Text]:
    won = result.winner == team
    word, colour = (
        ("DRAW", CAUTION) if not result.winner else ("VICTORY", GOOD) if won else ("DEFEAT", DANGER)
    )
    return [Text(f" {word} ", f"reverse {colour}"), Text(describe_result(result) + ".", "bold")]
