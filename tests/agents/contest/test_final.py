import pytest

from furball_agents.contest import Final, Phase, UploadRefusedError, fitter
from furball_agents.contest.fitter import Fitter
from furball_agents.contest.schedule import ContestSchedule
from furball_agents.contest.scoring import final_pairs
from tests.agents.contest.helpers import (
    DAY,
    any_zip,
    end_trial,
    enter,
    field_of,
    open_contest,
    score,
    store_chunk,
)


@pytest.fixture
def contest(tmp_path, clock):
    with open_contest(tmp_path, clock, "final_games = 140") as opened:
        yield opened


def play_final(contest, chunks=1000, pairs=1000):
    """Play some of the final on a new run of the workers. The first two bots are equal, and the best."""
    schedule, field = ContestSchedule(contest.folder, Fitter()), field_of(contest)
    schedule.refresh(field.bots)
    while chunks and contest.queries.final().games_played < field.final_games:
        chunk, chunks = schedule.take("worker"), chunks - 1
        played = chunk._replace(pairs=chunk.pairs[:pairs])
        points = [[2, 2] if chunk.pairing[1] > 4 or pair % 2 else [0, 0] for pair in played.pairs]
        store_chunk(contest, played, points, schedule.finish(played))


def ranks(contest, clock):
    score(contest, clock)
    found = contest.queries.final().ranks
    return found and {rank.name: (rank.rank, rank.games.total, rank.too_close_to) for rank in found}


def begin(contest, clock, *names):
    entrants = [enter(contest, name)[0] for name in names]
    clock.now += DAY
    score(contest, clock)
    return entrants


def test_the_final_waits_for_the_last_trial_survives_a_restart_and_names_the_close_calls(contest, clock):
    ada, bo = (enter(contest, name)[0] for name in ("Ada", "Bo"))
    last = contest.upload(contest.add_entrant("Cy").id, any_zip())
    clock.now += DAY
    score(contest, clock)
    assert (contest.status().phase, contest.queries.final()) == (Phase.CLOSING, None)
    end_trial(contest, last)
    score(contest, clock)
    play_final(contest, chunks=3, pairs=10)
    assert (contest.status().phase, ranks(contest, clock)) == (Phase.FINAL, None)
    play_final(contest, pairs=30)
    assert ranks(contest, clock) == {"Ada": (1, 280, [bo]), "Bo": (1, 280, [ada]), "Cy": (3, 280, [])}
    assert (contest.status().phase, contest.status().games) == (Phase.FINISHED, 420)
    clock.now -= DAY
    with pytest.raises(UploadRefusedError):
        contest.upload(ada, any_zip())


def test_disqualifying_ranks_the_rest_again_and_reinstating_plays_what_is_missing(contest, clock):
    ada, bo, _ = begin(contest, clock, "Ada", "Bo", "Cy")
    play_final(contest, chunks=1)
    contest.set_disqualified(ada, True)
    play_final(contest)
    assert ranks(contest, clock) == {"Bo": (1, 140, []), "Cy": (2, 140, [])}
    contest.set_disqualified(ada, False)
    assert ranks(contest, clock) is None
    play_final(contest)
    assert (len(ranks(contest, clock)), contest.status().games) == (3, 420)
    contest.set_disqualified(bo, True)
    assert ranks(contest, clock) == {"Ada": (1, 140, []), "Cy": (2, 140, [])}


def test_a_large_final_is_ranked_in_another_process_and_late_builds_join_it(contest, clock, monkeypatch):
    ada, bo, _ = begin(contest, clock, "Ada", "Bo", "Cy")
    schedule, bots = ContestSchedule(contest.folder, Fitter()), field_of(contest).bots
    schedule.refresh(bots[:2])
    while contest.queries.final().games_played < 420:
        chunk = schedule.take("worker")
        points = [[2, 2] if chunk.pairing[1] == bots[2] or pair % 2 else [0, 0] for pair in chunk.pairs]
        store_chunk(contest, chunk, points, final := schedule.finish(chunk))
        assert final
        schedule.refresh(bots)
    monkeypatch.setattr(fitter, "SMALL_FIELD", 0)
    assert ranks(contest, clock) == {"Ada": (1, 280, [bo]), "Bo": (1, 280, [ada]), "Cy": (3, 280, [])}


@pytest.mark.parametrize("chunks", [1, 2])
def test_an_extension_sets_the_final_aside_and_the_next_begins_from_nothing(contest, clock, chunks):
    ada, _ = begin(contest, clock, "Ada", "Bo")
    play_final(contest, chunks)
    score(contest, clock)
    contest.set_deadline("2030-03-18T13:00Z")  # which has passed too
    assert contest.queries.final().games_played
    contest.set_deadline("2030-03-19T12:00Z")
    assert (contest.status().phase, contest.queries.final()) == (Phase.OPEN, None)
    contest.check_may_upload(ada)
    begin(contest, clock)
    assert contest.queries.final() == Final(games_played=0, games_planned=140, ranks=None)


@pytest.mark.parametrize("names", [(), ("Ada",)])
def test_a_final_with_no_pairing_is_over_at_once(contest, clock, names):
    contest.add_entrant("never uploads")
    begin(contest, clock, *names)
    assert [(rank.name, rank.rank) for rank in contest.queries.final().ranks] == [(name, 1) for name in names]
    assert contest.status().phase == Phase.FINISHED


@pytest.mark.parametrize(("entrants", "pairs"), [(0, 50), (30, 50), (300, 5), (500, 3)])
def test_a_large_field_plays_fewer_games_a_pairing(tmp_path, clock, entrants, pairs):
    with open_contest(tmp_path, clock) as contest:
        assert final_pairs(contest.config, field_of(contest)._replace(bots=range(entrants))) == pairs
