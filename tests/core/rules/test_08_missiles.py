"""Chapter 8: missiles, evasion and flares."""

from fractions import Fraction

import pytest

from tests.core.rules.staged_match import (
    BLIND,
    FOE,
    ME,
    Match,
    assert_frequency,
    card,
    fly,
    missile,
    plane,
    solo,
    span,
    statistical,
    succeeded,
)

HUNTER = card(missiles={"dart": 2})
PREY = card(flares=2)
LAUNCH, DODGE = fly(missile="dart"), fly(defensive=True)


def hunt(*reds, hunters=1, **changes):
    blues = [plane(HUNTER, x=10 * n) for n in range(hunters)]
    return Match(blues, reds or [plane(PREY, y=1000)], missiles={"dart": missile(**changes)})


def launched(*reds, hunters=1, **changes):
    match = hunt(*reds, hunters=hunters, **changes)
    assert len(match.play(*[LAUNCH] * hunters).of("missile-launch")) == hunters
    return match


def test_an_order_launches_one_missile_which_waits_for_the_next_turn_and_warns_its_target():
    match = hunt(seeker="infrared", speed=1000)
    events = match.play(fly(10, missile="dart"))
    launch = match.heard_by("red").one("missile-launch")
    assert (launch.unit, launch.target, launch.impulse, launch.detail) == (ME, FOE, 1, "infrared")
    assert (match[ME].missiles, events.of("missile-hit")) == ({"dart": 1}, [])
    flying = match.view("red").missiles[launch.missile]
    assert (flying.target, flying.x_m, flying.y_m, flying.altitude_m, flying.fuel_turns) == (
        FOE,
        0,
        10,
        1000,
        4,
    )


@pytest.mark.parametrize(("y", "launches"), [(499, 0), (500, 1), (4000, 1), (4001, 0)])
def test_it_needs_the_target_between_least_and_greatest_range(y, launches):
    match = hunt(plane(y=y), min_range_m=500, max_range_m=4000)
    assert len(match.play(LAUNCH).of("missile-launch")) == launches
    assert match[ME].missiles == {"dart": 2 - launches}


def test_it_leaves_in_the_first_impulse_that_it_can():
    assert hunt(max_range_m=800).play(fly(50, missile="dart")).one("missile-launch").impulse == 4


@pytest.mark.parametrize(("x", "launches"), [(1154, 1), (-1154, 1), (1157, 0), (-1157, 0)])
def test_it_needs_the_target_within_30_degrees_of_the_facing(x, launches):
    assert len(hunt(plane(x=x, y=2000, level=150)).play(LAUNCH).of("missile-launch")) == launches


@pytest.mark.parametrize(
    ("seeker", "facing", "launches"),
    [("infrared", 2, 1), ("infrared", 10, 1), ("infrared", 4, 0), ("infrared", 6, 0), ("radar", 6, 1)],
)
def test_an_infrared_missile_needs_the_targets_rear_half(seeker, facing, launches):
    assert len(hunt(plane(y=900, facing=facing), seeker=seeker).play(LAUNCH).of("missile-launch")) == launches


@pytest.mark.parametrize(("named", "targets"), [(None, ["red-2"]), ("red-1", ["red-1"]), ("red-3", [])])
def test_it_goes_only_at_the_orders_target_or_else_the_nearest_it_can(named, targets):
    match = hunt(plane(y=900), plane(y=800), plane(y=-100), plane(y=800))
    assert [e.target for e in match.play(fly(missile="dart", target=named)).of("missile-launch")] == targets


def test_it_cannot_go_at_an_unspotted_aircraft():
    match = Match([plane(HUNTER)], [plane(y=900)], missiles={"dart": missile()}, visibility=BLIND)
    assert not match.play(LAUNCH).of("missile-launch")


def test_each_kind_of_missile_leaves_its_own_rack():
    match = Match([plane("grav-fighter")], [plane(y=2000)])
    assert match.play(fly(missile="radar")).one("missile-launch").detail == "radar"
    assert match[ME].missiles == {"infrared": 2, "radar": 1}


def test_a_missile_must_be_aboard_and_a_defensive_aircraft_launches_none():
    assert hunt().refusal(fly(missile="arrow")).rule == "8.1"
    assert solo().refusal(LAUNCH).rule == "8.1"
    assert hunt().stage(ME, missiles=[0]).refusal(LAUNCH).rule == "8.1"
    assert hunt().stage(ME, missiles=[1]).refusal(LAUNCH) is None
    assert hunt().refusal(fly(missile="dart", defensive=True)).rule == "6.4"


