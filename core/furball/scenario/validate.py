"""The checks of a scenario that involve more than one field."""

import math

from furball.cards import AircraftCard, Cards
from furball.limits import CM_PER_M, MAX_AIRCRAFT, MAX_GROUND_UNITS, MAX_MISSILES_CARRIED
from furball.scenario.errors import ScenarioFieldError, describe_value
from furball.scenario.model import AircraftEntry, GroundEntry, Scenario, Zone
from furball.text import spelling_key
from furball.toml_lines import KeyPath


def check_cards(cards: Cards) -> None:
    """Check that the fields of each card agree with one another."""
    for name, aircraft in cards.aircraft.items():
        _check_aircraft(aircraft, ("cards", "aircraft", name))
    for name, missile in cards.missiles.items():
        if missile.min_range_m > missile.max_range_m:
            cause = f"{missile.min_range_m} is over max_range_m, {missile.max_range_m}"
            raise ScenarioFieldError(("cards", "missiles", name, "min_range_m"), cause)


def _check_aircraft(card: AircraftCard, path: KeyPath) -> None:
    if card.min_speed > card.top_speed:
        raise ScenarioFieldError(
            (*path, "min_speed"), f"{card.min_speed} is over top_speed, {card.top_speed}"
        )
    if (flexible := sum(group.arc is not None for group in card.guns)) >= card.crew:
        cause = f"each group with an arc needs a gunner, so crew must be {flexible + 1}, not {card.crew}"
        raise ScenarioFieldError((*path, "guns"), cause)
    if (carried := sum(card.missiles.values())) > MAX_MISSILES_CARRIED:
        raise ScenarioFieldError(
            (*path, "missiles"), f"{carried} missiles in all, {MAX_MISSILES_CARRIED} allowed"
        )


def check_layout(scenario: Scenario) -> None:
    """Check the teams, the zone and the starting positions against each other and the arena."""
    _check_teams(scenario)
    if scenario.zone:
        _check_zone(scenario.zone, scenario.arena_radius_m)
    for number, team in enumerate(scenario.teams):
        for index, entry in enumerate(team.aircraft):
            path = ("teams", number, "aircraft", index)
            _check_start(entry, scenario.jitter_m, scenario.arena_radius_m, path)
            ceiling = scenario.cards.aircraft[entry.card].ceiling
            if ceiling and entry.level > ceiling:
                raise ScenarioFieldError(
                    (*path, "level"), f"{entry.level} is above the ceiling of {entry.card}, {ceiling}"
                )
        for index, column in enumerate(team.ground):
            _check_start(column, 0, scenario.arena_radius_m, ("teams", number, "ground", index))


def _check_teams(scenario: Scenario) -> None:
    # A unit's id is its team's name and a suffix, so unique team names make unique ids.
    names = [spelling_key(team.name) for team in scenario.teams]
    for index, team in enumerate(scenario.teams):
        if (first := names.index(names[index])) != index:
            raise ScenarioFieldError(
                ("teams", index, "name"),
                f"{describe_value(team.name)} is already the name of team {first + 1}",
            )
        if not team.aircraft and not team.ground:
            raise ScenarioFieldError(
                ("teams", index), f"{describe_value(team.name)} has no aircraft and no ground units"
            )
    if not 1 <= (aircraft := len(scenario.seats)) <= MAX_AIRCRAFT:
        raise ScenarioFieldError(("teams",), f"{aircraft} aircraft in all, 1 to {MAX_AIRCRAFT} allowed")
    if (ground := sum(len(team.ground_units) for team in scenario.teams)) > MAX_GROUND_UNITS:
        raise ScenarioFieldError(("teams",), f"{ground} ground units in all, {MAX_GROUND_UNITS} allowed")


def _check_zone(zone: Zone, arena_radius_m: int) -> None:
    if zone.floor > zone.ceiling:
        raise ScenarioFieldError(
            ("zone", "floor"), f"{zone.floor} is above the zone's ceiling, {zone.ceiling}"
        )
    if (reach_m := _distance(zone.x_m, zone.y_m) + zone.radius_m) > arena_radius_m:
        raise ScenarioFieldError(
            ("zone",), f"reaches {reach_m} m from the centre, past arena_radius_m, {arena_radius_m}"
        )


def _check_start(
    entry: AircraftEntry | GroundEntry, jitter_m: int, arena_radius_m: int, path: KeyPath
) -> None:
    jitter_cm = jitter_m * CM_PER_M
    reach_cm = max(_distance(abs(x) + jitter_cm, abs(y) + jitter_cm) for x, y in entry.positions_cm())
    if reach_cm > arena_radius_m * CM_PER_M:
        spread = ["its formation"] * (entry.count > 1) + ["jitter_m"] * (jitter_m > 0)
        start = f"with {' and '.join(spread)} it can start" if spread else "it starts"
        reach_m = math.ceil(reach_cm / CM_PER_M)
        raise ScenarioFieldError(
            path, f"{start} {reach_m} m from the centre, past arena_radius_m, {arena_radius_m}"
        )


def _distance(east: int, north: int) -> int:
    """Return a distance rounded up. It uses integers, so that every machine accepts the same scenarios."""
    square = east * east + north * north
    return math.isqrt(square - 1) + 1 if square else 0
