"""A turn's event log as plain data."""

import struct
from enum import IntEnum
from functools import lru_cache
from typing import Any

from furball.bridge.roster import Roster
from furball.bridge.rows import Reader
from furball.bridge.views import AIRCRAFT, AIRCRAFT_AT, BATTLE, Data
from furball.bridge.words import words
from furball.limits import CM_PER_M
from furball.rules import codes, state
from furball.rules.codes import NONE, EventKind

EVENT, TERM, WAYPOINT = Reader(state.Event), Reader(state.Term), Reader(state.Waypoint)
TERMS_AT = EVENT.offset_of("roll", "terms")
PATH_AT, PATH_LENGTH_AT = AIRCRAFT.offset_of("turn", "path"), AIRCRAFT.offset_of("turn", "path_length")
PLACE_AT = EVENT.offset_of("place")
INT_BYTES = 4
DICE_AT, TERM_COUNT_AT = EVENT.offset_of("roll", "count"), EVENT.offset_of("roll", "term_count")
ROLL_SIZE = struct.Struct(f"={DICE_AT}xi{TERM_COUNT_AT - DICE_AT - INT_BYTES}xi")

KINDS, ROLES, SOURCES = words(EventKind), words(codes.Role), words(codes.Source)
OUTCOMES, DIFFICULTIES = words(codes.Outcome), words(codes.Difficulty)
DETAIL_CODES: dict[int, type[IntEnum]] = {
    EventKind.FLIGHT: codes.Flight,
    EventKind.REVEALED: codes.Exposure,
    EventKind.BURST: codes.Location,
    EventKind.CRITICAL: codes.Location,
    EventKind.DAMAGE: codes.Location,
    EventKind.MISSILE_LAUNCH: codes.Seeker,
    EventKind.WOUND: codes.Harm,
    EventKind.WRECK: codes.Wreck,
    EventKind.LOST: codes.Loss,
}
DETAILS = {int(kind): words(details) for kind, details in DETAIL_CODES.items()}


def copy_log(log: memoryview, battle: memoryview) -> bytes:
    """The events that `battle`'s last turn wrote."""
    return bytes(log[: BATTLE.read(battle).event_count * EVENT.size])


def heard_events(log: bytes, battle: memoryview, roster: Roster) -> list[tuple[int, Data]]:
    """Each event with its audience (a bit for each team), in order of impulse."""
    heard: list[tuple[int, Data]] = []
    missile_paths: dict[str, list[list[float]]] = {}
    for at in range(0, len(log), EVENT.size):
        dice, terms = ROLL_SIZE.unpack_from(log, at)
        entry = _read(roster, log[at : at + (TERMS_AT + terms * TERM.size if dice else PLACE_AT)])
        audience, data = entry
        if data["kind"] == "flight":
            entry = audience, data | {"path": flown_path(battle, roster.seat_indices[data["unit"]])}
        elif data["kind"] == "missile-flight":
            # The core logs a waypoint an impulse; they are gathered into the first.
            path, place = missile_paths.setdefault(data["missile"], []), WAYPOINT.read(log, at + PLACE_AT)
            path.append([place.x_cm / CM_PER_M, place.y_cm / CM_PER_M, place.level, 0])
            if len(path) > 1:
                continue
            entry = audience, data | {"path": path}
        heard.append(entry)
    return sorted(heard, key=lambda entry: entry[1]["impulse"])


@lru_cache(maxsize=4_096)
def _read(roster: Roster, used: bytes) -> tuple[int, Data]:
    """From the part of a record that is in use. Most events are the same few rolls over again."""
    event = EVENT.read(used.ljust(TERMS_AT, b"\0"))
    data = _event(event, roster)
    if event.roll_count:
        data["roll"] = _roll(event, used, TERMS_AT)
    return event.audience, data


def flown_path(battle: memoryview, seat: int) -> list[list[float]]:
    at = AIRCRAFT_AT + seat * AIRCRAFT.size
    length = battle[at + PATH_LENGTH_AT : at + PATH_LENGTH_AT + INT_BYTES].cast("i")[0]
    return [
        [x_cm / CM_PER_M, y_cm / CM_PER_M, level, facing]
        for x_cm, y_cm, level, facing, _ in WAYPOINT.read_tuples(battle, at + PATH_AT, length)
    ]


def _event(event: Any, roster: Roster) -> Data:
    data = {"kind": KINDS[event.kind], "impulse": event.impulse}
    if event.unit != NONE:
        data["unit"] = roster.units[event.unit]
    if event.target != NONE:
        data["target"] = roster.units[event.target]
    if event.team != NONE:
        data["team"] = roster.teams[event.team]
    if event.missile_turn != NONE:
        data["missile"] = roster.missile_id(event.unit, event.missile_turn)
    if event.crew_member != NONE:
        data["crew_member"] = event.crew_member + 1
    if event.amount != NONE:
        data["amount"] = event.amount
    if event.detail != NONE:
        data["detail"] = DETAILS[event.kind][event.detail]
    return data


def _roll(event: Any, log: bytes, terms_at: int) -> Data:
    roll: Data = {"dice": f"{event.roll_count}d{event.roll_sides}", "value": event.roll_value}
    for role, source, amount in TERM.read_tuples(log, terms_at, event.roll_term_count):
        roll.setdefault(ROLES[role], {})[SOURCES[source]] = amount
    if event.roll_outcome:
        roll["outcome"] = OUTCOMES[event.roll_outcome]
        if event.roll_at_most == NONE:
            roll["at_least"] = event.roll_at_least
        else:
            roll["at_most"] = event.roll_at_most
    if event.roll_difficulty != NONE:
        roll["difficulty"] = DIFFICULTIES[event.roll_difficulty]
    if event.roll_second:
        roll["second"] = event.roll_second
    return roll
