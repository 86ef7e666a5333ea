"""Writes a team's view, or the JSON Merge Patch to it from its view of the turn before.

One set of functions does both. Each takes the new record and the old, and `is_patch` says whether to leave
out what the old one has too. They are given censored battles only.
"""

from furball.jit import compiled, entry_point, read_byte, read_int
from furball.rules.censor import censor
from furball.rules.enums import NONE, CommandKind, EndReason, LossCause, Unable
from furball.rules.radio import why_unable
from furball.rules.record import Array, Record
from furball.rules.state import Aircraft, Battle, Missile, Unit
from furball.serialize.layout import Column, Form, Key, Layout, Table
from furball.serialize.writer import (
    MAP,
    Writer,
    begin,
    begin_item,
    begin_list,
    begin_map,
    begin_string,
    end,
    end_key,
    end_or_drop,
    end_string,
    put,
    put_digits,
    put_word,
    reset,
    write_decimal,
    write_flag,
    write_integer,
    write_integer_field,
    write_key,
    write_null,
    write_word,
    write_word_field,
)

NOW, BEFORE = 0, 1  # a game's battles: as it stands, and as it stood before its last turn
EVERY_TEAM = -2
MISSILE_INFIX = tuple(b"-m")


@entry_point
def write_view(
    writers: Array[Writer],
    layouts: Array[Layout],
    battles: Array[Battle],
    seen: Array[Battle],
    team: int,
    is_patch: bool,
) -> int:
    """Write the changing part of a view, or its patch, and return the size. `seen` is scratch space for two.

    The team may be NONE, for a spectator, or EVERY_TEAM, for a map that has each team's.
    """
    out, layout = writers[0], layouts[0]
    reset(out, layout)
    if team == EVERY_TEAM:
        begin(out, MAP)
        for index in range(battles[NOW].team_count):
            write_key(out, layout, layout.teams + index)
            write_censored(out, layout, battles, seen, index, is_patch)
        end(out)
    else:
        write_censored(out, layout, battles, seen, team, is_patch)
    return out.size


@compiled
def write_censored(
    out: Writer, layout: Layout, battles: Array[Battle], seen: Array[Battle], team: int, is_patch: bool
) -> None:
    censor(seen[NOW], battles[NOW], team)
    if is_patch:
        censor(seen[BEFORE], battles[BEFORE], team)
    new, old = seen[NOW], seen[BEFORE if is_patch else NOW]
    begin(out, MAP)
    write_integer_field(out, layout, Key.TURN, new.turn)
    write_teams(out, layout, new, old, is_patch)
    write_all_aircraft(out, layout, new, old, team, is_patch)
    write_ground(out, layout, new, old, is_patch)
    write_missiles(out, layout, new, old, is_patch)
    if not is_patch or awaited_seats(new, team) != awaited_seats(old, team):
        begin_list(out, layout, Key.AWAITING)
        for seat in range(new.aircraft_count):
            if awaited_seats(new, team) >> seat & 1:
                begin_item(out)
                write_word(out, layout, layout.units + seat)
        end(out)
    if team != NONE and not is_patch:
        write_word_field(out, layout, Key.TEAM, layout.teams + team)
    if new.reason != EndReason.UNDECIDED:  # no turn follows the end, so this is never old
        write_word_field(out, layout, Key.REASON, layout.reasons + new.reason)
    if new.winner != NONE:
        write_word_field(out, layout, Key.WINNER, layout.teams + new.winner)
    end(out)


@compiled
def awaited_seats(seen: Battle, team: int) -> int:
    """Return a bit for each of the team's own seats that owes an order."""
    bits = 0
    for seat in range(seen.aircraft_count):
        bits |= int(seen.aircraft[seat].team == team) << seat
    return seen.awaiting & bits


@compiled
def write_teams(out: Writer, layout: Layout, new: Battle, old: Battle, is_patch: bool) -> None:
    begin_map(out, layout, Key.TEAMS)
    for index in range(new.team_count):
        begin_map(out, layout, layout.teams + index)
        if not is_patch:
            write_integer_field(out, layout, Key.INDEX, index)
        write_fields(out, layout, layout.team, new.teams[index], old.teams[index], is_patch)
        end_or_drop(out, is_patch)
    end_or_drop(out, is_patch)


