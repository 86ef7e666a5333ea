"""Writes a turn's events, in order of impulse."""

from furball.jit import compiled, entry_point
from furball.limits import CM_PER_M
from furball.rules.enums import NONE, EventKind, RollOutcome
from furball.rules.event_log import AFTER_MOVEMENT
from furball.rules.record import Array
from furball.rules.state import Battle, Event, EventLog, Roll, Waypoint
from furball.serialize.layout import Key, Layout
from furball.serialize.views import write_missile_id
from furball.serialize.writer import (
    LIST,
    MAP,
    Writer,
    begin,
    begin_item,
    begin_list,
    begin_map,
    begin_string,
    end,
    end_string,
    put,
    put_digits,
    reset,
    write_decimal,
    write_integer,
    write_integer_field,
    write_key,
    write_word_field,
)

DICE_INFIX = ord("d")


@entry_point
def write_events(
    writers: Array[Writer],
    layouts: Array[Layout],
    battles: Array[Battle],
    log: EventLog,
    audience: int,
    with_audiences: bool,
) -> int:
    """Write a list of the events that every team in the `audience` bit mask heard, and return its size.

    `with_audiences` makes each item a pair of the event's own audience and the event.
    """
    out, layout = writers[0], layouts[0]
    reset(out, layout)
    begin(out, LIST)
    for impulse in range(AFTER_MOVEMENT + 1):
        for index in range(len(log)):
            event = log[index]
            if (
                event.impulse != impulse
                or event.audience & audience != audience
                or continues_path(log, index)
            ):
                continue
            begin_item(out)
            if with_audiences:
                begin(out, LIST)
                begin_item(out)
                write_integer(out, event.audience)
                begin_item(out)
            write_event(out, layout, battles[0], log, index)
            if with_audiences:
                end(out)
    end(out)
    return out.size


@compiled
def write_event(out: Writer, layout: Layout, battle: Battle, log: EventLog, index: int) -> None:
    event = log[index]
    begin(out, MAP)
    write_word_field(out, layout, Key.KIND, layout.kinds + event.kind)
    write_integer_field(out, layout, Key.IMPULSE, event.impulse)
    if event.unit != NONE:
        write_word_field(out, layout, Key.UNIT, layout.units + event.unit)
    if event.target != NONE:
        write_word_field(out, layout, Key.TARGET, layout.units + event.target)
    if event.team != NONE:
        write_word_field(out, layout, Key.TEAM, layout.teams + event.team)
    if event.missile_turn != NONE:
        write_key(out, layout, Key.MISSILE)
        write_missile_id(out, layout, event.unit, event.missile_turn)
    if event.crew_member != NONE:
        write_integer_field(out, layout, Key.CREW_MEMBER, event.crew_member + 1)
    if event.amount != NONE:
        write_integer_field(out, layout, Key.AMOUNT, event.amount)
    if event.detail != NONE:
        write_word_field(out, layout, Key.DETAIL, layout.details[event.kind] + event.detail)
    if event.roll.count > 0:
        write_roll(out, layout, event.roll)
    elif event.kind == EventKind.FLIGHT or event.kind == EventKind.MISSILE_FLIGHT:
        write_path(out, layout, battle, log, index)
    end(out)


@compiled
def write_roll(out: Writer, layout: Layout, roll: Roll) -> None:
    begin_map(out, layout, Key.ROLL)
    write_key(out, layout, Key.DICE)
    start = begin_string(out)
    put_digits(out, roll.count)
    put(out, DICE_INFIX)
    put_digits(out, roll.sides)
    end_string(out, start)
    write_integer_field(out, layout, Key.VALUE, roll.value)
    written_roles = 0
    for first in range(roll.term_count):
        role = roll.terms[first].role
        if not written_roles >> role & 1:
            written_roles |= 1 << role
            begin_map(out, layout, layout.roles + role)
            for index in range(first, roll.term_count):
                term = roll.terms[index]
                if term.role == role:
                    write_integer_field(out, layout, layout.sources + term.source, term.amount)
            end(out)
    if roll.outcome != RollOutcome.UNTESTED:
        write_word_field(out, layout, Key.OUTCOME, layout.outcomes + roll.outcome)
        if roll.at_most == NONE:
            write_integer_field(out, layout, Key.AT_LEAST, roll.at_least)
        else:
            write_integer_field(out, layout, Key.AT_MOST, roll.at_most)
    if roll.difficulty != NONE:
        write_word_field(out, layout, Key.DIFFICULTY, layout.difficulties + roll.difficulty)
    if roll.second != 0:
        write_integer_field(out, layout, Key.SECOND, roll.second)
    end(out)


@compiled
def write_path(out: Writer, layout: Layout, battle: Battle, log: EventLog, index: int) -> None:
    """Write a flight's waypoints. A missile's are gathered here, since each is an event in the log."""
    event = log[index]
    begin_list(out, layout, Key.PATH)
    if event.kind == EventKind.FLIGHT:
        flown = battle.aircraft[event.unit].turn
        for step in range(flown.path_length):
            write_waypoint(out, flown.path[step], flown.path[step].facing)
    else:
        for later in range(index, len(log)):
            if is_same_missile_flight(event, log[later]):
                write_waypoint(out, log[later].place, 0)
    end(out)


@compiled
def write_waypoint(out: Writer, place: Waypoint, facing: int) -> None:
    begin_item(out)
    begin(out, LIST)
    for cm in (place.x_cm, place.y_cm):
        begin_item(out)
        write_decimal(out, cm, CM_PER_M)
    begin_item(out)
    write_integer(out, place.level)
    begin_item(out)
    write_integer(out, facing)
    end(out)


@compiled
def continues_path(log: EventLog, index: int) -> bool:
    """Say whether an event is a missile's waypoint, and not its first of the turn."""
    for earlier in range(index - 1 if log[index].kind == EventKind.MISSILE_FLIGHT else -1, -1, -1):
        if is_same_missile_flight(log[index], log[earlier]):
            return True
    return False


@compiled
def is_same_missile_flight(event: Event, other: Event) -> bool:
    return other.kind == event.kind and other.unit == event.unit and other.missile_turn == event.missile_turn
