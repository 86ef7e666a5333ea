"""Once a second: checks the writer's health, stores the clock if it is due, and expires old matches."""

import asyncio
import time
from collections.abc import Callable

from furball_server.journal.store import Journal
from furball_server.journal.writer import CommitGroup, JournalWriter

TICK_SECONDS = 1.0
HEARTBEAT_TICKS = 5
STALLED_TICKS = 2  # counted, not timed, so that a process that was suspended does not blame its disk
DAY_SECONDS = 24 * 3600


class JournalMonitor:
    """Does the journal's periodic work, from when it is made until `close`."""

    def __init__(
        self,
        journal: Journal,
        writer: JournalWriter,
        keep_days: float,
        has_live_matches: Callable[[], bool],
        on_tick: Callable[[], None],
    ) -> None:
        self.ticks = 0
        self._journal, self._writer = journal, writer
        self._keep_days = keep_days
        self._has_live_matches, self._on_tick = has_live_matches, on_tick
        self._last_writing: CommitGroup | None = None
        self._ticks_writing = 0  # for how long `_last_writing` has been the group in the writer
        self._loop = asyncio.get_running_loop()
        self._timer = self._loop.call_later(TICK_SECONDS, self._tick)

    def problem(self) -> str | None:
        """Return why the journal can take no more rows just now, or None if it can."""
        writer = self._writer
        if writer.failure:
            return str(writer.failure) or type(writer.failure).__name__
        stalled = self._ticks_writing >= STALLED_TICKS and writer.writing is self._last_writing
        return "the disk is too slow" if stalled else None

    def close(self) -> None:
        self._timer.cancel()

    def _tick(self) -> None:
        self._timer = self._loop.call_later(TICK_SECONDS, self._tick)
        self.ticks += 1
        writing = self._writer.writing
        self._ticks_writing = self._ticks_writing + 1 if writing and writing is self._last_writing else 0
        self._last_writing = writing
        self._on_tick()
        if self.ticks % HEARTBEAT_TICKS == 0 and self._has_live_matches():
            self._writer.request_commit()  # every commit stores the clock
        oldest_kept = time.time() - self._keep_days * DAY_SECONDS
        if self._keep_days and self._journal.archive.has_match_older_than(oldest_kept):
            self._writer.pending.expire_before = oldest_kept
            self._writer.request_commit()