@compiled
def write_all_aircraft(
    out: Writer, layout: Layout, new: Battle, old: Battle, team: int, is_patch: bool
) -> None:
    begin_map(out, layout, Key.AIRCRAFT)
    for index in range(new.aircraft_count):
        now, then = new.aircraft[index], old.aircraft[index]
        if is_spotted(now):
            is_known = is_patch and is_spotted(then)
            begin_map(out, layout, layout.units + now.number)
            write_fields(out, layout, layout.aircraft, now, then, is_known)
            if now.team == team:
                write_stores_and_crew(out, layout, now, then, is_known)
            if now.command.kind != CommandKind.NO_COMMAND:
                write_command(out, layout, new, old, index, is_known)
            end_or_drop(out, is_known)
    for index in range(new.aircraft_count):
        remove_if_lost_sight_of(out, layout, new.aircraft[index], old.aircraft[index])
    end_or_drop(out, is_patch)


@compiled
def write_stores_and_crew(out: Writer, layout: Layout, new: Aircraft, old: Aircraft, is_patch: bool) -> None:
    """Write what only an aircraft's own team is shown. A list that has changed is written whole."""
    groups, crew = new.card.gun_group_count, new.card.crew_count
    has_fired = is_wounded = has_left = not is_patch
    for index in range(groups):
        has_fired |= new.guns[index].rounds != old.guns[index].rounds
    for index in range(crew):
        is_wounded |= new.crew[index].hp != old.crew[index].hp
        has_left |= new.crew[index].aboard != old.crew[index].aboard
    if has_fired:
        begin_list(out, layout, Key.ROUNDS)
        for index in range(groups):
            begin_item(out)
            write_integer(out, new.guns[index].rounds)
        end(out)
    write_racks(out, layout, new, old, is_patch)
    if not is_patch or new.flares != old.flares:
        write_integer_field(out, layout, Key.FLARES, new.flares)
    if is_wounded:
        begin_list(out, layout, Key.CREW_HP)
        for index in range(crew):
            begin_item(out)
            write_integer(out, new.crew[index].hp)
        end(out)
    if has_left:
        begin_list(out, layout, Key.CREW_ABOARD)
        for index in range(crew):
            begin_item(out)
            write_flag(out, new.crew[index].aboard)
        end(out)
    write_fields(out, layout, layout.team_only, new, old, is_patch)


@compiled
def write_command(out: Writer, layout: Layout, new: Battle, old: Battle, seat: int, is_patch: bool) -> None:
    """Write an aircraft's command.

    A patch has all of one that was given during the last turn, with nulls for the fields that it lacks.
    So the patch fits a view from any moment of that turn.
    """
    command, unable = new.aircraft[seat].command, why_unable(new, new.aircraft[seat])
    if is_patch and command.turn < old.turn and unable == why_unable(old, old.aircraft[seat]):
        return
    begin_map(out, layout, Key.COMMAND)
    write_word_field(out, layout, Key.KIND, layout.commands + command.kind)
    write_word_field(out, layout, Key.LEADER, layout.units + command.leader)
    write_integer_field(out, layout, Key.TURN, command.turn)
    if command.target != NONE:
        write_word_field(out, layout, Key.TARGET, layout.units + command.target)
    elif is_patch:
        write_key(out, layout, Key.TARGET)
        write_null(out)
    if unable != Unable.ABLE:
        write_word_field(out, layout, Key.UNABLE, layout.inabilities + unable)
    elif is_patch:
        write_key(out, layout, Key.UNABLE)
        write_null(out)
    end(out)


@compiled
def write_racks(out: Writer, layout: Layout, new: Aircraft, old: Aircraft, is_patch: bool) -> None:
    begin_map(out, layout, Key.MISSILES)
    for index in range(new.card.rack_count):
        if not is_patch or new.racks[index].count != old.racks[index].count:
            write_integer_field(
                out, layout, layout.missile_cards + new.racks[index].card_index, new.racks[index].count
            )
    end_or_drop(out, is_patch)


