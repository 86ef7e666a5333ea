import pytest

from furball_agents.tournament.compare import play_pairs
from furball_agents.tournament.config import TournamentConfig
from tests.agents.tournament.helpers import run


@pytest.mark.slow
def test_streamed_pairs_are_a_tournaments_in_order(capsys):
    pilots, scenarios = ("tactician", "pursuit"), ["duel", "strafe"]
    config = TournamentConfig(scenarios=scenarios, games=2 * 10**6, seed=3, workers=2)
    with play_pairs(*pilots, config) as pairs:
        streamed = [pair.half_points for pair, _ in zip(pairs, range(40), strict=False)]
    flags = [word for scenario in scenarios for word in ("--scenario", scenario)]
    run(capsys, *pilots, *flags, "--seed", 3, "--games", 80, "--workers", 1, "--out", "out")
    points = {"tactician": 2, None: 1, "pursuit": 0}
    stored = {
        game["id"]: points[game["winner"]] for game in run(capsys, "games", "out", "--limit", 0)["games"]
    }
    assert streamed == [
        (stored[f"1-2-{scenario}-{pair}"], stored[f"2-1-{scenario}-{pair}"])
        for pair in range(1, 21)
        for scenario in (1, 2)
    ]
