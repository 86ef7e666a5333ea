"""Each version of a built-in pilot gives the same orders for ever.

`python -m tests.agents.pilots.test_golden_orders NAME VERSION [SCENARIO ...]` writes the golden file of a new
pilot. It covers every scenario, unless the pilot is slow and some are named.
"""

import hashlib
import json
import sys
from pathlib import Path

import pytest

from furball import Game, load_scenario, scenario_names
from furball_agents import load_pilot
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_agents.sim.run_match import play_match

GOLDEN = Path(__file__).parent / "golden"
SEED = 7


def digest_of_orders(name, scenario_name):
    """Hash every order of one seeded match in which the pilot flies every seat."""
    game, digest = Game(load_scenario(scenario_name), SEED), hashlib.sha256()

    def add(orders):
        data = {seat: order.to_data() for seat, order in orders.items()}
        digest.update(json.dumps(data, sort_keys=True).encode())

    play_match(game, dict.fromkeys(game.seats, load_pilot(name)), add)
    return digest.hexdigest()[:16]


@pytest.mark.parametrize("name", BUILT_IN_PILOTS)
def test_a_built_in_pilot_gives_the_orders_of_its_version(name):
    golden = json.loads((GOLDEN / f"{name}-{BUILT_IN_PILOTS[name].version}.json").read_text())
    assert golden
    assert {scenario: digest_of_orders(name, scenario) for scenario in golden} == golden


if __name__ == "__main__":
    name, version, *scenarios = sys.argv[1:]
    digests = {scenario: digest_of_orders(name, scenario) for scenario in scenarios or scenario_names()}
    with (GOLDEN / f"{name}-{version}.json").open("x") as file:
        print(json.dumps(digests, indent=2), file=file)
