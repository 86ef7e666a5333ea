"""Chapter 4: Gs, blackouts and airframe stress."""

from fractions import Fraction

import pytest

from tests.core.rules.staged_match import (
    ME,
    Match,
    assert_frequency,
    card,
    crew,
    crowd,
    far,
    fly,
    plane,
    rolled,
    solo,
    span,
    statistical,
    succeeded,
)


def pull(gees):
    """Six steps at speed 5 × G."""
    return fly(5 * gees - 6, 6)


@pytest.mark.parametrize(("steps", "factor"), list(enumerate([0, 0.17, 0.33, 0.5, 0.67, 0.83, 1])))
def test_gees_are_a_fifth_of_speed_times_the_factor_for_the_steps(steps, factor):
    assert solo().preview(fly(100 - steps, -steps)).gees == pytest.approx(20 * factor)


def test_speed_98_and_one_step_is_3_33_g_with_an_average_task_and_one_damage_roll():
    match = solo("p-51d", "veteran")
    preview = match.preview(fly(97, 1))
    assert (round(preview.gees, 2), preview.strain, preview.damage_rolls) == (3.33, 2, 1)
    assert preview.blackout_chance == 1 / 20
    events = match.play(fly(97, 1))
    task = events.one("blackout-task")
    assert (task.amount, task.roll.difficulty, task.roll.at_most) == (3, "average", 20)
    assert (len(events.of("airframe-stress")), match[ME].gees) == (1, preview.gees)


def test_speed_30_and_two_steps_is_1_98_g_with_no_strain_and_no_rolls():
    match = solo(card(tech_level=0))
    preview = match.preview(fly(28, 2))
    assert (preview.gees, preview.strain, preview.damage_rolls, preview.blackout_chance) == (1.98, 0, 0, 0)
    events = match.play(fly(28, 2))
    assert not events.of("blackout-task") + events.of("airframe-stress") + events.of("blackout")


def test_two_gees_are_rolled_for():
    assert solo().play(pull(2)).one("blackout-task").amount == 2


def test_speed_50_and_six_steps_is_10_g_a_certain_blackout_and_four_damage_rolls():
    match = solo("p-51d", "veteran")
    preview = match.preview(fly(44, 6))
    assert (preview.gees, preview.blackout_chance, preview.damage_rolls) == (10, 1, 4)
    events = match.play(fly(44, 6))
    assert (events.of("blackout-task"), len(events.of("airframe-stress"))) == ([], 4)
    assert (events.one("blackout").unit, match[ME].blackout_turns) == (ME, 5)


@pytest.mark.parametrize(
    ("excess", "difficulty", "faces", "damage_rolls"),
    [
        *[(excess, "easy", 19, 0) for excess in (-8, -5, -4)],
        *[(excess, "average", 18, 1) for excess in (-3, -2)],
        *[(excess, "difficult", 9, 2) for excess in (-1, 0)],
        *[(excess, "formidable", 4, 3) for excess in (1, 2)],
        *[(excess, "impossible", 2, 4) for excess in (3, 4)],
        *[(excess, None, 0, 4) for excess in (5, 6, 10)],
    ],
)
def test_gees_over_tech_level_set_the_task_and_the_damage_rolls(excess, difficulty, faces, damage_rolls):
    match, order = solo(card(tech_level=10), crew(constitution=9)), pull(10 + excess)
    preview = match.preview(order)
    assert (preview.blackout_chance, preview.damage_rolls) == ((20 - faces) / 20, damage_rolls)
    events = match.play(order)
    tasks = [
        (event.roll.dice, event.roll.difficulty, event.roll.basis) for event in events.of("blackout-task")
    ]
    assert tasks == ([("1d20", difficulty, {"constitution": 9})] if difficulty else [])
    assert len(events.of("airframe-stress")) == damage_rolls


@pytest.mark.parametrize(
    ("constitution", "outcome", "turns"),
    [
        (7, "success", 0),
        (7, "failure", 8),
        (7, "catastrophe", 16),
        (15, "failure", 1),
        (18, "catastrophe", 2),
    ],
)
def test_a_blackout_lasts_15_less_constitution_turns_or_twice_that(constitution, outcome, turns):
    match = solo(None, crew(constitution=constitution)).until(rolled("blackout-task", outcome), pull(6))
    assert (match[ME].blackout_turns, match[ME].blacked_out) == (turns, turns > 0)


def test_a_blacked_out_pilot_flies_straight_at_minimum_speed_losing_five_levels_a_turn():
    match = solo(card(min_speed=20), crew(constitution=12))
    match.play(pull(10))
    start = match[ME]
    for turn in span(1, 3):
        assert ME not in match.game.awaiting
        events = match.play()
        assert (match[ME].level, match[ME].facing, match[ME].x_m) == (100 - 5 * turn, 6, start.x_m)
        assert match[ME].y_m == pytest.approx(start.y_m - 200 * turn)
        assert bool(events.of("wakes")) == (turn == 3)
    assert ME in match.game.awaiting
    assert not match.play().of("wakes")


def test_a_minor_damage_roll_costs_one_hit_point_on_1_or_2_and_is_never_critical():
    faces = solo().stage(ME, hp=100).faces("airframe-stress", span(1, 6), pull(10))
    assert [(e.roll.dice, e.amount) for e, _ in faces.values()] == [("1d6", 1)] * 2 + [("1d6", 0)] * 4
    for _, match in faces.values():
        assert match[ME].hp == 100 - sum(event.amount for event in match.events.of("airframe-stress"))
        assert not match.events.of("critical")


def test_stress_can_wreck_an_aircraft():
    match = solo(card(hp=1)).until(lambda e: sum(s.amount for s in e.of("airframe-stress")) > 1, pull(10))
    assert (match[ME].hp, match[ME].lost) == (0, "destroyed")


def test_a_lost_aircraft_rolls_no_gees():
    match = Match([plane(level=2), far()], [far()])
    events = match.play(fly(80, 6, -4))
    assert events.of("crash")
    assert not events.of("blackout") + events.of("airframe-stress")


@statistical
def test_blackouts_and_stress_come_as_often_as_the_dice_say():
    match, orders = crowd(), [pull(6)] * 12
    assert_frequency(
        (not succeeded(e) for e in match.sample("blackout-task", 1800, *orders)), Fraction(15, 20)
    )
    assert_frequency((e.amount for e in match.sample("airframe-stress", 3000, *orders)), Fraction(1, 3))
