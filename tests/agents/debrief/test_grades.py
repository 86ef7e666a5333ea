"""Grades and hints. Nothing here depends on just what `champion` flies or predicts."""

import pytest
from msgspec.structs import replace

from furball import Game, IllegalOrder, Leg, Order, load_scenario, scenario_names
from furball.debrief import Forecast
from furball.game import straight_on
from furball_agents.debrief import grade_order, hints
from furball_agents.debrief.descriptions import describe_order
from furball_agents.debrief.grades import SeatGrader
from furball_agents.debrief.reasons import MAY_BE_NOISE, NO_SINGLE_REASON, SMALL_REASON, give_reason
from tests.core.rules.staged_match import BLIND, FOE, ME, Match, fly, plane, shoot
from tests.core.test_hidden_information import FACTS

NOTHING = Forecast(**dict.fromkeys(Forecast.__struct_fields__, 0.0))


def duel(**changes):
    return Match(game=Game(replace(load_scenario("duel"), visibility=2, **changes), 1))


def mustangs(enemy_y, enemy_facing=0):
    return Match([plane("p-51d")], [plane("p-51d", y=enemy_y, facing=enemy_facing)], arena_radius_m=3000)


def advice(match, seat=ME):
    view = match.game.view(seat)
    return grade_order(view, shoot(40, 1)), hints(view)


@pytest.mark.parametrize("fact", FACTS)
def test_a_hidden_fact_of_the_enemy_changes_no_grade_and_no_hint(fact):
    game = Game(replace(load_scenario("jets"), visibility=2), 1)
    one, other = (Match(game=game.copy()).stage(ME, **fields) for fields in FACTS[fact])
    assert ME in one.game.view(FOE).enemies and one[ME] != other[ME]
    assert advice(one, FOE) == advice(other, FOE)


def test_an_unspotted_enemy_and_the_dice_to_come_change_no_grade_and_no_hint():
    near, far = (Match([plane("p-51d")], [plane("p-51d", y=y)], visibility=BLIND) for y in (-1500, 2500))
    assert not near.game.view(ME).enemies
    assert advice(near) == advice(far.with_dice(7))


def test_a_seen_fact_does_change_them():
    (grade, hinted), (other_grade, other_hinted) = advice(mustangs(300)), advice(mustangs(-300))
    assert grade != other_grade and hinted != other_hinted


@pytest.mark.parametrize(
    ("order", "changes", "reason"),
    [
        (fly(30, bail_out=True), {}, "Bailing out gave up"),
        (fly(22, climb=-20), {"level": 5}, "It flew into the ground."),
        (fly(100), {"y_cm": 250_000}, "It flew out of the arena"),
        (fly(95, 6), {}, "its risk of a blackout was 100%"),
    ],
)
def test_throwing_the_aircraft_away_is_a_large_error_and_the_reason_says_how(order, changes, reason):
    match = duel().stage(ME, **changes)
    grade = grade_order(match.game.view(ME), order)
    assert grade.error > grade.better.win_chance / 3 and reason in grade.reason
    assert grade.error == pytest.approx(grade.better.win_chance - grade.flown.win_chance)
    assert grade.better.preview == match.preview(grade.better.order)


def test_a_forecast_counts_what_the_rules_do():
    # A stalled enemy gives no order, so the shot is certain, and only the dice are left.
    match = mustangs(400).stage(FOE, stalled=True)
    order = shoot(22, climb=-4, bursts=3)
    dealt = [
        sum(event.amount for event in match.with_dice(seed).play(order).of("damage", ME))
        for seed in range(200)
    ]
    firing, holding = (grade_order(match.game.view(ME), one).flown for one in (order, fly(22, climb=-4)))
    assert firing.forecast.shot_chance == 1 and firing.forecast.danger_chance == 0
    assert firing.forecast.damage_dealt == pytest.approx(sum(dealt) / len(dealt), rel=0.3)
    assert (holding.forecast.shot_chance, holding.forecast.damage_dealt) == (0, 0)
    assert (firing.shot[:11], holding.shot) == ("100% chance", "No shot is likely this turn.")


@pytest.fixture(scope="module")
def reason_for():
    view = duel().game.view(ME)
    plain = replace(grade_order(view, shoot(30)).flown, forecast=NOTHING, win_chance=0.5)

    def reason(flown, better, next_turn=({}, {}), error=0.05):
        other = replace(plain, order=shoot(31), forecast=replace(NOTHING, **better), win_chance=0.5 + error)
        mine = replace(plain, forecast=replace(NOTHING, **flown))
        return give_reason(
            view, mine, other, lambda order: replace(NOTHING, **next_turn[order == other.order])
        )

    return reason


