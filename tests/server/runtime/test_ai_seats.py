import asyncio
import threading

import pytest

from furball import Game, PilotError, load_scenario
from furball.game import straight_on
from furball_server.effects import OrderRequest
from furball_server.logs import make_logger
from furball_server.runtime.ai_seats import AiSeats
from furball_server.runtime.pilot_threads import MAX_THREADS, THREADS_PER_SHARE
from furball_server.scheduler import Scheduler, Share
from tests.server.sockets import until

GAME = Game(load_scenario("duel"), 0)


class Seats:
    """`AiSeats` with one kind of pilot, and a record of what it reports for each match."""

    def __init__(self, factory, pilot_seconds=60):
        self.answers, self.clocks = [], {}
        self.pilots = AiSeats(
            {"it": factory},
            Scheduler(lambda: None),
            pilot_seconds,
            lambda answers: self.answers.extend((request.match, answer) for request, answer in answers),
            lambda request, running: self.clocks.setdefault(request.match, []).append(running),
            make_logger(False),
        )

    def ask(self, match, share, seed=0):
        self.pilots.ask([OrderRequest(match, "blue-1", "it", seed, GAME.turn, GAME)], share)


@pytest.fixture
def hanging():
    class HangsUnlessSeeded:
        release = threading.Event()

        def start(self, seat, seed):
            if not seed:
                self.release.wait()

        order = staticmethod(straight_on)

    yield HangsUnlessSeeded
    HangsUnlessSeeded.release.set()


async def test_hung_pilots_hold_a_bounded_number_of_threads_and_delay_no_other_client(hanging):
    seats, before, shares = Seats(hanging), threading.active_count(), [Share() for _ in range(6)]
    for number in range(120):
        seats.ask(str(number), shares[number % 6])
    await until(lambda: not any(share.jobs for share in shares))
    assert threading.active_count() - before <= MAX_THREADS + len(shares)
    seats.ask("other", Share(), seed=1)
    await until(lambda: seats.answers)
    assert (seats.answers[0][0], seats.clocks["other"]) == ("other", [True, False])
    for number in range(60, 119):
        seats.pilots.end_match(str(number), None)
    hanging.release.set()
    await until(lambda: not seats.pilots.threads.calls)
    assert {match for match, _ in seats.answers} >= {*map(str, range(60)), "119"}
    assert "118" not in seats.clocks


@pytest.mark.parametrize(("pilot_seconds", "clocks"), [(60, THREADS_PER_SHARE), (0, 20)])
async def test_a_waiting_pilots_clock_starts_only_if_its_clients_threads_all_hang(
    hanging, pilot_seconds, clocks
):
    seats, share = Seats(hanging, pilot_seconds), Share()
    for number in range(20):
        seats.ask(str(number), share)
    await until(lambda: len(seats.clocks) >= clocks and not share.jobs)
    assert len(seats.clocks) == clocks


async def test_a_pilot_is_not_asked_about_a_turn_that_passed_while_it_waited(hanging):
    seats, share = Seats(hanging), Share()
    seats.pilots.ask([OrderRequest("passed", "blue-1", "it", 1, GAME.turn - 1, GAME)], share)
    seats.ask("open", share, seed=1)
    await until(lambda: seats.answers)
    assert list(seats.clocks) == ["open"]


def answers_to(factory, seeds):
    async def run():
        seats, share = Seats(factory), Share()
        for count, seed in enumerate(seeds):
            seats.ask("match", share, seed)
            await until(lambda count=count: len(seats.answers) > count)
        return [answer for _, answer in seats.answers]

    return asyncio.run(run())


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
