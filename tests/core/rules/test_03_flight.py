"""Chapter 3: orders, maneuver points, paths, stalls and crashes."""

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
    crowd,
    far,
    fly,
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

STALLER = card(min_speed=20)


def legs(*each, **rest):
    return Order([Leg(*leg) for leg in each], bursts=0, **rest)


def mustang(**place):
    return solo("p-51d", "veteran", **place)


@pytest.mark.parametrize(
    ("order", "speed"),
    [
        (fly(30), 30),
        (fly(30, 2), 32),
        (fly(30, -2), 32),
        (fly(30, 0, 1), 31),
        (fly(30, 0, 5), 35),
        (fly(30, 0, -1), 31),
        (fly(30, 0, -6), 33),
        (fly(30, 0, -7), 34),
        (legs((15, 0, -3), (15, 0, -3)), 34),
    ],
)
def test_speed_is_the_points_spent(order, speed):
    match = mustang()
    assert match.play(order).one("flight", ME).amount == speed
    assert (match[ME].speed, match[ME].level) == (speed, 100 + sum(leg.climb for leg in order.legs))
    assert match[ME].facing == order.legs[0].turn % 12


@pytest.mark.parametrize(
    ("legal", "illegal", "rule", "words"),
    [
        (fly(102), fly(104), "3.1", "104 points ordered, 102 available"),
        (fly(100, 1, 1), fly(100, -2, 1), "3.1", "103 points ordered, 102 available"),
        (fly(106, maneuver_points=4), fly(107, maneuver_points=4), "3.1", "107 points ordered, 106 avail"),
        (legs(*[(5,)] * 6), legs(*[(5,)] * 7), "3.1", "7 legs ordered, 1 to 6"),
        (legs((30,)), legs(), "3.1", "0 legs ordered, 1 to 6"),
        (legs((20, 3), (20, -3)), legs((20, 3), (20, -4)), "3.1", "7 steps ordered, 6 allowed"),
        (
            legs((30,), (2, -2)),
            legs((30,), (1, -2)),
            "3.1",
            "2 steps needs as many forward points, and has 1",
        ),
        (legs((30,), (0,)), legs((30,), (-1,)), "3.1", "-1 forward points"),
        (
            legs((20, 0, 3), (20, 0, 4)),
            legs((20, 0, 4), (20, 0, 4)),
            "3.1",
            "1278, above the ceiling of 1277",
        ),
        (legs((20, 0, 1), (20,)), legs((20, 0, 1), (20,), (20, 0, -1)), "3.1", "climb or descend, not both"),
        (legs((20, 0, -1), (20,)), legs((20, 0, -1), (20, 0, 1)), "3.1", "climb or descend, not both"),
        (fly(30, maneuver_points=2), fly(30, maneuver_points=3), "3.2", "3 maneuver points"),
        (fly(30, maneuver_points=1), fly(30, maneuver_points=-1), "3.2", "-1 maneuver points"),
    ],
)
def test_an_order_is_legal_up_to_each_limit_and_no_further(legal, illegal, rule, words):
    match = mustang(level=1270)
    assert match.refusal(legal) is None
    assert match.refusal(illegal).rule == rule
    assert words in str(match.refusal(illegal))


def test_only_an_aircraft_with_no_minimum_speed_turns_on_the_spot():
    assert solo().preview(fly(0, 6)).path[-1].facing == 6
    assert solo(card(min_speed=1)).refusal(fly(0, 1)).rule == "3.1"


def test_a_grav_craft_has_no_ceiling():
    assert solo("grav-fighter", level=5000).preview(fly(0, 0, 200)).path[-1].level == 5200


@pytest.mark.parametrize(
    ("points", "difficulty", "faces"), [(1, "difficult", 10), (2, "formidable", 5), (4, "impossible", 2)]
)
def test_a_veteran_wins_maneuver_points_50_25_and_10_times_in_100(points, difficulty, faces):
    match, order = mustang(), fly(30, maneuver_points=points)
    assert match.preview(order).maneuver_chance == faces / 20
    event = match.play(order).one("maneuver-points")
    assert (event.amount, event.roll.difficulty, event.roll.at_most) == (points, difficulty, faces)


@statistical
@pytest.mark.parametrize(("points", "chance"), [(1, "1/2"), (2, "1/4"), (4, "1/10")])
def test_maneuver_points_are_won_that_often(points, chance):
    events = crowd(None, "veteran").sample("maneuver-points", 2400, *[fly(maneuver_points=points)] * 12)
    assert_frequency(map(succeeded, events), Fraction(chance))


def test_no_maneuver_points_need_no_task():
    match = mustang()
    assert match.preview(fly(30)).maneuver_chance == 1
    assert not match.play(fly(30)).of("maneuver-points")


def test_a_preview_of_maneuver_points_counts_damage():
    assert mustang().stage(ME, hp=25).preview(fly(30, maneuver_points=1)).maneuver_chance == 6 / 20


