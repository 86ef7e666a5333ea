import numpy as np
import pytest

from furball import Game, load_scenario, scenario_names
from furball.dice_secret import secret_from_seed
from furball_agents import load_pilot
from furball_agents.pilots.scripted.scripts import ScriptId
from furball_agents.sim.balance import measure_balance, rival_scores
from furball_agents.sim.run_match import play_scripted

SECRETS = [secret_from_seed(seed) for seed in range(1_000)]


def orders_given(name, matches=3):
    """Each order of the first matches of a scenario, with the view that it was given from."""
    for seed in range(matches):
        game, pilot = Game(load_scenario(name), seed), load_pilot("tactician")()
        while game.result is None:
            views = {seat: game.view(seat) for seat in game.awaiting}
            orders = {seat: pilot.order(view) for seat, view in views.items()}
            yield from ((views[seat], order) for seat, order in orders.items())
            game.step(orders)


@pytest.mark.parametrize("name", scenario_names())
def test_every_scenario_is_a_fair_fight_that_ends(name):
    scenario = load_scenario(name)
    secrets = SECRETS if len(scenario.teams) == 2 else SECRETS[:200]
    endings = play_scripted(scenario, [ScriptId.TACTICIAN] * len(scenario.seats), secrets)
    assert np.mean(endings["turns"] == scenario.turn_limit) < 0.10
    assert max(np.mean(endings["winner"] == team) for team in range(len(scenario.teams))) <= 0.65


@pytest.mark.parametrize("name", ["duel", "dogfight"])
@pytest.mark.parametrize("rival", [ScriptId.PURSUIT, ScriptId.SITTER, ScriptId.RUNNER, ScriptId.HOVERER])
def test_neither_pursuit_nor_an_exploit_beats_it(name, rival):
    assert max(rival_scores(load_scenario(name), rival, SECRETS[:300]).values()) < 0.35


def test_a_lightning_does_better_fast_than_turning_with_the_zeros():
    report = measure_balance(load_scenario("pacific"), SECRETS[:200])
    lightning, zero = report.speeds
    assert lightning.firing > zero.firing
    assert lightning.firing > 1.8 * lightning.min_speed
    assert report.wins["blue"] > report.rival_scores["slow-tactician"]["blue"] + 0.2


def test_it_launches_missiles_and_spends_flares_only_against_heat_seekers():
    given = list(orders_given("grav"))
    assert {order.missile for _, order in given} == {None, "infrared", "radar"}
    flaring = [view for view, order in given if order.flare]
    assert flaring
    for view in flaring:
        assert any(m.target == view.seat and m.card == "infrared" for m in view.missiles.values())


def test_it_strafes_in_a_dive():
    runs = [order for _, order in orders_given("strafe") if order.strafe]
    assert runs
    assert np.mean([sum(leg.climb for leg in order.legs) < 0 for order in runs]) > 0.7


def test_it_bails_out_only_of_a_falling_aircraft():
    leaving = [view.me for view, order in orders_given("dogfight", 100) if order.bail_out]
    assert leaving
    assert all(me.engine_stalled for me in leaving)
