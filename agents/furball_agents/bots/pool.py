"""Keeps bots' processes alive from one game to the next."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping

from furball_agents.bots.entrant import PilotFiles
from furball_agents.bots.limits import BotLimits
from furball_agents.bots.process import BotProcess
from furball_agents.bots.session import BotSession, wait_for_answers


class ProcessPool:
    """Gives out sessions with bots, on an idle process where there is one, and takes them back.

    It takes no lock, because the garbage collector may call `release` at any moment on any thread. Each
    change to its collections is one atomic call instead.
    """

    def __init__(self, limits: BotLimits, *, capture_stderr: bool) -> None:
        self._limits, self._capture_stderr = limits, capture_stderr
        self._idle: dict[tuple[PilotFiles, int], deque[BotProcess]] = {}
        self._queue_of: dict[BotProcess, deque[BotProcess]] = {}  # every live process, and where it idles

    def start_sessions(
        self, sources: Mapping[str, PilotFiles], seed_of: Callable[[str], int], reuse_key: int = 0
    ) -> dict[str, BotSession]:
        """Start a game for each seat's bot, and wait until each is ready or has failed.

        A process is only ever reused with the `reuse_key` that it was launched for. One that has exited since
        its last game is replaced, and that is no fault.
        """
        sessions: dict[str, BotSession] = {}

        def start(seat: str, process: BotProcess) -> None:
            sessions[seat] = BotSession(seat, process, self._limits)
            sessions[seat].start(seed_of(seat))

        try:
            for seat, source in sources.items():
                start(seat, self._take(source, reuse_key))
            wait_for_answers(sessions.values())
            for seat, session in sessions.items():
                if session.fatal_failure and session.process.games_played and session.process.stdout_closed:
                    self.stop([session.process])
                    start(seat, self._launch(sources[seat], reuse_key))
            wait_for_answers(sessions.values())
        except BaseException:
            self.release(sessions.values())
            raise
        return sessions

    def release(self, sessions: Iterable[BotSession]) -> None:
        """Keep each session's process for a later game, or stop it if it is not fit for one."""
        unfit = []
        for session in sessions:
            if session.reusable:
                self._queue_of[session.process].append(session.process)
            else:
                unfit.append(session.process)
        self.stop(unfit)

    def stop(self, processes: list[BotProcess]) -> None:
        """Stop processes that were given out, all at the same time."""
        for process in processes:
            process.request_stop()
        for process in processes:
            process.stop()
            self._queue_of.pop(process, None)

    def keep_only(self, sources: Collection[PilotFiles]) -> None:
        """Stop the idle processes of every other bot. Call it only between games."""
        others = [key for key in self._idle if key[0] not in sources]
        self.stop([process for key in others for process in self._idle.pop(key)])

    def close(self) -> None:
        """Stop every process, idle or not."""
        self._idle.clear()
        self.stop(list(self._queue_of))

    def _take(self, source: PilotFiles, reuse_key: int) -> BotProcess:
        try:
            return self._idle[source, reuse_key].popleft()
        except LookupError:
            pass
        return self._launch(source, reuse_key)

    def _launch(self, source: PilotFiles, reuse_key: int) -> BotProcess:
        process = BotProcess(source, self._limits, capture_stderr=self._capture_stderr)
        self._queue_of[process] = self._idle.setdefault((source, reuse_key), deque())
        return process
