import numpy as np
import pytest

from furball import Game, load_scenario, scenario_names
from furball.dice_secret import secret_from_seed
from furball_agents import load_pilot
from furball_agents.pilots.scripted.scripts import ScriptId
from furball_agents.sim.run_match import play_match, play_scripted

BLUE, RED = 0, 1
SCRIPTS = [ScriptId.RANDOM, ScriptId.PURSUIT, ScriptId.TACTICIAN]


def secrets(count, first=0):
    return [secret_from_seed(seed) for seed in range(first, first + count)]


def test_pursuit_beats_random_from_either_side():
    duel = load_scenario("duel")
    as_blue = play_scripted(duel, [ScriptId.PURSUIT, ScriptId.RANDOM], secrets(500))
    as_red = play_scripted(duel, [ScriptId.RANDOM, ScriptId.PURSUIT], secrets(500, first=500))
    assert np.sum(as_blue["winner"] == BLUE) + np.sum(as_red["winner"] == RED) >= 950


def test_neither_seat_is_favoured_in_a_mirror_duel():
    winners = play_scripted(load_scenario("duel"), [ScriptId.PURSUIT] * 2, secrets(20_000))["winner"]
    blue, red = np.sum(winners == BLUE), np.sum(winners == RED)
    assert blue + red > 19_000
    assert max(blue, red) / (blue + red) <= 0.515


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.name)
@pytest.mark.parametrize("name", scenario_names())
def test_a_script_flies_the_same_legal_match_from_views_as_in_a_batch(name, script):
    scenario = load_scenario(name)
    pilots = dict.fromkeys(scenario.seats, load_pilot(script.name.lower()))
    endings = play_scripted(scenario, [script] * len(scenario.seats), secrets(2))
    for seed, ending in enumerate(endings):
        game = Game(scenario, seed)
        result = play_match(game, pilots)
        assert result.turns == ending["turns"]
        assert result.winner == [*game.teams, None][ending["winner"]]


def test_pursuit_never_risks_more_than_a_natural_twenty():
    game, pilot = Game(load_scenario("duel"), seed=3), load_pilot("pursuit")()
    risks = []
    while game.result is None:
        orders = {seat: pilot.order(game.view(seat)) for seat in game.awaiting}
        risks += [game.preview(seat, order).blackout_chance for seat, order in orders.items()]
        game.step(orders)
    assert 0 < max(risks) <= 0.05


def test_a_batch_refuses_the_wrong_number_of_scripts():
    with pytest.raises(ValueError, match="each of its 2 seats"):
        play_scripted(load_scenario("duel"), [ScriptId.PURSUIT], secrets(1))
