"""Events, rolls and results in plain words. Everything returned is safe to print on a terminal."""

from collections.abc import Iterable

from msgspec.structs import replace

from furball.events import Event, Roll
from furball.result import Result, is_cut_short
from furball.text import printable

__all__ = ["describe_event", "describe_result", "describe_roll", "in_brief", "is_routine", "printable"]

# Keyed by kind, or by "kind:detail" or "kind:outcome" where those change the sentence.
_SENTENCES = {
    "maneuver-points": "{unit} tries for {maneuver_points}",
    "stall": "{unit} stalls",
    "flare": "{unit} drops a flare",
    "evasion:success": "{target} shakes off missile {missile}",
    "evasion": "{target} cannot shake off missile {missile}",
    "initiative": "{unit} rolls for initiative",
    "flight": "{unit} flies at speed {amount}",
    "flight:stalled": "{unit} drops, stalled",
    "flight:blacked-out": "{unit} flies on with its pilot blacked out",
    "flight:falling": "{unit} falls",
    "missile-flight": "Missile {missile} chases {target}",
    "crash": "{unit} flies into the ground",
    "revealed": "{unit} is now seen by every team",
    "revealed:attack": "{unit} gives itself away by attacking",
    "revealed:zone": "{unit} is seen in the zone",
    "burst": "{shooter} fires at {target} from {amount} m",
    "burst:engine": "{shooter} fires at {target}'s engine from {amount} m",
    "burst:crew": "{shooter} fires at {target}'s crew from {amount} m",
    "ground-fire": "{unit} fires up at {target} from {amount} m",
    "strafe": "{unit} strafes a strip of {amount} feet around {target}",
    "strafe-attack": "{unit} rakes {target}",
    "missile-launch": "{unit} launches {detail} missile {missile} at {target}",
    "missile-hit": "Missile {missile} from {unit} hits {target}",
    "missile-spent": "Missile {missile} runs out of fuel short of {target}",
    "critical": "Critical hit on {unit}'s {detail}",
    "damage": "{target} takes {amount} damage",
    "damage:engine": "{target} takes {amount} damage, doubled for the engine",
    "damage:crew": "{target} takes {amount} damage, as do the crew who are hit",
    "engine-check:success": "{unit}'s engine holds",
    "engine-check": "{unit}'s engine is damaged",
    "engine-weakened": "{unit} is down to {amount}/4 of its top speed",
    "engine-stall": "{unit}'s engine stops",
    "crew-hit": "The fire finds {unit}'s crew",
    "wound": "{unit}'s {member} takes {amount} damage from {detail}",
    "crew-killed": "{unit}'s {member} is killed",
    **dict.fromkeys(
        ("crew-killed:gunfire", "crew-killed:explosion", "crew-killed:fire", "crew-killed:impact"),
        "{unit}'s {member} is killed by {detail}",
    ),
    "wreck": "{unit} {detail}",
    "wreck:burns": "{unit} catches fire",
    "wreck:spirals": "{unit} spirals down",
    "fall": "{unit} will strike the ground in {turns}",
    "lost": "{unit} is lost: {cause}",
    "stall-recovery": "{unit} tries to recover from its stall",
    "recovered": "{unit} is flying again",
    "restart:success": "{unit} restarts its engine",
    "restart": "{unit}'s engine will not restart",
    "blackout-task": "{unit}'s pilot strains against {amount} G",
    "blackout": "{unit}'s pilot blacks out",
    "wakes": "{unit}'s pilot comes round",
    "airframe-stress": "The Gs cost {unit}'s airframe {hit_points}",
    "bail-out": "{unit}'s {member} tries to bail out",
    "parachute": "A parachute opens below {unit}",
    "impact": "{unit} strikes the ground",
    "spotted": "Team {team} spots {unit}",
    "spotted:failure": "Team {team} fails to spot {unit}",
    "contest": "{unit} jockeys for position with {target}",
    "edge": "{unit} gains the edge on {target}",
    "control-point": "Team {team} holds the zone and has {control_points}",
    "team-out": "Team {team} is out",
}
_CAUSES = {
    "engine-dead": "its engine is dead",
    "pilot-killed": "its pilot is killed",
    "left-arena": "it left the arena",
}
_REASONS = {
    "elimination": "by elimination",
    "objective": "on the objective",
    "zone": "by holding the zone",
    "turn-limit": "at the turn limit",
    "forfeit": "by forfeit",
}
_ATTACKS = {"burst", "ground-fire", "strafe-attack"}
_ALWAYS_ROUTINE = {"initiative", "flight", "missile-flight", "contest", "crew-hit", "revealed"}


