"""An aircraft of a censored record as plain data, and how that changes from turn to turn."""

from collections.abc import Callable
from functools import lru_cache
from itertools import compress
from operator import itemgetter, ne
from typing import Any, NamedTuple

from furball.convert.roster import Roster
from furball.convert.rows import Reader
from furball.convert.words import words
from furball.limits import CM_PER_M, MAX_AIRCRAFT, MAX_CREW, MAX_GUN_GROUPS, MAX_MISSILE_KINDS
from furball.patch import Document, make_patch
from furball.rules import state
from furball.rules.codes import NONE, Loss
from furball.rules.gees import MILLI

AIRCRAFT = Reader(state.Aircraft, until="guns")
GUNS, CREW, RACK = Reader(state.GunGroup), Reader(state.CrewMember), Reader(state.Rack)
GUNS_AT, CREW_AT, RACKS_AT = map(AIRCRAFT.offset_of, ("guns", "crew", "racks"))

# The load is the guns, crew and racks.
LOAD_END = max(
    GUNS_AT + MAX_GUN_GROUPS * GUNS.size,
    CREW_AT + MAX_CREW * CREW.size,
    RACKS_AT + MAX_MISSILE_KINDS * RACK.size,
)
ROUNDS = GUNS.columns("rounds", MAX_GUN_GROUPS, 0)
CREW_HP, CREW_ABOARD = (CREW.columns(name, MAX_CREW, CREW_AT - GUNS_AT) for name in ("hp", "aboard"))

LOSSES = words(Loss)
UNSEEN = Loss.UNSEEN.value


class Shown(NamedTuple):
    key: str
    field: str  # of the record
    convert: Callable[[Any, Roster], Any] | None = None  # None from it leaves the key out


def _same(*keys: str) -> list[Shown]:
    return [Shown(key, key) for key in keys]


def _metres(cm: int, _: Roster) -> float:
    return cm / CM_PER_M


SHOWN = (
    Shown("team", "team", lambda index, roster: roster.teams[index]),
    Shown("card", "card_index", lambda index, roster: roster.aircraft_cards[index]),
    Shown("crew", "crew_card_card_index", lambda index, roster: roster.crew_cards[index]),
    *_same("objective"),
    Shown("x_m", "x_cm", _metres),
    Shown("y_m", "y_cm", _metres),
    *_same("level", "facing", "speed", "pitch"),
    Shown("gees", "milligees", lambda milligees, _: milligees / MILLI),
    *_same("defensive", "in_zone", "hp", "points"),
    Shown("min_speed", "card_min_speed"),
    *_same("top_speed", "engine_quarters", "engine_damage", "stalled"),
    Shown("blacked_out", "blackout_turns", lambda turns, _: turns > 0),
    *_same("engine_stalled", "burning", "airborne"),
    Shown("lost", "lost", lambda loss, _: LOSSES[loss] if loss else None),
    Shown("edge_over", "edge_over", lambda seat, roster: None if seat == NONE else roster.seats[seat]),
)
SECRETS = ("flares", "blackout_turns", "fall_turns", "recovery_penalty")
COUNTS = ("card_gun_group_count", "card_rack_count", "card_crew_count")
KEYS = [shown.key for shown in SHOWN]
LOST, BLACKED_OUT = KEYS.index("lost"), KEYS.index("blacked_out")
STEPS = [(shown.key, shown.convert) for shown in SHOWN]  # plain tuples unpack faster
CONVERTED = [(key, convert) for key, convert in STEPS if convert]

_pick_shown = itemgetter(*map(AIRCRAFT.fields.index, (shown.field for shown in SHOWN)))
_pick_own = itemgetter(*map(AIRCRAFT.fields.index, SECRETS + COUNTS))

Own = tuple[tuple[int, ...], bytes]  # its secrets and counts, and its load
Sighting = tuple[tuple[int, ...], Own | None]  # the fields that anyone may know, and what only its team does


def sightings(seen: memoryview, at: int, roster: Roster, team: str | None) -> dict[str, Sighting]:
    """Of the aircraft that begin at `at`, all that are not unseen."""
    sighted: dict[str, Sighting] = {}
    for seat, its_team in roster.team_of.items():
        values = AIRCRAFT.unpack(seen, at)
        shown = _pick_shown(values)
        if shown[LOST] != UNSEEN:
            ours = its_team == team
            own = (_pick_own(values), seen[at + GUNS_AT : at + LOAD_END].tobytes()) if ours else None
            sighted[seat] = shown, own
        at += AIRCRAFT.size
    return sighted


def aircraft_data(sighting: Sighting, roster: Roster) -> Document:
    shown, own = sighting
    data = dict(zip(KEYS, shown, strict=True))
    for key, convert in CONVERTED:
        if (value := convert(data[key], roster)) is None:
            del data[key]
        else:
            data[key] = value
    if own:
        data |= _own_data(*own, roster)
    return data


def aircraft_patch(old: Sighting, new: Sighting, roster: Roster) -> Document:
    """What `make_patch` gives for their data, without building that."""
    (old_shown, old_own), (shown, own) = old, new
    patch = _shown_patch(old_shown, shown, roster)
    if own != old_own and own and old_own:
        patch = patch | _own_patch(old_own, own, roster)
        if patch.get("edge_over", "") is None:
            patch["edge_over"] = patch.pop("edge_over")  # a key that goes comes last
    return patch


@lru_cache(maxsize=MAX_AIRCRAFT)  # the next team has mostly seen the same
def _shown_patch(old: tuple[int, ...], new: tuple[int, ...], roster: Roster) -> Document:
    patch = {}
    for index in compress(range(len(SHOWN)), map(ne, old, new)):
        key, convert = STEPS[index]
        patch[key] = convert(new[index], roster) if convert else new[index]
    if patch.get("blacked_out") and old[BLACKED_OUT]:
        del patch["blacked_out"]  # only the turns left have changed
    return patch


@lru_cache(maxsize=512)
def _own_patch(old: Own, new: Own, roster: Roster) -> Document:
    return make_patch(_own_data(*old, roster), _own_data(*new, roster))


def _own_data(values: tuple[int, ...], load: bytes, roster: Roster) -> Document:
    flares, blackout_turns, fall_turns, recovery_penalty, gun_groups, racks, crew = values
    return {
        "rounds": [*ROUNDS[gun_groups].unpack_from(load)],
        "missiles": _racks(load, racks, roster) if racks else {},
        "flares": flares,
        "crew_hp": [*CREW_HP[crew].unpack_from(load)],
        "crew_aboard": [*CREW_ABOARD[crew].unpack_from(load)],
        "blackout_turns": blackout_turns,
        "fall_turns": fall_turns,
        "recovery_penalty": recovery_penalty,
    }


def _racks(load: bytes, count: int, roster: Roster) -> Document:
    racks = RACK.read_array(load, RACKS_AT - GUNS_AT, count)
    return {roster.missile_cards[rack.card_index]: rack.count for rack in racks}
