"""Runs the pilots that fly empty and late seats: instant ones on the event loop, all others on threads."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from structlog.typing import FilteringBoundLogger

from furball import Order, Pilot, PilotError, Result
from furball_agents.pilots.driver import PilotDriver
from furball_agents.pilots.registry import PilotFactory
from furball_agents.pilots.warm_up import warm_up
from furball_server.effects import OrderRequest
from furball_server.threads import run_in_thread

T = TypeVar("T")
PilotAnswer = Order | Exception

MAX_THREADS = 32  # for each kind of pilot, so that one that hangs neither fills memory nor stops the others


@dataclass(eq=False, slots=True)
class PilotRunner:
    """One pilot in one seat. It runs one call at a time, and returns exceptions in place of raising them."""

    name: str
    factory: PilotFactory
    seed: int
    driver: PilotDriver | None = None
    busy: bool = False
    next_call: Callable[[], None] | None = None  # only the latest is worth making

    def order(self, request: OrderRequest) -> PilotAnswer:
        """Ask the pilot for an order. The first call makes and starts it."""
        try:
            self.driver = self.driver or PilotDriver(self.factory, request.seat, request.seed)
            order = self.driver.order(request.view)
            return Order.from_data(order.to_data())  # a checked copy, which the pilot cannot edit later
        except BaseException as error:
            return _as_exception(error)

    def finish(self, result: Result) -> Exception | None:
        try:
            if self.driver:
                self.driver.finish(result)
        except BaseException as error:
            return _as_exception(error)
        return None


def _as_exception(error: BaseException) -> Exception:
    if isinstance(error, Exception):
        return error
    return PilotError(f"it tried to stop the program, with {type(error).__name__}")


class AiSeats:
    """The `PilotRunner` of every seat that the server flies, and the threads that they share."""

    def __init__(
        self,
        factories: dict[str, PilotFactory],
        on_answer: Callable[[OrderRequest, PilotAnswer], None],
        log: FilteringBoundLogger,
    ) -> None:
        self.runners: dict[str, dict[str, PilotRunner]] = {}  # by match, then seat
        self._factories = factories
        self._on_answer = on_answer
        self._log = log
        self._instant: set[str] = set()  # a first order may compile, so a pilot is added only after one
        self._threads = Counter[str]()  # by pilot
        self._queues: dict[str, dict[PilotRunner, None]] = defaultdict(dict)  # waiting for a thread, by pilot

    def warm_up(self, names: list[str]) -> None:
        """Compile the rules and these pilots, on the calling thread."""
        for name, pilot in zip(names, warm_up(self._factories[name] for name in names), strict=True):
            self._note_if_instant(name, pilot)

    def ask(self, request: OrderRequest) -> None:
        """Ask for an order. `on_answer` is always called later, so a match of pilots cannot hog the loop."""
        runners = self.runners.setdefault(request.match, {})
        runner = runners.get(request.seat)
        if runner is None or (runner.name, runner.seed) != (request.pilot, request.seed):
            if runner:
                self._cancel_next_call(runner)
            runner = PilotRunner(request.pilot, self._factories[request.pilot], request.seed)
            runners[request.seat] = runner

        def answered(answer: PilotAnswer) -> None:
            if runner.driver and isinstance(answer, Order):
                self._note_if_instant(runner.name, runner.driver.pilot)
            self._on_answer(request, answer)

        self._run(runner, lambda: runner.order(request), answered)

    def end_match(self, match_id: str, result: Result | None) -> None:
        """Drop a match's pilots, after telling them the result if there is one."""
        for seat, runner in self.runners.pop(match_id, {}).items():
            self._cancel_next_call(runner)
            if result and (runner.busy or (runner.driver and hasattr(runner.driver.pilot, "finish"))):
                self._finish(runner, result, self._log.bind(match=match_id, seat=seat))

    def _cancel_next_call(self, runner: PilotRunner) -> None:
        runner.next_call = None
        self._queues[runner.name].pop(runner, None)

    def _finish(self, runner: PilotRunner, result: Result, log: FilteringBoundLogger) -> None:
        def finished(error: Exception | None) -> None:
            if error:
                log.warning("pilot failed", why=f"{type(error).__name__}: {error}")

        self._run(runner, lambda: runner.finish(result), finished)

    def _note_if_instant(self, name: str, pilot: Pilot) -> None:
        if getattr(pilot, "instant", False):
            self._instant.add(name)

    def _run(self, runner: PilotRunner, work: Callable[[], T], then: Callable[[T], None]) -> None:
        """Run `work` when the runner and a thread are free, and pass its value to `then` on the loop."""
        threaded = runner.name not in self._instant
        if runner.busy or (threaded and self._threads[runner.name] >= MAX_THREADS):
            runner.next_call = lambda: self._run(runner, work, then)
            if not runner.busy:
                self._queues[runner.name][runner] = None
            return

        def done(value: T) -> None:
            runner.busy = False
            self._threads[runner.name] -= threaded
            if runner.next_call:
                self._queues[runner.name][runner] = None
            self._run_queued(runner.name)
            then(value)

        runner.busy, runner.next_call = True, None
        self._threads[runner.name] += threaded
        if threaded:
            run_in_thread(work).add_done_callback(lambda future: done(future.result()))
        else:
            asyncio.get_running_loop().call_soon(lambda: done(work()))

    def _run_queued(self, name: str) -> None:
        queue = self._queues[name]
        while queue and (name in self._instant or self._threads[name] < MAX_THREADS):
            runner = next(iter(queue))
            del queue[runner]
            if runner.next_call:
                runner.next_call()
