"""Grouped commits: rows gather on the event loop while a thread commits the group before them."""

import asyncio
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from queue import SimpleQueue

from furball_server.connection import Connection
from furball_server.journal.store import Journal
from furball_server.rows import Finish, Row, SaveEntry, SaveOrder, SaveStanding

RETRY_SECONDS = 0.25
BUSY_MATCHES = 3  # a group that served this many shows that more rows are worth waiting for
BUSY_GAP_SECONDS = 0.004
GAP_SECONDS_A_MATCH = 0.0004  # about the CPU time of a turn, so only a server near its limit waits longer
LONGEST_GAP_SECONDS = 0.025
ROW_OVERHEAD_BYTES = 200


@dataclass(slots=True)
class Group:
    """The rows of one commit, and what waits for it."""

    rows: list[Row] = field(default_factory=list)
    matches: set[str] = field(default_factory=set)
    places: dict[tuple[type, str], int] = field(default_factory=dict)  # in `rows`, of standings and finishes
    held: defaultdict[Connection, list[bytes]] = field(default_factory=lambda: defaultdict(list))
    waiters: list[asyncio.Future[None]] = field(default_factory=list)
    size_bytes: int = 0
    turns: int = 0
    wanted: bool = False
    clock: float = 0.0
    sweep: bool = False
    expire_before: float | None = None

    def put(self, row: SaveStanding | Finish) -> Row:
        """In place of the match's last, or a burst of chat would pile up whole copies of the match."""
        place = self.places.setdefault((type(row), row.match), len(self.rows))
        self.size_bytes -= sum(map(_size_bytes, self.rows[place : place + 1]))
        if (
            place < len(self.rows)
            and isinstance(row, Finish)
            and isinstance(last := self.rows[place], Finish)
        ):
            row = row._replace(ladder=last.ladder)  # only the first has the result
        self.rows[place : place + 1] = [row]
        return row


class Writer:
    def __init__(
        self,
        journal: Journal,
        now: Callable[[], float],
        on_commit: Callable[[Group], None],
        on_failure: Callable[[], None],
    ) -> None:
        self.gathering = Group()
        self.writing: Group | None = None
        self.failure: Exception | None = None  # why `writing` is being tried again
        self.commits = self.turns = 0  # so far
        self._journal = journal
        self._now, self._on_commit, self._on_failure = now, on_commit, on_failure
        self._loop = asyncio.get_running_loop()
        self._not_before = 0.0
        self._due: asyncio.Handle | None = None
        self._queue: SimpleQueue[Group | None] = SimpleQueue()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="journal", daemon=True)
        self._thread.start()

    @property
    def waiting_bytes(self) -> int:
        return self.gathering.size_bytes + (self.writing.size_bytes if self.writing else 0)

    def last_group(self, match_id: str) -> Group | None:
        """The one that holds the match's latest rows, if they are not yet committed."""
        groups = (self.gathering, self.writing)
        return next((group for group in groups if group and match_id in group.matches), None)

    async def committed(self, group: Group, seconds: float) -> bool:
        """Wait, no longer than this, for a group that is gathering or being written."""
        waiter = self._loop.create_future()
        group.waiters.append(waiter)
        try:
            await asyncio.wait([waiter], timeout=seconds)
        finally:
            group.waiters.remove(waiter)
        return waiter.done()

    def add(self, rows: list[Row]) -> None:
        group = self.gathering
        for row in rows:
            group.matches.add(row.match)
            group.size_bytes += _size_bytes(row)
            if isinstance(row, (SaveStanding, Finish)):
                kept = group.put(row)
                if isinstance(kept, Finish):
                    self._journal.archive.coming[row.match] = kept
            else:
                group.rows.append(row)
            if isinstance(row, SaveEntry):
                group.turns += row.turn > 0
        if not group.wanted:
            self.want_commit()

    def want_commit(self) -> None:
        self.gathering.wanted = True
        if self.writing or self._due:
            return
        if self._not_before > self._loop.time():
            self._due = self._loop.call_at(self._not_before, self._hand_over)
        else:
            self._due = self._loop.call_soon(self._hand_over)

    def close(self, seconds: float) -> None:
        """Give up whatever is not committed."""
        if self._due:
            self._due.cancel()
        self._closing.set()
        self._queue.put(None)
        self._thread.join(seconds)
        self._journal.stuck = self._thread.is_alive()

    def _hand_over(self) -> None:
        group, self.gathering, self._due = self.gathering, Group(), None
        group.clock = self._now()
        self._not_before = self._loop.time() + _gap_seconds(len(group.matches))
        self.writing = group
        self._queue.put(group)

    def _committed(self, group: Group) -> None:
        if self._closing.is_set():
            return
        self.writing = self.failure = None
        self.commits += 1
        self.turns += group.turns
        if coming := self._journal.archive.coming:
            for row in group.rows:
                if coming.get(row.match) is row:
                    del coming[row.match]
        if self.gathering.wanted:
            self.want_commit()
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
            except Exception as error:  # no retry would mend it, and later rows must not overtake
                self._tell(self._failed, error)
                return

    def _write(self, group: Group) -> None:
        plan = self._journal.plan(group.rows, group.clock, group.sweep, group.expire_before)
        while not self._closing.is_set():
            try:
                self._journal.commit(plan)
            except sqlite3.Error as error:
                self._tell(self._failed, error)
                self._closing.wait(RETRY_SECONDS)
            else:
                self._tell(self._committed, group)
                return

    def _tell(self, callback: Callable[..., None], news: object) -> None:
        with suppress(RuntimeError):  # the loop closed while the disk hung
            self._loop.call_soon_threadsafe(callback, news)


def _gap_seconds(matches: int) -> float:
    """How long after a commit for so many matches the next one may start."""
    if matches < BUSY_MATCHES:
        return 0
    return min(max(matches * GAP_SECONDS_A_MATCH, BUSY_GAP_SECONDS), LONGEST_GAP_SECONDS)


def _size_bytes(row: Row) -> int:
    if type(row) is SaveEntry:
        return ROW_OVERHEAD_BYTES + len(row.entry)
    if type(row) is SaveOrder:
        return ROW_OVERHEAD_BYTES + len(row.order)
    return ROW_OVERHEAD_BYTES + sum([len(value) for value in row if type(value) is bytes])
