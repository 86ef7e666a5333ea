import pytest

from furball import PilotError, load_scenario
from furball_agents.sim.evaluate import evaluate
from furball_agents.sim.teamwork import measure_teamwork

DOGFIGHT = load_scenario("dogfight")


@pytest.fixture(scope="module")
def reports():
    return {
        wingman: measure_teamwork(DOGFIGHT, f"tactician+{wingman}", "tactician", 24, 0)
        for wingman in ("tactician", "pursuit")
    }


def test_with_no_command_the_matches_are_those_of_the_evaluation(reports):
    found, expected = reports["pursuit"]["none"], evaluate(DOGFIGHT, "tactician+pursuit", "tactician", 24, 0)
    assert (found.matches, found.score.share, found.score.interval) == (24, expected.score, expected.interval)
    assert (found.obedience, found.turns_judged) == (None, 0)


def test_a_wingman_that_ignores_commands_flies_the_same_and_is_found_out(reports):
    deaf, obedient = reports["pursuit"], reports["tactician"]
    assert len({(one.score.share, one.leader_survival.share) for one in deaf.values()}) == 1
    for kind in ("attack", "cover", "form-up", "break-off"):
        low, high = deaf[kind].obedience.interval
        assert low < deaf[kind].obedience.share < min(high, obedient[kind].obedience.share)


def test_separation_follows_the_command(reports):
    separations = [
        reports["tactician"][kind].median_separation_m for kind in ("form-up", "engage", "break-off")
    ]
    assert separations[0] < 200 < separations[1] < separations[2]


def test_attack_names_the_ground_unit_that_the_leader_strafes():
    found = measure_teamwork(load_scenario("strafe"), "tactician", "tactician", 3, 0)
    assert found["attack"].turns_judged > 0
    assert found["attack"].obedience.share == 1
    assert found["attack"].median_separation_m != found["none"].median_separation_m


def test_a_scenario_with_no_wingman_is_refused():
    with pytest.raises(PilotError, match="no team in Duel has two aircraft"):
        measure_teamwork(load_scenario("duel"), "tactician", "tactician", 2, 0)
