"""Gives threads to the pilots that are too slow for the event loop, so that no client waits for another's."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from furball_server.scheduler import Scheduler, Share
from furball_server.threads import run_in_thread

THREADS_PER_SHARE = 8  # for each of an operator's pilots, which may be waiting for something else
MAX_THREADS = 32  # for each kind of pilot; past it, each share still gets one


@dataclass(eq=False, slots=True)
class PilotCall:
    """One call of a pilot."""

    pilot: str
    share: Share
    work: Callable[[], Callable[[], None]]  # it returns what to do next, on the event loop
    set_clock: Callable[[bool], None]  # starts or stops the count toward its time limit
    started: bool = False
    cancelled: bool = False


@dataclass(eq=False, slots=True)
class _Calls:
    """One share's calls of one kind of pilot."""

    waiting: deque[PilotCall] = field(default_factory=deque)
    running: int = 0
    overdue: set[PilotCall] = field(default_factory=set)  # running, and past the longest time limit

    @property
    def hung(self) -> bool:
        return len(self.overdue) == self.running > 0


class PilotThreads:
    """Runs each call on a thread when its share has one free, and charges the share for the CPU time.

    A call's clock starts with its thread. If all of its share's threads hang, the clock starts anyway.
    """

    def __init__(self, scheduler: Scheduler, cpu_bound: Collection[str], pilot_seconds: float) -> None:
        self.calls: dict[tuple[Share, str], _Calls] = {}  # by share and pilot
        self._scheduler = scheduler
        self._cpu_bound = cpu_bound  # pilots that more threads would only take from the event loop's CPU
        self._pilot_seconds = pilot_seconds
        self._threads = Counter[str]()  # by pilot

    def add(self, call: PilotCall) -> None:
        calls = self.calls.setdefault((call.share, call.pilot), _Calls())
        calls.waiting.append(call)
        if calls.hung:
            calls.waiting = deque(one for one in calls.waiting if not one.cancelled)
            call.set_clock(True)
        self._start_waiting(calls, call.pilot)

    def _start_waiting(self, calls: _Calls, pilot: str) -> None:
        limit = 1 if pilot in self._cpu_bound else THREADS_PER_SHARE
        while calls.waiting and calls.running < (limit if self._threads[pilot] < MAX_THREADS else 1):
            if not (call := calls.waiting.popleft()).cancelled:
                self._start(calls, call)

    def _start(self, calls: _Calls, call: PilotCall) -> None:
        call.started = True
        calls.running += 1
        self._threads[call.pilot] += 1
        timer = asyncio.get_running_loop().call_later(self._pilot_seconds, self._note_overdue, calls, call)

        def finish(then: Callable[[], None], cpu_seconds: float) -> None:
            timer.cancel()
            self._scheduler.charge(call.share, cpu_seconds)
            call.set_clock(False)
            self._scheduler.add(call.share, then)
            self._scheduler.add(call.share, lambda: self._free_thread(calls, call))

        thread = run_in_thread(lambda: (call.work(), time.thread_time()))
        thread.add_done_callback(lambda done: finish(*done.result()))
        call.set_clock(True)

    def _free_thread(self, calls: _Calls, call: PilotCall) -> None:
        calls.running -= 1
        calls.overdue.discard(call)
        self._threads[call.pilot] -= 1
        self._start_waiting(calls, call.pilot)
        self._start_clocks_if_hung(calls)
        if not calls.running:
            del self.calls[call.share, call.pilot]

    def _note_overdue(self, calls: _Calls, call: PilotCall) -> None:
        calls.overdue.add(call)
        self._start_clocks_if_hung(calls)

    def _start_clocks_if_hung(self, calls: _Calls) -> None:
        if calls.hung:
            for call in [one for one in calls.waiting if not one.cancelled]:
                call.set_clock(True)
