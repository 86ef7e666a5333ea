import subprocess
import sys

import numpy as np
import pytest

from furball import Game, load_scenario
from furball.convert.words import words
from furball.rules.codes import NONE, Reason
from furball.rules.record import new_records
from furball.secret import secret_from_seed
from furball_agents.pilots.registry import load_pilot
from furball_agents.pilots.neural.saved_policy import TRAINED_PATH
from furball_agents.encoding.sampling import Call, choose_actions
from furball_agents.sim.evaluate import evaluate
from furball_agents.sim.run_match import play_match, seat_pilots
from furball_agents.sim.run_matches import play_matches
from tests.agents.pilots.neural.helpers import GOLDEN

SECRETS = [secret_from_seed(seed) for seed in range(5)]


@pytest.mark.parametrize(
    ("name", "specs"),
    [
        ("duel", ["trained", "trained"]),
        ("duel", ["pursuit", "tactician"]),
        ("dogfight", ["tactician+trained", f"{GOLDEN}+pursuit"]),
        ("jets", ["trained", "tactician+trained"]),
        ("strafe", ["trained"]),
    ],
)
def test_a_batch_of_any_size_gives_the_matches_of_play_match(name, specs):
    scenario = load_scenario(name)
    pilots, teams = (
        seat_pilots(scenario, specs),
        {NONE: None} | dict(enumerate(t.name for t in scenario.teams)),
    )
    results = [play_match(Game(scenario, secret=secret), pilots) for secret in SECRETS]
    for size in (1, 3, 512):
        endings = play_matches(scenario, pilots, SECRETS, size).tolist()
        found = [(teams[winner], words(Reason)[reason], turns) for winner, reason, turns in endings]
        assert found == [(result.winner, result.reason, result.turns) for result in results]


def test_an_order_follows_from_the_view_and_the_seed_alone():
    view, factory = Game(load_scenario("duel"), 1).view("blue-1"), load_pilot(str(GOLDEN))

    def orders(seed):
        pilot = factory()
        pilot.start("blue-1", seed)
        return [pilot.order(view), pilot.order(view)]

    assert orders(1) == orders(1)[::-1]
    assert orders(1) != orders(2)


def test_choices_follow_the_softmax_of_those_that_are_open():
    count = 20_000
    calls, actions = new_records(Call, count), np.zeros((count, 2), np.int32)
    calls["turn"] = np.arange(count)
    logits = np.tile([0.0, 9.0, np.log(3), 1000.0, 1000.0], (count, 1))
    masks = np.tile([True, False, True, True, True], (count, 1))
    choose_actions(calls, np.ones((1, 1), np.int64), np.array([3, 2]), logits, masks, actions)
    shares = np.bincount(actions[:, 0] * 2 + actions[:, 1]) / count
    np.testing.assert_allclose(shares, [1 / 8, 1 / 8, 0, 0, 3 / 8, 3 / 8], atol=0.01)
    assert 1 not in actions[:, 0]


@pytest.mark.parametrize("name", ["duel", "dogfight"])
def test_the_shipped_policy_is_small_and_beats_the_tactician(name):
    assert TRAINED_PATH.stat().st_size < 2_000_000
    assert evaluate(load_scenario(name), "trained", "tactician", 200, 0).score > 0.7


def test_other_pilots_load_nothing_of_policies():
    code = "import sys, furball_agents.sim.run_matches; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "furball_agents.pilots" in loaded
    assert {"furball_agents.policies", "safetensors", "torch"}.isdisjoint(loaded)