def test_maneuver_points_won_are_flown():
    match = mustang().until(rolled("maneuver-points", "success"), fly(104, maneuver_points=2))
    assert (match[ME].speed, match[ME].y_m) == (104, 1040)


def test_points_not_won_come_off_the_forward_points_last_leg_first():
    order = legs((98,), (0, 3), (3,), maneuver_points=4)
    match = solo().until(rolled("maneuver-points", "failure"), order)
    assert (match[ME].speed, match[ME].x_m, match[ME].y_m, match[ME].facing) == (100, 0, 970, 3)


@pytest.mark.parametrize(("ordered", "flown"), [(90, 90), (100, 100), (101, 100)])
def test_only_the_points_that_are_missing_come_off(ordered, flown):
    match = solo().until(rolled("maneuver-points", "failure"), fly(ordered, maneuver_points=4))
    assert match[ME].y_m == 10 * flown


@pytest.mark.parametrize(("forward", "stalls"), [(4, False), (3, True)])
def test_it_stalls_if_the_forward_points_cannot_cover_the_loss(forward, stalls):
    order = fly(forward, 0, 104 - forward, maneuver_points=4)
    match = solo().until(rolled("maneuver-points", "failure"), order)
    assert (bool(match.events.of("stall")), match[ME].level) == (stalls, 95 if stalls else 200)


