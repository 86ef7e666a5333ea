import pytest

from furball import Game, load_scenario, scenario_names
from furball_agents import load_pilot
from furball_agents.pilots.search.pilot import SearchPilot
from furball_agents.sim.run_match import play_match


def test_it_beats_the_tactician():
    duel, wins = load_scenario("duel"), 0
    for seed in range(40):
        mine, theirs = duel.seats[:: 1 if seed % 2 else -1]
        game = Game(duel, seed)
        result = play_match(game, {mine: load_pilot("search"), theirs: load_pilot("tactician")})
        wins += result.winner == game.team_of(mine)
    assert wins >= 26


@pytest.mark.parametrize("name", scenario_names())
def test_it_gives_legal_orders_within_its_budget(name):
    game, others, pilot = Game(load_scenario(name), seed=1), load_pilot("tactician")(), SearchPilot(400)
    spent = []
    while game.result is None and game.turn <= 6:
        orders = {seat: others.order(game.view(seat)) for seat in game.awaiting}
        if "blue-1" in orders:
            orders["blue-1"] = pilot.order(game.view("blue-1"))
            spent.append(pilot.simulated_turns)
        game.step(orders)
    assert 200 < max(spent) <= 400


def test_the_same_view_and_seed_give_the_same_order():
    view = Game(load_scenario("dogfight"), seed=2).view("red-2")
    used = SearchPilot()
    used.order(Game(load_scenario("dogfight"), seed=3).view("red-2"))
    assert used.order(view) == SearchPilot().order(view)
