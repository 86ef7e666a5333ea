import pytest

from furball import Game, Leg, Order, load_scenario
from furball_clients.terminal.order_draft import OrderDraft
from furball_clients.terminal.order_text import reminders, warnings
from tests.clients.views import aircraft, missile, view_of

LEVEL = [Leg(40)]


@pytest.mark.parametrize(
    ("card", "chased_by", "order", "words"),
    [
        ("p-47d", None, Order(LEVEL), ""),
        ("ah-1g", "infrared", Order(LEVEL, defensive=True), "against a heat-seeker, f drops a flare"),
        ("f-86f", None, Order(LEVEL, missile="infrared"), "launches at 500-4000 m, nose on, from behind"),
        ("ah-1g", "radar", Order(LEVEL), "a missile is chasing you: d tries to shake it off"),
        ("ah-1g", "infrared", Order(LEVEL, defensive=True, flare=True), ""),
        (
            "ah-1g",
            "radar",
            Order(LEVEL, defensive=True, flare=True),
            "no infrared missile is chasing you, so the flare is wasted",
        ),
    ],
)
def test_a_player_is_told_what_a_weapon_or_a_defence_needs(card, chased_by, order, words):
    view = view_of(
        {"blue-1": aircraft(card=card, flares=2)},
        missiles={"m1": missile(card=chased_by)} if chased_by else {},
    )
    assert " ".join(note.plain for note in reminders(view, order)) == words


def test_guns_that_will_not_reach_a_chosen_target_are_warned_of():
    game = Game(load_scenario("escort"), 1)
    enemy = next(iter(game.view("blue-1").enemies))

    def words(order):
        preview = game.preview("blue-1", order, held_fire=True)
        return " ".join(note.plain for note in warnings(game.view("blue-1"), order, preview))

    assert words(Order(LEVEL)) == "A safe flight."
    assert words(Order(LEVEL, target=enemy)).startswith("No shot likely: red-")


def test_the_first_order_holds_a_fighters_fire_but_not_a_bombers():
    game = Game(load_scenario("escort"), 1)
    assert [OrderDraft.first(game.view(seat)).order.open_fire_m for seat in ("blue-1", "blue-3")] == [
        450,
        None,
    ]
