import asyncio
import threading

import pytest

from furball import Game, PilotError, load_scenario
from furball.game import straight_on
from furball_server.effects import OrderRequest
from furball_server.logs import make_logger
from furball_server.runtime.ai_seats import MAX_THREADS, AiSeats

VIEW = Game(load_scenario("duel"), 0).view("blue-1")


def test_hung_pilots_hold_a_bounded_number_of_threads_and_stop_no_other_kind():
    release, asked = threading.Event(), []

    class Hangs:
        def order(self, view):
            asked.append(1)
            release.wait()
            return straight_on(view)

    class Sound:
        order = staticmethod(straight_on)

    async def run():
        answers, before = asyncio.Queue(), threading.active_count()
        factories = {"hangs": Hangs, "sound": Sound}
        pilots = AiSeats(factories, lambda request, _: answers.put_nowait(request.match), make_logger(False))
        for number in range(3 * MAX_THREADS):
            pilots.ask(OrderRequest(str(number), "blue-1", "hangs", 0, VIEW))
        assert threading.active_count() - before <= MAX_THREADS
        pilots.ask(OrderRequest("other", "blue-1", "sound", 0, VIEW))
        assert await answers.get() == "other"
        for number in range(2 * MAX_THREADS):
            pilots.end_match(str(number), None)
        release.set()
        return {await answers.get() for _ in range(2 * MAX_THREADS)}

    try:
        answered = asyncio.run(asyncio.wait_for(run(), 20))
    finally:
        release.set()
    assert str(3 * MAX_THREADS - 1) in answered
    assert len(asked) == 2 * MAX_THREADS


def answers_to(factory, seeds):
    async def run():
        answers = asyncio.Queue()
        pilots = AiSeats({"it": factory}, lambda _, answer: answers.put_nowait(answer), make_logger(False))
        for seed in seeds:
            pilots.ask(OrderRequest("match", "blue-1", "it", seed, VIEW))
            yield await asyncio.wait_for(answers.get(), 20)

    async def gather():
        return [answer async for answer in run()]

    return asyncio.run(gather())


@pytest.mark.parametrize("error", [SystemExit, KeyboardInterrupt])
def test_a_pilot_cannot_stop_the_server(error):
    class Quits:
        def order(self, view):
            raise error

    assert [type(answer) for answer in answers_to(Quits, [0, 0])] == [PilotError, PilotError]


def test_a_seat_gets_a_new_pilot_with_each_new_seed():
    seeds = []

    class Notes:
        order = staticmethod(straight_on)

        def start(self, seat, seed):
            seeds.append(seed)

    answers_to(Notes, [1, 1, 2])
    assert seeds == [1, 2]
