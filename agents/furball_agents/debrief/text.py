"""A debrief and a rerun as plain text."""

from collections.abc import Iterator
from textwrap import wrap

from furball.debrief import AssessedOrder, Debrief, Grade, Swing
from furball.narration import describe_result
from furball.text import printable
from furball_agents.debrief.reasons import MAY_BE_NOISE, NOISE
from furball_agents.debrief.rerun import Rerun

WIDTH = 100
BAR_WIDTH = 20
PARTS = ("own error", "enemy error", "guess", "dice", "reassessment")
KEY = (
    "Errors are judged on what each side could see. The guess is how the secret orders happened to meet, "
    "and reassessment is the estimate correcting itself."
)


def describe_debrief(debrief: Debrief, seat: str | None = None) -> str:
    """Return the summaries, one team's chance turn by turn, and the key turns of one seat or of all.

    The team is the seat's, or else the first that has a seat and did not win.
    """
    seats = {seat: debrief.seats[seat]} if seat else debrief.seats
    teams = [one.team for one in seats.values()]
    team = next((name for name in teams if name != debrief.result.winner), teams[0])
    lines = [f"{describe_result(debrief.result)}.", ""]
    for name in [team] if seat else sorted(debrief.teams, key=lambda name: name != team):
        lines += [*_wrapped(debrief.teams[name].summary), ""]
    lines += [*_table(debrief, team), "", *_wrapped(KEY)]
    for name, one in seats.items():
        pilot = f" ({one.pilot})" if one.pilot else ""
        mean = f", {100 * one.error / one.orders:.1f} percentage points of error each" if one.orders else ""
        lines += ["", f"{name}{pilot}: {one.orders} order{'s' * (one.orders != 1)}{mean}."]
        for grade in one.key_turns:
            lines += ["", f"  Turn {grade.turn}: {_verdict(grade)}", *_wrapped(grade.reason, "    ")]
            lines += [*_order("Flown", grade.flown), *_order("Better", grade.better)]
    for note in debrief.notes:
        lines += ["", *_wrapped(note)]
    return "\n".join(map(printable, lines))


def describe_rerun(rerun: Rerun, seat: str, pilot: str) -> str:
    old, new = rerun
    gain = 100 * (new.flown.win_chance - old.flown.win_chance)
    verdict = f"an order that is {abs(gain):.1f} percentage points {'better' if gain > 0 else 'worse'}"
    if round(gain, 1) == 0:
        verdict = "the same order" if new.flown.order == old.flown.order else "another order that is as good"
    lines = [f"In turn {old.turn}, as {seat}, {pilot} gives {verdict}."]
    if 0 < round(abs(gain), 1) < 100 * NOISE:
        lines.append(MAY_BE_NOISE)
    for label, grade in (("Old", old), ("New", new)):
        lines += ["", f"  {label} order: {_verdict(grade)}", *_wrapped(grade.reason, "    ")]
        lines += _order(label, grade.flown)
    if best := old.better or new.better:
        lines += ["", "  The search's order:", *_order("Better", best)]
    return "\n".join(map(printable, lines))


def _table(debrief: Debrief, team: str) -> Iterator[str]:
    yield f"Team {team}'s chance after each turn, and what changed it, in percentage points:"
    yield f"turn chance {'':{BAR_WIDTH}}  " + "  ".join(PARTS)
    for turn in debrief.turns:
        chance = turn.win_chance[team]
        row = f"{turn.turn:>4} {chance:>6.0%} {'#' * round(chance * BAR_WIDTH):.<{BAR_WIDTH}}"
        yield row + (_parts(turn.swing[team]) if turn.swing else "")
    yield f"{'all':>4} {'':>6} {'':{BAR_WIDTH}}{_parts(debrief.teams[team].swing)}"


def _parts(swing: Swing) -> str:
    shares = (swing.own_error, swing.enemy_error, swing.guess, swing.dice, swing.reassessment)
    return "".join(
        f"{_signed_points(share):>{len(name) + 2}}" for name, share in zip(PARTS, shares, strict=True)
    )


def _signed_points(share: float) -> str:
    return f"{round(share * 100):+d}" if round(share * 100) else "0"


def _verdict(grade: Grade) -> str:
    kind = "slight error" if grade.severity == "slight" else grade.severity
    return f"{kind}, {100 * grade.error:.1f} percentage points" if grade.error else "no error"


def _order(label: str, order: AssessedOrder | None) -> list[str]:
    if order is None:
        return []
    heading = f"    {label + ':':<8}{order.description} (chance of winning {order.win_chance:.0%})"
    return [heading, *_wrapped(f"{order.shot} {order.danger}", " " * 12)]


def _wrapped(text: str, indent: str = "") -> list[str]:
    return wrap(
        printable(text), WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
