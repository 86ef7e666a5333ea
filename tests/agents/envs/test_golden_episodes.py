"""`Furball-v1` gives the same episodes for ever, under each command. With none they are `Furball-v0`'s.

They depend on the encoding, on the scripted leader, and on how `tactician` predicts a leader's flight.
`python -m tests.agents.envs.test_golden_episodes` writes the golden file of a new version.
"""

import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from furball_agents.encoding.arrays import HEAD_SIZES, HEADS
from furball_agents.envs.spaces import COMMANDS

ENVIRONMENT = "Furball-v1"
GOLDEN = Path(__file__).parent / "golden" / f"episodes-{ENVIRONMENT}.json"
LEADERS = {kind: {kind: 1} for kind in COMMANDS} | {"mixed": dict.fromkeys(COMMANDS, 1)}
SCENARIOS = ["dogfight", "strafe", "furball", "jets"]
MATCHES, STEPS = 16, 40
DECIMALS = 5


def totals_under(commands):
    """Play some matches with every choice of every head, and sum each number that a learner is given."""
    envs = gymnasium.make_vec(f"furball_agents:{ENVIRONMENT}", MATCHES, scenario=SCENARIOS, commands=commands)
    envs.reset(seed=1)
    totals = {}
    for step in range(STEPS):
        actions = (np.arange(MATCHES)[:, None] + step * np.arange(1, len(HEADS) + 1)) % HEAD_SIZES
        actions[:, HEADS.index("bail_out")] = 0
        observations, rewards, ended, _, infos = envs.step(actions)
        given = {"observations": observations, "masks": infos["action_mask"], "rewards": rewards}
        terms = {term: values for term, values in infos["reward_terms"].items() if not term.startswith("_")}
        for name, values in (given | terms | {"endings": ended}).items():
            totals[name] = totals.get(name, 0) + values.sum(axis=0, dtype=np.float64)
    return {name: total.round(DECIMALS).tolist() for name, total in totals.items()}


@pytest.mark.parametrize("leader", LEADERS)
def test_the_episodes_are_those_of_the_environments_version(leader):
    golden = json.loads(GOLDEN.read_text())[leader]
    assert totals_under(LEADERS[leader]) == {
        name: pytest.approx(total, abs=1e-4) for name, total in golden.items()
    }


if __name__ == "__main__":
    lines = [f'"{leader}": {json.dumps(totals_under(commands))}' for leader, commands in LEADERS.items()]
    with GOLDEN.open("x") as file:
        print("{", ",\n".join(lines), "}", sep="\n", file=file)
