"""Once a second: checks the writer and the disk, stores the clock if it is due, and expires old matches."""

import asyncio
import time
from collections.abc import Callable, Mapping

from furball_server.journal.disk_space import MIB, RESERVE_BYTES, DiskSpace
from furball_server.journal.store import Journal
from furball_server.journal.writer import CommitGroup, JournalWriter
from furball_server.match.live_match import LiveMatch

TICK_SECONDS = 1.0
HEARTBEAT_TICKS = 5
QUIET_HEARTBEAT_TICKS = 60  # with no match in memory; idle and finished ones still age
STALLED_TICKS = 2  # counted, not timed, so that a process that was suspended does not blame its disk
DAY_SECONDS = 24 * 3600


class JournalMonitor:
    """Does the journal's periodic work, from when it is made until `close`."""

    def __init__(
        self,
        journal: Journal,
        writer: JournalWriter,
        keep_days: float,
        matches: Mapping[str, LiveMatch],
        on_tick: Callable[[], None],
        log: Callable[[str, dict[str, object]], None],
    ) -> None:
        self.ticks = 0
        self.space = DiskSpace(journal, matches)
        self._journal, self._writer = journal, writer
        self._keep_days = keep_days
        self._matches, self._on_tick, self._log = matches, on_tick, log
        self._last_writing: CommitGroup | None = None
        self._ticks_writing = 0  # for how long `_last_writing` has been the group in the writer
        self._loop = asyncio.get_running_loop()
        self._timer = self._loop.call_later(TICK_SECONDS, self._tick)
        self._check_space()
        self._journal.damage.log_new(self._log)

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
        if self.ticks % (HEARTBEAT_TICKS if self._matches else QUIET_HEARTBEAT_TICKS) == 0:
            self._writer.request_commit()  # every commit stores the clock
        self._journal.damage.log_new(self._log)
        self._check_space()
        if self._keep_days:
            self._expire()

    def _check_space(self) -> None:
        space, archive = self.space, self._journal.archive
        space.check()
        archive.usable_bytes = space.free_bytes - RESERVE_BYTES
        if space.low != archive.low_on_space:
            archive.low_on_space = space.low
            sizes: dict[str, object] = {
                "free_mib": space.free_bytes // MIB,
                "needed_mib": space.needed_bytes // MIB,
            }
            self._log("disk space low" if space.low else "disk space recovered", sizes)

    def _expire(self) -> None:
        """Delete the matches that are old by both clocks. The server's own cannot jump or be set wrong."""
        writer, kept_seconds = self._writer, self._keep_days * DAY_SECONDS
        if writer.pending.expired or (writer.writing and writer.writing.expired):
            return
        old = self._journal.archive.ended_before(writer.now() - kept_seconds, time.time() - kept_seconds)
        for match in old.values():
            self._log("match deleted", {"match": match, "keep_days": self._keep_days})
        if old:
            writer.pending.expired = list(old)
            writer.request_commit()
