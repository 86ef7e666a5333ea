import subprocess
import sys

import pytest

from furball import Game, load_scenario
from furball.dice_secret import secret_from_seed
from furball.rules.enums import NONE, EndReason, words
from furball_agents.sim.run_match import play_match, play_matches, seat_pilots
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
        ("dogfight", ["tactician+champion", "champion+trained"]),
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
        found = [(teams[winner], words(EndReason)[reason], turns) for winner, reason, turns in endings]
        assert found == [(result.winner, result.reason, result.turns) for result in results]


def test_other_pilots_load_nothing_of_policies():
    code = "import sys, furball_agents.sim.run_match; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "furball_agents.pilots" in loaded
    assert {"furball_agents.pilots.neural.network", "safetensors", "torch"}.isdisjoint(loaded)