@pytest.mark.parametrize("side", [1, -1])
def test_it_flies_straight_at_the_target_at_its_speed(side):
    match = launched(plane(x=300 * side, y=1200, level=140), speed=65)
    path = match.play().one("missile-flight").path
    assert [(p.x_m, p.y_m, p.level) for p in path] == [
        (15 * k * side, 60 * k, 100 + 2 * k) for k in span(0, 10)
    ]


def test_it_follows_a_moving_target():
    path = launched(plane(y=1000, facing=3), speed=50).play(None, fly(100)).one("missile-flight").path
    assert 0 < path[1].x_m < path[10].x_m - path[9].x_m


@pytest.mark.parametrize(("y", "impulse"), [(1000, 5), (1001, 6)])
def test_it_hits_on_reaching_the_target_with_no_attack_roll(y, impulse):
    match = launched(plane(card(armour_class=40), y=y), speed=200, damage_d6=6)
    events = match.play()
    damage, path = events.one("damage"), events.one("missile-flight").path
    assert (events.one("missile-hit").impulse, len(path), path[-1].y_m) == (impulse, impulse + 1, y)
    assert (damage.unit, damage.roll.dice, damage.detail, damage.amount) == (
        ME,
        "6d6",
        "airframe",
        damage.roll.value,
    )
    assert (match[FOE].hp, match.view("red").missiles) == (1000 - damage.amount, {})


def test_a_missile_hit_is_critical_at_half_hit_points_and_can_wreck():
    events = launched(speed=200).stage(FOE, hp=2).play()
    assert events.one("critical").impulse == events.one("wreck").impulse == 5


def test_it_is_spent_after_its_turns_of_fuel():
    match = launched(fuel_turns=2)
    assert not match.play().of("missile-spent")
    events = match.play()
    assert (events.one("missile-spent").target, events.one("missile-flight").path[-1].y_m) == (FOE, 200)
    assert not match.view("blue").missiles


def test_a_later_missile_flies_on_when_an_earlier_is_spent():
    match = launched(fuel_turns=1)
    later = match.play(LAUNCH).one("missile-launch").missile
    assert list(match.view("blue").missiles) == [later]
    assert match.play().one("missile-spent").missile == later


def test_only_a_defensive_aircraft_in_control_tries_to_break_the_lock():
    assert not launched().play().of("evasion")
    stalls = launched(plane(card(min_speed=20), y=1000))
    assert not stalls.play(None, DODGE).of("evasion")


def test_one_piloting_task_for_each_missile_and_success_breaks_the_lock_for_good():
    match = launched(hunters=2)
    match = match.until(lambda e: [succeeded(t) for t in e.of("evasion")] == [True, False], None, None, DODGE)
    tasks = match.events.of("evasion")
    assert {(t.impulse, t.target, t.roll.difficulty, t.roll.at_most) for t in tasks} == {
        (0, FOE, "difficult", 5)
    }
    assert (
        list(match.view("red").missiles) == [tasks[1].missile] == [match.events.one("missile-flight").missile]
    )


@pytest.mark.parametrize(
    ("seeker", "evasion", "flare", "difficulty"),
    [
        ("infrared", "formidable", True, "difficult"),
        ("infrared", "formidable", False, "formidable"),
        ("radar", "formidable", True, "formidable"),
        ("infrared", "easy", True, "easy"),
    ],
)
def test_one_flare_makes_every_infrared_seeker_a_level_easier(seeker, evasion, flare, difficulty):
    match = launched(hunters=2, seeker=seeker, evasion=evasion)
    events = match.play(None, None, fly(defensive=True, flare=flare))
    assert [task.roll.difficulty for task in events.of("evasion")] == [difficulty] * 2
    assert (match[FOE].flares, len(events.of("flare"))) == (2 - flare, flare)


def test_a_flare_must_be_aboard_and_needs_defensive_flying():
    order = fly(defensive=True, flare=True)
    assert solo(card(flares=1)).refusal(order) is None
    assert solo().refusal(order).rule == "8.2"
    assert solo(PREY).refusal(fly(flare=True)).rule == "8.2"


@statistical
@pytest.mark.parametrize(("flare", "chance"), [(False, "1/4"), (True, "1/2")])
def test_a_veteran_breaks_a_formidable_lock_as_often_as_the_dice_say(flare, chance):
    match = launched(plane(PREY, "veteran", y=2000), hunters=10, seeker="infrared", evasion="formidable")
    tasks = match.sample("evasion", 1000, *[None] * 10, fly(defensive=True, flare=flare))
    assert_frequency(map(succeeded, tasks), Fraction(chance))


def test_a_target_exactly_30_degrees_off_can_be_launched_at():
    assert hunt(plane(y=2000)).stage(FOE, x_cm=115_470).play(LAUNCH).of("missile-launch")
