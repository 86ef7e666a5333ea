import random
from collections import Counter

import pytest

from furball_agents.tournament.schedule import Chunk, Schedule, gaps, pairings


def pairs_of(chunks):
    return Counter((chunk.pairing, chunk.scenario, number) for chunk in chunks for number in chunk.pairs)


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
        schedule.record_time(chunk, dice.choice([0, 0.01, 0.3, 9]))
    assert schedule.is_empty()
    assert pairs_of(taken) == pairs_of(unplayed)
    assert list(gaps(played, 300)) == [range(3), range(5, 40), range(70, 300)]


def test_in_a_gauntlet_only_challengers_meet_the_others():
    assert pairings(range(4), challengers=[0, 2]) == [(0, 1), (0, 3), (1, 2), (2, 3)]
