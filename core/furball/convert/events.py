"""A turn's event log as plain data."""

import struct
from enum import IntEnum
from functools import lru_cache
from operator import attrgetter

from furball.convert.fields import AIRCRAFT
from furball.convert.record_bytes import INT_BYTES, RecordReader
from furball.convert.unit_index import UnitIndex
from furball.convert.views import AIRCRAFT_AT, AIRCRAFT_BYTES, BATTLE
from furball.limits import CM_PER_M
from furball.patch import Document
from furball.rules import enums, state
from furball.rules.enums import NONE, EventKind, words
from furball.turn_output import EncodedEvent

EVENT, EVENT_HEAD, ROLL = (
    RecordReader(state.Event),
    RecordReader(state.Event, until="place"),
    RecordReader(state.Roll),
)
TERM, WAYPOINT = RecordReader(state.RollTerm), RecordReader(state.Waypoint)
TERMS_AT = EVENT.offset_of("roll", "terms")
PATH_AT, PATH_LENGTH_AT = (
    AIRCRAFT.reader.offset_of("turn", "path"),
    AIRCRAFT.reader.offset_of("turn", "path_length"),
)
PLACE_AT = EVENT.offset_of("place")
ROLL_AT, TERM_COUNT_AT = EVENT.offset_of("roll"), EVENT.offset_of("roll", "term_count")
# An event's head (all but its place and roll) as bytes, then how many dice and terms its roll has.
EVENT_SUMMARY = struct.Struct(
    f"={PLACE_AT}s{ROLL_AT - PLACE_AT}xi{TERM_COUNT_AT - ROLL_AT - INT_BYTES}xi{EVENT.size - TERMS_AT}x"
)
EVENT_COUNT = struct.Struct(f"={BATTLE.offset_of('event_count')}xi")
PATH_LENGTH = struct.Struct(f"={PATH_LENGTH_AT}xi")
MAX_CACHED_EVENTS = 8_192  # about 8 MB

KINDS, ROLES, SOURCES = words(EventKind), words(enums.TermRole), words(enums.TermSource)
OUTCOMES, DIFFICULTIES = words(enums.RollOutcome), words(enums.Difficulty)
DETAIL_CODES: dict[int, type[IntEnum]] = {
    EventKind.FLIGHT: enums.FlightMode,
    EventKind.REVEALED: enums.RevealCause,
    EventKind.BURST: enums.HitLocation,
    EventKind.CRITICAL: enums.HitLocation,
    EventKind.DAMAGE: enums.HitLocation,
    EventKind.MISSILE_LAUNCH: enums.Seeker,
    EventKind.WOUND: enums.WoundCause,
    EventKind.WRECK: enums.WreckKind,
    EventKind.LOST: enums.LossCause,
}
DETAILS = {int(kind): words(details) for kind, details in DETAIL_CODES.items()}

_impulse = attrgetter("impulse")


def copy_log(log: memoryview, battle: memoryview) -> bytes:
    """Copy the part of the log that the battle's last turn wrote."""
    (count,) = EVENT_COUNT.unpack_from(battle)
    return log[: count * EVENT.size].tobytes()


def read_events(log: bytes, battle: memoryview, units: UnitIndex) -> list[EncodedEvent]:
    """Convert a turn's log to events, in order of impulse."""
    events: list[EncodedEvent] = []
    missile_paths: dict[str, list[list[float]]] = {}
    cached, at, size = _CACHE.of(units), -EVENT.size, EVENT.size
    for head, dice, terms in EVENT_SUMMARY.iter_unpack(log):
        at += size
        if dice:
            key = head + log[at + ROLL_AT : at + TERMS_AT + terms * TERM.size]
            events.append(cached.get(key) or _CACHE.add(units, key))
            continue
        one = cached.get(head) or _CACHE.add(units, head)
        data = one.data
        if data["kind"] == "flight":
            path = flown_path(battle, units.seat_indices[data["unit"]])
        elif data["kind"] == "missile-flight":
            # The rules log one event for each waypoint. They are gathered into the first one's path.
            path, place = missile_paths.setdefault(data["missile"], []), WAYPOINT.read(log, at + PLACE_AT)
            path.append([place.x_cm / CM_PER_M, place.y_cm / CM_PER_M, place.level, 0])
            if len(path) > 1:
                continue
        else:
            events.append(one)
            continue
        events.append(EncodedEvent(one.audience, one.impulse, data | {"path": path}))
    events.sort(key=_impulse)
    return events


def flown_path(battle: memoryview, seat: int) -> list[list[float]]:
    """Return an aircraft's waypoints in the last turn."""
    at = AIRCRAFT_AT + seat * AIRCRAFT_BYTES
    (length,) = PATH_LENGTH.unpack_from(battle, at)
    return [
        [x_cm / CM_PER_M, y_cm / CM_PER_M, level, facing]
        for x_cm, y_cm, level, facing, _ in WAYPOINT.read_tuples(battle, at + PATH_AT, length)
    ]


class ConvertedEventCache:
    """Converted events by their bytes, since most recur. It empties when full: tracking use is too slow."""

    def __init__(self) -> None:
        self._by_units: dict[UnitIndex, dict[bytes, EncodedEvent]] = {}
        self._count = 0

    def of(self, units: UnitIndex) -> dict[bytes, EncodedEvent]:
        return self._by_units.get(units, {})

    def add(self, units: UnitIndex, key: bytes) -> EncodedEvent:
        """Convert and cache an event. `key` is the bytes of its head, then of its roll if it has one."""
        audience, data = _event(units, key)
        if roll := key[PLACE_AT:]:
            data["roll"] = _roll(roll)
        one = EncodedEvent(audience, data["impulse"], data)
        if data["kind"] == "burst":
            return one  # few are alike, and they would crowd out all the rest
        if self._count >= MAX_CACHED_EVENTS:
            self._by_units, self._count = {}, 0
        self._count += 1
        self._by_units.setdefault(units, {})[key] = one
        return one


_CACHE = ConvertedEventCache()


def _event(units: UnitIndex, key: bytes) -> tuple[int, Document]:
    event = EVENT_HEAD.read(key)
    data = {"kind": KINDS[event.kind], "impulse": event.impulse}
    if event.unit != NONE:
        data["unit"] = units.unit_ids[event.unit]
    if event.target != NONE:
        data["target"] = units.unit_ids[event.target]
    if event.team != NONE:
        data["team"] = units.teams[event.team]
    if event.missile_turn != NONE:
        data["missile"] = units.missile_id(event.unit, event.missile_turn)
    if event.crew_member != NONE:
        data["crew_member"] = event.crew_member + 1
    if event.amount != NONE:
        data["amount"] = event.amount
    if event.detail != NONE:
        data["detail"] = DETAILS[event.kind][event.detail]
    return event.audience, data


@lru_cache(maxsize=4_096)
def _roll(used: bytes) -> Document:
    rolled = ROLL.read(used)
    roll: Document = {"dice": f"{rolled.count}d{rolled.sides}", "value": rolled.value}
    for role, source, amount in TERM.read_tuples(used, TERMS_AT - ROLL_AT, rolled.term_count):
        roll.setdefault(ROLES[role], {})[SOURCES[source]] = amount
    if rolled.outcome:
        roll["outcome"] = OUTCOMES[rolled.outcome]
        if rolled.at_most == NONE:
            roll["at_least"] = rolled.at_least
        else:
            roll["at_most"] = rolled.at_most
    if rolled.difficulty != NONE:
        roll["difficulty"] = DIFFICULTIES[rolled.difficulty]
    if rolled.second:
        roll["second"] = rolled.second
    return roll
