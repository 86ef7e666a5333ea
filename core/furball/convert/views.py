"""A censored record as the plain data of a view, and the patch from one view to the next."""

from functools import lru_cache
from itertools import compress
from operator import itemgetter, ne

import msgspec
from msgspec import Raw, Struct

from furball.convert.fields import AIRCRAFT, GROUND, MISSILE, TEAM, TEAM_ONLY_NUMBERS
from furball.convert.record_bytes import RecordReader
from furball.convert.unit_index import UnitIndex
from furball.limits import MAX_AIRCRAFT, MAX_CREW, MAX_GUN_GROUPS, MAX_MISSILE_KINDS
from furball.patch import Document, make_patch
from furball.rules import state
from furball.rules.enums import NONE, EndReason, LossCause, words
from furball.view import AircraftView

BATTLE = RecordReader(state.Battle, until="options")
GUNS, CREW, RACK = (
    RecordReader(state.GunGroup),
    RecordReader(state.CrewMember),
    RecordReader(state.MissileRack),
)
AIRCRAFT_BYTES = AIRCRAFT.reader.size
TEAMS_AT, AIRCRAFT_AT, GROUND_AT, MISSILES_AT = map(
    BATTLE.offset_of, ("teams", "aircraft", "ground", "missiles")
)

# An aircraft's guns, crew and racks lie together, and are compared as one run of bytes.
GUNS_AT, CREW_AT, RACKS_AT = map(AIRCRAFT.reader.offset_of, ("guns", "crew", "racks"))
LISTS_END = max(
    GUNS_AT + MAX_GUN_GROUPS * GUNS.size,
    CREW_AT + MAX_CREW * CREW.size,
    RACKS_AT + MAX_MISSILE_KINDS * RACK.size,
)
ROUNDS = GUNS.column_layouts("rounds", MAX_GUN_GROUPS, 0)
CREW_HP, CREW_ABOARD = (CREW.column_layouts(name, MAX_CREW, CREW_AT - GUNS_AT) for name in ("hp", "aboard"))
LIST_LENGTHS = ("card_gun_group_count", "card_rack_count", "card_crew_count")

UNSEEN = LossCause.UNSEEN.value
LOST, BLACKED_OUT = AIRCRAFT.names.index("lost"), AIRCRAFT.names.index("blacked_out")
CONVERSIONS = [(field.name, field.to_plain) for field in AIRCRAFT.fields]  # plain tuples unpack faster

_pick_team_only = itemgetter(*map(AIRCRAFT.reader.columns.index, LIST_LENGTHS + TEAM_ONLY_NUMBERS))

Public = tuple[int, ...]  # an aircraft's values for the AIRCRAFT table
TeamOnly = tuple[tuple[int, ...], bytes]  # its list lengths and TEAM_ONLY_NUMBERS, and its lists' bytes
AircraftValues = tuple[Public, TeamOnly | None]


class ViewSnapshot(Struct, eq=False, gc=False):
    """One team's view at one turn, in a form that is quick to take, small to keep and quick to compare."""

    units: UnitIndex
    turn: int
    teams: Document
    aircraft: dict[str, AircraftValues]
    other_fields: Document

    def data(self, encoding: str | None = None) -> Document:
        """Return the view as plain data. With "json" or "msgpack", its large constant parts come encoded."""
        units = self.units
        aircraft = {seat: _aircraft_data(values, units) for seat, values in self.aircraft.items()}
        constant = _encoded_constants(units, encoding) if encoding else units.constant_view_data
        return {**constant, "turn": self.turn, "teams": self.teams, "aircraft": aircraft, **self.other_fields}

    def patch_from(self, old: "ViewSnapshot") -> Document:
        """Return what `make_patch` would from the team's earlier view, without building either's data."""
        if self.aircraft.keys() != old.aircraft.keys():
            return make_patch(old.data(), self.data())
        patch: Document = {"turn": self.turn}
        if self.teams is not old.teams and (teams := make_patch(old.teams, self.teams)):
            patch["teams"] = teams
        aircraft = {}
        for seat, values in self.aircraft.items():
            if changes := _aircraft_patch(old.aircraft[seat], values, self.units):
                aircraft[seat] = changes
        if aircraft:
            patch["aircraft"] = aircraft
        if self.other_fields is not old.other_fields:
            patch |= make_patch(old.other_fields, self.other_fields)
        return patch


def take_snapshot(seen: memoryview, units: UnitIndex, team: str | None) -> ViewSnapshot:
    """Read a team's view from a battle that is already censored for it."""
    battle = BATTLE.read(seen)
    teams = _teams(units, seen[TEAMS_AT : TEAMS_AT + battle.team_count * TEAM.reader.size].tobytes())
    awaiting = battle.awaiting & units.seat_bits.get(team, 0)
    other = _other_fields(units, team, awaiting, battle.reason, battle.winner)
    if battle.ground_count:
        other = other | {"ground": _ground(seen, units)}
    if battle.missile_count:
        other = other | {"missiles": _missiles(seen, units, battle.missile_count)}
    return ViewSnapshot(units, battle.turn, teams, _aircraft_values(seen, units, team), other)


