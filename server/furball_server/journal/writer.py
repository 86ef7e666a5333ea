"""Group commit: rows collect on the event loop while a thread commits the group before them."""

import asyncio
import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from queue import SimpleQueue

from furball_server.journal.rows import (
    DropIdleMatch,
    FinishMatch,
    Row,
    SaveIdleMatch,
    SaveMatch,
    SaveOrder,
    SaveReplayEntry,
)
from furball_server.journal.store import Journal

RETRY_SECONDS = 0.25
BUSY_MATCHES = 3  # a group that served this many shows that more rows are worth waiting for
MIN_GAP_SECONDS = 0.004
GAP_SECONDS_PER_MATCH = 0.00025  # about the CPU time of a turn, so only a server near its limit waits longer
MAX_GAP_SECONDS = 0.025
ROW_OVERHEAD_BYTES = 200


@dataclass(eq=False, slots=True)
class CommitGroup:
    """The rows of one commit."""

    rows: list[Row] = field(default_factory=list)
    matches: set[str] = field(default_factory=set)
    positions: dict[tuple[type, str], int] = field(default_factory=dict)  # in `rows`, for `add_or_replace`
    waiters: list[asyncio.Future[None]] = field(default_factory=list)
    size_bytes: int = 0  # of its rows
    turns: int = 0
    requested: bool = False  # it is to be committed, even with no rows
    clock: float = 0.0
    compact: bool = False
    expired: list[int] = field(default_factory=list)  # the row ids of finished matches to delete

    def add_or_replace(self, row: SaveMatch | FinishMatch) -> Row:
        """Put a row in place of the match's last of its type, so a burst of chat piles up no copies."""
        position = self.positions.setdefault((type(row), row.match), len(self.rows))
        if position == len(self.rows):
            self.rows.append(row)
            return row
        last = self.rows[position]
        if isinstance(row, FinishMatch) and isinstance(last, FinishMatch):
            row = last._replace(stored=row.stored)  # only the first has the replay and the result
        self.size_bytes -= _size_bytes(last)
        self.rows[position] = row
        return row


