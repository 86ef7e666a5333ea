"""A scenario and its cards as the record of its opening position."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import msgspec

from furball.cards import AircraftCard
from furball.convert.roster import Roster
from furball.convert.words import code_of
from furball.limits import CM_PER_M, FACINGS, MAX_LEVEL
from furball.rules import state
from furball.rules.codes import FIXED_BATTERY, NONE, Calibre, Difficulty, Seeker
from furball.rules.damage import ENGINE_QUARTERS
from furball.rules.record import new_records
from furball.scenario.load import scenario_from_data
from furball.scenario.model import Scenario, Team
from furball.view import View

AIRCRAFT_CARD_FIELDS = ("top_speed", "min_speed", "tech_level", "armour_class", "hp", "flares")


def fill(record: Any, values: Mapping[str, object] = {}, /, **fields: object) -> None:
    for name, value in {**values, **fields}.items():
        record[name] = value


def load_opening(scenario: Scenario) -> tuple[Scenario, Roster, Any]:
    """The scenario once checked, its names, and an array of one battle that must not be changed."""
    return _opening(msgspec.msgpack.encode(scenario))


@lru_cache(maxsize=64)
def _opening(encoded: bytes) -> tuple[Scenario, Roster, Any]:
    # A scenario built in code has skipped every check, and the core makes none.
    scenario = scenario_from_data(msgspec.msgpack.decode(encoded))
    roster = Roster.of_scenario(scenario)
    battles = new_battle(roster, scenario)
    battles[0]["terms"]["jitter_cm"] = scenario.jitter_m * CM_PER_M
    for index, team in enumerate(scenario.teams):
        _place_team(battles[0], roster, index, team)
    return scenario, roster, battles


def new_battle(roster: Roster, terms: Scenario | View) -> Any:
    """An array of one battle, whose units have a number and a team but no card or position yet."""
    battles = new_records(state.Battle, 1)
    battle = battles[0]
    fill(
        battle,
        team_count=len(roster.teams),
        aircraft_count=len(roster.seats),
        ground_count=len(roster.ground),
    )
    battle["winner"] = NONE
    fill(battle["terms"], turn_limit=terms.turn_limit, arena_radius_cm=terms.arena_radius_m * CM_PER_M)
    fill(battle["terms"], visibility=terms.visibility, armour_per_25_mph=terms.speed_armour == "per-25-mph")
    if zone := terms.zone:
        fill(
            battle["terms"]["zone"],
            radius_cm=zone.radius_m * CM_PER_M,
            floor=zone.floor,
            ceiling=zone.ceiling,
        )
        fill(battle["terms"]["zone"], x_cm=zone.x_m * CM_PER_M, y_cm=zone.y_m * CM_PER_M)
    for number, name in roster.units.items():
        is_aircraft = name in roster.team_of
        team = roster.teams.index(roster.team_of[name] if is_aircraft else roster.ground_team_of[name])
        unit = battle["aircraft"][number] if is_aircraft else battle["ground"][roster.ground_indices[name]]
        fill(unit, number=number, team=team)
        battle["teams"][team]["aircraft_count" if is_aircraft else "ground_count"] += 1
    return battles


def _place_team(battle: Any, roster: Roster, index: int, team: Team) -> None:
    battle["teams"][index]["has_objective"] = team.has_objective
    seats, ground_units = iter(team.seats), iter(team.ground_units)
    for entry in team.aircraft:
        for x_cm, y_cm in entry.positions_cm():
            aircraft = battle["aircraft"][roster.seat_indices[next(seats)]]
            equip_aircraft(aircraft, roster, entry.card, entry.crew)
            fill(aircraft, x_cm=x_cm, y_cm=y_cm, level=entry.level, facing=entry.facing)
            fill(aircraft, objective=entry.objective, seen_by=1 << index)
    for column in team.ground:
        for x_cm, y_cm in column.positions_cm():
            unit = battle["ground"][roster.ground_indices[next(ground_units)]]
            equip_ground(unit, roster, column.card)
            fill(unit, x_cm=x_cm, y_cm=y_cm, objective=column.objective, seen_by=1 << index)
            fill(unit, {"full_cover": True} if column.cover == "full" else {"cover": column.cover})


def equip_aircraft(aircraft: Any, roster: Roster, card_id: str, crew_id: str) -> None:
    """Make it a fresh aircraft of these cards."""
    card, crew = roster.cards.aircraft[card_id], roster.cards.crew[crew_id]
    fill(aircraft, card_index=roster.aircraft_cards.index(card_id), hp=card.hp, speed=card.top_speed)
    fill(aircraft, airborne=True, engine_quarters=ENGINE_QUARTERS, edge_over=NONE, flares=card.flares)
    fill(aircraft["card"], {field: getattr(card, field) for field in AIRCRAFT_CARD_FIELDS})
    fill(aircraft["card"], ceiling=card.ceiling or MAX_LEVEL, crew_count=card.crew)
    fill(aircraft["crew_card"], msgspec.structs.asdict(crew), card_index=roster.crew_cards.index(crew_id))
    fill(aircraft["crew"][: card.crew], hp=crew.hp, aboard=True)
    _mount_guns(aircraft, card)
    _hang_missiles(aircraft, roster, card)


def _mount_guns(aircraft: Any, card: AircraftCard) -> None:
    flexible = 0
    for slot, group in zip(aircraft["guns"], card.guns, strict=False):
        fill(slot, count=group.count, calibre=code_of(Calibre, group.calibre), battery=FIXED_BATTERY)
        fill(slot, rounds=group.rounds, full_rounds=group.rounds)
        if group.arc:
            first, last = group.arc
            flexible += 1
            slot["battery"] = flexible
            hours = range(first, first + (last - first) % FACINGS + 1)
            aircraft["arcs"][flexible] = sum(1 << hour % FACINGS for hour in hours)
    fill(aircraft["card"], gun_group_count=len(card.guns), battery_count=1 + flexible)


def _hang_missiles(aircraft: Any, roster: Roster, card: AircraftCard) -> None:
    aircraft["card"]["rack_count"] = len(card.missiles)
    for rack, (missile_id, count) in zip(aircraft["racks"], sorted(card.missiles.items()), strict=False):
        missile = roster.cards.missiles[missile_id]
        fill(rack, card_index=roster.missile_cards.index(missile_id), count=count, full_count=count)
        fill(rack, seeker=code_of(Seeker, missile.seeker), evasion=code_of(Difficulty, missile.evasion))
        fill(rack, speed=missile.speed, fuel_turns=missile.fuel_turns, damage_d6=missile.damage_d6)
        fill(rack, min_range_cm=missile.min_range_m * CM_PER_M, max_range_cm=missile.max_range_m * CM_PER_M)


def equip_ground(unit: Any, roster: Roster, card_id: str) -> None:
    card = roster.cards.ground[card_id]
    fill(unit, card_index=roster.ground_cards.index(card_id), armour_class=card.armour_class)
    fill(unit, hp=card.hp, full_hp=card.hp)
    if guns := card.guns:
        fill(
            unit, gun_count=guns.count, calibre=code_of(Calibre, guns.calibre), attack_bonus=guns.attack_bonus
        )
