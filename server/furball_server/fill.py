"""The pilots that fly empty and late seats. Only those known to be instant think on the event loop."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from structlog.typing import FilteringBoundLogger

from furball import Order, Pilot, PilotError, Result
from furball.pilot import finish_pilot, start_pilot
from furball_server.outbox import Question
from furball_server.settings import PilotFactory
from furball_server.threads import off_loop

T = TypeVar("T")
Answer = Order | Exception

MOST_THREADS = 32  # for each kind of pilot, so that one that hangs neither fills memory nor stops the others


@dataclass(eq=False, slots=True)
class Cockpit:
    """One pilot in one seat. It does one thing at a time."""

    name: str
    factory: PilotFactory
    seed: int
    pilot: Pilot | None = None
    busy: bool = False
    waiting: Callable[[], None] | None = None  # only the latest call is worth making

    def think(self, question: Question) -> Answer:
        try:
            if self.pilot is None:
                pilot = self.factory()
                start_pilot(pilot, question.seat, question.seed)
                self.pilot = pilot
            order: object = self.pilot.order(question.view)
            if not isinstance(order, Order):
                return PilotError(f"it returned a {type(order).__name__}, not an Order")
            return Order.from_data(order.to_data())
        except Exception as error:
            return error
        except BaseException as error:
            return _stopped(error)

    def finish(self, result: Result) -> Exception | None:
        try:
            if self.pilot is not None:
                finish_pilot(self.pilot, result)
        except Exception as error:
            return error
        except BaseException as error:
            return _stopped(error)
        return None


def _stopped(error: BaseException) -> PilotError:
    return PilotError(f"it tried to stop the program, with {type(error).__name__}")


class FillPilots:
    def __init__(
        self,
        factories: dict[str, PilotFactory],
        on_answer: Callable[[Question, Answer], None],
        log: FilteringBoundLogger,
    ) -> None:
        self._factories = factories
        self._on_answer = on_answer
        self._log = log
        self._cockpits: dict[str, dict[str, Cockpit]] = {}
        self._instant: set[str] = set()  # a first order may compile, so a pilot is here only after one
        self._threads = Counter[str]()
        self._queues: dict[str, dict[Cockpit, None]] = defaultdict(dict)  # of those that wait for a thread

    def warm_up(self, question: Question) -> None:
        cockpit = Cockpit(question.pilot, self._factories[question.pilot], question.seed)
        self._learn(cockpit, cockpit.think(question))

    def ask(self, question: Question) -> None:
        """The answer always comes later, so that a match of pilots alone takes turns with other work."""
        cockpits = self._cockpits.setdefault(question.match, {})
        cockpit = cockpits.get(question.seat)
        if cockpit is None or (cockpit.name, cockpit.seed) != (question.pilot, question.seed):
            if cockpit:
                self._stand_down(cockpit)
            cockpit = Cockpit(question.pilot, self._factories[question.pilot], question.seed)
            cockpits[question.seat] = cockpit

        def answered(answer: Answer) -> None:
            self._learn(cockpit, answer)
            self._on_answer(question, answer)

        self._run(cockpit, lambda: cockpit.think(question), answered)

    def dismiss(self, match_id: str, result: Result | None) -> None:
        for seat, cockpit in self._cockpits.pop(match_id, {}).items():
            self._stand_down(cockpit)
            if result and (cockpit.busy or hasattr(cockpit.pilot, "finish")):
                self._finish(cockpit, result, self._log.bind(match=match_id, seat=seat))

    def _stand_down(self, cockpit: Cockpit) -> None:
        cockpit.waiting = None
        self._queues[cockpit.name].pop(cockpit, None)

    def _finish(self, cockpit: Cockpit, result: Result, log: FilteringBoundLogger) -> None:
        def finished(error: Exception | None) -> None:
            if error:
                log.warning("pilot failed", why=f"{type(error).__name__}: {error}")

        self._run(cockpit, lambda: cockpit.finish(result), finished)

    def _learn(self, cockpit: Cockpit, answer: Answer) -> None:
        if isinstance(answer, Order) and getattr(cockpit.pilot, "instant", False):
            self._instant.add(cockpit.name)

    def _run(self, cockpit: Cockpit, work: Callable[[], T], then: Callable[[T], None]) -> None:
        threaded = cockpit.name not in self._instant
        if cockpit.busy or (threaded and self._threads[cockpit.name] >= MOST_THREADS):
            cockpit.waiting = lambda: self._run(cockpit, work, then)
            if not cockpit.busy:
                self._queues[cockpit.name][cockpit] = None
            return

        def done(outcome: T) -> None:
            cockpit.busy = False
            self._threads[cockpit.name] -= threaded
            if cockpit.waiting:
                self._queues[cockpit.name][cockpit] = None
            self._serve_queue(cockpit.name)
            then(outcome)

        cockpit.busy, cockpit.waiting = True, None
        self._threads[cockpit.name] += threaded
        if threaded:
            off_loop(work).add_done_callback(lambda future: done(future.result()))
        else:
            asyncio.get_running_loop().call_soon(lambda: done(work()))

    def _serve_queue(self, name: str) -> None:
        queue = self._queues[name]
        while queue and (name in self._instant or self._threads[name] < MOST_THREADS):
            cockpit = next(iter(queue))
            del queue[cockpit]
            if cockpit.waiting:
                cockpit.waiting()
