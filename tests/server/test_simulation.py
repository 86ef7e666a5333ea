from collections import Counter

import pytest

from tests.server.simulation import Simulation

STEPS = 70
MUST_HAPPEN = {
    *("order", "resume", "chat", "move", "watch", "kick", "pause", "rematch", "quick"),
    *("deadline missed", "pilot failed", "match restored", "match dropped", "abandoned", "turn-limit"),
}


@pytest.mark.parametrize(
    "seeds", [range(200), pytest.param(range(200, 2_000), marks=pytest.mark.slow)], ids=["few", "many"]
)
def test_no_schedule_of_joins_orders_drops_deadlines_and_restarts_breaks_a_promise(seeds):
    counts = Counter()
    for seed in seeds:
        try:
            counts += Simulation(seed).play(STEPS)
        except Exception as error:
            error.add_note(f"in the schedule of seed {seed}")
            raise
    assert {what for what in MUST_HAPPEN if counts[what] < len(seeds) / 100} == set(), counts
