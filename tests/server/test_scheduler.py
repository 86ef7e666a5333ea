"""The test is the clock: each job moves it on by what that job is to cost."""

import asyncio
from math import ceil

import pytest

from furball_server.scheduler import BACKGROUND_FRACTION, LONG_SLICE_SECONDS, SLICE_SECONDS, Scheduler, Share
from tests.server.sockets import until


class Jobs:
    def __init__(self):
        self.now, self.ran = 0.0, []
        self.scheduler = Scheduler(lambda: None, lambda: self.now)

    def add(self, share, name, seconds, count=1):
        def job():
            self.now += seconds
            self.ran.append(name)

        for _ in range(count):
            self.scheduler.add(share, job)

    async def first(self, count):
        await until(lambda: len(self.ran) >= count)
        return self.ran[:count]


async def test_busy_clients_get_equal_time_whatever_their_jobs_cost():
    jobs = Jobs()
    jobs.add(Share(), "dear", 0.01, 100)
    jobs.add(Share(), "cheap", 0.001, 1000)
    assert (await jobs.first(550)).count("dear") == pytest.approx(50, abs=1)


async def test_the_loop_gets_back_control_after_each_slice_and_a_light_client_goes_next():
    jobs = Jobs()
    for _ in range(3):
        jobs.add(Share(), "busy", SLICE_SECONDS, 100)
    for _ in range(10):
        await asyncio.sleep(0)
    assert len(jobs.ran) == 10
    jobs.add(Share(), "light", 0)
    assert "light" in (await jobs.first(13))[10:]


async def test_a_lone_client_gets_long_slices_until_another_comes():
    jobs = Jobs()

    async def jobs_in_a_slice():
        before = len(jobs.ran)
        await asyncio.sleep(0)
        return len(jobs.ran) - before

    jobs.add(Share(interactive=True), "lone", SLICE_SECONDS, 1000)
    counts = [await jobs_in_a_slice() for _ in range(80)]
    assert (counts[0], counts[-1]) == (1, ceil(LONG_SLICE_SECONDS / SLICE_SECONDS))
    jobs.add(Share(interactive=True), "light", 0)
    assert [await jobs_in_a_slice() for _ in range(3)] == [2, 1, 1]


async def test_an_idle_client_saves_up_nothing():
    jobs, idle = Jobs(), Share()
    jobs.add(Share(), "busy", SLICE_SECONDS, 200)
    for _ in range(50):
        await asyncio.sleep(0)
    jobs.add(idle, "idle", SLICE_SECONDS, 100)
    assert (await jobs.first(70))[50:].count("idle") == pytest.approx(10, abs=1)


@pytest.mark.parametrize(("idle_between", "order"), [(False, "bbbaaa"), (True, "ababab")])
async def test_time_charged_outside_a_turn_counts_until_the_server_is_idle(idle_between, order):
    jobs, a, b = Jobs(), Share(), Share()
    jobs.scheduler.charge(a, 1)
    if idle_between:
        jobs.add(b, "", 0)
        await jobs.first(1)
    jobs.add(a, "a", 0.01, 3)
    jobs.add(b, "b", 0.01, 3)
    assert "".join(await jobs.first(6 + idle_between)) == order


async def test_background_work_gets_what_is_left_over_and_a_little_of_a_busy_loop():
    jobs = Jobs()
    for name in "xy":
        jobs.add(Share(background=True), name, 0.001, 100)
    jobs.add(Share(), "people", 0.001, 1000)
    ran = await jobs.first(1200)
    assert ran[:50] == ["people"] * 50
    assert ran[:1000].count("x") == pytest.approx(1000 * BACKGROUND_FRACTION / 2, abs=3)


async def test_a_held_share_waits_for_its_release_and_holds_up_nobody():
    jobs, held = Jobs(), Share(held=True)
    jobs.add(held, "held", 0)
    jobs.add(Share(), "other", 0)
    await jobs.first(1)
    jobs.scheduler.release(held)
    assert await jobs.first(2) == ["other", "held"]


async def test_a_job_that_raises_stops_no_other():
    jobs, share, errors = Jobs(), Share(), []
    asyncio.get_running_loop().set_exception_handler(lambda _, context: errors.append(context["exception"]))
    jobs.scheduler.add(share, lambda: 1 / 0)
    jobs.add(share, "next", 0)
    assert (await jobs.first(1), [type(error) for error in errors]) == (["next"], [ZeroDivisionError])