def is_routine(event: Event) -> bool:
    """Whether a short account of the turn can do without this event."""
    if event.kind == "airframe-stress":
        return not event.amount
    if event.kind == "blackout-task":
        return event.roll is not None and event.roll.outcome == "success"
    return event.kind in _ALWAYS_ROUTINE


def in_brief(events: Iterable[Event]) -> list[Event]:
    """A turn's events for a short account: none that is routine, and each run of a kind told once."""
    told: list[Event] = []
    for event in events:
        if is_routine(event):
            continue
        if told and (both := _as_one(told[-1], event)):
            told[-1] = both
        else:
            told.append(event)
    return told


def _as_one(first: Event, second: Event) -> Event | None:
    match first.kind, second.kind:
        case "airframe-stress", "airframe-stress" if first.unit == second.unit:
            return replace(first, amount=(first.amount or 0) + (second.amount or 0), roll=None)
        case "spotted", "spotted" if first.team == second.team:
            return replace(first, unit=f"{first.unit}, {second.unit}", roll=None)
        case "wound", "crew-killed" if (first.unit, first.crew_member) == (second.unit, second.crew_member):
            return replace(second, detail=first.detail)
    return None


def describe_event(event: Event, *, itemised: bool = False) -> str:
    """One sentence, then the roll behind it. `itemised` names every modifier too."""
    outcome = event.roll.outcome if event.roll else None
    keys = (f"{event.kind}:{event.detail}", f"{event.kind}:{outcome}", event.kind)
    template = next((_SENTENCES[key] for key in keys if key in _SENTENCES), "{unit}: {kind}")
    sentence = template.format_map(_words(event))
    if event.roll:
        sentence += f" ({describe_roll(event.roll, attack=event.kind in _ATTACKS, itemised=itemised)})"
    return printable(sentence)


def describe_roll(roll: Roll, *, attack: bool = False, itemised: bool = False) -> str:
    """Such as "14 + 6 against AC 15: hit" or "12 on 1d20, needs 10 or less, difficult: failure"."""
    bonus = roll.total - roll.value
    thrown = str(roll.value)
    if roll.modifiers:
        thrown += f" {'−' if bonus < 0 else '+'} {abs(bonus)}{_parts(roll.modifiers, itemised)}"
    if attack:
        verdict = "hit" if roll.outcome == "success" else "miss"
        natural = f"natural {roll.value}, " if roll.value in (1, 20) else ""
        return f"{thrown} against AC {roll.at_least}{_parts(roll.basis, itemised)}: {natural}{verdict}"
    clauses = [f"{thrown} on {roll.dice}"]
    if roll.at_least is not None:
        clauses.append(f"needs {roll.at_least} or more{_parts(roll.basis, itemised)}")
    if roll.at_most is not None:
        clauses.append(f"needs {roll.at_most} or less{_parts(roll.basis, itemised)}")
    if roll.difficulty:
        clauses.append(roll.difficulty + _parts(roll.harder, itemised))
    if roll.second is not None:
        clauses.append(f"then {roll.second}")
    return ", ".join(clauses) + (f": {roll.outcome}" if roll.outcome else "")


def describe_result(result: Result) -> str:
    """Such as "Team blue wins by elimination after 12 turns"."""
    verdict = f"Team {result.winner} wins" if result.winner else "A draw"
    if is_cut_short(result):
        verdict = "Cut short"
    how = _REASONS.get(result.reason, f"({result.reason})")
    sentence = f"{verdict} {how} after {_count(result.turns, 'turn')}"
    if result.reason == "turn-limit" and result.scores:
        sentence += ": " + ", ".join(f"{team} {score}" for team, score in result.scores.items())
    return printable(sentence)


def _words(event: Event) -> dict[str, object]:
    gunner = event.crew_member is not None and event.crew_member > 1
    detail = event.detail or ""
    return {
        "kind": event.kind,
        "unit": event.unit or event.team or "Event",
        "target": event.target or "the enemy",
        "team": event.team,
        "missile": event.missile,
        "amount": event.amount or 0,
        "detail": detail,
        "cause": _CAUSES.get(detail, detail),
        "member": f"crew member {event.crew_member}" if gunner else "pilot",
        "shooter": f"{event.unit}'s gunner" if gunner else event.unit,
        "turns": _count(event.amount, "turn"),
        "hit_points": _count(event.amount, "hit point"),
        "control_points": _count(event.amount, "control point"),
        "maneuver_points": _count(event.amount, "maneuver point"),
    }


def _count(number: int | None, noun: str) -> str:
    return f"{number or 0} {noun}{'' if number == 1 else 's'}"


def _parts(parts: dict[str, int], itemised: bool) -> str:
    if not (itemised and parts):
        return ""
    return " [" + ", ".join(f"{name.replace('-', ' ')} {value:+}" for name, value in parts.items()) + "]"
