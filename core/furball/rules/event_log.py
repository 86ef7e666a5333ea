"""Recording events, and deciding which teams hear each."""

from furball.jit import compiled, copy_record, inlined
from furball.limits import IMPULSES
from furball.rules.enums import ALL_TEAMS, NONE, EventKind
from furball.rules.state import Battle, Event, EventLog, Unit

BEFORE_MOVEMENT = 0
AFTER_MOVEMENT = IMPULSES + 1

# Above the worst turn: 480 bursts and 128 missiles of 12 events each, 512 strafing attacks of 2,
# 1,408 missile waypoints, and 16 wrecks of 10 crew played out for 8 turns at 3 events each.
LOG_CAPACITY = 16_384


@inlined
def announce(battle: Battle, log: EventLog, kind: EventKind) -> Event:
    """Add an event for every team, for the caller to fill in. An empty log records nothing."""
    if len(log) == 0:
        return battle.unlogged
    if battle.event_count == len(log):
        raise OverflowError("the event log is full")
    event = log[battle.event_count]
    battle.event_count += 1
    event.kind = kind
    event.audience = ALL_TEAMS
    event.impulse = battle.impulse
    event.unit = event.target = event.team = event.missile_turn = NONE
    event.crew_member = event.amount = event.detail = NONE
    event.roll.count = 0
    return event


@inlined
def report(battle: Battle, log: EventLog, kind: EventKind, unit: Unit) -> Event:
    """Add an event for the teams that see `unit`."""
    event = announce(battle, log, kind)
    event.unit = unit.number
    event.audience = unit.seen_by
    return event


@inlined
def report_roll(battle: Battle, log: EventLog, kind: EventKind, unit: Unit) -> Event:
    """Like `report`, with the roll just made."""
    event = report(battle, log, kind, unit)
    if len(log) > 0:
        copy_record(event.roll, battle.roll)
    return event


@compiled
def aimed_at(event: Event, target: Unit) -> Event:
    """Give an event a target, and hide it from the teams that have not spotted the target."""
    event.target = target.number
    event.audience &= target.seen_by
    return event


@compiled
def only_for(team: int, event: Event) -> Event:
    """Rule 10.5: tell an event to one team only, because it would reveal a hidden fact."""
    event.audience = 1 << team
    return event
