import os
from collections import defaultdict
from contextlib import closing

import numpy as np

from furball_agents.contest import fitter
from furball_agents.contest.field import Field
from furball_agents.contest.fitter import Fitter
from furball_agents.contest.matchmaking import CHUNK_PAIRS, MAX_PAIRS, Matchmaker
from furball_agents.contest.schedule import MAX_CHUNK_SECONDS, ContestSchedule
from furball_agents.ratings import GamePairCounts, rate
from furball_agents.ratings.elo import score_from_elo
from tests.agents.contest.helpers import DAY, Clock, enter, field_of, score, store_games

ANCHORS = {0: 374.0, 1: 1382.0, 2: 1547.0, 3: 1827.0}


def play_season(truth, results, dice, chunks=10_000):
    """Play what the matchmaker chooses between simulated bots. Returns the version behind each choice."""
    field, chosen = Field(tuple(truth.keys() - ANCHORS.keys()), ANCHORS, 1, 0, 0, False), []
    while len(chosen) < chunks and (pairing := Matchmaker(field, results, {}).choose(truth)):
        first, second = sorted(pairing)
        luck = dice.random((CHUNK_PAIRS, 2))
        luck[:2, 1] = luck[:2, 0]  # as in real duels, the two games of a pair tend to agree
        wins = luck < score_from_elo(truth[first] - truth[second])
        results[first, second] += GamePairCounts.of(2 * wins)
        chosen.append(pairing[0])
    return chosen


def test_games_stop_once_the_field_is_rated_and_then_go_to_a_new_version():
    dice, results = np.random.default_rng(0), defaultdict(GamePairCounts)
    truth = ANCHORS | dict(enumerate(dice.normal(1200, 200, 12), 4))
    assert len(play_season(truth, results, dice)) < 300
    truth[99] = 1050
    assert play_season(truth, results, dice, chunks=8) == [99] * 8
    ratings = rate(results, anchors=ANCHORS, resamples=200)
    assert all(high - low < 2 * 60 for low, high in (rating.interval for rating in ratings.values()))
    assert all(abs(ratings[version].rating - truth[version]) < 60 for version in truth)


def test_the_newest_version_does_not_wait_for_a_field_that_is_still_being_rated():
    dice, results = np.random.default_rng(0), defaultdict(GamePairCounts)
    truth = ANCHORS | dict(enumerate(dice.uniform(850, 1130, 30), 4))  # far from every built-in pilot
    play_season(truth, results, dice, chunks=30)
    assert rate(results, anchors=ANCHORS, resamples=0).keys() >= truth.keys() - ANCHORS.keys()
    play_season(truth | {99: 900}, results, dice, chunks=45)
    rated = rate(results, anchors=ANCHORS, resamples=200)[99]
    assert all(abs(end - rated.rating) < 60 for end in rated.interval)


def test_a_version_that_always_loses_does_not_play_for_ever():
    chosen = play_season(ANCHORS | {4: -5000}, defaultdict(GamePairCounts), np.random.default_rng(0))
    assert len(chosen) == -(-MAX_PAIRS // CHUNK_PAIRS)


def test_slow_bots_leave_a_worker_to_the_rest_and_no_dice_are_given_twice(contest):
    anchors = field_of(contest).anchors
    *slow, quick = (enter(contest, name)[1] for name in ("Ada", "Bo", "Cy"))
    for version in slow:
        store_games(contest, version, max(anchors), 1, seconds=2)
    store_games(contest, quick, max(anchors), 90, 90)
    schedule = ContestSchedule(contest.folder, Fitter())
    schedule.refresh([*anchors, *slow, quick])
    first, second = (schedule.take(worker) for worker in "ab")
    assert (set(slow).isdisjoint(first.pairing), set(slow).isdisjoint(second.pairing)) == (False, True)
    assert set(first.pairs).isdisjoint(second.pairs)


def test_a_version_that_has_not_been_timed_gets_one_worker(contest):
    anchors = field_of(contest).anchors
    timed, new = (enter(contest, name)[1] for name in ("Ada", "Bo"))
    store_games(contest, timed, max(anchors), 8, 8)
    schedule = ContestSchedule(contest.folder, Fitter())
    schedule.refresh([*anchors, timed, new])
    assert [new in schedule.take(worker).pairing for worker in "abc"] == [True, False, False]


def test_when_hanging_bots_hold_every_worker_a_new_version_gets_the_spare(contest, clock):
    anchors, timer = field_of(contest).anchors, Clock()
    slow, *hanging = (enter(contest, name)[1] for name in ("Ada", "Bo", "Cy"))
    store_games(contest, slow, max(anchors), 1, seconds=26)
    schedule = ContestSchedule(contest.folder, Fitter(), timer)
    schedule.refresh([*anchors, slow, *hanging])
    assert schedule.take_for_spare() is None  # the workers are idle, or a cluster has none
    assert [schedule.take(worker).pairing[1] for worker in "ab"] == hanging
    timer.now += MAX_CHUNK_SECONDS + 1
    assert schedule.take_for_spare() is None  # only a slow version needs games

    new = enter(contest, "Di")[1]
    schedule.refresh([*anchors, slow, *hanging, new])
    chunk = schedule.take_for_spare()
    assert chunk.pairing == (max(anchors), new)
    store_games(contest, new, max(anchors), 8, 8)
    schedule.finish(chunk)
    schedule.refresh([*anchors, slow, *hanging, new])
    assert new in schedule.take_for_spare().pairing
    schedule.take("a third worker")
    assert schedule.take_for_spare() is None  # that one's chunk is not overdue

    clock.now += DAY
    timer.now += DAY
    score(contest, clock)
    schedule.refresh([*anchors, slow, *hanging, new])
    assert schedule.take_for_spare() is None  # the final has begun


def test_a_large_field_is_fitted_in_another_process(contest, monkeypatch):
    anchors, version = field_of(contest).anchors, enter(contest, "Ada")[1]
    monkeypatch.setattr(fitter, "SMALL_FIELD", 0)
    with closing(Fitter()) as large:
        assert large.run(os.getpid, 1) != os.getpid() == large.run(os.getpid, 0)
        schedule = ContestSchedule(contest.folder, large)
        schedule.refresh([*anchors, version])
    assert schedule.take("worker").pairing == (max(anchors), version)


def test_a_new_version_that_has_had_its_time_no_longer_goes_first():
    field = Field((4, 5), ANCHORS, 1, 0, 0, False)
    results = {
        (1, 4): GamePairCounts.of(np.full((40, 2), 2)),
        (1, 5): GamePairCounts.of(np.full((200, 2), 2)),
    }
    chosen = [
        Matchmaker(field, results, {4: 0.05, 5: seconds}).choose(range(6))[0] for seconds in (0.05, 0.5)
    ]
    assert chosen == [5, 4]


def test_a_version_that_is_not_built_gets_no_game(contest):
    enter(contest, "Ada")
    schedule = ContestSchedule(contest.folder, Fitter())
    schedule.refresh(field_of(contest).anchors)
    assert (schedule.take("worker"), schedule.is_empty()) == (None, True)
