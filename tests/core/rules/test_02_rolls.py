"""Chapter 2: tasks, checks, strain, and the penalty at half hit points."""

from fractions import Fraction

import pytest

from tests.core.rules.staged_match import (
    FOE,
    ME,
    Match,
    assert_frequency,
    card,
    crew,
    crowd,
    fly,
    missile,
    plane,
    rolled,
    shoot,
    solo,
    span,
    statistical,
    succeeded,
)

TWELVE = 12


def chased(evasion, flown_by=None):
    """red-1 with a slow missile after it, and the choice of any difficulty for its task."""
    hunter = plane(card(missiles={"dart": 1}))
    match = Match([hunter], [plane(None, flown_by, y=3000)], missiles={"dart": missile(evasion=evasion)})
    match.play(fly(missile="dart"))
    return match


@pytest.mark.parametrize(
    ("difficulty", "target"),
    [("easy", 76), ("average", 38), ("difficult", 19), ("formidable", 9), ("impossible", 4)],
)
def test_a_task_scales_the_asset_by_its_difficulty_rounding_down(difficulty, target):
    match = chased(difficulty, crew(skill=10, dexterity=18))
    roll = match.play(None, fly(defensive=True)).one("evasion").roll
    assert (roll.dice, roll.difficulty, roll.at_most) == ("1d20", difficulty, target)


@pytest.mark.parametrize("order", [fly(59, 1, defensive=True), fly(94, 6, defensive=True)])
def test_harder_than_impossible_the_target_is_zero(order):
    roll = chased("impossible", crew(skill=10)).play(None, order).one("evasion").roll
    assert (roll.difficulty, roll.at_most) == ("hopeless", 0)


def test_a_task_succeeds_at_or_under_its_target():
    orders = [fly(maneuver_points=1)] * TWELVE
    assert crowd(None, "veteran").successes("maneuver-points", 20, *orders) == span(1, 10)


def test_a_task_always_succeeds_on_1():
    orders = [fly(maneuver_points=4)] * TWELVE
    faces = crowd(None, crew(dexterity=3)).faces("maneuver-points", [1, 2], *orders)
    assert [(e.roll.at_most, succeeded(e)) for e, _ in faces.values()] == [(0, True), (0, False)]


def test_a_task_always_fails_on_20():
    faces = crowd(card(tech_level=20)).faces("blackout-task", [19, 20], *[fly(59, 1)] * TWELVE)
    assert [(e.roll.at_most, e.roll.outcome) for e, _ in faces.values()] == [(40, "success"), (40, "failure")]


def test_failing_by_ten_is_a_catastrophe_if_a_second_roll_fails_too():
    seen = set()
    wanted = {("first", 14), ("first", 15), ("second", 5), ("second", 6), ("second", 20)}
    for _, events in crowd().tries(*[fly(maneuver_points=1)] * TWELVE):
        for roll in (event.roll for event in events.of("maneuver-points")):
            assert (roll.at_most, roll.second is not None) == (5, roll.value >= 15)
            assert (roll.outcome == "catastrophe") == (roll.value >= 15 and roll.second > 5)
            assert (roll.second or 1) <= 20
            seen |= {("first", roll.value), ("second", roll.second)}
        if wanted <= seen:
            break


@statistical
def test_catastrophes_come_as_often_as_two_dice_say():
    events = crowd().sample("maneuver-points", 4000, *[fly(maneuver_points=1)] * TWELVE)
    assert_frequency((e.roll.outcome == "catastrophe" for e in events), Fraction(6, 20) * Fraction(15, 20))
    for face in span(1, 20):
        assert_frequency((event.roll.value == face for event in events), Fraction(1, 20))


def rivals(flown_by):
    return Match([plane(None, flown_by, count=4)], [plane(None, flown_by, y=300, count=4)])


def test_a_check_succeeds_at_or_under_score_plus_modifiers():
    assert rivals(crew(dexterity=11, pilot_bonus=2)).successes("contest", 20) == span(1, 13)


def test_a_check_always_fails_on_20():
    faces = rivals(crew(dexterity=18, pilot_bonus=5)).faces("contest", [19, 20])
    assert [succeeded(event) for event, _ in faces.values()] == [True, False]


def test_a_check_always_succeeds_on_1():
    match = rivals(crew(dexterity=3))
    for seat in match.game.seats:
        match.stage(seat, hp=1)
    faces = match.faces("contest", [1, 2])
    assert [(e.roll.at_most, succeeded(e)) for e, _ in faces.values()] == [(0, True), (0, False)]


@pytest.mark.parametrize(("speed", "strain"), [(10, 0), (19, 0), (20, 1), (29, 1), (30, 2), (100, 9)])
def test_strain_is_whole_gees_less_one(speed, strain):
    assert solo().preview(fly(speed - 3, 3)).strain == strain


def test_no_gees_is_no_strain():
    assert solo().preview(fly(100)).strain == 0


def test_each_point_of_strain_is_minus_two_to_attacks_and_checks_that_turn_only():
    match = Match([plane(card(tech_level=20))], [plane(y=450)])
    match = match.until(lambda events: events.of("contest", ME), shoot(97, 1))
    assert match.events.one("burst").roll.modifiers["strain"] == -4
    assert match.events.one("contest", ME).roll.basis == {"dexterity": 10, "strain": -4}
    assert match.play().one("contest", ME).roll.basis == {"dexterity": 10}


def test_each_point_of_strain_makes_a_task_a_level_harder():
    roll = chased("average").play(None, fly(97, 1, defensive=True)).one("evasion").roll
    assert (roll.harder, roll.difficulty, roll.at_most) == ({"strain": 2}, "formidable", 2)


def test_strain_spares_the_blackout_task_and_the_task_for_maneuver_points():
    match = solo(card(tech_level=6))
    match = match.until(rolled("blackout-task", "success"), fly(97, 1))
    events = match.play(fly(97, 1, maneuver_points=1))
    assert events.one("maneuver-points").roll.difficulty == "difficult"
    assert events.one("blackout-task").roll.difficulty == "average"


@pytest.mark.parametrize(("hp", "penalty"), [(501, None), (500, -4)])
def test_at_half_hit_points_piloting_rolls_take_minus_four(hp, penalty):
    match = chased("easy").stage(FOE, hp=hp, y_cm=90_000)
    events = match.play(None, fly(defensive=True, maneuver_points=1))
    recovery = solo("p-51d", "veteran").stage(ME, hp=hp - 475).play(fly(0)).one("stall-recovery")
    for event in (events.one("maneuver-points"), events.one("evasion"), events.one("contest", FOE), recovery):
        assert event.roll.basis.get("half-hp") == penalty
    assert recovery.roll.at_most == (12 if penalty else 20)


def test_half_hit_points_spare_the_blackout_task_and_bailing_out():
    events = solo().stage(ME, hp=100).play(fly(59, 1))
    assert events.one("blackout-task").roll.basis == {"constitution": 10}
    assert solo().stage(ME, hp=100).play(fly(bail_out=True)).one("bail-out").roll.basis == {"dexterity": 10}
