import numpy as np
import pytest

from furball import PilotError, load_scenario
from furball_agents.sim.evaluate import evaluate, score_interval

DUEL = load_scenario("duel")


def test_a_pilot_scores_exactly_half_against_itself():
    found = evaluate(DUEL, "tactician", "tactician", 99, 0)
    assert (found.matches, found.score, found.wins) == (100, 0.5, found.losses)
    assert sum(found.reasons.values()) == found.wins + found.draws + found.losses == 100


def test_swapping_the_pilots_mirrors_the_score():
    scenario = load_scenario("pacific")
    one = evaluate(scenario, "pursuit+tactician+random", "tactician", 60, 5)
    other = evaluate(scenario, "tactician", "pursuit+tactician+random", 60, 5)
    assert one.score < 0.5
    assert one.score + other.score == pytest.approx(1)
    assert one.score_as["blue"] + other.score_as["red"] == pytest.approx(1)


def test_a_python_pilot_gets_the_matches_that_a_script_does(tmp_path):
    bot = tmp_path / "bot.py"
    bot.write_text(
        "from furball_agents.pilots.scripted import pilots\nclass Bot(pilots.PursuitPilot): pass\n"
    )
    assert evaluate(DUEL, str(bot), "tactician", 20, 3) == evaluate(DUEL, "pursuit", "tactician", 20, 3)


@pytest.mark.parametrize(("name", "teams"), [("strafe", 1), ("furball", 4)])
def test_the_pilot_flies_every_team_that_has_aircraft(name, teams):
    found = evaluate(load_scenario(name), "pursuit", "random", 4, 0)
    assert (found.matches, len(found.score_as)) == (4, teams)


def test_more_pilots_than_any_team_has_seats_are_refused():
    with pytest.raises(PilotError, match="names 2 pilots"):
        evaluate(DUEL, "pursuit+random", "random", 2, 0)


def test_the_interval_is_wilsons():
    assert score_interval(np.array([[1.0]] * 81 + [[0.0]] * 182)) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert score_interval(np.ones((10, 2))) == pytest.approx((0.8389, 1), abs=1e-4)


def test_matches_that_only_repeat_each_other_do_not_narrow_the_interval():
    scores = np.array([[1.0]] * 30 + [[0.0]] * 10)
    assert score_interval(np.tile(scores, 2)) == pytest.approx(score_interval(scores))
