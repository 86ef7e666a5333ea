import pickle
import random
from collections import Counter

import msgspec
import pytest

from furball import load_scenario
from furball_agents.ratings import Outcome
from furball_agents.scenario_digest import scenario_digest
from furball_agents.tournament.pairs import first_side_outcome, pair_secrets, team_sides
from furball_agents.tournament.schedule import Chunk, Schedule, gaps, pairings


def pairs_of(chunks):
    return Counter((chunk.pairing, chunk.scenario, number) for chunk in chunks for number in chunk.numbers)


@pytest.mark.parametrize(("entrants", "workers"), [(2, 1), (2, 5), (4, 2), (4, 9)])
def test_every_unplayed_pair_is_handed_out_once_at_any_pace(entrants, workers):
    dice, played = random.Random(0), [range(40, 70), range(3, 5)]
    unplayed = [
        Chunk(pairing, scenario, numbers)
        for pairing in pairings(range(entrants))
        for scenario in range(2)
        for numbers in gaps(played, 300)
    ]
    schedule, taken = Schedule(unplayed), []
    while chunk := schedule.take(dice.randrange(workers)):
        taken.append(chunk)
        schedule.note_pace(chunk, dice.choice([0, 0.01, 0.3, 9]))
    assert schedule.is_empty()
    assert pairs_of(taken) == pairs_of(unplayed)
    assert list(gaps(played, 300)) == [range(3), range(5, 40), range(70, 300)]


def test_in_a_gauntlet_only_challengers_meet_the_others():
    assert pairings(range(4), challengers=[0, 2]) == [(0, 1), (0, 3), (1, 2), (2, 3)]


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
        ("furball", "green", [], Outcome.WIN),
        ("furball", "purple", [], Outcome.LOSS),
        ("furball", None, [], Outcome.DRAW),
        ("furball", "green", ["blue"], Outcome.LOSS),
        ("duel", None, ["blue", "red"], Outcome.DRAW),
        ("strafe", "red", [], Outcome.LOSS),
    ],
)
def test_a_side_scores_what_its_teams_do(scenario, winner, forfeited, outcome):
    assert first_side_outcome(load_scenario(scenario), winner, forfeited) == outcome
