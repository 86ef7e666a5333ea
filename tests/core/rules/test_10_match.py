"""Chapter 10: seats, losses, the zone, victory, secrets and the sequence of play."""

import pytest

from furball import Game, IllegalOrder, Leg, Order, ScenarioError
from furball.scenario.load import scenario_from_data
from tests.core.rules.staged_match import (
    BLIND,
    FOE,
    ME,
    Match,
    card,
    far,
    fly,
    ground,
    gunship,
    missile,
    plane,
    rolled,
    scenario,
    shoot,
    solo,
)

ZONE = {"radius_m": 400, "floor": 80, "ceiling": 120}
CRASH = fly(0, 0, -200)


def ending(match):
    result = match.game.result
    return result and (result.winner, result.reason, result.turns)


def holder(blue, red, *others, orders=(), zone=ZONE):
    return [e.team for e in Match(blue, red, *others, zone=zone).play(*orders).of("control-point")]


def test_a_match_holds_4_teams_16_aircraft_and_32_ground_units():
    teams = [[plane(x=3000 * n, count=4), ground(x=3000 * n, count=8)] for n in range(4)]
    match = Match(*teams)
    assert len(match.play().of("flight")) == 16
    assert len(match.view("gold").ground) == 32


@pytest.mark.parametrize(
    "teams",
    [[[plane()]], [[plane(count=16)], [far()]], [[plane(), ground(count=32)], [ground()]]],
    ids=["one team", "17 aircraft", "33 ground units"],
)
def test_a_match_past_those_limits_is_refused(teams):
    with pytest.raises(ScenarioError):
        Game(scenario(*teams))


def test_every_seat_in_control_owes_an_order():
    with pytest.raises(IllegalOrder, match=r"red-1.*10\.1"):
        Match([plane()], [far()]).game.step({ME: fly()})


@pytest.mark.parametrize("condition", [{"stalled": True}, {"blackout_turns": 1}])
def test_an_aircraft_out_of_control_holds_nobody_up_and_its_order_is_ignored(condition):
    match = Match([plane()], [far()]).stage(ME, **condition)
    assert match.game.awaiting == [FOE]
    match.game.step({ME: fly(500, 9, bail_out=True, maneuver_points=1, flare=True), FOE: fly()})
    assert (match[ME].y_m, match[ME].facing, match[ME].lost, match[ME].flares) == (0, 0, None, 0)
    assert not match.events.of("maneuver-points")


def test_with_a_stalled_engine_it_is_waited_for_and_only_bailing_out_counts():
    match = solo().stage(ME, engine_stalled=True, fall_turns=4)
    assert ME in match.game.awaiting
    match.play(Order([Leg(500, 9)], bail_out=True))
    assert (match[ME].y_m, match[ME].facing, match[ME].lost) == (0, 0, "abandoned")
    assert ME not in match.game.awaiting


@pytest.mark.parametrize(("x", "lost"), [(12_000, None), (12_001, "left-arena")])
def test_an_aircraft_that_ends_a_turn_outside_the_arena_is_lost(x, lost):
    match = solo(x=x, y=15_900)
    assert match.preview(fly(10)).leaves_arena == bool(lost)
    match.play(fly(10))
    assert (match[ME].lost, match[ME].crew_hp, match[ME].airborne) == (lost, [200], not lost)


def test_it_may_leave_the_arena_during_a_turn():
    match = solo(card(tech_level=20), y=19_950)
    match.play(Order([Leg(10), Leg(0, 6), Leg(10)]))
    assert match[ME].lost is None


def test_a_lost_aircraft_is_not_attacked_contested_or_counted():
    match = Match([gunship()], [plane(y=100), far()], zone=ZONE)
    assert match.play(None, fly(bail_out=True)).one("control-point").team == "blue"
    events = match.play(shoot(target=FOE))
    assert not events.of("burst") + events.of("contest") + events.of("initiative", FOE)
    assert not match[FOE].in_zone


def test_missiles_chasing_a_lost_aircraft_vanish_and_its_own_fly_on():
    hunter = card(missiles={"dart": 1})
    match = Match(
        [plane(hunter), plane(y=-9000)], [plane(hunter, y=2000, facing=6)], missiles={"dart": missile()}
    )
    match.play(fly(missile="dart"), None, fly(missile="dart"))
    events = match.play(CRASH)
    assert len(events.one("missile-flight", FOE).path) == events.one("crash").impulse
    assert [flying.launcher for flying in match.view("red").missiles.values()] == [ME]
    assert len(match.play().one("missile-flight").path) == 11


@pytest.mark.parametrize(
    ("place", "inside"),
    [
        ({"x": 1240, "y": -1680}, True),
        ({"x": 1241, "y": -1680}, False),
        *[({"x": 1000, "y": -2000, "level": level}, 80 <= level <= 120) for level in (79, 80, 120, 121)],
    ],
)
def test_the_zone_is_a_cylinder_that_includes_its_edges(place, inside):
    match = Match([plane(**place)], [far()], zone=ZONE | {"x_m": 1000, "y_m": -2000})
    assert match.preview(fly()).ends_in_zone == match[ME].in_zone == inside
    assert len(match.play().of("control-point")) == match.view("red").teams["blue"].control_points == inside