@pytest.mark.parametrize(
    ("flown", "better", "words"),
    [
        (
            {"danger_chance": 0.9, "damage_taken": 8},
            {},
            "offered the enemy a shot: it could expect to take 8 damage (the better order: none)",
        ),
        ({}, {"shot_chance": 0.9, "damage_dealt": 8}, "passed up a shot: it could expect to deal no damage"),
        ({"damage_taken": 8}, {}, "the riskier order"),  # nobody fired, so it was no target
        ({"loss_chance": 0.3}, {}, "lost in this turn was 30% (the better order: 0%)"),
        ({}, {"point_chance": 0.8}, "its team's chance of a control point was 0% (the better order: 80%)"),
        ({"enemy_point_chance": 0.8}, {}, "the enemy's chance of a control point was 80%"),
    ],
)
def test_a_reason_is_given_only_in_the_direction_of_its_numbers(reason_for, flown, better, words):
    assert words in reason_for(flown, better)
    assert reason_for(better, flown) == reason_for(flown, flown) == NO_SINGLE_REASON


def test_the_next_turn_is_asked_when_this_one_explains_little(reason_for):
    later = ({"damage_taken": 12}, {})
    assert "next turn: it could expect to take 12 damage" in reason_for({}, {}, later)
    assert reason_for({"damage_taken": 2}, {}, later, error=0.2).startswith("It was the riskier order")
    assert "next turn" not in reason_for({"damage_taken": 9}, {}, later)
    assert reason_for({"damage_taken": 2}, {}, error=0.3).endswith(SMALL_REASON)


def test_a_small_error_is_said_to_be_uncertain(reason_for):
    assert [MAY_BE_NOISE in reason_for({}, {}, error=error) for error in (0.02, 0.04)] == [True, False]


def test_the_order_of_a_seat_that_gave_none_is_pointed_out():
    view = duel().game.view(ME)
    given, missed = (grade_order(view, order).flown for order in (shoot(30), straight_on(view)))
    assert "when it gives none in time" in give_reason(view, missed, given, lambda _: NOTHING)
    assert "when it gives none in time" not in give_reason(view, given, missed, lambda _: NOTHING)


def test_a_wingman_is_compared_with_orders_given_under_its_command():
    game = Game(load_scenario("dogfight"), 1)
    game.command(ME, "form-up")
    grade = grade_order(game.view("blue-2"), fly(30, bail_out=True))
    assert 'standing command was "form up' in grade.reason.lower()


def test_the_key_turns_are_the_largest_errors_and_equal_their_own_grades():
    view, grader = duel().game.view(ME), SeatGrader()
    orders = [fly(30), fly(30, bail_out=True), fly(95, 6), fly(2), fly(22, 4)]
    errors = [grader.add(view, order) for order in orders]
    key_turns = grader.key_turns()
    assert [grade.error for grade in key_turns] == sorted(errors, reverse=True)[:3]
    assert key_turns[0] == grade_order(view, fly(30, bail_out=True))


@pytest.mark.parametrize("name", scenario_names())
def test_hints_are_legal_different_and_best_first(name):
    game = Game(load_scenario(name), 2)
    seat = game.awaiting[0]
    found = hints(game.view(seat))
    assert len({(hint.preview.path[-1], hint.order.defensive) for hint in found}) == len(found) > 1
    assert [hint.win_chance for hint in found] == sorted((hint.win_chance for hint in found), reverse=True)
    assert all(hint.preview == game.preview(seat, hint.order) for hint in found)


def test_a_seat_that_owes_no_order_gets_no_hint_and_no_grade():
    view = duel().stage(ME, blackout_turns=3).game.view(ME)
    assert hints(view) == []
    with pytest.raises(IllegalOrder, match="blue-1 owes no order in turn 1"):
        grade_order(view, fly(30))


def test_an_illegal_order_is_refused():
    with pytest.raises(IllegalOrder, match="points ordered"):
        grade_order(duel().game.view(ME), fly(999))


def test_a_falling_pilot_can_only_stay_or_jump():
    view = duel().stage(ME, engine_stalled=True, fall_turns=4).game.view(ME)
    assert set() < {hint.description for hint in hints(view)} <= {"stay aboard", "bail out"}


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        (fly(30, -2, 3, defensive=True), "left 60°, climb 3, speed 35, defensive"),
        (Order([Leg(1, 1), Leg(30)]), "right 30° then ahead 30, speed 32"),
        (Order([Leg(30), Leg(1, 1)]), "ahead 30 then right 30°, speed 32"),
        (
            shoot(30, open_fire_m=150, aim="crew"),
            "straight, speed 30, 1 burst, fire within 150 m, aim at the crew",
        ),
    ],
)
def test_an_order_in_words(order, expected):
    match = duel()
    words = describe_order(match.game.view(ME), order, match.preview(order), replace(NOTHING, shot_chance=1))
    assert words == expected
