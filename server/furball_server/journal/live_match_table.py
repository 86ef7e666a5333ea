"""The `log` table, which holds the live matches. Rows are only appended, and stale ones deleted in bulk."""

import json
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from enum import StrEnum
from heapq import heappop, heappush
from math import inf
from operator import itemgetter
from typing import NamedTuple

from furball_server.journal.damage import DamageReport, check_types
from furball_server.journal.rows import (
    DropIdleMatch,
    MatchRows,
    Row,
    SaveDebrief,
    SaveMatch,
    SaveOrder,
    SaveReplayEntry,
)

ROWS_PER_STATEMENT = 128  # each statement hands the interpreter's lock to the event loop and back
# A stale row is left until this much has been written after it. By then its neighbours are stale too, and
# their page is freed whole, instead of being written again for each row that it loses.
COMPACT_AFTER_BYTES = 16 * 1024 * 1024
COMPACT_EVERY_BYTES = 512 * 1024  # each compaction is kept short, since every answer waits for it
ROW_OVERHEAD_BYTES = 512  # so that small rows do not pile up


class RowKind(StrEnum):
    MATCH = "standing"
    ENTRY = "entry"
    ORDER = "order"
    GONE = "gone"  # makes all of the match's earlier rows stale
    CLOCK = "clock"


# Plain strings, which SQLite binds without looking for an adapter.
MATCH, ENTRY, ORDER, GONE, CLOCK = (kind.value for kind in RowKind)


class SqlStatement(NamedTuple):
    sql: str
    values: list[object]


RowKey = (
    str | int | None
)  # what a row replaces within its match: a seat's order, a turn's entry, or the match

COLUMNS = ("id", "kind", "match", "turn", "seat", "data", "at")
_data = itemgetter(COLUMNS.index("data"))