def test_with_no_zone_nobody_gains_points():
    match = Match([plane(level=1)], [far(), ground()], visibility=BLIND)
    assert not match.play().of("control-point") + match.events.of("revealed")


def test_the_team_with_strictly_the_most_aircraft_in_the_zone_gains_a_point():
    one, two = [plane()], [plane(count=2)]
    assert holder(one, one) == holder(two, one, two) == holder([far()], [far()]) == []
    assert holder(two, one) == ["blue"]
    assert holder(one, one, two) == ["green"]
    assert holder([far()], one, [far()]) == ["red"]


def test_a_defensive_aircraft_does_not_hold_the_zone():
    assert holder([plane()], [plane()], orders=[fly(defensive=True)]) == ["red"]


def test_an_aircraft_that_stalled_is_out_of_control_to_the_end_of_the_turn():
    match = Match([plane(card(min_speed=20))], [plane(y=200)], zone=ZONE)
    events = match.until(rolled("stall-recovery", "success"), fly(0)).events
    assert (events.one("control-point").team, events.of("contest", ME)) == ("red", [])


def test_so_is_one_that_restarted_or_blacked_out():
    match = Match([plane(level=120)], [plane(y=200)], zone=ZONE)
    falling = match.with_dice(0).stage(ME, engine_stalled=True, fall_turns=6)
    for events in (falling.until(rolled("restart", "success")).events, match.play(fly(44, 6))):
        assert (events.one("control-point").team, events.of("contest", ME)) == ("red", [])


@pytest.mark.parametrize(
    ("orders", "winner"), [((CRASH, None), "red"), ((None, CRASH), "blue"), ((CRASH, CRASH), None)]
)
def test_the_last_team_in_wins_and_teams_that_go_out_together_draw(orders, winner):
    match = Match([plane()], [far()])
    match.play(*orders)
    assert (ending(match), match.game.awaiting) == ((winner, "elimination", 1), [])


def test_a_team_that_began_with_aircraft_is_out_without_them_whatever_is_on_the_ground():
    match = Match([plane(), ground()], [ground(y=9000)])
    assert not match.play().of("team-out")
    match.play(CRASH)
    assert (ending(match), match["blue-g1"].lost) == (("red", "elimination", 2), "withdrawn")


@pytest.mark.parametrize(("reds", "reason"), [([], "elimination"), ([far(), ground(y=9000)], "objective")])
def test_a_team_is_out_when_its_last_ground_unit_or_objective_is_destroyed(reds, reason):
    target = ground({"armour_class": 1, "hp": 1}, y=200, objective=bool(reds))
    match = Match([plane(level=10)], [target, *reds])
    match = match.until(lambda events: events.of("damage"), fly(9, 0, -2, bursts=3, strafe="red-g1"))
    assert ending(match) == ("blue", reason, 1)


def test_a_team_stays_in_while_it_has_one_objective_left():
    match = Match([plane(objective=True, count=2), plane()], [far()])
    match.play(CRASH)
    assert ending(match) is None
    match.play(None, CRASH)
    assert (ending(match), match["blue-3"].lost) == (("red", "objective", 2), "withdrawn")
    assert match.game.result.fates["blue-3"] == ["unhurt"]


def test_a_team_that_is_out_leaves_play_with_its_control_points():
    match = Match([plane(objective=True), plane()], [far()], [far()], zone=ZONE).with_control_points(blue=9)
    assert match.play(CRASH).one("team-out").team == "blue"
    blue = match.view("red").teams["blue"]
    assert (blue.out, blue.control_points, ending(match)) == (True, 0, None)
    assert match.game.awaiting == [FOE, "green-1"]
    assert not match.play().of("team-out") + match.events.of("control-point")


@pytest.mark.parametrize(("red", "green", "wins"), [(3, 3, True), (4, 0, False), (0, 4, False)])
def test_a_lead_of_ten_control_points_over_every_team_wins(red, green, wins):
    match = Match([plane()], [far()], [far()], zone=ZONE).with_control_points(blue=12, red=red, green=green)
    assert match.play().one("control-point").amount == 13
    assert ending(match) == (("blue", "zone", 1) if wins else None)


def test_a_team_that_goes_out_no_longer_holds_back_a_lead():
    match = Match([plane()], [far()], [far()], zone=ZONE).with_control_points(blue=9, red=8)
    match.play(None, CRASH)
    assert ending(match) == ("blue", "zone", 1)


def test_being_out_comes_before_a_lead_and_a_lead_before_the_turn_limit():
    match = Match([plane()], [far()], zone=ZONE, turn_limit=1).with_control_points(blue=20)
    crashed = match.with_dice(0)
    crashed.play(CRASH)
    match.play()
    assert (ending(crashed), ending(match)) == (("red", "elimination", 1), ("blue", "zone", 1))


def test_at_the_turn_limit_the_best_score_wins():
    match = Match([plane(card(hp=66), y=900), plane()], [plane(y=5000, count=2)], zone=ZONE, turn_limit=2)
    match.stage(ME, hp=65).play(None, None, fly(bail_out=True))
    assert ending(match) is None
    match.play()
    assert match.game.result.scores == {"blue": 99 + 100 + 10, "red": 100}
    assert ending(match) == ("blue", "turn-limit", 2)


