import pytest

from furball import Game, load_scenario
from furball_agents import load_pilot
from furball_agents.pilots.neural.policy_file import load_policy
from furball_agents.pilots.neural.saved_policy import CHAMPION, TRAINED_PATH
from furball_agents.sim.evaluate import evaluate
from tests.agents.pilots.neural.helpers import GOLDEN


def test_an_order_follows_from_the_view_and_the_seed_alone():
    view, factory = Game(load_scenario("duel"), 1).view("blue-1"), load_pilot(str(GOLDEN))

    def orders(seed):
        pilot = factory()
        pilot.start("blue-1", seed)
        return [pilot.order(view), pilot.order(view)]

    assert orders(1) == orders(1)[::-1]
    assert orders(1) != orders(2)


@pytest.mark.parametrize("name", ["duel", "dogfight"])
def test_the_shipped_policy_is_small_and_beats_the_tactician(name):
    assert TRAINED_PATH.stat().st_size < 2_000_000
    assert evaluate(load_scenario(name), "trained", "tactician", 200, 0).score > 0.7


def test_the_champion_is_small_and_has_the_radio_and_a_result_head():
    metadata, _ = load_policy(CHAMPION.path)
    assert (metadata.radio, metadata.result_head) == (True, True)
    assert CHAMPION.path.stat().st_size < 5_000_000
