import asyncio
import threading
from types import SimpleNamespace

import pytest

from furball_server.contest_site import replay_work
from furball_server.contest_site.replay_work import MAX_DEBRIEFS_FOR_ONE, MAX_WAITING, BusyError, ReplayWork


async def test_work_is_done_one_piece_at_a_time_and_a_long_queue_is_refused():
    work, release, begun = ReplayWork(), threading.Event(), []

    def piece():
        begun.append(release.is_set())
        release.wait()

    queue = [asyncio.create_task(work.run(piece)) for _ in range(MAX_WAITING)]
    while not begun:  # noqa: ASYNC110
        await asyncio.sleep(0.001)
    with pytest.raises(BusyError):
        await work.run(piece)
    release.set()
    await asyncio.gather(*queue)
    assert begun == [False] + [True] * (MAX_WAITING - 1)


async def test_a_debrief_is_worked_out_once_and_one_visitor_cannot_fill_the_queue(monkeypatch):
    jobs = []

    class Job:
        progress, result = 0.5, None

        def __init__(self, _replay):
            jobs.append(self)

        def advance(self):
            return self.result

    monkeypatch.setattr(replay_work, "DebriefJob", Job)
    work = ReplayWork()
    for game in range(MAX_DEBRIEFS_FOR_ONE):
        assert await work.debrief(game, bytes, "ada", 0) == 0.5
    with pytest.raises(BusyError):
        await work.debrief(99, bytes, "ada", 0)
    assert await work.debrief(99, bytes, "bo", 0) == 0.5
    Job.result = "a debrief"
    for game in (0, 1, 99, 0):
        assert await work.debrief(game, bytes, "cy", 60) == "a debrief"
    assert len(jobs) == MAX_DEBRIEFS_FOR_ONE + 1


async def test_a_visitor_waits_for_rest_only_once_much_is_owed(monkeypatch):
    now = [0.0]

    async def sleep(seconds):
        now[0] += seconds

    def piece():
        began, now[0] = now[0], now[0] + 0.25
        return began

    monkeypatch.setattr(replay_work, "time", SimpleNamespace(monotonic=lambda: now[0]))
    work = ReplayWork()
    monkeypatch.setattr(replay_work, "asyncio", SimpleNamespace(sleep=sleep))
    assert [await work.run(piece) for _ in range(6)] == [0, 0.25, 0.5, 1, 1.5, 2]
