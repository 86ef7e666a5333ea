"""What a host uses of `Game`: accepting orders one by one, and the output of each turn."""

import msgspec
import pytest

from furball import Game, IllegalOrder, Leg, Order, load_scenario
from furball.patch import apply_patch
from tests.core.random_matches import turns

GENTLE, BANKED, WILD = (Order(legs=[leg]) for leg in (Leg(40), Leg(40, turn=1), Leg(9_999)))


def test_accepted_orders_fly_as_given_though_another_game_has_checked_its_own_since():
    game, other = Game(load_scenario("duel"), 1), Game(load_scenario("duel"), 1)
    orders = {"blue-1": GENTLE, "red-1": BANKED}
    for seat, order in orders.items():
        game.accept(seat, order)
        other.check(seat, Order(legs=[Leg(50, turn=-1)]))
    game.step(orders)
    other.step(orders)
    assert game.heard_events() == other.heard_events()


def test_only_the_very_order_is_accepted_and_only_for_its_turn():
    game, order = Game(load_scenario("duel"), 1), Order(legs=[Leg(40)])
    game.accept("blue-1", order)
    with pytest.raises(IllegalOrder):
        game.step({"blue-1": WILD, "red-1": GENTLE})
    game.step({"blue-1": order, "red-1": GENTLE})
    order.legs[:] = WILD.legs
    with pytest.raises(IllegalOrder):
        game.step({"blue-1": order, "red-1": GENTLE})


@pytest.mark.parametrize("encoding", ["json", "msgpack"])
def test_each_encoding_of_an_output_says_what_the_game_did_even_after_it_has_gone_on(encoding):
    codec, outputs, expected = getattr(msgspec, encoding), [], []
    for game in turns(3):
        outputs.append(game.turn_output(outputs[-1].snapshots if outputs else None))
        expected.append({team: [game.view_data(team), game.event_data(team)] for team in game.teams})
    assert len(outputs) > 3
    for turn, output in enumerate(outputs):
        for team, (view, events) in expected[turn].items():
            sent = codec.encode([output.snapshots[team].data(encoding), output.events(team, encoding)])
            assert codec.decode(sent) == [view, events]
            assert not turn or apply_patch(expected[turn - 1][team][0], output.patches[team]) == view