@compiled
def write_ground(out: Writer, layout: Layout, new: Battle, old: Battle, is_patch: bool) -> None:
    begin_map(out, layout, Key.GROUND)
    for index in range(new.ground_count):
        now, then = new.ground[index], old.ground[index]
        if is_spotted(now):
            is_known = is_patch and is_spotted(then)
            begin_map(out, layout, layout.units + now.number)
            write_fields(out, layout, layout.ground, now, then, is_known)
            end_or_drop(out, is_known)
    for index in range(new.ground_count):
        remove_if_lost_sight_of(out, layout, new.ground[index], old.ground[index])
    end_or_drop(out, is_patch)


@compiled
def is_spotted(unit: Unit) -> bool:
    return unit.lost != LossCause.UNSEEN


@compiled
def remove_if_lost_sight_of(out: Writer, layout: Layout, new: Unit, old: Unit) -> None:
    if is_spotted(old) and not is_spotted(new):
        write_key(out, layout, layout.units + new.number)
        write_null(out)


@compiled
def write_missiles(out: Writer, layout: Layout, new: Battle, old: Battle, is_patch: bool) -> None:
    begin_map(out, layout, Key.MISSILES)
    for index in range(new.missile_count):
        now, known_at = new.missiles[index], find_missile(old, new.missiles[index])
        is_known = is_patch and known_at != NONE
        write_missile_key(out, layout, now)
        begin(out, MAP)
        if not is_known:
            launcher = new.aircraft[now.launcher]
            write_word_field(out, layout, Key.TEAM, layout.teams + launcher.team)
            write_word_field(
                out, layout, Key.CARD, layout.missile_cards + launcher.racks[now.rack].card_index
            )
        write_fields(out, layout, layout.missile, now, old.missiles[max(known_at, 0)], is_known)
        end_or_drop(out, is_known)
    for index in range(old.missile_count):
        if find_missile(new, old.missiles[index]) == NONE:
            write_missile_key(out, layout, old.missiles[index])
            write_null(out)
    end_or_drop(out, is_patch)


@compiled
def find_missile(battle: Battle, wanted: Missile) -> int:
    for index in range(battle.missile_count):
        missile = battle.missiles[index]
        if missile.launcher == wanted.launcher and missile.launch_turn == wanted.launch_turn:
            return index
    return NONE


@compiled
def write_missile_key(out: Writer, layout: Layout, missile: Missile) -> None:
    begin_item(out)
    write_missile_id(out, layout, missile.launcher, missile.launch_turn)
    end_key(out)


@compiled
def write_missile_id(out: Writer, layout: Layout, launcher: int, launch_turn: int) -> None:
    """Write an id such as "blue-1-m3"."""
    start = begin_string(out)
    put_word(out, layout, layout.units + launcher)
    for letter in MISSILE_INFIX:
        put(out, letter)
    put_digits(out, launch_turn)
    end_string(out, start)


@compiled
def write_fields(out: Writer, layout: Layout, table: Table, new: Record, old: Record, is_patch: bool) -> None:
    """Write a record's fields, as its table lists them."""
    for index in range(table.count):
        column = table.columns[index]
        value = stored_value(new, column)
        if is_patch and value == stored_value(old, column):
            continue
        if not column.is_optional or value != column.absent:
            write_key(out, layout, column.key)
            write_value(out, layout, column, value)
        elif is_patch:
            write_key(out, layout, column.key)
            write_null(out)


@compiled
def stored_value(record: Record, column: Column) -> int:
    value = read_byte(record, column.offset) if column.is_byte else read_int(record, column.offset)
    return int(value > 0) if column.form == Form.FLAG else value


@compiled
def write_value(out: Writer, layout: Layout, column: Column, value: int) -> None:
    if column.form == Form.INTEGER:
        write_integer(out, value)
    elif column.form == Form.FLAG:
        write_flag(out, value > 0)
    elif column.form == Form.DECIMAL:
        write_decimal(out, value, column.divisor)
    else:
        write_word(out, layout, column.first_word + value)
