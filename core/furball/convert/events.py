"""A turn's event log as plain data."""

import struct
from enum import IntEnum
from functools import lru_cache
from operator import attrgetter

from furball.convert.aircraft import AIRCRAFT
from furball.convert.happening import Happening
from furball.convert.roster import Roster
from furball.convert.rows import INT_BYTES, Reader
from furball.convert.views import AIRCRAFT_AT, BATTLE, Data
from furball.convert.words import words
from furball.limits import CM_PER_M
from furball.rules import codes, state
from furball.rules.codes import NONE, EventKind

EVENT, HAPPENING, ROLL = Reader(state.Event), Reader(state.Event, until="place"), Reader(state.Roll)
TERM, WAYPOINT = Reader(state.Term), Reader(state.Waypoint)
TERMS_AT = EVENT.offset_of("roll", "terms")
PATH_AT, PATH_LENGTH_AT = AIRCRAFT.offset_of("turn", "path"), AIRCRAFT.offset_of("turn", "path_length")
PLACE_AT = EVENT.offset_of("place")
ROLL_AT, TERM_COUNT_AT = EVENT.offset_of("roll"), EVENT.offset_of("roll", "term_count")
# What happened, as bytes; then how many dice and terms its roll has.
OUTLINE = struct.Struct(
    f"={PLACE_AT}s{ROLL_AT - PLACE_AT}xi{TERM_COUNT_AT - ROLL_AT - INT_BYTES}xi{EVENT.size - TERMS_AT}x"
)
EVENT_COUNT = struct.Struct(f"={BATTLE.offset_of('event_count')}xi")
PATH_LENGTH = struct.Struct(f"={PATH_LENGTH_AT}xi")
MOST_KNOWN = 8_192  # about 8 MB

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

_impulse = attrgetter("impulse")


def copy_log(log: memoryview, battle: memoryview) -> bytes:
    """The events that `battle`'s last turn wrote."""
    (count,) = EVENT_COUNT.unpack_from(battle)
    return log[: count * EVENT.size].tobytes()


def happenings(log: bytes, battle: memoryview, roster: Roster) -> list[Happening]:
    """In order of impulse."""
    heard: list[Happening] = []
    missile_paths: dict[str, list[list[float]]] = {}
    known, at, size = _KNOWN.of(roster), -EVENT.size, EVENT.size
    for what, dice, terms in OUTLINE.iter_unpack(log):
        at += size
        if dice:
            key = what + log[at + ROLL_AT : at + TERMS_AT + terms * TERM.size]
            heard.append(known.get(key) or _KNOWN.learn(roster, key))
            continue
        one = known.get(what) or _KNOWN.learn(roster, what)
        data = one.data
        if data["kind"] == "flight":
            path = flown_path(battle, roster.seat_indices[data["unit"]])
        elif data["kind"] == "missile-flight":
            # The core logs a waypoint an impulse; they are gathered into the first.
            path, place = missile_paths.setdefault(data["missile"], []), WAYPOINT.read(log, at + PLACE_AT)
            path.append([place.x_cm / CM_PER_M, place.y_cm / CM_PER_M, place.level, 0])
            if len(path) > 1:
                continue
        else:
            heard.append(one)
            continue
        heard.append(Happening(one.audience, one.impulse, data | {"path": path}))
    heard.sort(key=_impulse)
    return heard


def flown_path(battle: memoryview, seat: int) -> list[list[float]]:
    at = AIRCRAFT_AT + seat * AIRCRAFT.size
    (length,) = PATH_LENGTH.unpack_from(battle, at)
    return [
        [x_cm / CM_PER_M, y_cm / CM_PER_M, level, facing]
        for x_cm, y_cm, level, facing, _ in WAYPOINT.read_tuples(battle, at + PATH_AT, length)
    ]


class _Known:
    """Most events have happened before. When full it forgets them all, since ranking them by use is slow."""

    def __init__(self) -> None:
        self._by_roster: dict[Roster, dict[bytes, Happening]] = {}
        self._count = 0

    def of(self, roster: Roster) -> dict[bytes, Happening]:
        return self._by_roster.get(roster, {})

    def learn(self, roster: Roster, key: bytes) -> Happening:
        """`key` is the bytes of what happened, and then of its roll if it has one."""
        audience, data = _event(roster, key)
        if roll := key[PLACE_AT:]:
            data["roll"] = _roll(roll)
        one = Happening(audience, data["impulse"], data)
        if data["kind"] == "burst":
            return one  # few are alike, and they would crowd out all the rest
        if self._count >= MOST_KNOWN:
            self._by_roster, self._count = {}, 0
        self._count += 1
        self._by_roster.setdefault(roster, {})[key] = one
        return one


_KNOWN = _Known()


def _event(roster: Roster, happening: bytes) -> tuple[int, Data]:
    event = HAPPENING.read(happening)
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
    return event.audience, data


@lru_cache(maxsize=4_096)
def _roll(used: bytes) -> Data:
    rolled = ROLL.read(used)
    roll: Data = {"dice": f"{rolled.count}d{rolled.sides}", "value": rolled.value}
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
