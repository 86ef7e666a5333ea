"""Views made by hand, for what needs no rules."""

from furball import AircraftView, GroundView, MissileView, TeamView, View
from furball.scenario.load import builtin_cards
from furball.scenario.model import Zone


def aircraft(team="blue", card="p-51d", **changes):
    printed = builtin_cards().aircraft[card]
    fields = {
        "team": team,
        "card": card,
        "crew": "veteran",
        "objective": False,
        "x_m": 0.0,
        "y_m": 0.0,
        "level": 100,
        "facing": 0,
        "speed": 50,
        "pitch": 0,
        "gees": 0.0,
        "defensive": False,
        "in_zone": False,
        "hp": printed.hp,
        "points": printed.top_speed + 4,
        "min_speed": printed.min_speed,
        "top_speed": printed.top_speed,
        "engine_quarters": 4,
        "engine_damage": 0,
        "stalled": False,
        "blacked_out": False,
        "engine_stalled": False,
        "burning": False,
        "airborne": True,
    }
    if team == "blue":
        fields |= {
            "rounds": [group.rounds for group in printed.guns],
            "missiles": dict(printed.missiles),
            "flares": printed.flares,
            "crew_hp": [18] * printed.crew,
        }
    return AircraftView(**fields | changes)


def truck(team="red", **changes):
    fields = {
        "team": team,
        "card": "truck",
        "objective": False,
        "x_m": 0.0,
        "y_m": 0.0,
        "hp": 12,
        "cover": 0,
        "full_cover": False,
    }
    return GroundView(**fields | changes)


def missile(**changes):
    fields = {
        "team": "red",
        "card": "infrared",
        "launcher": "red-1",
        "target": "blue-1",
        "x_m": 0.0,
        "y_m": 0.0,
        "altitude_m": 1000.0,
        "fuel_turns": 3,
    }
    return MissileView(**fields | changes)


def view_of(units, **changes):
    """blue-1's view of these aircraft."""
    names = dict.fromkeys(["blue", "red", *(one.team for one in units.values())])
    teams = {
        name: TeamView(
            index=index,
            aircraft_count=max(sum(one.team == name for one in units.values()), 1),
            ground_count=0,
            has_objective=False,
            control_points=0,
            out=False,
        )
        for index, name in enumerate(names)
    }
    fields = {
        "seat": "blue-1",
        "team": "blue",
        "scenario": "Test",
        "turn": 1,
        "turn_limit": 60,
        "arena_radius_m": 3000,
        "visibility": 0,
        "speed_armour": "speed-bonus",
        "zone": Zone(radius_m=400, floor=80, ceiling=120),
        "cards": builtin_cards(),
        "teams": teams,
        "aircraft": units,
        "ground": {},
        "missiles": {},
        "awaiting": ["blue-1"],
    }
    return View(**fields | changes)
