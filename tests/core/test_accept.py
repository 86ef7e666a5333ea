"""What a host uses of `Game`: accepting orders one by one."""

import pytest

from furball import Game, IllegalOrder, Leg, Order, load_scenario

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