class JournalWriter:
    """Commits one group at a time on its own thread, and retries until it succeeds.

    Callbacks run on the loop.
    """

    def __init__(
        self,
        journal: Journal,
        now: Callable[[], float],
        on_commit: Callable[[CommitGroup], None],
        on_failure: Callable[[], None],
    ) -> None:
        self.pending = CommitGroup()  # takes new rows
        self.writing: CommitGroup | None = None  # with the thread
        self.failure: Exception | None = None  # why `writing` is being tried again
        self.commits = self.turns = 0  # so far
        self._journal = journal
        self.now, self._on_commit, self._on_failure = now, on_commit, on_failure
        self._loop = asyncio.get_running_loop()
        self._not_before = 0.0
        self._scheduled: asyncio.Handle | None = None
        self._queue: SimpleQueue[CommitGroup | None] = SimpleQueue()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="journal", daemon=True)
        self._thread.start()

    @property
    def waiting_bytes(self) -> int:
        return self.pending.size_bytes + (self.writing.size_bytes if self.writing else 0)

    def uncommitted(self) -> list[CommitGroup]:
        """Return the groups that hold rows which are not yet committed, newest first."""
        return [group for group in (self.pending, self.writing) if group and group.matches]

    def last_group_of(self, match_id: str) -> CommitGroup | None:
        """Return the group with a match's latest rows, or None if they are all committed."""
        return next((group for group in self.uncommitted() if match_id in group.matches), None)

    async def wait_for(self, group: CommitGroup, seconds: float) -> bool:
        """Wait at most `seconds` for `pending` or `writing` to be committed. Return whether it was."""
        waiter = self._loop.create_future()
        group.waiters.append(waiter)
        try:
            await asyncio.wait([waiter], timeout=seconds)
        finally:
            group.waiters.remove(waiter)
        return waiter.done()

    def add(self, rows: list[Row]) -> None:
        """Add rows to the pending group, and request its commit."""
        group = self.pending
        for row in rows:
            group.matches.add(row.match)
            group.size_bytes += _size_bytes(row)
            if isinstance(row, (SaveMatch, FinishMatch)):
                kept = group.add_or_replace(row)
                if isinstance(kept, FinishMatch):
                    self._journal.archive.add_queued(kept)
            elif isinstance(row, (SaveIdleMatch, DropIdleMatch)):
                group.positions.pop((SaveMatch, row.match), None)  # a later one must follow this row
                group.rows.append(row)
                self._journal.archive.add_queued(row)
            else:
                group.rows.append(row)
            if isinstance(row, SaveReplayEntry):
                group.turns += row.turn > 0
        if not group.requested:
            self.request_commit()

    def request_commit(self) -> None:
        """Commit the pending group once the thread is free and the gap after the last commit has passed."""
        self.pending.requested = True
        if self.writing or self._scheduled:
            return
        if self._not_before > self._loop.time():
            self._scheduled = self._loop.call_at(self._not_before, self._start_commit)
        else:
            self._scheduled = self._loop.call_soon(self._start_commit)

    def close(self, seconds: float) -> None:
        """Give up whatever is not committed, and wait at most `seconds` for the thread."""
        if self._scheduled:
            self._scheduled.cancel()
        self._closing.set()
        self._queue.put(None)
        self._thread.join(seconds)
        self._journal.stuck = self._thread.is_alive()

    def _start_commit(self) -> None:
        group, self.pending, self._scheduled = self.pending, CommitGroup(), None
        group.clock = self.now()
        self._not_before = self._loop.time() + _gap_seconds(len(group.matches))
        self.writing = group
        self._queue.put(group)

    def _committed(self, group: CommitGroup) -> None:
        if self._closing.is_set():
            return
        self.writing = self.failure = None
        self.commits += 1
        self.turns += group.turns
        self._journal.archive.forget_committed(group.rows)
        if self.pending.requested:
            self.request_commit()
        for waiter in group.waiters:
            waiter.set_result(None)
        self._on_commit(group)

    def _failed(self, error: Exception) -> None:
        self.failure = error
        self._on_failure()

    def _run(self) -> None:
        while group := self._queue.get():
            try:
                self._write(group)
            except Exception as error:  # no retry would mend it, and later rows must not overtake these
                self._call_on_loop(self._failed, error)
                return

    def _write(self, group: CommitGroup) -> None:
        statements = self._journal.statements(group.rows, group.clock, group.compact, group.expired)
        while not self._closing.is_set():
            try:
                self._journal.commit(statements)
            except sqlite3.Error as error:
                self._call_on_loop(self._failed, error)
                self._closing.wait(RETRY_SECONDS)
            else:
                self._call_on_loop(self._committed, group)
                return

    def _call_on_loop(self, callback: Callable[..., None], argument: object) -> None:
        with suppress(RuntimeError):  # the loop closed while the disk hung
            self._loop.call_soon_threadsafe(callback, argument)


def _gap_seconds(matches: int) -> float:
    """Return how long after the start of a commit for so many matches the next one may start."""
    if matches < BUSY_MATCHES:
        return 0
    return min(max(matches * GAP_SECONDS_PER_MATCH, MIN_GAP_SECONDS), MAX_GAP_SECONDS)


def _size_bytes(row: Row) -> int:
    if type(row) is SaveReplayEntry:
        return ROW_OVERHEAD_BYTES + len(row.entry)
    if type(row) is SaveOrder:
        return ROW_OVERHEAD_BYTES + len(row.order)
    if type(row) is SaveIdleMatch:
        return ROW_OVERHEAD_BYTES + len(row.stored) + sum(map(_size_bytes, row.entries))
    return ROW_OVERHEAD_BYTES + sum([len(value) for value in row if type(value) is bytes])