class LiveMatchTable:
    """Tracks in memory which rows are live and which are stale, so that the table needs no index."""

    def __init__(self) -> None:
        self.live_ids: dict[str, dict[RowKey, int]] = {}  # by match
        self._stale_ids: list[int] = []  # a heap
        self._unplaced: set[object] = set()  # the matches that damaged rows name
        self._clock_id: int | None = None
        self._last_id = 0
        # The last id at every `COMPACT_EVERY_BYTES` written, back to `COMPACT_AFTER_BYTES` ago.
        self._marks = deque([0], maxlen=COMPACT_AFTER_BYTES // COMPACT_EVERY_BYTES + 1)
        self._bytes_since_mark = 0

    def load(self, database: sqlite3.Connection, damage: DamageReport) -> float:
        """Find the live rows, and return the last reading of the clock.

        A row that cannot be placed is never deleted, and the live match that it names is set aside.
        """
        clock = 0.0
        query = "SELECT id, kind, match, turn, seat FROM log ORDER BY id"
        for self._last_id, kind, match, turn, seat in database.execute(query):
            try:
                check_types((kind, match, turn, seat), kind=str, match=str, turn=int, seat=str)
                self._place(RowKind(kind), match, turn, seat)
            except ValueError as error:
                damage.add("log", f"row {self._last_id}", error)
                self._unplaced.add(match)
        self._marks[0] = self._last_id
        with damage.checking("log", "clock"):
            # If the reading is damaged, the latest time of a turn or an order stands in for it.
            query = (
                "SELECT at FROM log WHERE typeof(at) = 'real' AND at > 0 AND at < ? ORDER BY id DESC LIMIT 1"
            )
            (clock,) = database.execute(query, (inf,)).fetchone() or (0.0,)
            for columns in database.execute("SELECT at FROM log WHERE id = ?", (self._clock_id,)).fetchall():
                check_types(columns, at=float)
        return clock

    def read_match(self, database: sqlite3.Connection, match: str, damage: DamageReport) -> MatchRows:
        """Read a live match's rows. If one is damaged, return none: the match must not go on without it."""
        with damage.checking("log", match):
            if match in self._unplaced:
                raise ValueError("one of its rows is damaged")
            return _match_rows(match, [_read_row(database, id) for id in self.live_ids[match].values()])
        return MatchRows(match, b"", [], [])

    def append(self, rows: list[Row], clock: float, compact: bool) -> Iterator[SqlStatement]:
        """Yield the statements of one commit, which must succeed before the next commit is tried.

        With `compact` they delete every stale row, however new.
        """
        lines = [self._columns(row) for row in _without_superseded(rows)]
        self._last_id += 1
        self._replace_clock()
        lines.append((self._last_id, CLOCK, "", 0, "", b"", clock))
        for start in range(0, len(lines), ROWS_PER_STATEMENT):
            part = lines[start : start + ROWS_PER_STATEMENT]
            sql = "REPLACE INTO log VALUES " + ",".join(["(?,?,?,?,?,?,?)"] * len(part))
            yield SqlStatement(sql, [value for line in part for value in line])
        self._bytes_since_mark += sum(map(len, map(_data, lines))) + ROW_OVERHEAD_BYTES * len(lines)
        if compact or self._bytes_since_mark >= COMPACT_EVERY_BYTES:
            yield from self._delete_stale(self._last_id if compact else self._add_marks())

    def _place(self, kind: RowKind, match: str, turn: int, seat: str) -> None:
        if kind is RowKind.CLOCK:
            self._replace_clock()
        elif kind is RowKind.GONE:
            self._remove_match(match)
            self._unplaced.discard(match)
        else:
            self._replace_row(
                match, turn if kind is RowKind.ENTRY else seat if kind is RowKind.ORDER else None
            )

    def _add_marks(self) -> int:
        """Return the id up to which stale rows are now old enough to delete."""
        marks, self._bytes_since_mark = divmod(self._bytes_since_mark, COMPACT_EVERY_BYTES)
        self._marks += [self._last_id] * marks
        return self._marks[0]

    def _delete_stale(self, up_to_id: int) -> Iterator[SqlStatement]:
        ids = []
        while self._stale_ids and self._stale_ids[0] <= up_to_id:
            ids.append(heappop(self._stale_ids))
        if ids:
            yield SqlStatement(
                "DELETE FROM log WHERE id IN (SELECT value FROM json_each(?))", [json.dumps(ids)]
            )

    def _columns(self, row: Row) -> tuple[object, ...]:
        """Give a row the next id, mark what it replaces as stale, and return its columns."""
        self._last_id += 1
        if isinstance(row, SaveReplayEntry):
            self._replace_row(row.match, row.turn)
            return self._last_id, ENTRY, row.match, row.turn, "", row.entry, row.at
        if isinstance(row, SaveOrder):
            self._replace_row(row.match, row.seat)
            return self._last_id, ORDER, row.match, row.turn, row.seat, row.order, row.at
        if isinstance(row, SaveMatch):
            self._replace_row(row.match, None)
            return self._last_id, MATCH, row.match, 0, "", row.stored, 0.0
        self._remove_match(row.match)
        return self._last_id, GONE, row.match, 0, "", b"", 0.0

    def _replace_row(self, match: str, key: RowKey) -> None:
        ids = self.live_ids.setdefault(match, {})
        if key in ids:
            heappush(self._stale_ids, ids[key])
        ids[key] = self._last_id

    def _remove_match(self, match: str) -> None:
        for id in (*self.live_ids.pop(match, {}).values(), self._last_id):
            heappush(self._stale_ids, id)

    def _replace_clock(self) -> None:
        if self._clock_id is not None:
            heappush(self._stale_ids, self._clock_id)
        self._clock_id = self._last_id


def _without_superseded(rows: list[Row]) -> Iterable[Row]:
    """Leave out the rows that a later row of the same commit replaces."""
    kept: list[Row] = []
    gone: set[str] = set()
    saved: set[str] = set()
    resolved: dict[str, int] = {}
    for row in reversed(rows):
        if row.match in gone or isinstance(row, (DropIdleMatch, SaveDebrief)):
            continue
        if isinstance(row, SaveOrder):
            if row.turn <= resolved.get(row.match, -1):
                continue
        elif isinstance(row, SaveReplayEntry):
            resolved.setdefault(row.match, row.turn)
        elif isinstance(row, SaveMatch):
            if row.match in saved:
                continue
            saved.add(row.match)
        else:
            gone.add(row.match)
        kept.append(row)
    return reversed(kept)


def _read_row(database: sqlite3.Connection, row_id: int) -> Row:
    query = "SELECT kind, match, turn, seat, data, at FROM log WHERE id = ?"
    kind, match, turn, seat, data, at = database.execute(query, (row_id,)).fetchone()
    check_types((data, at), data=bytes, at=float)
    if kind == ENTRY:
        return SaveReplayEntry(match, turn, data, at)
    return SaveOrder(match, turn, seat, data, at) if kind == ORDER else SaveMatch(match, data)


def _match_rows(match: str, rows: list[Row]) -> MatchRows:
    stored = next((row.stored for row in rows if isinstance(row, SaveMatch)), b"")
    entries = sorted(row for row in rows if isinstance(row, SaveReplayEntry))
    resolved = entries[-1].turn if entries else -1
    orders = [row for row in rows if isinstance(row, SaveOrder) and row.turn > resolved]
    return MatchRows(match, stored, entries, orders)
