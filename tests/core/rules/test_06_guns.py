"""Chapter 6: arcs, bursts, hitting and armour."""

import math
from fractions import Fraction

import pytest

from furball import Leg, Order
from tests.core.rules.staged_match import (
    ALL_ROUND,
    FOE,
    ME,
    Match,
    assert_frequency,
    card,
    crew,
    fly,
    ground,
    guns,
    gunship,
    plane,
    rolled,
    shoot,
    solo,
    span,
    statistical,
    succeeded,
)

CALIBRES = {
    "rifle": ("1d8", 100),
    "heavy": ("2d6", 150),
    "cannon": ("2d8", 150),
    "heavy-cannon": ("4d6", 120),
}


def bursts(attacker, target, *orders, **options):
    return Match([attacker], [target], **options).play(*orders or [shoot()]).of("burst")


def armed(*groups, flown_by=None, **place):
    return plane(card(crew=3, guns=list(groups)), flown_by, **place)


def first_hit(attacker):
    match = Match([attacker], [plane(card(armour_class=1), y=50)])
    return match.until(lambda events: events.of("damage") and not events.of("critical"), shoot())


def test_300_m_away_and_12_levels_higher_is_a_range_of_420_m():
    for level in (112, 88):
        assert bursts(armed(guns(arc=ALL_ROUND)), plane(x=180, y=-240, level=level))[0].amount == 420


@pytest.mark.parametrize(("x", "fires"), [(0, 1), (187, 1), (-187, 1), (188, 0), (-188, 0)])
def test_fixed_guns_fire_within_15_degrees_of_the_facing(x, fires):
    assert len(bursts(armed(guns(calibre="heavy")), plane(x=x, y=700))) == fires


