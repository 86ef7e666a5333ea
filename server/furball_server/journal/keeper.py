"""Watches over the writer: its health, the clock's heartbeat, and the expiry of finished matches."""

import asyncio
import time
from collections.abc import Callable

from furball_server.journal.store import Journal
from furball_server.journal.writer import Group, Writer

TICK_SECONDS = 1.0
HEARTBEAT_TICKS = 5
STALLED_TICKS = 2  # counted, not timed, so that a process that was suspended does not blame its disk
MAX_WAITING_BYTES = 32 * 1024 * 1024
DAY_SECONDS = 24 * 3600


class Keeper:
    def __init__(
        self,
        journal: Journal,
        writer: Writer,
        keep_days: float,
        playing: Callable[[], bool],
        on_tick: Callable[[], None],
    ) -> None:
        self._journal, self._writer = journal, writer
        self._keep_days = keep_days
        self._playing, self._on_tick = playing, on_tick
        self._ticks = 0
        self._seen: Group | None = None
        self._seen_ticks = 0
        self._loop = asyncio.get_running_loop()
        self._timer = self._loop.call_later(TICK_SECONDS, self._tick)

    def trouble(self) -> str | None:
        """Why the journal can take no more rows just now."""
        writer = self._writer
        if writer.failure:
            return str(writer.failure) or type(writer.failure).__name__
        stalled = self._seen_ticks >= STALLED_TICKS and writer.writing is self._seen
        return "the disk is too slow" if stalled or writer.waiting_bytes > MAX_WAITING_BYTES else None

    def close(self) -> None:
        self._timer.cancel()

    def _tick(self) -> None:
        self._timer = self._loop.call_later(TICK_SECONDS, self._tick)
        self._ticks += 1
        writing = self._writer.writing
        self._seen_ticks = self._seen_ticks + 1 if writing and writing is self._seen else 0
        self._seen = writing
        self._on_tick()
        if self._ticks % HEARTBEAT_TICKS == 0 and self._playing():
            self._writer.want_commit()
        oldest_kept = time.time() - self._keep_days * DAY_SECONDS
        if self._keep_days and self._journal.archive.holds_older_than(oldest_kept):
            self._writer.gathering.expire_before = oldest_kept
            self._writer.want_commit()
