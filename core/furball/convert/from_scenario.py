"""A scenario and its cards as the record of its starting position."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import msgspec

from furball.cards import AircraftCard
from furball.convert.fields import AIRCRAFT_CARD, CREW_CARD, MISSILE_CARD, SCENARIO_OPTIONS, ZONE
from furball.convert.unit_index import UnitIndex
from furball.limits import CM_PER_M, FACINGS
from furball.rules import state
from furball.rules.damage import ENGINE_QUARTERS
from furball.rules.enums import FIXED_BATTERY, NONE, Calibre, code_of
from furball.rules.record import new_records
from furball.scenario.load import scenario_from_data
from furball.scenario.model import Scenario, Team
from furball.view import View


def set_fields(record: Any, values: Mapping[str, object] = {}, /, **fields: object) -> None:
    for name, value in {**values, **fields}.items():
        record[name] = value


def load_start(scenario: Scenario) -> tuple[Scenario, UnitIndex, Any]:
    """Check a scenario. Return it, its index, and its starting position: a shared array of one battle."""
    return _build_start(msgspec.msgpack.encode(scenario))


@lru_cache(maxsize=64)
def _build_start(encoded: bytes) -> tuple[Scenario, UnitIndex, Any]:
    # A scenario built in code has skipped every check, and the rules make none.
    scenario = scenario_from_data(msgspec.msgpack.decode(encoded))
    units = UnitIndex.of_scenario(scenario)
    battles = new_battle(units, scenario)
    battles[0]["options"]["jitter_cm"] = scenario.jitter_m * CM_PER_M
    for index, team in enumerate(scenario.teams):
        _place_team(battles[0], units, index, team)
    return scenario, units, battles


def new_battle(units: UnitIndex, source: Scenario | View) -> Any:
    """Return an array of one battle, whose units have a number and a team but no card or position yet."""
    battles = new_records(state.Battle, 1)
    battle = battles[0]
    set_fields(
        battle,
        team_count=len(units.teams),
        aircraft_count=len(units.seats),
        ground_count=len(units.ground),
    )
    battle["winner"] = NONE
    set_fields(battle["options"], SCENARIO_OPTIONS.to_record(source, units))
    if source.zone:
        set_fields(battle["options"]["zone"], ZONE.to_record(source.zone, units))
    for number, name in units.unit_ids.items():
        is_aircraft = name in units.team_of
        team = units.teams.index(units.team_of[name] if is_aircraft else units.ground_team_of[name])
        unit = battle["aircraft"][number] if is_aircraft else battle["ground"][units.ground_indices[name]]
        set_fields(unit, number=number, team=team)
        battle["teams"][team]["aircraft_count" if is_aircraft else "ground_count"] += 1
    return battles


def _place_team(battle: Any, units: UnitIndex, index: int, team: Team) -> None:
    battle["teams"][index]["has_objective"] = team.has_objective
    seats, ground_units = iter(team.seats), iter(team.ground_units)
    for entry in team.aircraft:
        for x_cm, y_cm in entry.positions_cm():
            aircraft = battle["aircraft"][units.seat_indices[next(seats)]]
            equip_aircraft(aircraft, units, entry.card, entry.crew)
            set_fields(aircraft, x_cm=x_cm, y_cm=y_cm, level=entry.level, facing=entry.facing)
            set_fields(aircraft, objective=entry.objective, seen_by=1 << index)
    for column in team.ground:
        for x_cm, y_cm in column.positions_cm():
            unit = battle["ground"][units.ground_indices[next(ground_units)]]
            equip_ground(unit, units, column.card)
            set_fields(unit, x_cm=x_cm, y_cm=y_cm, objective=column.objective, seen_by=1 << index)
            set_fields(unit, {"full_cover": True} if column.cover == "full" else {"cover": column.cover})


def equip_aircraft(aircraft: Any, units: UnitIndex, card_id: str, crew_id: str) -> None:
    """Make the record an undamaged, fully armed aircraft of these cards."""
    card, crew = units.cards.aircraft[card_id], units.cards.crew[crew_id]
    set_fields(aircraft, card_index=units.aircraft_cards.index(card_id), hp=card.hp, speed=card.top_speed)
    set_fields(aircraft, airborne=True, engine_quarters=ENGINE_QUARTERS, edge_over=NONE, flares=card.flares)
    set_fields(aircraft["card"], AIRCRAFT_CARD.to_record(card, units))
    set_fields(
        aircraft["crew_card"], CREW_CARD.to_record(crew, units), card_index=units.crew_cards.index(crew_id)
    )
    set_fields(aircraft["crew"][: card.crew], hp=crew.hp, aboard=True)
    _load_guns(aircraft, card)
    _load_missiles(aircraft, units, card)


def _load_guns(aircraft: Any, card: AircraftCard) -> None:
    flexible = 0
    for slot, group in zip(aircraft["guns"], card.guns, strict=False):
        set_fields(slot, count=group.count, calibre=code_of(Calibre, group.calibre), battery=FIXED_BATTERY)
        set_fields(slot, rounds=group.rounds, full_rounds=group.rounds)
        if group.arc:
            first, last = group.arc
            flexible += 1
            slot["battery"] = flexible
            hours = range(first, first + (last - first) % FACINGS + 1)
            aircraft["arcs"][flexible] = sum(1 << hour % FACINGS for hour in hours)
    set_fields(aircraft["card"], gun_group_count=len(card.guns), battery_count=1 + flexible)


def _load_missiles(aircraft: Any, units: UnitIndex, card: AircraftCard) -> None:
    aircraft["card"]["rack_count"] = len(card.missiles)
    for rack, (missile_id, count) in zip(aircraft["racks"], sorted(card.missiles.items()), strict=False):
        set_fields(rack, MISSILE_CARD.to_record(units.cards.missiles[missile_id], units))
        set_fields(rack, card_index=units.missile_cards.index(missile_id), count=count, full_count=count)


def equip_ground(unit: Any, units: UnitIndex, card_id: str) -> None:
    """Make the record an undamaged ground unit of this card."""
    card = units.cards.ground[card_id]
    set_fields(unit, card_index=units.ground_cards.index(card_id), armour_class=card.armour_class)
    set_fields(unit, hp=card.hp, full_hp=card.hp)
    if guns := card.guns:
        set_fields(
            unit, gun_count=guns.count, calibre=code_of(Calibre, guns.calibre), attack_bonus=guns.attack_bonus
        )
