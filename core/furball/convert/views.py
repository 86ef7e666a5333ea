"""A censored record as the plain data of a view, and the patch from one view to the next."""

from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Raw, Struct

from furball.convert.aircraft import (
    AIRCRAFT,
    LOSSES,
    RACK,
    RACKS_AT,
    UNSEEN,
    Sighting,
    aircraft_data,
    aircraft_patch,
    sightings,
)
from furball.convert.roster import Roster
from furball.convert.rows import Reader
from furball.convert.words import words
from furball.limits import CM_PER_M
from furball.patch import make_patch
from furball.rules import state
from furball.rules.codes import NONE, Reason

Data = dict[str, Any]

BATTLE = Reader(state.Battle, until="terms")
TEAM, GROUND, MISSILE = Reader(state.Team), Reader(state.GroundUnit), Reader(state.Missile)
TEAMS_AT, AIRCRAFT_AT = BATTLE.offset_of("teams"), BATTLE.offset_of("aircraft")
GROUND_AT, MISSILES_AT = BATTLE.offset_of("ground"), BATTLE.offset_of("missiles")


class Picture(Struct, eq=False, gc=False):
    """A view in a form that is quick to take, to keep and to compare."""

    roster: Roster
    turn: int
    teams: Data
    aircraft: dict[str, Sighting]
    rest: Data

    def data(self) -> Data:
        aircraft = {seat: aircraft_data(sighting, self.roster) for seat, sighting in self.aircraft.items()}
        head = {"turn": self.turn, "teams": self.teams, "aircraft": aircraft}
        return {**self.roster.fixed_data, **head, **self.rest}

    def data_to_encode(self, *, text: bool) -> Data:
        """`data` with its unchanging bulk already in JSON, or in msgpack."""
        return self.data() | _encoded_bulk(self.roster, text)

    def patch_from(self, old: "Picture") -> Data:
        """What `make_patch` gives for their data, where `old` is the same team's in an earlier turn."""
        if self.aircraft.keys() != old.aircraft.keys():
            return make_patch(old.data(), self.data())
        patch: Data = {"turn": self.turn}
        if self.teams is not old.teams and (teams := make_patch(old.teams, self.teams)):
            patch["teams"] = teams
        aircraft = {}
        for seat, sighting in self.aircraft.items():
            if changes := aircraft_patch(old.aircraft[seat], sighting, self.roster):
                aircraft[seat] = changes
        if aircraft:
            patch["aircraft"] = aircraft
        if self.rest is not old.rest:
            patch |= make_patch(old.rest, self.rest)
        return patch


def take_picture(seen: memoryview, roster: Roster, team: str | None) -> Picture:
    """`seen` holds a battle already censored for `team`."""
    battle = BATTLE.read(seen)
    teams = _teams(roster, seen[TEAMS_AT : TEAMS_AT + battle.team_count * TEAM.size].tobytes())
    rest = _rest(roster, team, battle.awaiting & roster.seat_bits.get(team, 0), battle.reason, battle.winner)
    if battle.ground_count:
        rest = rest | {"ground": _ground(seen, roster)}
    if battle.missile_count:
        rest = rest | {"missiles": _missiles(seen, roster, battle.missile_count)}
    return Picture(roster, battle.turn, teams, sightings(seen, AIRCRAFT_AT, roster, team), rest)


@lru_cache(maxsize=128)
def _encoded_bulk(roster: Roster, text: bool) -> Data:
    encode = msgspec.json.encode if text else msgspec.msgpack.encode
    return {key: Raw(encode(value)) for key, value in roster.fixed_data.items() if isinstance(value, dict)}


@lru_cache(maxsize=1_024)
def _rest(roster: Roster, team: str | None, awaiting: int, reason: int, winner: int) -> Data:
    data: Data = {"ground": {}, "missiles": {}, "awaiting": roster.seats_in(awaiting)}
    if team is not None:
        data["team"] = team
    if reason:
        data["reason"] = words(Reason)[reason]
    if winner != NONE:
        data["winner"] = roster.teams[winner]
    return data


@lru_cache(maxsize=256)
def _teams(roster: Roster, records: bytes) -> Data:
    return {
        roster.teams[index]: {
            "index": index,
            "aircraft_count": team.aircraft_count,
            "ground_count": team.ground_count,
            "has_objective": team.has_objective,
            "control_points": team.control_points,
            "out": team.out,
        }
        for index, team in enumerate(TEAM.read_array(records, 0, len(roster.teams)))
    }


def _ground(seen: memoryview, roster: Roster) -> Data:
    units = GROUND.read_array(seen, GROUND_AT, len(roster.ground))
    return {roster.units[unit.number]: _ground_unit(unit, roster) for unit in units if unit.lost != UNSEEN}


def _ground_unit(unit: Any, roster: Roster) -> Data:
    return {
        "team": roster.teams[unit.team],
        "card": roster.ground_cards[unit.card_index],
        "objective": unit.objective,
        "x_m": unit.x_cm / CM_PER_M,
        "y_m": unit.y_cm / CM_PER_M,
        "hp": unit.hp,
        "cover": unit.cover,
        "full_cover": unit.full_cover,
    } | ({"lost": LOSSES[unit.lost]} if unit.lost else {})


def _missiles(seen: memoryview, roster: Roster, count: int) -> Data:
    shown = {}
    for missile in MISSILE.read_array(seen, MISSILES_AT, count):
        launcher = roster.seats[missile.launcher]
        rack = RACK.read(
            seen, AIRCRAFT_AT + missile.launcher * AIRCRAFT.size + RACKS_AT + missile.rack * RACK.size
        )
        shown[roster.missile_id(missile.launcher, missile.launch_turn)] = {
            "team": roster.team_of[launcher],
            "card": roster.missile_cards[rack.card_index],
            "launcher": launcher,
            "target": roster.seats[missile.target],
            "x_m": missile.x_cm / CM_PER_M,
            "y_m": missile.y_cm / CM_PER_M,
            "altitude_m": missile.altitude_cm / CM_PER_M,
            "fuel_turns": missile.fuel_turns,
        }
    return shown
