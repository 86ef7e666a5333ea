"""Sentences about a whole match: why each team won or lost, and what to allow for."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from furball import Replay
from furball.debrief import DebriefTurn, Swing
from furball.narration import describe_event
from furball.result import is_cut_short

TELLING_EVENTS = ("lost", "blackout", "engine-stall", "engine-weakened")
MOST_EVENTS = 2
LEAST_CAUSE = 0.02  # a smaller part of a swing is not worth a sentence


def points(share: float) -> str:
    """Write a change of chance in percentage points, with its sign."""
    return f"{round(share * 100):+d}" if round(share * 100) else "0"


def summarize_team(replay: Replay, team: str, turns: Sequence[DebriefTurn], whole: Swing) -> str:
    """Say how a team's chance changed, and name the two parts that did most to move it that way."""
    first, last, result = turns[0].win_chance[team], turns[-1].win_chance[team], replay.result
    verdict = "drew" if result.winner is None else "won" if result.winner == team else "lost"
    sentences = [f"Team {team} {verdict}, from a chance of {first:.0%} at the start."]
    if replay.ending.forfeited or is_cut_short(result):
        how = "" if is_cut_short(result) else f" {verdict} by forfeit. It"
        sentences = [
            f"Team {team}{how} began with a chance of {first:.0%}, and had {last:.0%} when play stopped."
        ]
    sign = 1 if whole.total > 0 else -1
    causes: dict[str, Callable[[Swing], float]] = {
        "its own errors": lambda swing: swing.own_error,
        "the enemy's errors": lambda swing: swing.enemy_error,
        "the dice": lambda swing: swing.dice,
        "the guess (how the orders met)": lambda swing: swing.guess,
    }
    ranked = sorted(causes.items(), key=lambda cause: -sign * cause[1](whole))[:2]
    openings = (("Most of all", "points of that chance"), ("Next", "points"))
    for (lead, unit), (name, part) in zip(openings, ranked, strict=True):
        if sign * part(whole) < LEAST_CAUSE:
            break
        turn = max(turns[1:], key=lambda one: sign * part(one.swing[team]))
        size, most = (abs(round(100 * part(swing))) for swing in (whole, turn.swing[team]))
        sentence = (
            f"{lead}, {name} {'gained' if sign > 0 else 'cost'} it {size} {unit}, {most} in turn {turn.turn}"
        )
        happened = _what_happened(replay, turn.turn) if name == "the dice" else ""
        sentences.append(f"{sentence} ({happened})." if happened else f"{sentence}.")
    if sign * whole.reassessment > max(sign * ranked[0][1](whole), LEAST_CAUSE):
        size = abs(round(100 * whole.reassessment))
        sentences.append(f"But the largest part, {size} points, is only the estimate correcting itself.")
    return " ".join(sentences)


def _what_happened(replay: Replay, turn: int) -> str:
    """Return a turn's weightiest events in a few words, or else the damage that each unit took."""
    events = replay.view(turn).events
    telling = [event for kind in TELLING_EVENTS for event in events if event.kind == kind]
    damage = Counter[str | None]()
    for event in events:
        if event.kind == "damage":
            damage[event.target] += event.amount or 0
    told = [describe_event(event).rstrip(".") for event in telling]
    told += [f"{unit} takes {amount} damage" for unit, amount in damage.most_common()]
    return "; ".join(told[:MOST_EVENTS])


def match_notes(replay: Replay, graded_every: int) -> Iterator[str]:
    """Yield a sentence for each thing about this match that changes how its debrief reads."""
    if replay.ending.forfeited or is_cut_short(replay.result):
        yield "The match did not reach its end, so the last chances are those of the position."
    if replay.header.earlier_dice and (last := replay.header.earlier_dice[-1].last_turn):
        yield f"Up to turn {last}, this is the match that it was flown again from."
    if graded_every > 1:
        yield (
            f"The match is so long that orders were graded in only one turn of every {graded_every}. "
            "The other turns' errors count as reassessment."
        )
    if any(entry.commands for entry in replay.entries):
        yield "An order under a radio command is compared only with what the champion pilot does under it."
    for seat in replay.pilots:
        changes = [
            f"{entry.pilots[seat] or 'another'} from turn {entry.turn}"
            for entry in replay.entries[1:]
            if seat in entry.pilots
        ]
        if changes:
            yield f"{seat} changed pilots, and all their orders count: {', '.join(changes)}."
