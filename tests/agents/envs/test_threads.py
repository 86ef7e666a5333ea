import threading
from concurrent.futures import Future

import pytest

from furball_agents.envs.threads import MatchThreads


@pytest.mark.parametrize(("count", "threads"), [(1, 4), (2, 2), (7, 3), (40, 1), (2000, 4)])
def test_every_match_is_played_once_however_the_ranges_move(count, threads):
    pool, played = MatchThreads(count, threads), []
    for _ in range(30):
        pool.run(lambda first, last, _: played.append(range(first, last)), 0)
        assert sorted(match for matches in played for match in matches) == list(range(count))
        assert len(played) == min(count, threads)
        played.clear()
    pool.close()


def test_a_caller_that_had_to_wait_takes_more_matches(monkeypatch):
    pool, own, is_waiting = MatchThreads(100, 2), [], threading.Semaphore(0)
    result = Future.result
    monkeypatch.setattr(Future, "result", lambda future: (is_waiting.release(), result(future)))
    for _ in range(3):
        pool.run(lambda first, last, _: is_waiting.acquire() if first else own.append(last), 0)
    pool.close()
    assert own == [50, 52, 54]
