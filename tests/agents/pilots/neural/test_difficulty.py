"""The five difficulties."""

from itertools import pairwise

import pytest

from furball import Game, load_scenario
from furball_agents import load_pilot
from furball_agents.pilots.neural.difficulty import Difficulty
from furball_agents.pilots.registry import BUILT_IN_PILOTS, DIFFICULTIES
from furball_agents.sim.evaluate import evaluate
from furball_agents.sim.run_match import play_match


def orders_of(factory, scenario, seed):
    game, orders = Game(load_scenario(scenario), seed), []
    play_match(game, dict.fromkeys(game.seats, factory), lambda turn: orders.extend(turn.values()))
    return orders


def test_they_are_listed_from_the_lowest_rating_to_the_highest():
    ratings = [BUILT_IN_PILOTS[name].rating for name in DIFFICULTIES]
    assert ratings == sorted(ratings)
    assert ratings[-1] == max(pilot.rating for pilot in BUILT_IN_PILOTS.values())


@pytest.mark.parametrize(("easier", "harder"), list(pairwise(DIFFICULTIES[:-1])))
def test_each_beats_the_one_below_but_not_always(easier, harder):
    assert 0.6 < evaluate(load_scenario("duel"), harder, easier, 400, 0).score < 0.85


def test_with_no_habits_it_is_champion():
    assert orders_of(Difficulty(0, 0), "dogfight", 1) == orders_of(load_pilot("champion"), "dogfight", 1)


def test_the_crowd_share_counts_only_against_several_enemies():
    for scenario, has_several in (("duel", False), ("dogfight", True)):
        orders = orders_of(Difficulty(0, 1), scenario, 1), orders_of(load_pilot("champion"), scenario, 1)
        assert (orders[0] != orders[1]) == has_several


def test_the_habits_are_a_beginners():
    orders = [order for order in orders_of(Difficulty(1, 1), "duel", 1) if order.target]
    assert len(orders) > 4
    assert {(order.defensive, len(order.legs)) for order in orders} == {(False, 1)}


def test_with_no_enemy_aircraft_the_habits_have_no_effect():
    assert orders_of(Difficulty(1, 1), "strafe", 1) == orders_of(load_pilot("champion"), "strafe", 1)
