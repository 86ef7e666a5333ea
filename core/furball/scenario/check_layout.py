"""Whether a scenario's teams, zone and starting places make a match that the core can hold."""

import math

from furball.limits import CM_PER_M, MAX_AIRCRAFT, MAX_GROUND_UNITS
from furball.scenario.errors import Flaw, Place, shown
from furball.scenario.model import AircraftEntry, GroundEntry, Scenario, Zone
from furball.text import spelling_key


def check_layout(scenario: Scenario) -> None:
    _check_teams(scenario)
    if scenario.zone:
        _check_zone(scenario.zone, scenario.arena_radius_m)
    for number, team in enumerate(scenario.teams):
        for index, entry in enumerate(team.aircraft):
            place = ("teams", number, "aircraft", index)
            _check_start(entry, scenario.jitter_m, scenario.arena_radius_m, place)
            ceiling = scenario.cards.aircraft[entry.card].ceiling
            if ceiling and entry.level > ceiling:
                raise Flaw(
                    (*place, "level"), f"{entry.level} is above the ceiling of {entry.card}, {ceiling}"
                )
        for index, column in enumerate(team.ground):
            _check_start(column, 0, scenario.arena_radius_m, ("teams", number, "ground", index))


def _check_teams(scenario: Scenario) -> None:
    """A unit's id is its team's name and a suffix that reads only one way, so unique names are enough."""
    names = [spelling_key(team.name) for team in scenario.teams]
    for index, team in enumerate(scenario.teams):
        if (first := names.index(names[index])) != index:
            raise Flaw(
                ("teams", index, "name"), f"{shown(team.name)} is already the name of team {first + 1}"
            )
        if not team.aircraft and not team.ground:
            raise Flaw(("teams", index), f"{shown(team.name)} has no aircraft and no ground units")
    if not 1 <= (aircraft := len(scenario.seats)) <= MAX_AIRCRAFT:
        raise Flaw(("teams",), f"{aircraft} aircraft in all, 1 to {MAX_AIRCRAFT} allowed")
    if (ground := sum(len(team.ground_units) for team in scenario.teams)) > MAX_GROUND_UNITS:
        raise Flaw(("teams",), f"{ground} ground units in all, {MAX_GROUND_UNITS} allowed")


def _check_zone(zone: Zone, arena_radius_m: int) -> None:
    if zone.floor > zone.ceiling:
        raise Flaw(("zone", "floor"), f"{zone.floor} is above the zone's ceiling, {zone.ceiling}")
    if (reach_m := _distance(zone.x_m, zone.y_m) + zone.radius_m) > arena_radius_m:
        raise Flaw(("zone",), f"reaches {reach_m} m from the centre, past arena_radius_m, {arena_radius_m}")


def _check_start(
    entry: AircraftEntry | GroundEntry, jitter_m: int, arena_radius_m: int, place: Place
) -> None:
    jitter_cm = jitter_m * CM_PER_M
    reach_cm = max(_distance(abs(x) + jitter_cm, abs(y) + jitter_cm) for x, y in entry.positions_cm())
    if reach_cm > arena_radius_m * CM_PER_M:
        spread = ["its formation"] * (entry.count > 1) + ["jitter_m"] * (jitter_m > 0)
        start = f"with {' and '.join(spread)} it can start" if spread else "it starts"
        reach_m = math.ceil(reach_cm / CM_PER_M)
        raise Flaw(place, f"{start} {reach_m} m from the centre, past arena_radius_m, {arena_radius_m}")


def _distance(east: int, north: int) -> int:
    """Rounded up, in integers, so that every machine accepts the same scenarios."""
    square = east * east + north * north
    return math.isqrt(square - 1) + 1 if square else 0
