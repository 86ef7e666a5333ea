"""Sentences about a whole match: why each team won or lost, and what to allow for."""

from collections import Counter
from collections.abc import Iterator, Sequence

from furball import Replay
from furball.debrief import DebriefTurn, Swing
from furball.narration import SENTENCES, describe_event
from furball.result import is_cut_short

TELLING_EVENTS = ("lost", "blackout", "engine-stall", "engine-weakened")
MOST_EVENTS = 2
LEAST_CAUSE = 0.02  # a smaller part of a swing is not worth a sentence


def summarize_team(replay: Replay, team: str, turns: Sequence[DebriefTurn], whole: Swing) -> str:
    """Say how a team's match ended, in which turn its chance moved that way most, and why."""
    result, chances = replay.result, [turn.win_chance[team] for turn in turns]
    verdict = "drew" if result.winner is None else "won" if result.winner == team else "lost"
    ending = f"Team {team} {verdict} {SENTENCES.reasons.get(result.reason, '')}".rstrip()
    if is_cut_short(result):
        ending = f"Team {team}'s match was cut short"
    course = f"Its chance of winning began at {chances[0]:.0%}"
    if _stopped_early(replay):
        course += f", and was {chances[-1]:.0%} when play stopped"
    elif turn := largest_lasting_change(chances):
        moved = "rose" if chances[turn] > chances[turn - 1] else "fell"
        course += f", and in turn {turn} {moved} for good from {chances[turn - 1]:.0%} to {chances[turn]:.0%}"
        if happened := _what_happened(replay, turn):
            course += f" ({happened})"
    return " ".join([f"{ending}.", f"{course}.", describe_causes(whole)])


def largest_lasting_change(chances: Sequence[float]) -> int | None:
    """Return the turn that moved a chance furthest toward its end, of those that no later turn undid."""
    sign = 1 if chances[-1] > chances[0] else -1
    changes = {
        turn: sign * (chances[turn] - chances[turn - 1])
        for turn in range(1, len(chances))
        if all(sign * (later - chances[turn - 1]) > 0 for later in chances[turn:])
    }
    return max(
        (turn for turn in changes if changes[turn] >= LEAST_CAUSE), key=changes.__getitem__, default=None
    )


def describe_causes(whole: Swing) -> str:
    """Say what flying and luck did to a team's chance, beginning with the one that did more for its result.

    Flying is one side's errors less the other's. A side that erred less did not lose by its errors.
    """
    sign = 1 if whole.total > 0 else -1
    flying = "Its errors outweighed the enemy's, which"
    if not whole.enemy_error:
        flying = "Its errors"
    elif not whole.own_error:
        flying = "The enemy's errors"
    elif whole.flying > 0:
        flying = "The enemy's errors outweighed its own, which"
    mostly_dice = abs(whole.dice) >= abs(whole.guess)
    source = "the dice" if mostly_dice else "the guess at the enemy's orders"
    parts = [(whole.flying, flying, "Flying"), (whole.luck, f"Luck, mostly {source},", "Luck")]
    sentences = [
        f"{subject} {'gained' if share > 0 else 'cost'} it {_points(share)}."
        if abs(share) >= LEAST_CAUSE
        else f"{name} made little difference."
        for share, subject, name in sorted(parts, key=lambda part: -sign * part[0])
    ]
    if sign * whole.reassessment > max(sign * whole.flying, sign * whole.luck, LEAST_CAUSE):
        outlook, size = "better" if sign > 0 else "worse", _points(whole.reassessment)
        sentences.append(
            f"Neither is the main cause: its positions turned out {outlook} than estimated, by {size}."
        )
    return " ".join(sentences).replace("points", "percentage points", 1)  # the game has other points


def _points(share: float) -> str:
    return f"{abs(round(share * 100))} points"


def _stopped_early(replay: Replay) -> bool:
    return bool(replay.ending.forfeited) or is_cut_short(replay.result)


def _what_happened(replay: Replay, turn: int) -> str:
    """Return a turn's weightiest events in a few words, and then the damage that other units took."""
    events = replay.view(turn).events
    telling = [event for kind in TELLING_EVENTS for event in events if event.kind == kind]
    damage = Counter[str | None]()
    for event in events:
        if event.kind == "damage" and all(event.target != other.unit for other in telling):
            damage[event.target] += event.amount or 0
    told = [describe_event(event).rstrip(".") for event in telling]
    told += [f"{unit} takes {amount} damage" for unit, amount in damage.most_common()]
    return "; ".join(told[:MOST_EVENTS])


def match_notes(replay: Replay, graded_every: int) -> Iterator[str]:
    """Yield a sentence for each thing about this match that changes how its debrief reads."""
    if _stopped_early(replay):
        yield "The match did not reach its end, so the last chances are those of the position."
    if len({aircraft.team for aircraft in replay.view(0).aircraft.values()}) == 1:
        yield (
            "Only one team flies, so no enemy's errors offset its own, and their sum overstates them. "
            "Go by the marked turns' shots and dangers."
        )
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
