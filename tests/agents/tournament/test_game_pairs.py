import pickle

import msgspec
import pytest

from furball import load_scenario
from furball_agents.ratings import HalfPoints
from furball_agents.scenario_digest import scenario_digest
from furball_agents.tournament.game_pairs import first_side_points, pair_secrets, team_sides


def test_equal_scenarios_have_one_digest_and_others_another():
    duel = load_scenario("duel")
    assert scenario_digest(pickle.loads(pickle.dumps(duel))) == scenario_digest(duel)
    assert scenario_digest(msgspec.structs.replace(duel, turn_limit=59)) != scenario_digest(duel)


def test_dice_follow_from_the_seed_the_scenario_and_the_pair():
    secrets = [each for seed in (1, 2) for digest in "ab" for each in pair_secrets(seed, digest, range(3))]
    assert len(set(secrets)) == 12
    assert pair_secrets(1, "a", range(2, 3)) == [secrets[2]]


@pytest.mark.parametrize(
    ("scenario", "sides"), [("duel", [0, 1]), ("furball", [0, 1, 0, 1]), ("strafe", [0, 1])]
)
def test_teams_are_dealt_to_two_sides(scenario, sides):
    assert [side for _, side in team_sides(load_scenario(scenario))] == sides


@pytest.mark.parametrize(
    ("scenario", "winner", "forfeited", "outcome"),
    [
        ("furball", "green", [], HalfPoints.WIN),
        ("furball", "purple", [], HalfPoints.LOSS),
        ("furball", None, [], HalfPoints.DRAW),
        ("furball", "green", ["blue"], HalfPoints.LOSS),
        ("duel", None, ["blue", "red"], HalfPoints.DRAW),
        ("strafe", "red", [], HalfPoints.LOSS),
    ],
)
def test_a_side_scores_what_its_teams_do(scenario, winner, forfeited, outcome):
    assert first_side_points(load_scenario(scenario), winner, forfeited) == outcome
