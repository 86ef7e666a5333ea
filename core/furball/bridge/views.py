"""A censored record as the plain data of a view."""

from typing import Any

from furball.bridge.roster import Roster
from furball.bridge.rows import Reader
from furball.bridge.words import words
from furball.limits import CM_PER_M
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

LOSSES = words(Loss)
UNSEEN = Loss.UNSEEN.value


def view_data(seen: memoryview, roster: Roster, team: str | None) -> Data:
    """`seen` holds a battle already censored for `team`."""
    battle = BATTLE.read(seen)
    data = roster.fixed_data | {
        "turn": battle.turn,
        "teams": _teams(seen, roster),
        "aircraft": _all_aircraft(seen, roster, team),
        "ground": _ground(seen, roster) if battle.ground_count else {},
        "missiles": _missiles(seen, roster, battle.missile_count) if battle.missile_count else {},
        "awaiting": [seat for seat in roster.seats_in(battle.awaiting) if roster.team_of[seat] == team],
    }
    if team is not None:
        data["team"] = team
    if battle.reason:
        data["reason"] = words(Reason)[battle.reason]
    if battle.winner != NONE:
        data["winner"] = roster.teams[battle.winner]
    return data


def _teams(seen: memoryview, roster: Roster) -> Data:
    return {
        roster.teams[index]: {
            "index": index,
            "aircraft_count": team.aircraft_count,
            "ground_count": team.ground_count,
            "has_objective": team.has_objective,
            "control_points": team.control_points,
            "out": team.out,
        }
        for index, team in enumerate(TEAM.read_array(seen, TEAMS_AT, len(roster.teams)))
    }


def _all_aircraft(seen: memoryview, roster: Roster, team: str | None) -> Data:
    shown = {}
    for index, seat in enumerate(roster.seats):
        at = AIRCRAFT_AT + index * AIRCRAFT.size
        aircraft = AIRCRAFT.read(seen, at)
        if aircraft.lost != UNSEEN:
            shown[seat] = data = _aircraft(aircraft, roster)
            if data["team"] == team:
                data |= _own_secrets(seen, at, aircraft, roster)
    return shown


def _aircraft(aircraft: Any, roster: Roster) -> Data:
    data = {
        "team": roster.teams[aircraft.team],
        "card": roster.aircraft_cards[aircraft.card_index],
        "crew": roster.crew_cards[aircraft.crew_card_card_index],
        "objective": aircraft.objective,
        "x_m": aircraft.x_cm / CM_PER_M,
        "y_m": aircraft.y_cm / CM_PER_M,
        "level": aircraft.level,
        "facing": aircraft.facing,
        "speed": aircraft.speed,
        "pitch": aircraft.pitch,
        "gees": aircraft.milligees / MILLI,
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


def _own_secrets(seen: memoryview, at: int, aircraft: Any, roster: Roster) -> Data:
    crew = CREW.read_array(seen, at + CREW_AT, aircraft.card_crew_count)
    racks = RACK.read_array(seen, at + RACKS_AT, aircraft.card_rack_count)
    return {
        "rounds": [
            group.rounds for group in GUNS.read_array(seen, at + GUNS_AT, aircraft.card_gun_group_count)
        ],
        "missiles": {roster.missile_cards[rack.card_index]: rack.count for rack in racks},
        "flares": aircraft.flares,
        "crew_hp": [member.hp for member in crew],
        "crew_aboard": [member.aboard for member in crew],
        "blackout_turns": aircraft.blackout_turns,
        "fall_turns": aircraft.fall_turns,
        "recovery_penalty": aircraft.recovery_penalty,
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
