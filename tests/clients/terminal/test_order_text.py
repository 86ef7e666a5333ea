import pytest

from furball import Leg, Order
from furball_clients.terminal.order_text import reminders
from tests.clients.views import aircraft, missile, view_of

LEVEL, DIVING = [Leg(40)], [Leg(40, climb=-5)]


@pytest.mark.parametrize(
    ("card", "chased_by", "order", "words"),
    [
        ("p-47d", None, Order(LEVEL), ""),
        ("p-47d", None, Order(LEVEL, strafe="red-g1"), "fixed guns strafe only in a dive: press s"),
        ("p-47d", None, Order(DIVING, strafe="red-g1"), ""),
        ("ah-1g", None, Order(LEVEL, strafe="red-g1"), ""),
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
        {"blue-1": aircraft(card=card)}, missiles={"m1": missile(card=chased_by)} if chased_by else {}
    )
    assert " ".join(note.plain for note in reminders(view, order)) == words