@pytest.mark.parametrize("facing", range(12))
def test_fixed_guns_point_along_every_facing_and_not_behind(facing):
    x, y = (round(200 * f(math.radians(30 * facing))) for f in (math.sin, math.cos))
    match = Match([plane(facing=facing)], [plane(x=-x // 2, y=-y // 2), plane(x=x, y=y)])
    assert match.play(shoot()).one("burst").target == "red-2"


@pytest.mark.parametrize("climb", [-1, 0, 1])
@pytest.mark.parametrize("side", [-1, 1])
def test_fixed_guns_fire_up_only_while_climbing_and_down_only_while_diving(side, climb):
    assert len(bursts(plane(), plane(y=300, level=100 + 5 * side), shoot(10, 0, climb))) == (side == climb)


@pytest.mark.parametrize("climb", [-1, 1])
def test_fixed_guns_fire_at_their_own_level_at_any_pitch(climb):
    assert bursts(plane(), plane(y=300), shoot(10, 0, climb))[0].impulse == 1


@pytest.mark.parametrize(
    ("arc", "hours"),
    [([5, 7], {5, 6, 7}), ([11, 1], {11, 12, 1}), ([3, 3], {3}), ([1, 12], set(span(1, 12)))],
)
def test_flexible_guns_fire_within_their_clock_hours_at_any_pitch(arc, hours):
    match = Match([armed(guns(arc=arc), facing=2)], [plane(level=110)])
    for hour in span(1, 12):
        angle = math.radians(30 * (hour + 2) + (14 if hour % 2 else -14))
        staged = match.with_dice(0).stage(FOE, x_cm=20_000 * math.sin(angle), y_cm=20_000 * math.cos(angle))
        assert len(staged.play(shoot()).of("burst")) == (hour in hours)


def test_neighbouring_clock_hours_leave_no_gap():
    assert bursts(armed(guns(arc=[1, 2])), plane(x=200, y=200))


@pytest.mark.parametrize("level", [90, 110])
def test_a_target_straight_above_or_below_is_in_every_arc(level):
    assert len(bursts(armed(guns(arc=[3, 3]), guns(arc=[8, 10])), plane(level=level))) == 2


@pytest.mark.parametrize(("gunner_hp", "firing"), [(1, [2, 3]), (0, [3])])
def test_a_flexible_gun_needs_its_gunner_alive(gunner_hp, firing):
    match = Match([armed(guns(arc=ALL_ROUND), guns(arc=ALL_ROUND))], [plane(y=100)])
    events = match.stage(ME, crew_hp=[9, gunner_hp, 9]).play(shoot())
    assert [burst.crew_member for burst in events.of("burst")] == firing


@pytest.mark.parametrize(("allowed", "fired"), [(0, 0), (1, 1), (2, 2), (3, 3), (None, 3)])
def test_each_battery_fires_one_burst_an_impulse_while_it_has_bursts_left(allowed, fired):
    match = Match([armed(guns(2), guns(4, rounds=500), guns(arc=ALL_ROUND))], [plane(y=100)])
    events = match.play(fly(bursts=allowed))
    expected = [(impulse, member) for impulse in span(1, fired) for member in (1, 2)]
    assert [(burst.impulse, burst.crew_member) for burst in events.of("burst")] == expected
    assert match[ME].rounds == [1000 - 10 * fired, 500 - 10 * fired, 1000 - 10 * fired]


@pytest.mark.parametrize(
    ("order", "rule", "words"),
    [
        (fly(bursts=4), "6.2", "4 bursts ordered, 0 to 3"),
        (fly(bursts=-1), "6.2", "-1 bursts ordered"),
        (fly(open_fire_m=-1), "6.2", "-1"),
        (fly(bursts=1, defensive=True), "6.4", "defensive"),
    ],
)
def test_an_impossible_gun_order_is_refused(order, rule, words):
    error = solo().refusal(order)
    assert error.rule == rule
    assert words in str(error)


def test_guns_hold_fire_until_the_range_in_the_order():
    (burst,) = bursts(plane(), plane(y=400), shoot(30, open_fire_m=250))
    assert (burst.impulse, burst.amount) == (5, 250)
    assert bursts(plane(), plane(y=300), shoot(30, open_fire_m=0))[0].impulse == 10


@pytest.mark.parametrize(
    ("preferred", "hit"), [(None, "red-2"), ("red-1", "red-1"), ("red-3", "red-2"), ("red-4", "red-2")]
)
def test_a_burst_goes_at_the_preferred_target_if_it_can_else_the_nearest(preferred, hit):
    reds = [plane(y=500), plane(y=200), plane(y=-50), plane(y=501), plane(y=200)]
    match = Match([plane(), plane(y=20)], reds)
    assert match.play(shoot(target=preferred)).one("burst").target == hit


def test_bursts_go_only_at_aircraft():
    match = Match([armed(guns(arc=ALL_ROUND), level=5)], [ground(y=50)])
    assert not match.play(shoot(target="red-g1")).of("burst")


def test_only_guns_that_still_have_ten_rounds_fire_and_count_as_linked():
    match = Match([armed(guns(2, "cannon", 10), guns(3, "rifle", 29))], [plane(y=140)])
    first, second = match.play(shoot(bursts=3)).of("burst")
    assert (first.roll.modifiers, second.roll.modifiers) == (
        {"linked-guns": 2},
        {"linked-guns": 1, "range": -2},
    )
    assert match[ME].rounds == [0, 9]
    assert not match.play(shoot()).of("burst")


def test_the_attack_roll_adds_attack_bonus_dexterity_and_linked_guns():
    (burst,) = bursts(plane("p-51d", "ace"), plane(y=150), shoot(22))
    assert burst.roll.dice == "1d20"
    assert burst.roll.modifiers == {"attack-bonus": 5, "dexterity": 2, "linked-guns": 2}


def test_without_the_pilot_class_fixed_guns_take_minus_four():
    fixed, flexible = bursts(armed(guns(), guns(arc=ALL_ROUND), flown_by="civilian"), plane(y=50))
    assert (fixed.roll.modifiers, flexible.roll.modifiers) == ({"untrained": -4}, {})


@pytest.mark.parametrize("aim", ["engine", "crew", None])
def test_aiming_takes_minus_six(aim):
    (burst,) = bursts(plane(), plane(y=50), shoot(aim=aim))
    assert (burst.detail, burst.roll.modifiers) == (aim, {"aim": -6} if aim else {})


@pytest.mark.parametrize("calibre", CALIBRES)
def test_each_range_increment_after_the_first_is_minus_two_up_to_five(calibre):
    step_cm = 100 * CALIBRES[calibre][1]
    match = Match([armed(guns(calibre=calibre))], [plane()])
    for y_cm, penalties in [
        (0, [0]),
        (step_cm, [0]),
        (step_cm + 1, [-2]),
        (5 * step_cm, [-8]),
        (5 * step_cm + 1, []),
    ]:
        fired = match.with_dice(0).stage(FOE, y_cm=y_cm).play(shoot()).of("burst")
        assert [burst.roll.modifiers.get("range", 0) for burst in fired] == penalties


@pytest.mark.parametrize(("armour", "least"), [(25, 12), (40, 20), (1, 2)])
def test_a_burst_hits_when_it_reaches_the_armour_class_always_on_20_and_never_on_1(armour, least):
    match = Match([gunship()], [plane(card(armour_class=armour, hp=10_000), y=50)])
    assert match.successes("burst", 20, shoot(bursts=3)) == span(least, 20)


@statistical
def test_bursts_hit_and_hurt_as_often_as_the_dice_say():
    match = Match([gunship()], [plane(card(armour_class=25, hp=10_000), y=50)])
    assert_frequency(map(succeeded, match.sample("burst", 3000, shoot(bursts=3))), Fraction(9, 20))
    rolls = [event.roll.value for event in match.sample("damage", 2000, shoot(bursts=3))]
    for face in span(1, 8):
        assert_frequency((value == face for value in rolls), Fraction(1, 8))


def test_armour_class_adds_dexterity_speed_advantage_and_defensive_flying():
    (burst,) = bursts(plane(), plane("p-51d", "ace", y=50), shoot(), fly(40, defensive=True))
    assert burst.roll.basis == {"armour": 13, "dexterity": 2, "speed": 2, "defensive": 4}
    assert burst.roll.at_least == 21


def test_defensive_flying_holds_fire_and_lasts_one_turn():
    match = Match([gunship()], [plane(y=50, facing=6)])
    assert not match.play(Order([Leg()], defensive=True)).of("burst")
    assert "defensive" not in match.play(None, shoot()).one("burst").roll.basis


def test_out_of_control_it_has_neither_the_dexterity_nor_the_defensive_bonus():
    (burst,) = bursts(plane(), plane("p-51d", "ace", y=50), shoot(), fly(10, defensive=True))
    assert burst.roll.basis == {"armour": 13}


@pytest.mark.parametrize(
    ("speed", "bonus"), [(0, 0), (22, 0), (23, 1), (33, 1), (34, 2), (67, 5), (78, 5), (100, 7), (110, 7)]
)
def test_the_speed_bonus_is_mph_over_50_less_one_capped_at_top_speed(speed, bonus):
    (burst,) = bursts(plane(), plane(None, crew(skill=10), y=50), shoot(), fly(speed))
    assert burst.roll.basis.get("speed", 0) == bonus


def test_the_cap_is_the_top_speed_after_engine_damage():
    match = Match([plane()], [plane(None, crew(skill=10), y=50)]).stage(FOE, engine_quarters=2)
    assert match.play(shoot(), fly(60)).one("burst").roll.basis["speed"] == 3


@pytest.mark.parametrize(("option", "advantage"), [("speed-bonus", 1), ("per-25-mph", 3)])
def test_a_p_51d_at_98_has_the_advantage_of_a_bf_110g_at_81_and_not_the_other_way(option, advantage):
    match = Match([plane("p-51d")], [plane("bf-110g", y=500, facing=6)], speed_armour=option)
    events = match.until(lambda events: len(events.of("burst")) > 1, shoot(98), shoot(81)).events
    assert events.of("burst", FOE)[0].roll.basis == {"armour": 13, "speed": advantage}
    assert events.of("burst", ME)[0].roll.basis == {"armour": 12}


@pytest.mark.parametrize(("speed", "advantage"), [(5, 0), (11, 1), (28, 5), (110, 17)])
def test_the_option_gives_plus_one_for_each_25_mph_faster(speed, advantage):
    target = plane(None, crew(skill=10), y=50)
    (burst,) = bursts(plane(), target, shoot(), fly(speed), speed_armour="per-25-mph")
    assert burst.roll.basis.get("speed", 0) == advantage


@pytest.mark.parametrize(
    ("count", "to_hit", "damage"), [(1, 0, 0), (2, 0, 1), (3, 1, 1), (4, 1, 2), (6, 2, 3), (8, 3, 4)]
)
def test_extra_guns_add_to_damage_and_to_hit_in_turn(count, to_hit, damage):
    match = first_hit(armed(guns(count)))
    hit = match.events.one("damage")
    assert match.events.one("burst").roll.modifiers.get("linked-guns", 0) == to_hit
    assert (hit.unit, hit.target, hit.detail, hit.amount) == (ME, FOE, "airframe", hit.roll.value + damage)
    assert match[FOE].hp == 1000 - hit.amount


@pytest.mark.parametrize("calibre", CALIBRES)
def test_linked_guns_do_the_damage_of_the_largest_calibre(calibre):
    match = first_hit(armed(guns(), guns(calibre=calibre), guns()))
    assert match.events.one("damage").roll.dice == CALIBRES[calibre][0]


def test_a_miss_does_no_damage():
    match = Match([plane()], [plane(y=50)]).until(rolled("burst", "failure"), shoot())
    assert (match[FOE].hp, match.events.of("damage")) == (1000, [])


@pytest.mark.parametrize(("x_cm", "fires"), [(18_756, 1), (18_770, 0)], ids=["15.00", "15.01"])
def test_the_fixed_arc_is_exact_to_a_hundredth_of_a_degree(x_cm, fires):
    match = Match([armed(guns(calibre="heavy"))], [plane(y=700)]).stage(FOE, x_cm=x_cm)
    assert len(match.play(shoot()).of("burst")) == fires


def test_fixed_guns_bear_on_a_target_one_level_up_while_climbing():
    assert bursts(plane(), plane(y=300, level=101), shoot(10, 0, 1))[0].impulse == 1
