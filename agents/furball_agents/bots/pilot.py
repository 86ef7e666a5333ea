"""A bot's process as an ordinary pilot, for a match, an environment or a server."""

import sys
import weakref

from furball import Order, PilotError, Preview, Result, View, preview
from furball.plain import to_plain
from furball_agents.bots.building import build_member
from furball_agents.bots.cockpit import Cockpit
from furball_agents.bots.entrants import Member
from furball_agents.bots.limits import BotLimits
from furball_agents.bots.process import BotProcess
from furball_agents.bots.waiting import start_all, wait_for

# Nothing is at stake here, so these only keep a hung bot from hanging its caller.
FRIENDLY_LIMITS = BotLimits(startup_seconds=120, turn_seconds=60, bank_seconds=0, memory_mib=16 * 1024)


class BotPilots:
    """Makes pilots. A process whose match has finished flies for the next."""

    def __init__(self, member: Member) -> None:
        build_member(member, FRIENDLY_LIMITS)
        self.__setstate__(member)

    def __getstate__(self) -> Member:
        return self.member

    def __setstate__(self, member: Member) -> None:
        self.member = member
        self.idle: list[BotProcess] = []
        weakref.finalize(self, _stop, self.idle)

    def __call__(self) -> "BotPilot":
        return BotPilot(self)


class BotPilot:
    """A fault raises PilotError, as an exception in a Python pilot would."""

    def __init__(self, maker: BotPilots) -> None:
        self._maker = maker
        self._cockpit: Cockpit | None = None
        self._held: list[BotProcess] = []
        weakref.finalize(self, _stop, self._held)  # a match may be dropped unfinished

    def __reduce__(self) -> tuple[object, ...]:
        """A copy starts a process of its own."""
        return type(self), (self._maker,)

    def start(self, seat: str, seed: int) -> None:
        _stop(self._held)
        try:
            cockpits = {seat: self._seated(seat, self._maker.idle.pop())}
        except IndexError:
            cockpits = {seat: self._seated(seat)}
        start_all(cockpits, lambda _: seed, self._seated)
        self._cockpit = cockpits[seat]
        self._report(self._cockpit)

    def order(self, view: View) -> Order:
        if self._cockpit is None:
            self.start(view.seat or "", 0)
        assert self._cockpit is not None
        self._cockpit.ask(view.to_data(), to_plain(view.events), _ViewJudge(view))
        wait_for([self._cockpit])
        self._report(self._cockpit)
        assert self._cockpit.order is not None
        return self._cockpit.order

    def finish(self, result: Result) -> None:
        if cockpit := self._cockpit:
            cockpit.finish(result)
            if cockpit.in_step:
                self._maker.idle.append(self._held.pop())
        self._cockpit = None
        _stop(self._held)

    def _seated(self, seat: str, process: BotProcess | None = None) -> Cockpit:
        self._held[:] = [process or BotProcess(self._maker.member, FRIENDLY_LIMITS, keep_stderr=False)]
        return Cockpit(seat, self._held[0], FRIENDLY_LIMITS)

    def _report(self, cockpit: Cockpit) -> None:
        if noise := cockpit.process.take_transcript():
            print(noise, file=sys.stderr)
        if trouble := cockpit.trouble:
            raise PilotError(f"{self._maker.member.name}: {trouble.kind}: {trouble.message}")


class _ViewJudge:
    def __init__(self, view: View) -> None:
        self._view = view

    def check(self, seat: str, order: Order) -> None:
        """Whoever asked for the order will."""

    def preview(self, seat: str, order: Order) -> Preview:
        return preview(self._view, order)


def _stop(processes: list[BotProcess]) -> None:
    for process in processes:
        process.dismiss()
    while processes:
        processes.pop().stop()