@lru_cache(maxsize=128)
def _encoded_constants(units: UnitIndex, encoding: str) -> Document:
    encode = msgspec.json.encode if encoding == "json" else msgspec.msgpack.encode
    return {
        key: Raw(encode(value)) if isinstance(value, dict) else value
        for key, value in units.constant_view_data.items()
    }


@lru_cache(maxsize=1_024)
def _other_fields(units: UnitIndex, team: str | None, awaiting: int, reason: int, winner: int) -> Document:
    data: Document = {"ground": {}, "missiles": {}, "awaiting": units.seats_in(awaiting)}
    if team is not None:
        data["team"] = team
    if reason:
        data["reason"] = words(EndReason)[reason]
    if winner != NONE:
        data["winner"] = units.teams[winner]
    return data


@lru_cache(maxsize=256)
def _teams(units: UnitIndex, records: bytes) -> Document:
    return {
        name: {"index": index} | TEAM.read(records, index * TEAM.reader.size, units)
        for index, name in enumerate(units.teams)
    }


def _ground(seen: memoryview, units: UnitIndex) -> Document:
    records = GROUND.reader.read_array(seen, GROUND_AT, len(units.ground))
    return {
        units.unit_ids[unit.number]: GROUND.to_plain(GROUND.pick(unit), units)
        for unit in records
        if unit.lost != UNSEEN
    }


def _missiles(seen: memoryview, units: UnitIndex, count: int) -> Document:
    data = {}
    for missile in MISSILE.reader.read_array(seen, MISSILES_AT, count):
        rack_at = AIRCRAFT_AT + missile.launcher * AIRCRAFT_BYTES + RACKS_AT + missile.rack * RACK.size
        data[units.missile_id(missile.launcher, missile.launch_turn)] = {
            "team": units.team_of[units.seats[missile.launcher]],
            "card": units.missile_cards[RACK.read(seen, rack_at).card_index],
            **MISSILE.to_plain(MISSILE.pick(missile), units),
        }
    return data


def _aircraft_values(seen: memoryview, units: UnitIndex, team: str | None) -> dict[str, AircraftValues]:
    """Read every aircraft that the team has spotted."""
    spotted: dict[str, AircraftValues] = {}
    unpack, pick_public, at = AIRCRAFT.reader.unpack, AIRCRAFT.pick, AIRCRAFT_AT
    for seat, its_team in units.team_of.items():
        values = unpack(seen, at)
        public = pick_public(values)
        if public[LOST] != UNSEEN:
            ours = its_team == team
            team_only = (
                (_pick_team_only(values), seen[at + GUNS_AT : at + LISTS_END].tobytes()) if ours else None
            )
            spotted[seat] = public, team_only
        at += AIRCRAFT_BYTES
    return spotted


def _aircraft_data(values: AircraftValues, units: UnitIndex) -> Document:
    public, team_only = values
    data = AIRCRAFT.to_plain(public, units)
    if team_only:
        data |= _team_only_data(team_only, units)
    return data


@lru_cache(maxsize=512)
def _team_only_data(team_only: TeamOnly, units: UnitIndex) -> Document:
    (gun_groups, rack_count, crew, *numbers), lists = team_only
    racks = RACK.read_array(lists, RACKS_AT - GUNS_AT, rack_count)
    data = {
        "rounds": [*ROUNDS[gun_groups].unpack_from(lists)],
        "missiles": {units.missile_cards[rack.card_index]: rack.count for rack in racks},
        "crew_hp": [*CREW_HP[crew].unpack_from(lists)],
        "crew_aboard": [*CREW_ABOARD[crew].unpack_from(lists)],
        **dict(zip(TEAM_ONLY_NUMBERS, numbers, strict=True)),
    }
    # In the view's order, so that the same match gives the same bytes in every release.
    return {name: data[name] for name in AircraftView.__struct_fields__ if name in data}


def _aircraft_patch(old: AircraftValues, new: AircraftValues, units: UnitIndex) -> Document:
    (old_public, old_team_only), (public, team_only) = old, new
    patch = _public_patch(old_public, public, units)
    if team_only != old_team_only and team_only and old_team_only:
        patch = patch | _team_only_patch(old_team_only, team_only, units)
        if patch.get("edge_over", "") is None:
            patch["edge_over"] = patch.pop("edge_over")  # `make_patch` puts a removed key last
    return patch


@lru_cache(maxsize=MAX_AIRCRAFT)  # the next team has mostly seen the same
def _public_patch(old: Public, new: Public, units: UnitIndex) -> Document:
    patch = {}
    for index in compress(range(len(CONVERSIONS)), map(ne, old, new)):
        name, convert = CONVERSIONS[index]
        patch[name] = convert(new[index], units) if convert else new[index]
    if patch.get("blacked_out") and old[BLACKED_OUT]:
        del patch["blacked_out"]  # only the turns left have changed
    return patch


@lru_cache(maxsize=512)
def _team_only_patch(old: TeamOnly, new: TeamOnly, units: UnitIndex) -> Document:
    return make_patch(_team_only_data(old, units), _team_only_data(new, units))
