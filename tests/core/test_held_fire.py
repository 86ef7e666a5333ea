"""Why weapons hold their fire: the reasons, and that they agree with what the turn does."""

import msgspec
import pytest

from furball import Game, Leg, Order, load_scenario
from furball.narration import SENTENCES, describe_event, describe_forecast
from furball.rules.enums import words
from furball.rules.held_fire import HoldReason
from furball.scenario.load import scenario_from_text
from furball_agents.pilots.driver import PilotDriver
from furball_agents.pilots.registry import BUILT_IN_PILOTS

SCENARIO = """
format = 1
name = "Held"
turn_limit = 9
arena_radius_m = 9000
visibility = {visibility}
[[teams]]
name = "blue"
aircraft = [{{ card = "{card}", x_m = 0, y_m = 0, level = 40, facing = 0 }}]
[[teams]]
name = "red"
aircraft = [{{ card = "{card}", x_m = {x_m}, y_m = {y_m}, level = {level}, facing = {facing} }}]
"""
CONVOY = SCENARIO.rpartition("aircraft")[0].format(card="p-47d", visibility=2) + (
    'ground = [{ card = "truck", x_m = 0, y_m = 1500 }]'
)
ATTACKS = {"guns-held": ("burst", "strafe"), "missile-held": ("missile-launch",), "strafe-held": ("strafe",)}


def duel(card="p-51d", x_m=0, y_m=300, level=40, facing=0, visibility=2, seed=1):
    return Game(scenario_from_text(SCENARIO.format_map(locals()), "held"), seed)


def reasons(game, kind, **fields):
    """Fly both straight on, and return blue's reasons for one kind, which the preview must have given too."""
    legs = [Leg(forward=game.view("red-1").me.speed)]
    order = Order(**{"legs": legs} | fields)
    forecast = game.preview("blue-1", order, held_fire=True).held_fire
    game.step({"blue-1": order, "red-1": Order(legs, bursts=0)})
    assert game.held_fire("blue-1") == forecast
    return [event.detail for event in forecast if event.kind == kind]


@pytest.mark.parametrize(
    ("enemy", "order", "expected"),
    [
        ({}, {}, []),
        ({"y_m": 900}, {}, ["range"]),
        ({"x_m": 200}, {}, ["arc"]),
        ({"level": 43}, {}, ["above"]),
        ({"level": 37}, {}, ["below"]),
        ({"y_m": 600}, {"open_fire_m": 450}, ["open-fire"]),
        ({}, {"bursts": 0}, ["no-bursts"]),
        ({}, {"legs": [Leg(forward=1)]}, ["out-of-control"]),
    ],
)
def test_guns_say_what_stopped_them(enemy, order, expected):
    assert reasons(duel(**enemy), "guns-held", **order) == expected


@pytest.mark.parametrize(
    ("enemy", "expected"),
    [
        ({"y_m": 1500}, []),
        ({"y_m": 7000}, ["range"]),
        ({"x_m": 1500}, ["arc"]),
        ({"y_m": 3200, "facing": 6}, ["aspect"]),
        ({"y_m": 50}, ["too-close"]),
    ],
)
def test_a_missile_says_what_stopped_it(enemy, expected):
    game = duel("f-86f", **enemy)
    assert reasons(game, "missile-held", missile="infrared") == expected


def test_a_strafing_run_needs_a_dive():
    game, told = Game(scenario_from_text(CONVOY, "convoy"), 1), []
    for _ in range(4):
        game.step({"blue-1": Order([Leg(forward=50)], strafe="red-g1")})
        told += [(event.kind, event.detail) for event in game.held_fire("blue-1")]
    assert {("strafe-held", "range"), ("strafe-held", "below")} <= set(told)


def test_gunners_have_a_reason_of_their_own():
    game = duel("b-17g", y_m=-600)
    assert reasons(game, "guns-held", open_fire_m=450) == ["open-fire"]
    assert describe_event(game.held_fire("blue-1")[0]).startswith("blue-1's gunner does not fire")


def test_empty_guns_say_so():
    view = duel().view("blue-1")
    empty = msgspec.structs.replace(view.me, rounds=[0] * len(view.me.rounds))
    game = Game.from_view(msgspec.structs.replace(view, aircraft=view.aircraft | {"blue-1": empty}), 1)
    assert game.held_fire("blue-1") == []  # no turn has been flown
    assert reasons(game, "guns-held") == ["ammunition"]


def test_a_reason_is_worded_before_and_after_the_turn():
    game = duel(y_m=600)
    reasons(game, "guns-held", open_fire_m=450)
    (event,) = game.held_fire("blue-1")
    why = "red-1 is at 600 m, beyond the range at which the order opens fire"
    assert describe_event(event) == f"blue-1 does not fire: {why}"
    assert describe_forecast(event) == f"No shot likely: {why}"
    assert SENTENCES.hold_reasons.keys() == set(words(HoldReason).values()) - {"not-held", "clear"}


def test_an_enemy_that_is_not_spotted_is_never_a_reason():
    hidden = [
        game for seed in range(12) if not (game := duel(visibility=-2, seed=seed)).view("blue-1").enemies
    ]
    assert hidden
    for game in hidden:
        assert reasons(game, "guns-held") == []


@pytest.mark.parametrize("name", ["dogfight", "escort", "jets", "gunship"])
def test_in_whole_matches_a_weapon_is_held_only_if_it_made_no_attack_and_asking_changes_nothing(name):
    game, unasked, told = Game(load_scenario(name), 3), Game(load_scenario(name), 3), 0
    factory = BUILT_IN_PILOTS["tactician"].factory
    pilots = {seat: PilotDriver(factory, seat, game.pilot_seed(seat)) for seat in game.seats}
    while not game.result and game.turn < 20:
        before = {seat: game.view(seat) for seat in game.seats}
        orders = {seat: pilots[seat].order(before[seat]) for seat in game.awaiting}
        game.step(orders)
        unasked.step(orders)
        for seat in game.seats:
            view = game.view(seat)
            made = [(it.kind, (it.crew_member or 1) > 1) for it in view.events if it.unit == seat]
            for held in game.held_fire(seat):
                told += 1
                assert not any((kind, (held.crew_member or 1) > 1) in made for kind in ATTACKS[held.kind])
                assert held.target in {None, *before[seat].enemies, *before[seat].ground}
        assert game.heard_events() == unasked.heard_events()
    assert told
