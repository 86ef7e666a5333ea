"""Makes a bot an ordinary pilot, for a local match, an environment or a server."""

import sys
import weakref

from furball import Order, PilotError, Preview, Result, View, preview
from furball.plain_data import to_plain
from furball.sketch import Shape
from furball_agents.bots.build import build_pilot
from furball_agents.bots.entrant import PilotFiles
from furball_agents.bots.files import recording_new_files
from furball_agents.bots.limits import BotLimits
from furball_agents.bots.pool import ProcessPool
from furball_agents.bots.session import BotSession, wait_for_answers
from furball_agents.bots.submission import check_line_ends

# Outside a tournament nothing is at stake, so these only keep a hung bot from hanging its caller.
LENIENT_LIMITS = BotLimits(
    startup_seconds=120, turn_seconds=60, bank_seconds=0, memory_mib=16 * 1024, sandbox=False
)


class BotPilotFactory:
    """Builds a bot, and makes pilots that share a pool of its processes.

    The processes stop at `close`, or when the factory is garbage-collected. A copy gets a pool of its own.
    """

    def __init__(self, source: PilotFiles) -> None:
        if source.build:
            check_line_ends(source.folder, source.build)
            with recording_new_files(source.folder, source.ignore):
                build_pilot(source, LENIENT_LIMITS)
        check_line_ends(source.folder, source.run)
        self.__setstate__(source)

    def __getstate__(self) -> PilotFiles:
        return self.source

    def __setstate__(self, source: PilotFiles) -> None:
        self.source, self.obeys_commands = source, source.obeys_commands
        self.pool = ProcessPool(LENIENT_LIMITS, capture_stderr=False)
        self.pilots = weakref.WeakSet[BotPilot]()
        weakref.finalize(self, self.pool.close)

    def __call__(self) -> "BotPilot":
        return BotPilot(self)

    def close(self) -> None:
        """Stop every process, in a match or not. A pilot that is used again starts another."""
        for pilot in list(self.pilots):
            pilot.release()
        self.pool.close()


class BotPilot:
    """A pilot whose orders come from a bot. A fault raises PilotError, as a Python pilot's exception does."""

    def __init__(self, factory: BotPilotFactory) -> None:
        self._factory, self.obeys_commands = factory, factory.obeys_commands
        self._sessions: dict[str, BotSession] = {}  # its one seat's, during a match
        factory.pilots.add(self)
        weakref.finalize(self, _release, self._sessions, factory.pool)  # a match may be dropped unfinished

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle it without its session, so that a copy starts a process of its own."""
        return type(self), (self._factory,)

    def start(self, seat: str, seed: int) -> None:
        self.release()
        self._sessions.update(self._factory.pool.start_sessions({seat: self._factory.source}, lambda _: seed))
        self._report_problems(self._sessions[seat])

    def order(self, view: View) -> Order:
        if (seat := view.seat or "") not in self._sessions:
            self.start(seat, 0)
        session = self._sessions[seat]
        session.request_order(view.to_data(), to_plain(view.events), _ViewChecker(view))
        wait_for_answers([session])
        self._report_problems(session)
        assert session.order is not None
        return session.order

    def sketch(self, view: View, order: Order) -> list[Shape]:
        return self._sessions[view.seat or ""].sketch_book.by_turn.get(view.turn, [])

    def finish(self, result: Result) -> None:
        for session in self._sessions.values():
            session.finish(result)
        self.release()

    def release(self) -> None:
        """Give its process back to the pool, which stops it if its match is unfinished."""
        _release(self._sessions, self._factory.pool)

    def _report_problems(self, session: BotSession) -> None:
        """Print the lines that were ignored, and raise PilotError if the last request failed."""
        if ignored := session.process.take_transcript():
            print(ignored, file=sys.stderr)
        if failure := session.failure:
            raise PilotError(f"{self._factory.source.name}: {failure.kind}: {failure.message}")


class _ViewChecker:
    """An OrderChecker for a pilot, which has a view but no game."""

    def __init__(self, view: View) -> None:
        self._view = view

    def check(self, seat: str, order: Order) -> None:
        """Accept any order. Whoever asked the pilot for it will check it."""

    def preview(self, seat: str, order: Order) -> Preview:
        return preview(self._view, order)


def _release(sessions: dict[str, BotSession], pool: ProcessPool) -> None:
    while sessions:
        _, session = sessions.popitem()
        pool.release([session])