def test_after_impulse_k_it_has_spent_k_tenths_rounded_down():
    path = mustang().play(fly(37)).one("flight", ME).path
    assert [place.y_m for place in path] == [10 * (37 * k // 10) for k in span(0, 10)]


def test_a_step_falls_in_the_middle_of_its_leg():
    end = solo().preview(fly(20, 1)).path[-1]
    assert (end.x_m, end.y_m, end.facing) == (50, 186.6, 1)


def test_steps_and_levels_are_spread_evenly_through_a_leg():
    match = solo()
    assert [place.level for place in match.preview(fly(40, 0, 10)).path] == span(100, 110)
    assert [place.level for place in match.preview(fly(40, 0, -20)).path] == list(range(100, 79, -2))
    assert [place.facing for place in match.preview(fly(45, 5)).path[::2]] == span(0, 5)
    assert [place.facing for place in match.preview(fly(45, -5)).path[::2]] == [0, 11, 10, 9, 8, 7]


def test_legs_are_flown_in_order():
    path = solo().preview(legs((10,), (0,), (0, 3), (7,))).path
    assert (path[5].x_m, path[5].y_m, path[5].facing) == (0, 100, 0)
    assert (path[10].x_m, path[10].y_m, path[10].facing) == (70, 100, 3)


@pytest.mark.parametrize(
    ("order", "pitch"),
    [(fly(30, 0, 1), 1), (fly(30, 0, -1), -1), (fly(30), 0), (legs((15, 0, 5), (15,)), 0)],
)
def test_it_is_climbing_or_diving_when_its_current_leg_is(order, pitch):
    match = mustang()
    match.play(order)
    assert match[ME].pitch == pitch


def test_aircraft_do_not_collide():
    match = Match([plane()], [plane(y=200, facing=6)])
    match.play(fly(10), fly(10))
    assert [(match[seat].y_m, match[seat].hp, match[seat].lost) for seat in (ME, FOE)] == [
        (100, 1000, None)
    ] * 2


def test_it_stalls_with_fewer_forward_points_than_its_minimum_speed():
    assert not mustang().preview(fly(22)).stalls
    assert mustang().preview(fly(21, 0, 30)).stalls


def test_a_stalled_aircraft_flies_its_forward_points_straight_drops_five_and_holds_fire():
    match = Match([plane(card(min_speed=20, crew=2, guns=[guns(arc=ALL_ROUND)]))], [plane(y=200)])
    events = match.play(shoot(19, 3, 10))
    me, flight = match[ME], events.one("flight", ME)
    assert (me.x_m, me.y_m, me.level, me.facing, me.speed, me.gees) == (0, 190, 95, 0, 19, 0)
    assert (flight.detail, events.one("stall").unit, events.of("burst")) == ("stalled", ME, [])
    assert [(p.y_m, p.level) for p in flight.path] == [(19 * k // 10 * 10, 100 - k // 2) for k in span(0, 10)]


def test_an_average_piloting_task_ends_a_stall():
    match = solo(STALLER).until(rolled("stall-recovery", "success"), fly(10))
    roll = match.events.one("stall-recovery").roll
    assert (roll.difficulty, roll.at_most, match.events.one("recovered").unit) == ("average", 10, ME)
    assert match.play(fly(30)).one("flight", ME).detail == "ordered"


def test_a_failed_recovery_drops_five_more_with_no_forward_movement():
    match = solo(STALLER).until(rolled("stall-recovery", "failure"), fly(10))
    assert ME not in match.game.awaiting
    assert not match.events.of("recovered")
    events = match.play()
    assert (match[ME].y_m, match[ME].level, match[ME].speed) == (100, 90, 0)
    assert events.one("stall-recovery").roll.difficulty == "average"


def test_only_the_next_recovery_is_harder_after_a_catastrophe():
    match = solo(STALLER, crew(dexterity=4)).until(rolled("stall-recovery", "catastrophe"), fly(10))
    match = match.until(rolled("stall-recovery", "catastrophe"))
    assert match.events.one("stall-recovery").roll.difficulty == "difficult"
    match = match.until(rolled("stall-recovery", "failure"))
    assert match.events.one("stall-recovery").roll.difficulty == "difficult"
    assert match.play().one("stall-recovery").roll.difficulty == "average"


def test_it_crashes_in_the_impulse_that_reaches_level_0_and_all_aboard_die():
    match = Match([plane(card(crew=3), level=8)], [far()])
    assert match.preview(fly(40, 0, -20)).crashes
    assert len(match.preview(fly(40, 0, -20)).path) == 5
    events = match.play(fly(40, 0, -20))
    assert (events.one("crash").impulse, len(events.one("flight", ME).path)) == (4, 5)
    assert (match[ME].lost, match[ME].level, match[ME].y_m, match[ME].airborne) == ("crashed", 0, 160, False)
    assert match.game.result.fates[ME] == ["killed"] * 3


def test_a_dive_past_the_ground_stops_at_level_0_and_level_1_is_safe():
    assert solo(level=3).play(fly(0, 0, -100)).one("flight", ME).path[-1].level == 0
    safe = solo(level=3).preview(fly(10, 0, -2))
    assert (safe.crashes, len(safe.path)) == (False, 11)


@pytest.mark.parametrize("condition", [{"stalled": True}, {"blackout_turns": 2}])
def test_a_stall_or_a_blackout_can_end_in_the_ground(condition):
    assert solo(STALLER, level=4).stage(ME, **condition).play().one("crash").impulse == 8


@pytest.mark.parametrize(
    ("condition", "flight", "y_m", "level"),
    [
        ({"blackout_turns": 3}, "blacked-out", 200, 95),
        ({"blackout_turns": 3, "stalled": True}, "stalled", 0, 95),
        ({"blackout_turns": 3, "stalled": True, "engine_stalled": True, "fall_turns": 4}, "falling", 0, 75),
    ],
)
def test_a_fall_overrides_a_stall_which_overrides_a_blackout(condition, flight, y_m, level):
    match = solo(STALLER).stage(ME, **condition)
    events = match.play()
    me = match[ME]
    assert (events.one("flight", ME).detail, me.y_m, me.speed, me.level) == (flight, y_m, y_m // 10, level)
    assert (me.blackout_turns, me.fall_turns) == (2, 3 if flight == "falling" else 0)


@pytest.mark.parametrize("turns", [1, 2])
def test_a_blacked_out_pilot_cannot_recover_restart_or_bail_out(turns):
    assert not solo(STALLER).stage(ME, blackout_turns=turns, stalled=True).play().of("stall-recovery")
    match = solo().stage(ME, blackout_turns=turns, engine_stalled=True, fall_turns=4)
    match.game.step({seat: fly(bail_out=seat == ME) for seat in match.game.seats})
    assert (match.events.of("restart"), match.events.of("bail-out"), match[ME].lost) == ([], [], None)


@pytest.mark.parametrize(
    "condition", [{"stalled": True}, {"blackout_turns": 1}, {"engine_stalled": True, "fall_turns": 5}]
)
def test_out_of_control_it_makes_no_attacks(condition):
    match = Match([gunship()], [plane(y=100)]).stage(ME, **condition)
    match.game.step({ME: shoot(), FOE: fly()})
    assert not match.events.of("burst")


def test_points_not_won_skip_no_leg_on_their_way_back():
    order = legs((96,), (0, 3), (4,), (1,), maneuver_points=4)
    match = solo().until(rolled("maneuver-points", "failure"), order)
    assert (match[ME].x_m, match[ME].y_m) == (10, 960)


def test_a_single_point_is_flown_in_the_impulse_that_it_falls_due():
    assert [place.y_m for place in solo().preview(legs((1,), (9,))).path] == list(range(0, 101, 10))


def test_a_preview_ends_with_a_crash_in_the_first_impulse():
    assert [place.level for place in solo(level=1).preview(fly(0, 0, -20)).path] == [1, 0]


def test_a_crash_ends_every_timer():
    match = solo(level=1).stage(ME, blackout_turns=5)
    match.play()
    assert (match[ME].lost, match[ME].blackout_turns, match[ME].fall_turns) == ("crashed", 0, 0)


def test_a_slow_aircraft_is_climbing_before_it_has_spent_a_point():
    match = Match([plane("grav-fighter")], [plane(y=100, level=105)])
    events = match.play(Order(legs=[Leg(climb=1)], bursts=1))
    assert [event.impulse for event in events if event.kind == "burst"] == [1]


def test_an_empty_first_leg_is_level_until_a_point_is_spent():
    match = Match([plane("grav-fighter")], [plane(y=100, level=105)])
    events = match.play(Order(legs=[Leg(), Leg(climb=2)], bursts=1))
    assert [event.impulse for event in events if event.kind == "burst"] == [5]
