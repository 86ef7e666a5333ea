"""A censored record as the plain data of a view."""

from functools import lru_cache
from typing import Any

from furball.bridge.roster import Roster
from furball.bridge.rows import Reader
from furball.bridge.words import words
from furball.limits import CM_PER_M, MAX_CREW, MAX_GUN_GROUPS
from furball.rules import state
from furball.rules.codes import NONE, Loss, Reason
from furball.rules.gees import MILLI

Data = dict[str, Any]

BATTLE = Reader(state.Battle, until="terms")
AIRCRAFT = Reader(state.Aircraft, until="guns")
TEAM, GROUND, MISSILE = Reader(state.Team), Reader(state.GroundUnit), Reader(state.Missile)
GUNS, CREW, RACK = Reader(state.GunGroup), Reader(state.CrewMember), Reader(state.Rack)

TEAMS_AT, AIRCRAFT_AT = BATTLE.offset_of("teams"), BATTLE.offset_of("aircraft")
GROUND_AT, MISSILES_AT = BATTLE.offset_of("ground"), BATTLE.offset_of("missiles")
GUNS_AT, CREW_AT, RACKS_AT = (
    AIRCRAFT.offset_of("guns"),
    AIRCRAFT.offset_of("crew"),
    AIRCRAFT.offset_of("racks"),
)

# An aircraft moves every turn. Its condition seldom changes, so what is read from that is kept.
MOTION, CONDITION = AIRCRAFT.split("x_cm", "y_cm", "level", "facing", "pitch", "speed", "milligees")
NO_MOTION = dict.fromkeys(("x_m", "y_m", "level", "facing", "speed", "pitch", "gees"), 0)
ROUNDS = GUNS.columns("rounds", MAX_GUN_GROUPS, GUNS_AT)
CREW_HP, CREW_ABOARD = CREW.columns("hp", MAX_CREW, CREW_AT), CREW.columns("aboard", MAX_CREW, CREW_AT)

LOSSES = words(Loss)
UNSEEN = Loss.UNSEEN.value


def view_data(seen: memoryview, roster: Roster, team: str | None) -> Data:
    """`seen` holds a battle already censored for `team`."""
    battle = BATTLE.read(seen)
    data = roster.fixed_data.copy()
    data["turn"] = battle.turn
    data["teams"] = _teams(roster, seen[TEAMS_AT : TEAMS_AT + battle.team_count * TEAM.size].tobytes())
    data["aircraft"] = _all_aircraft(seen, roster, team)
    data["ground"] = _ground(seen, roster) if battle.ground_count else {}
    data["missiles"] = _missiles(seen, roster, battle.missile_count) if battle.missile_count else {}
    data["awaiting"] = roster.seats_in(battle.awaiting & roster.seat_bits.get(team, 0))
    if team is not None:
        data["team"] = team
    if battle.reason:
        data["reason"] = words(Reason)[battle.reason]
    if battle.winner != NONE:
        data["winner"] = roster.teams[battle.winner]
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


def _all_aircraft(seen: memoryview, roster: Roster, team: str | None) -> Data:
    shown = {}
    for index, seat in enumerate(roster.seats):
        at = AIRCRAFT_AT + index * AIRCRAFT.size
        aircraft, condition = _condition(roster, CONDITION.unpack_from(seen, at))
        if condition:
            x_cm, y_cm, level, facing, pitch, speed, milligees = MOTION.unpack_from(seen, at)
            shown[seat] = data = condition.copy()
            data["x_m"], data["y_m"], data["level"] = x_cm / CM_PER_M, y_cm / CM_PER_M, level
            data["facing"], data["pitch"], data["speed"] = facing, pitch, speed
            data["gees"] = milligees / MILLI
            if data["team"] == team:
                _add_own_secrets(data, seen, at, aircraft, roster)
    return shown


@lru_cache(maxsize=2_048)
def _condition(roster: Roster, parts: tuple[bytes, ...]) -> tuple[Any, Data | None]:
    """An aircraft with its motion all zero, and what anyone may know of it unless it is unseen."""
    aircraft = AIRCRAFT.read(CONDITION.pack(*parts))
    return aircraft, None if aircraft.lost == UNSEEN else _aircraft(aircraft, roster)


def _aircraft(aircraft: Any, roster: Roster) -> Data:
    data = {
        "team": roster.teams[aircraft.team],
        "card": roster.aircraft_cards[aircraft.card_index],
        "crew": roster.crew_cards[aircraft.crew_card_card_index],
        "objective": aircraft.objective,
        **NO_MOTION,
        "defensive": aircraft.defensive,
        "in_zone": aircraft.in_zone,
        "hp": aircraft.hp,
        "points": aircraft.points,
        "min_speed": aircraft.card_min_speed,
        "top_speed": aircraft.top_speed,
        "engine_quarters": aircraft.engine_quarters,
        "engine_damage": aircraft.engine_damage,
        "stalled": aircraft.stalled,
        "blacked_out": aircraft.blackout_turns > 0,
        "engine_stalled": aircraft.engine_stalled,
        "burning": aircraft.burning,
        "airborne": aircraft.airborne,
    }
    if aircraft.lost:
        data["lost"] = LOSSES[aircraft.lost]
    if aircraft.edge_over != NONE:
        data["edge_over"] = roster.seats[aircraft.edge_over]
    return data


def _add_own_secrets(data: Data, seen: memoryview, at: int, aircraft: Any, roster: Roster) -> None:
    data["rounds"] = [*ROUNDS[aircraft.card_gun_group_count].unpack_from(seen, at)]
    data["missiles"] = _racks(seen, at, aircraft.card_rack_count, roster) if aircraft.card_rack_count else {}
    data["flares"] = aircraft.flares
    data["crew_hp"] = [*CREW_HP[aircraft.card_crew_count].unpack_from(seen, at)]
    data["crew_aboard"] = [*CREW_ABOARD[aircraft.card_crew_count].unpack_from(seen, at)]
    data["blackout_turns"] = aircraft.blackout_turns
    data["fall_turns"] = aircraft.fall_turns
    data["recovery_penalty"] = aircraft.recovery_penalty


def _racks(seen: memoryview, at: int, count: int, roster: Roster) -> Data:
    racks = RACK.read_array(seen, at + RACKS_AT, count)
    return {roster.missile_cards[rack.card_index]: rack.count for rack in racks}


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
