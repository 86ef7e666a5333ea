"""The `log` table: open matches' rows, appended as they come and swept out in bulk once they are stale."""

import json
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from enum import StrEnum
from heapq import heappop, heappush
from operator import itemgetter
from typing import NamedTuple

from furball_server.rows import OpenMatch, Row, SaveEntry, SaveOrder, SaveStanding

ROWS_A_STATEMENT = 128  # each statement hands the interpreter's lock to the event loop and back
# A stale row is left until this much has been written after it. By then its neighbours are stale too, and
# their page is freed whole, instead of being written again for each row that it loses.
RIPE_BYTES = 16 * 1024 * 1024
MARK_BYTES = 512 * 1024  # between sweeps, which are kept short since every answer waits for them
ROW_OVERHEAD_BYTES = 512  # so that small rows do not pile up


class Kind(StrEnum):
    STANDING = "standing"
    ENTRY = "entry"
    ORDER = "order"
    GONE = "gone"  # voids the match's earlier rows
    CLOCK = "clock"


# Plain strings, which SQLite binds without looking for an adapter.
STANDING, ENTRY, ORDER, GONE, CLOCK = (kind.value for kind in Kind)


class Statement(NamedTuple):
    sql: str
    values: list[object]


Slot = str | int | None  # what a row replaces within its match: a seat's order, a turn's entry, the standing

COLUMNS = ("id", "kind", "match", "turn", "seat", "data", "at")
_data = itemgetter(COLUMNS.index("data"))


class Log:
    """Knows which rows still count, in place of an index."""

    def __init__(self) -> None:
        self._live: dict[str, dict[Slot, int]] = {}
        self._stale: list[int] = []  # a heap
        self._clock_id: int | None = None
        self._last_id = 0
        self._marks = deque([0], maxlen=RIPE_BYTES // MARK_BYTES + 1)  # the last id, at every `MARK_BYTES`
        self._unmarked_bytes = 0

    def load(self, database: sqlite3.Connection) -> tuple[list[OpenMatch], float]:
        """The open matches, oldest first, and the last reading of the clock."""
        rows: dict[int, Row] = {}
        clock = 0.0
        query = "SELECT id, kind, match, turn, seat, data, at FROM log ORDER BY id"
        for self._last_id, kind, match, turn, seat, data, at in database.execute(query):
            match Kind(kind):
                case Kind.STANDING:
                    rows[self._last_id] = SaveStanding(match, data)
                    self._fill(match, None)
                case Kind.ENTRY:
                    rows[self._last_id] = SaveEntry(match, turn, data, at)
                    self._fill(match, turn)
                case Kind.ORDER:
                    rows[self._last_id] = SaveOrder(match, turn, seat, data, at)
                    self._fill(match, seat)
                case Kind.GONE:
                    self._void(match)
                case Kind.CLOCK:
                    clock = float(at)
                    self._wind()
        self._marks[0] = self._last_id
        matches = [_gather(match, [rows[id] for id in ids.values()]) for match, ids in self._live.items()]
        return matches, clock

    def append(self, rows: list[Row], clock: float, sweep: bool) -> Iterator[Statement]:
        """The statements of one commit. They must succeed, sooner or later, before the next."""
        lines = [self._line(row) for row in _worth_writing(rows)]
        self._last_id += 1
        self._wind()
        lines.append((self._last_id, CLOCK, "", 0, "", b"", clock))
        for start in range(0, len(lines), ROWS_A_STATEMENT):
            part = lines[start : start + ROWS_A_STATEMENT]
            sql = "REPLACE INTO log VALUES " + ",".join(["(?,?,?,?,?,?,?)"] * len(part))
            yield Statement(sql, [value for line in part for value in line])
        self._unmarked_bytes += sum(map(len, map(_data, lines))) + ROW_OVERHEAD_BYTES * len(lines)
        if sweep or self._unmarked_bytes >= MARK_BYTES:
            yield from self._sweep(self._last_id if sweep else self._mark())

    def _mark(self) -> int:
        """Gives the id up to which rows are ripe."""
        marks, self._unmarked_bytes = divmod(self._unmarked_bytes, MARK_BYTES)
        self._marks += [self._last_id] * marks
        return self._marks[0]

    def _sweep(self, last_id: int) -> Iterator[Statement]:
        ripe = []
        while self._stale and self._stale[0] <= last_id:
            ripe.append(heappop(self._stale))
        if ripe:
            yield Statement(
                "DELETE FROM log WHERE id IN (SELECT value FROM json_each(?))", [json.dumps(ripe)]
            )

    def _line(self, row: Row) -> tuple[object, ...]:
        self._last_id += 1
        if isinstance(row, SaveEntry):
            self._fill(row.match, row.turn)
            return self._last_id, ENTRY, row.match, row.turn, "", row.entry, row.at
        if isinstance(row, SaveOrder):
            self._fill(row.match, row.seat)
            return self._last_id, ORDER, row.match, row.turn, row.seat, row.order, row.at
        if isinstance(row, SaveStanding):
            self._fill(row.match, None)
            return self._last_id, STANDING, row.match, 0, "", row.standing, 0.0
        self._void(row.match)
        return self._last_id, GONE, row.match, 0, "", b"", 0.0

    def _fill(self, match: str, slot: Slot) -> None:
        ids = self._live.setdefault(match, {})
        if slot in ids:
            heappush(self._stale, ids[slot])
        ids[slot] = self._last_id

    def _void(self, match: str) -> None:
        for id in (*self._live.pop(match, {}).values(), self._last_id):
            heappush(self._stale, id)

    def _wind(self) -> None:
        if self._clock_id is not None:
            heappush(self._stale, self._clock_id)
        self._clock_id = self._last_id


def _worth_writing(rows: list[Row]) -> Iterable[Row]:
    """Leave out what a later row of the same commit makes useless."""
    kept: list[Row] = []
    gone: set[str] = set()
    stood: set[str] = set()
    resolved: dict[str, int] = {}
    for row in reversed(rows):
        if row.match in gone:
            continue
        if isinstance(row, SaveOrder):
            if row.turn <= resolved.get(row.match, -1):
                continue
        elif isinstance(row, SaveEntry):
            resolved.setdefault(row.match, row.turn)
        elif isinstance(row, SaveStanding):
            if row.match in stood:
                continue
            stood.add(row.match)
        else:
            gone.add(row.match)
        kept.append(row)
    return reversed(kept)


def _gather(match: str, rows: list[Row]) -> OpenMatch:
    standing = next((row.standing for row in rows if isinstance(row, SaveStanding)), b"")
    entries = sorted(row for row in rows if isinstance(row, SaveEntry))
    resolved = entries[-1].turn if entries else -1
    orders = [row for row in rows if isinstance(row, SaveOrder) and row.turn > resolved]
    return OpenMatch(match, standing, entries, orders)
