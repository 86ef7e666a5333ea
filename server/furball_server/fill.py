"""The pilots that fly empty and late seats. Only those known to be instant think on the event loop."""

import asyncio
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


@dataclass(slots=True)
class Cockpit:
    """One pilot in one seat. It does one thing at a time."""

    name: str
    factory: PilotFactory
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
        except SystemExit:
            return PilotError("it tried to exit")

    def finish(self, result: Result) -> Exception | None:
        try:
            if self.pilot is not None:
                finish_pilot(self.pilot, result)
        except Exception as error:
            return error
        return None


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

    def warm_up(self, question: Question) -> None:
        cockpit = Cockpit(question.pilot, self._factories[question.pilot])
        self._learn(cockpit, cockpit.think(question))

    def ask(self, question: Question) -> None:
        """The answer always comes later, so that a match of pilots alone takes turns with other work."""
        cockpits = self._cockpits.setdefault(question.match, {})
        if question.seat not in cockpits:
            cockpits[question.seat] = Cockpit(question.pilot, self._factories[question.pilot])
        cockpit = cockpits[question.seat]

        def answered(answer: Answer) -> None:
            self._learn(cockpit, answer)
            self._on_answer(question, answer)

        self._run(cockpit, lambda: cockpit.think(question), answered)

    def dismiss(self, match_id: str, result: Result | None) -> None:
        for seat, cockpit in self._cockpits.pop(match_id, {}).items():
            cockpit.waiting = None
            if result:
                self._finish(cockpit, result, self._log.bind(match=match_id, seat=seat))

    def _finish(self, cockpit: Cockpit, result: Result, log: FilteringBoundLogger) -> None:
        def finished(error: Exception | None) -> None:
            if error:
                log.warning("pilot failed", why=f"{type(error).__name__}: {error}")

        self._run(cockpit, lambda: cockpit.finish(result), finished)

    def _learn(self, cockpit: Cockpit, answer: Answer) -> None:
        if isinstance(answer, Order) and getattr(cockpit.pilot, "instant", False):
            self._instant.add(cockpit.name)

    def _run(self, cockpit: Cockpit, work: Callable[[], T], then: Callable[[T], None]) -> None:
        if cockpit.busy:
            cockpit.waiting = lambda: self._run(cockpit, work, then)
            return

        def done(outcome: T) -> None:
            waiting, cockpit.waiting, cockpit.busy = cockpit.waiting, None, False
            if waiting:
                waiting()
            then(outcome)

        cockpit.busy = True
        if cockpit.name in self._instant:
            asyncio.get_running_loop().call_soon(lambda: done(work()))
        else:
            off_loop(work).add_done_callback(lambda future: done(future.result()))
