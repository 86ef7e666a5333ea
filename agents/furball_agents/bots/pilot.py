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
    """Makes pilots. A process whose match is over or dropped flies for the next."""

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
        self._held: dict[str, Cockpit] = {}  # its one seat, while it flies
        weakref.finalize(self, _release, self._held, maker.idle)  # a match may be dropped unfinished

    def __reduce__(self) -> tuple[object, ...]:
        """A copy starts a process of its own."""
        return type(self), (self._maker,)

    def start(self, seat: str, seed: int) -> None:
        _release(self._held, self._maker.idle)
        try:
            self._held[seat] = Cockpit(seat, self._maker.idle.pop(), FRIENDLY_LIMITS)
        except IndexError:
            self._held[seat] = self._anew(seat)
        start_all(self._held, lambda _: seed, self._anew)
        self._report(self._held[seat])

    def order(self, view: View) -> Order:
        if (seat := view.seat or "") not in self._held:
            self.start(seat, 0)
        cockpit = self._held[seat]
        cockpit.ask(view.to_data(), to_plain(view.events), _ViewJudge(view))
        wait_for([cockpit])
        self._report(cockpit)
        assert cockpit.order is not None
        return cockpit.order

    def finish(self, result: Result) -> None:
        for cockpit in self._held.values():
            cockpit.finish(result)
        _release(self._held, self._maker.idle)

    def _anew(self, seat: str) -> Cockpit:
        process = BotProcess(self._maker.member, FRIENDLY_LIMITS, keep_stderr=False)
        return Cockpit(seat, process, FRIENDLY_LIMITS)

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


def _release(held: dict[str, Cockpit], idle: list[BotProcess]) -> None:
    while held:
        _, cockpit = held.popitem()
        if cockpit.in_step:
            idle.append(cockpit.process)
        else:
            cockpit.process.stop()


def _stop(processes: list[BotProcess]) -> None:
    for process in processes:
        process.dismiss()
    while processes:
        processes.pop().stop()
