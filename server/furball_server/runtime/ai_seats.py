"""Runs the pilots that fly empty and late seats: instant ones on the event loop, all others on threads."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from structlog.typing import FilteringBoundLogger

from furball import Order, Pilot, PilotError, Result, View
from furball_agents.pilots.compiled_pilot import CompiledPilot
from furball_agents.pilots.driver import PilotDriver
from furball_agents.pilots.neural.saved_policy import NetworkPolicy
from furball_agents.pilots.registry import BUILT_IN_PILOTS, PilotFactory
from furball_agents.pilots.warm_up import warm_up
from furball_server.effects import OrderRequest, PilotAnswer, PilotAnswers
from furball_server.runtime.compiled_seats import PolicySeats, fly_scripted
from furball_server.runtime.pilot_threads import PilotCall, PilotThreads
from furball_server.scheduler import Scheduler, Share

T = TypeVar("T")


@dataclass(eq=False, slots=True)
class PilotRunner:
    """One pilot in one seat. It runs one call at a time, and returns exceptions in place of raising them."""

    name: str
    factory: PilotFactory
    seed: int
    share: Share  # in whose turns it runs
    driver: PilotDriver | None = None
    call: PilotCall | None = None  # waiting or running
    next_call: Callable[[], None] | None = None  # only the latest is worth making

    def order(self, request: OrderRequest, view: View) -> PilotAnswer:
        """Ask the pilot for an order. The first call makes and starts it."""
        try:
            self.driver = self.driver or PilotDriver(self.factory, request.seat, request.seed)
            order = self.driver.order(view)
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
    """Flies every seat that the server flies.

    Scripts and policy files need nothing for each seat. Any other pilot has a `PilotRunner`.
    """

    def __init__(
        self,
        factories: dict[str, PilotFactory],
        scheduler: Scheduler,
        pilot_seconds: float,
        on_answers: Callable[[PilotAnswers], None],
        on_clock: Callable[[OrderRequest, bool], None],
        log: FilteringBoundLogger,
    ) -> None:
        self.runners: dict[str, dict[str, PilotRunner]] = {}  # by match, then seat
        self._built_in = {
            name for name, pilot in BUILT_IN_PILOTS.items() if factories.get(name) is pilot.factory
        }
        self.threads = PilotThreads(scheduler, self._built_in, pilot_seconds)
        self._factories = factories
        self._scheduler = scheduler
        self._on_answers, self._on_clock = on_answers, on_clock
        self._log = log
        # A first order may compile, so a pilot is added to these only after one.
        self._instant: set[str] = set()
        self._scripts: dict[str, CompiledPilot] = {}
        self._policies: dict[str, PolicySeats] = {}

    def warm_up(self, names: list[str]) -> None:
        """Compile the rules and these pilots, on the calling thread."""
        for name, pilot in zip(names, warm_up(self._factories[name] for name in names), strict=True):
            self._note_if_instant(name, pilot)

    def ask(self, requests: list[OrderRequest], share: Share) -> None:
        """Ask for the orders of some seats of one match, and call `on_answers`, all in the share's turns.

        `on_clock` tells when a pilot on a thread starts and stops thinking.
        """
        compiled = []
        for request in requests:
            if request.pilot in self._scripts or request.pilot in self._policies:
                compiled.append(request)
            else:
                self._ask_runner(request, share)
        if compiled:
            self._scheduler.add(share, partial(self._fly_compiled, compiled, share))

    def _fly_compiled(self, requests: list[OrderRequest], share: Share) -> None:
        answers: PilotAnswers = []
        for request in requests:
            if not request.is_open:  # one frame's orders may ask about a turn, end it, and ask about the next
                continue
            if script := self._scripts.get(request.pilot):
                answers.append((request, fly_scripted(script, request)))
            else:
                self._policies[request.pilot].add(request, share)
        if answers:
            self._on_answers(answers)

    def _ask_runner(self, request: OrderRequest, share: Share) -> None:
        runners = self.runners.setdefault(request.match, {})
        runner = runners.get(request.seat)
        if runner is None or (runner.name, runner.seed) != (request.pilot, request.seed):
            if runner:
                _cancel_waiting_call(runner)
            runner = PilotRunner(request.pilot, self._factories[request.pilot], request.seed, share)
            runners[request.seat] = runner
        runner.share = share

        def answered(answer: PilotAnswer) -> None:
            if runner.driver and isinstance(answer, Order):
                self._note_if_instant(runner.name, runner.driver.pilot)
            self._on_answers([(request, answer)])

        def start() -> None:
            # The view is not built sooner, since thousands of waiting views make garbage collection slow.
            if runners.get(request.seat) is runner and request.is_open:
                work = partial(runner.order, request, request.game.view(request.seat))
                self._run(runner, work, answered, partial(self._on_clock, request))

        self._scheduler.add(share, start)

    def end_match(self, match_id: str, result: Result | None) -> None:
        """Drop a match's pilots, after telling them the result if there is one."""
        runners = self.runners.pop(match_id, {})
        while runners:  # emptying it drops the calls that `ask` has queued
            seat, runner = runners.popitem()
            _cancel_waiting_call(runner)
            if result and (runner.call or (runner.driver and hasattr(runner.driver.pilot, "finish"))):
                self._finish(runner, result, self._log.bind(match=match_id, seat=seat))

    def _finish(self, runner: PilotRunner, result: Result, log: FilteringBoundLogger) -> None:
        def finished(error: Exception | None) -> None:
            if error:
                log.warning("pilot failed", why=f"{type(error).__name__}: {error}")

        work = partial(runner.finish, result)
        self._scheduler.add(runner.share, partial(self._run, runner, work, finished, lambda _: None))

    def _note_if_instant(self, name: str, pilot: Pilot) -> None:
        if name in self._instant or not getattr(pilot, "instant", False):
            return
        self._instant.add(name)
        if isinstance(factory := self._factories[name], NetworkPolicy):
            self._policies[name] = PolicySeats(factory.network, self._scheduler, self._on_answers)
        elif name in self._built_in and isinstance(script := factory(), CompiledPilot):
            self._scripts[name] = script

    def _run(
        self,
        runner: PilotRunner,
        work: Callable[[], T],
        then: Callable[[T], None],
        set_clock: Callable[[bool], None],
    ) -> None:
        """Run `work` when the runner is free, and pass its value to `then` on the loop."""
        _cancel_waiting_call(runner)
        if runner.call:
            runner.next_call = partial(self._run, runner, work, then, set_clock)
            set_clock(True)  # it waits only for its own thinking
            return

        def done(value: T) -> None:
            runner.call = None
            if runner.next_call:
                runner.next_call()
            then(value)

        runner.call = PilotCall(runner.name, runner.share, lambda: partial(done, work()), set_clock)
        if runner.name in self._instant:
            runner.call.work()()
        else:
            self.threads.add(runner.call)


def _cancel_waiting_call(runner: PilotRunner) -> None:
    runner.next_call = None
    if runner.call and not runner.call.started:
        runner.call.cancelled, runner.call = True, None