@pytest.mark.parametrize(
    ("hps", "winner"),
    [((1000, 1000, 1), None), ((1, 1, 20), "green"), ((1, 999, 980), None), ((20, 1, 1), "blue")],
)
def test_equal_best_scores_draw(hps, winner):
    match = Match([plane()], [far()], [plane(y=5000)], turn_limit=1)
    for seat, hp in zip(match.game.seats, hps, strict=True):
        match.stage(seat, hp=hp)
    match.play()
    assert ending(match) == (winner, "turn-limit", 1)


@pytest.mark.parametrize(("red_has_one", "winner"), [(False, "blue"), (True, "red")])
def test_at_the_turn_limit_the_only_team_with_an_objective_wins(red_has_one, winner):
    match = Match([ground(objective=True)], [plane(y=5000, objective=red_has_one)], turn_limit=1)
    match.play()
    assert ending(match) == (winner, "turn-limit", 1)


def test_a_team_that_is_out_cannot_win_on_time():
    match = Match([plane(objective=True)], [ground(y=5000)], [ground(y=9000)], turn_limit=1)
    match.play(CRASH)
    assert ending(match) == (None, "turn-limit", 1)


def test_other_teams_are_not_shown_stores_wounds_or_timers():
    match = Match([plane("grav-fighter")], [far()]).stage(
        ME, blackout_turns=4, engine_stalled=True, fall_turns=5
    )
    hidden = ("rounds", "flares", "missiles", "crew_hp", "crew_aboard", "blackout_turns", "fall_turns")
    own, shown = match[ME], match.view("red").aircraft[ME]
    assert [getattr(own, name) for name in hidden] == [
        [200],
        6,
        {"infrared": 2, "radar": 2},
        [200],
        [True],
        4,
        5,
    ]
    assert [getattr(shown, name) for name in hidden] == [None] * 7
    assert (shown.blacked_out, shown.engine_stalled) == (True, True)


def test_a_game_made_from_a_view_guesses_what_was_hidden():
    match = Match([plane("grav-fighter"), plane(y=900), plane()], [far()], visibility=BLIND)
    match.stage(ME, rounds=[5], missiles=[0, 1], flares=1, crew_hp=[3], recovery_penalty=1, blackout_turns=9)
    match.stage("blue-2", engine_stalled=True, fall_turns=6).seen_by(ME, "red").seen_by("blue-2", "red")
    guess = Match(game=Game.from_view(match.game.view(FOE), seed=0))
    me, falling = guess[ME], guess["blue-2"]
    assert (me.rounds, me.missiles, me.flares, me.crew_hp) == ([200], {"infrared": 2, "radar": 2}, 6, [200])
    assert (me.recovery_penalty, me.blackout_turns, me.fall_turns) == (0, 3, 0)
    assert (falling.blackout_turns, falling.fall_turns) == (0, 3)
    assert {event.unit for event in guess.play().of("flight")} == {ME, "blue-2", FOE}


def test_a_turn_follows_the_sequence_of_play():
    hunter = plane(card(missiles={"dart": 1}), y=-300)
    match = Match(
        [hunter], [plane(), plane(y=3000), plane(y=6000)], missiles={"dart": missile(speed=900)}, zone=ZONE
    )
    match.play(fly(missile="dart"))
    match.stage("red-3", engine_stalled=True, fall_turns=1, engine_damage=99, burning=True)
    orders = shoot(maneuver_points=1), fly(17, 3, defensive=True), fly(bail_out=True)
    stages = ["maneuver-points", "evasion", "initiative", "missile-hit", "burst", "blackout-task", "restart"]
    stages += ["bail-out", "wound", "impact", "contest", "control-point"]
    events = match.until(lambda events: all(map(events.of, stages)), *orders).events
    kinds = [event.kind for event in events]
    assert sorted(stages, key=kinds.index) == stages
    assert [events.of(kind)[0].impulse for kind in stages] == [0, 0, 0, 1, 1, *[11] * 7]


def test_a_fifth_team_is_refused():
    def teams(count):
        flights = [{"name": name, "aircraft": [plane("p-51d", "ace")]} for name in "abcde"[:count]]
        return {"name": "Test", "turn_limit": 9, "arena_radius_m": 5000, "teams": flights}

    assert len(scenario_from_data(teams(4)).teams) == 4
    with pytest.raises(ScenarioError):
        scenario_from_data(teams(5))


def test_a_spectator_sees_only_what_every_team_has_spotted():
    match = Match([plane(count=3)], [far()], [far()], visibility=BLIND)
    match.seen_by(ME, "red", "green").seen_by("blue-2", "red").seen_by("blue-3", "green")
    match.seen_by(FOE, "green")
    assert list(match.view(None).aircraft) == [ME]


def test_with_no_zone_a_unit_at_the_very_centre_stays_unspotted():
    assert not Match([plane()], [far(), ground()], visibility=BLIND).view("blue").ground
