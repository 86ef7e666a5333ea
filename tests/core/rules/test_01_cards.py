"""Chapter 1: scale and cards."""

import math
from fractions import Fraction

import msgspec
import pytest

from furball.scenario.load import builtin_cards
from tests.core.rules.staged_match import ME, Match, card, crew, fly, guns, plane, shoot, solo, span

# top speed, minimum speed, ceiling, tech level, armour class, hit points, crew; then the gun groups
AIRCRAFT = {
    "sopwith-camel": ((26, 11, 640, 4, 11, 18, 1), "2 rifle 500"),
    "p-51d": ((98, 22, 1277, 5, 13, 50, 1), "2 heavy 400, 4 heavy 270"),
    "p-47d": ((97, 25, 1158, 5, 14, 59, 1), "8 heavy 267"),
    "p-38j": ((94, 25, 1234, 5, 12, 68, 1), "1 cannon 150, 4 heavy 300"),
    "spitfire-ix": ((92, 20, 1250, 5, 13, 43, 1), "2 cannon 140, 4 rifle 350"),
    "bf-109g": ((88, 22, 1180, 5, 14, 43, 1), "1 cannon 200, 2 heavy 300"),
    "fw-190a": ((89, 25, 1030, 5, 14, 51, 1), "2 cannon 250, 2 cannon 140, 2 heavy 475"),
    "a6m2": ((74, 15, 1030, 5, 12, 35, 1), "2 cannon 60, 2 rifle 500"),
    "bf-110g": ((81, 22, 1079, 5, 12, 66, 2), "2 cannon 350, 4 rifle 1000, 2 rifle 750 5-7"),
    "ju-87d": ((59, 19, 701, 5, 12, 54, 2), "2 rifle 1000, 2 rifle 500 5-7"),
    "b-17g": (
        (64, 22, 1085, 5, 11, 109, 10),
        "2 heavy 400 11-1, 2 heavy 400 1-12, 2 heavy 400 1-12, 2 heavy 400 5-7, "
        "1 heavy 400 2-4, 1 heavy 400 8-10",
    ),
    "f-86f": ((153, 28, 1494, 6, 14, 61, 1), "6 heavy 300"),
    "mig-15": ((149, 26, 1550, 6, 14, 52, 1), "1 heavy-cannon 40, 2 cannon 80"),
    "ah-1g": ((38, 0, 347, 7, 12, 44, 2), "2 rifle 4000 9-3"),
    "grav-fighter": ((200, 0, None, 12, 16, 80, 1), "2 heavy-cannon 200"),
}
CREWS = {
    "civilian": (0, 10, 10, 7, 6, 0, 0, False),
    "novice": (2, 11, 11, 9, 10, 1, 1, True),
    "veteran": (4, 13, 12, 10, 18, 2, 3, True),
    "ace": (6, 16, 14, 11, 30, 3, 5, True),
}


@pytest.mark.parametrize("facing", range(12))
def test_a_point_is_ten_metres_along_a_facing_clockwise_from_north(facing):
    end = solo(facing=facing).preview(fly(100)).path[-1]
    angle = math.radians(30 * facing)
    assert (end.x_m, end.y_m) == (round(1000 * math.sin(angle)), round(1000 * math.cos(angle)))


def test_mph_is_points_times_4_474_rounded():
    match = solo(card(top_speed=1000))
    for speed in (0, 1, 19, 22, 81, 98, 173, 250, 1000):
        assert match.preview(fly(speed)).mph == int(speed * Fraction("4.474") + Fraction(1, 2))


@pytest.mark.parametrize("name", AIRCRAFT)
def test_an_aircraft_card_has_its_printed_figures(name):
    it = builtin_cards().aircraft[name]
    figures = (it.top_speed, it.min_speed, it.ceiling, it.tech_level, it.armour_class, it.hp, it.crew)
    groups = [
        f"{g.count} {g.calibre} {g.rounds}" + (f" {g.arc[0]}-{g.arc[1]}" if g.arc else "") for g in it.guns
    ]
    assert (figures, ", ".join(groups)) == AIRCRAFT[name]


@pytest.mark.parametrize("name", CREWS)
def test_a_crew_card_has_its_printed_figures(name):
    assert msgspec.structs.astuple(builtin_cards().crew[name]) == CREWS[name]


def test_an_aircraft_starts_as_its_cards_say():
    me = solo("bf-110g", "ace")[ME]
    assert (me.hp, me.top_speed, me.min_speed, me.points) == (66, 81, 22, 87)
    assert (me.rounds, me.crew_hp, me.crew_aboard) == ([350, 1000, 750], [30, 30], [True, True])
    assert (me.engine_quarters, me.engine_damage, me.edge_over, me.lost) == (4, 0, None, None)


def test_flexible_group_n_is_manned_by_crew_member_n_plus_one():
    bomber = card(crew=3, guns=[guns(arc=[3, 3]), guns(), guns(arc=[9, 9])])
    match = Match([plane(bomber)], [plane(y=100), plane(x=100), plane(x=-100)])
    bursts = match.play(shoot()).of("burst")
    assert {burst.target: burst.crew_member for burst in bursts} == {"red-1": 1, "red-2": 2, "red-3": 3}


@pytest.mark.parametrize(("name", "asset"), [("civilian", 5), ("novice", 7), ("veteran", 10), ("ace", 14)])
def test_the_piloting_asset_is_skill_plus_half_dexterity(name, asset):
    roll = solo(None, name).play(fly(maneuver_points=1)).one("maneuver-points").roll
    assert roll.basis == {"piloting": asset}


def test_the_dexterity_modifier_follows_the_table():
    planes = [plane(None, crew(dexterity=score), x=100 * score) for score in span(3, 18)]
    rolls = [event.roll for event in Match(planes[:8], planes[8:]).play().of("initiative")]
    expected = [-3, -2, -2, -1, -1, -1, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3]
    assert [roll.modifiers.get("dexterity", 0) for roll in rolls] == expected
