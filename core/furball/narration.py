"""Events, rolls and results in plain words. Everything returned is safe to print on a terminal.

The sentences are in data/sentences.json, which the browser client reads too.
"""

import re
from collections.abc import Iterable
from importlib.resources import files

import msgspec
from msgspec.structs import replace

from furball.events import Event, Roll
from furball.result import Result, is_cut_short
from furball.text import printable
from furball.view import CommandView, View

__all__ = [
    "command_words",
    "deciding_rule",
    "describe_command",
    "describe_event",
    "describe_forecast",
    "describe_result",
    "describe_roll",
    "in_brief",
    "is_routine",
    "printable",
    "unable_words",
]

UNKNOWN_EVENT = "{unit}: {kind}"
PLACEHOLDER = re.compile(r"\{(\w+)(?::([^}]+))?\}")  # {amount}, or {amount:turn} for "3 turns"


class SentenceTable(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The contents of data/sentences.json."""

    events: dict[str, str]  # by "kind:detail", "kind:outcome", "kind:amount" or "kind", tried in that order
    hold_reasons: dict[str, str]  # what `{why}` becomes, by the detail of a held weapon's event
    forecasts: dict[str, str]  # by kind, the sentence for such an event in a preview
    commands: dict[str, str]  # by kind, what a leader says on the radio
    unable: dict[str, str]  # by `unable`, why a wingman cannot obey
    attacks: list[str]  # the kinds whose roll is made against an armour class
    routine: list[str]  # the kinds that a short log always leaves out
    reasons: dict[str, str]  # how a match was decided, by its result's reason
    deciding_rules: dict[str, str]  # by "reason:draw", "reason:objective" or "reason"


SENTENCES = msgspec.json.decode(
    files("furball").joinpath("data/sentences.json").read_bytes(), type=SentenceTable
)


def sentences_module() -> bytes:
    """Return the table as a JavaScript module, which the browser client imports as /sentences.js."""
    return b"export const SENTENCES = " + msgspec.json.encode(SENTENCES) + b";\n"


def is_routine(event: Event) -> bool:
    """Whether a short log leaves this event out."""
    if event.kind == "airframe-stress":
        return not event.amount
    if event.kind == "blackout-task":
        return _outcome(event) == "success"
    return event.kind in SENTENCES.routine


def in_brief(events: Iterable[Event]) -> list[Event]:
    """Shorten a turn's events: drop the routine ones, and merge neighbours that one sentence can tell."""
    kept: list[Event] = []
    for event in events:
        if is_routine(event):
            continue
        if kept and (merged := _merge(kept[-1], event)):
            kept[-1] = merged
        else:
            kept.append(event)
    return kept


def describe_event(event: Event, *, itemised: bool = False) -> str:
    """Describe an event in one sentence, followed by its roll. `itemised` names every modifier too."""
    keys = [*(f"{event.kind}:{case}" for case in (event.detail, _outcome(event), event.amount)), event.kind]
    template = next((SENTENCES.events[key] for key in keys if key in SENTENCES.events), UNKNOWN_EVENT)
    sentence = _fill_in(template, event)
    if event.roll:
        roll = describe_roll(event.roll, attack=event.kind in SENTENCES.attacks, itemised=itemised)
        sentence += f" ({roll})"
    return printable(sentence)


def describe_forecast(event: Event) -> str:
    """Describe one of a preview's `held_fire` events, as "No shot likely: red-1 is out of range"."""
    return printable(_fill_in(SENTENCES.forecasts.get(event.kind, UNKNOWN_EVENT), event))


def command_words(kind: str, target: str | None = None) -> str:
    """Return what a leader says on the radio, as "attack red-1"."""
    return printable(SENTENCES.commands.get(kind, kind).replace("{target}", target or "my target"))


def unable_words(unable: str) -> str:
    """Put a command's `unable` into words."""
    return printable(SENTENCES.unable.get(unable, unable))


def describe_command(wingman: str, command: CommandView) -> str:
    """Describe a command, as "blue-1 to blue-2: attack red-1 (unable: out of ammunition)"."""
    unable = f" (unable: {unable_words(command.unable)})" if command.unable else ""
    return printable(f"{command.leader} to {wingman}: {command_words(command.kind, command.target)}{unable}")


def describe_roll(roll: Roll, *, attack: bool = False, itemised: bool = False) -> str:
    """Describe a roll, as "14 + 6 against AC 15: hit" or "12 on 1d20, needs 10 or less: failure"."""
    bonus = roll.total - roll.value
    thrown = str(roll.value)
    if roll.modifiers:
        thrown += f" {'−' if bonus < 0 else '+'} {abs(bonus)}{_itemise(roll.modifiers, itemised)}"
    if attack:
        verdict = "hit" if roll.outcome == "success" else "miss"
        natural = f"natural {roll.value}, " if roll.value in (1, 20) else ""
        return f"{thrown} against AC {roll.at_least}{_itemise(roll.basis, itemised)}: {natural}{verdict}"
    clauses = [f"{thrown} on {roll.dice}"]
    if roll.at_least is not None:
        clauses.append(f"needs {roll.at_least} or more{_itemise(roll.basis, itemised)}")
    if roll.at_most is not None:
        clauses.append(f"needs {roll.at_most} or less{_itemise(roll.basis, itemised)}")
    if roll.difficulty:
        clauses.append(roll.difficulty + _itemise(roll.harder, itemised))
    if roll.second is not None:
        clauses.append(f"then {roll.second}")
    return ", ".join(clauses) + (f": {roll.outcome}" if roll.outcome else "")


def describe_result(result: Result) -> str:
    """Describe a result, as "Team blue wins by elimination after 12 turns"."""
    verdict = f"Team {result.winner} wins" if result.winner else "A draw"
    if is_cut_short(result):
        verdict = "Cut short"
    how = SENTENCES.reasons.get(result.reason, f"({result.reason})")
    sentence = f"{verdict} {how} after {_plural(result.turns, 'turn')}"
    if result.reason == "turn-limit" and result.scores:
        scores = result.scores
        if result.winner and any(
            scores[team] >= scores[result.winner] for team in scores.keys() - {result.winner}
        ):
            sentence += ", with its objective still standing"
        else:
            sentence += ": " + ", ".join(f"{team} {score}" for team, score in scores.items())
    return printable(sentence)


def deciding_rule(result: Result, view: View) -> str | None:
    """State the rule that decided a match, given its last view. None if no rule of the game did."""
    defenders = [name for name, team in view.teams.items() if team.has_objective and not team.out]
    case = "draw" if result.winner is None else "objective" if defenders == [result.winner] else ""
    rules = SENTENCES.deciding_rules
    return rules.get(f"{result.reason}:{case}") or rules.get(result.reason)


def _fill_in(template: str, event: Event) -> str:
    words = _placeholder_values(event)
    template = template.replace("{why}", SENTENCES.hold_reasons.get(event.detail or "", "{detail}"))
    return PLACEHOLDER.sub(
        lambda found: _plural(event.amount or 0, found[2]) if found[2] else str(words[found[1]]), template
    )


def _merge(first: Event, second: Event) -> Event | None:
    """Return one event that tells both, or None if there is none."""
    match first.kind, second.kind:
        case "airframe-stress", "airframe-stress" if first.unit == second.unit:
            return replace(first, amount=(first.amount or 0) + (second.amount or 0), roll=None)
        case "spotted", "spotted" if first.team == second.team:
            return replace(first, unit=f"{first.unit}, {second.unit}", roll=None)
        case "wound", "crew-killed" if (first.unit, first.crew_member) == (second.unit, second.crew_member):
            return replace(second, detail=first.detail)
    return None


def _outcome(event: Event) -> str | None:
    """Return "success", "failure" (for a catastrophe too), or None if the event has no such roll."""
    if event.roll is None or event.roll.outcome is None:
        return None
    return "success" if event.roll.outcome == "success" else "failure"


def _placeholder_values(event: Event) -> dict[str, object]:
    is_pilot = (event.crew_member or 1) == 1
    return {
        "kind": event.kind.replace("-", " "),
        "unit": event.unit or event.team or "Event",
        "target": event.target or "the enemy",
        "team": event.team,
        "missile": event.missile,
        "amount": event.amount or 0,
        "detail": event.detail or "",
        "member": "pilot" if is_pilot else f"crew member {event.crew_member}",
        "shooter": event.unit if is_pilot else f"{event.unit}'s gunner",
        "for_gunners": "" if is_pilot else " for the gunners",
    }


def _plural(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _itemise(parts: dict[str, int], itemised: bool) -> str:
    if not (itemised and parts):
        return ""
    return " [" + ", ".join(f"{name.replace('-', ' ')} {value:+}" for name, value in parts.items()) + "]"
