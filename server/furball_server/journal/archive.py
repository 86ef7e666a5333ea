"""Finds and lists the matches that are out of memory: the finished ones and the idle ones."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice

from furball.protocol import MatchInfo
from furball_server.journal.archive_tables import (
    decode_info,
    read_debrief,
    read_finished,
    read_idle,
    read_replay,
)
from furball_server.journal.damage import DamageReport
from furball_server.journal.rows import DropIdleMatch, FinishMatch, LadderRow, MatchRows, Row, SaveIdleMatch

EXPIRED_PER_COMMIT = 500
MAX_ID = 2**63 - 1


class MatchArchive:
    """The journal's `ArchiveReader`. It reads on the event loop, by index, and never waits for the writer."""

    def __init__(self, database: sqlite3.Connection, damage: DamageReport) -> None:
        self.low_on_space, self.usable_bytes = False, 0  # the monitor keeps them current
        self._database, self._damage = database, damage
        # The rows that wait for their commit, by match, oldest first.
        self.uncommitted: dict[str, FinishMatch] = {}
        self._uncommitted_endings: dict[str, FinishMatch] = {}  # as `uncommitted`, less later changes
        self._uncommitted_idle: dict[str, SaveIdleMatch | DropIdleMatch] = {}

    def add_queued(self, row: FinishMatch | SaveIdleMatch | DropIdleMatch) -> None:
        """Show a row from now on, though it is not yet committed."""
        if isinstance(row, FinishMatch):
            self.uncommitted[row.match] = row
            if row.replay:
                self._uncommitted_endings[row.match] = row
        else:
            self._uncommitted_idle[row.match] = row

    def forget_committed(self, rows: list[Row]) -> None:
        for queued in (self.uncommitted, self._uncommitted_endings, self._uncommitted_idle):
            for row in rows if queued else ():
                if queued.get(row.match) is row:
                    del queued[row.match]

    def finished(self, match_id: str) -> FinishMatch | None:
        if row := self.uncommitted.get(match_id):
            return row._replace(replay=b"", ladder=(), players=())
        if row_id := self._id("finished", match_id):
            with self._damage.checking("finished", match_id):
                return read_finished(self._database, row_id)
        return None

    def replay(self, match_id: str) -> bytes | None:
        if row := self._uncommitted_endings.get(match_id):
            return row.replay
        if row_id := self._id("finished", match_id):
            with self._damage.checking("finished", match_id):
                return read_replay(self._database, row_id)
        return None

    def debrief(self, match_id: str) -> bytes | None:
        """Return a finished match's committed debrief, gzipped, if it has a usable one."""
        return read_debrief(self._database, self._id("finished", match_id))

    def listing(self, before: str | None, limit: int) -> tuple[list[MatchInfo], int]:
        with self._database:
            self._database.execute("BEGIN")  # one snapshot, though the writer commits meanwhile
            queued = [row for row in reversed(self.uncommitted.values()) if row.listed]
            new = {row.match: row.info for row in queued if not self._id("finished", row.match)}
            total = len(new) + self._database.execute("SELECT listed FROM totals").fetchone()[0]
            below_id = MAX_ID if before is None or before in new else self._id("finished", before)
            query = "SELECT match, info FROM finished WHERE listed AND id < ? ORDER BY id DESC"
            return self._page(new, before, limit, "finished", query, [below_id]), total

    def finished_of(self, player: str, before: str | None, limit: int) -> tuple[list[MatchInfo], int]:
        return self._matches_of(player, before, limit, self._uncommitted_endings.values(), finished=True)

    def idle(self, match_id: str) -> MatchRows | None:
        row = self._uncommitted_idle.get(match_id)
        if isinstance(row, SaveIdleMatch):
            return MatchRows(row.match, row.stored, row.entries, row.orders)
        if row is None and (row_id := self._id("idle", match_id)):
            with self._damage.checking("idle", match_id):
                return read_idle(self._database, row_id)
        return None

    def idle_due(self, now: float, limit: int) -> list[str]:
        queued = self._uncommitted_idle
        due = [row.match for row in queued.values() if isinstance(row, SaveIdleMatch) and row.wake_at <= now]
        query = "SELECT match FROM idle WHERE wake_at <= ? ORDER BY wake_at LIMIT ?"
        stored = self._database.execute(query, (now, limit + len(queued) + len(self._damage.rows)))
        due += [match for (match,) in stored if type(match) is str and match not in queued]
        return [match for match in due if not self._damage.has("idle", match)][:limit]

    def idle_of(self, player: str, before: str | None, limit: int) -> tuple[list[MatchInfo], int]:
        return self._matches_of(player, before, limit, self._uncommitted_idle.values(), finished=False)

    def set_aside(self, match_id: str, why: object) -> None:
        self._damage.add("idle" if self._id("idle", match_id) else "finished", match_id, why)

    def is_set_aside(self, match_id: str) -> bool:
        return any(self._damage.has(table, match_id) for table in ("log", "idle", "finished"))

    def is_low_on_space(self) -> bool:
        return self.low_on_space

    def bytes_for_matches(self) -> int:
        return self.usable_bytes

    def ladder(self) -> list[LadderRow]:
        return [
            LadderRow(*row) for row in self._database.execute("SELECT scenario, name, record FROM ladder")
        ]

    def ended_before(self, clock: float, unix_time: float) -> dict[int, str]:
        """Return some matches, by row id, that ended before a time by the server's and the wall clock."""
        query = (
            "SELECT id, match FROM endings CROSS JOIN finished USING (id) WHERE clock < ? AND ended < ?"
            " ORDER BY clock LIMIT ?"
        )
        return dict(self._database.execute(query, (clock, unix_time, EXPIRED_PER_COMMIT)))

    def _matches_of(
        self,
        player: str,
        before: str | None,
        limit: int,
        queued: Iterable[FinishMatch | SaveIdleMatch | DropIdleMatch],
        *,
        finished: bool,
    ) -> tuple[list[MatchInfo], int]:
        """Return a page of a player's matches, and their number. A queued row stands in for a stored one."""
        rows = list(queued)[::-1]
        saved = [row for row in rows if not isinstance(row, DropIdleMatch)]
        new = {row.match: info for row in saved for name, info in row.players if name == player}
        chosen = (
            "FROM players WHERE player = ? AND finished = ? AND match NOT IN (SELECT value FROM json_each(?))"
        )
        values: list[object] = [player, finished, json.dumps([row.match for row in rows])]
        with self._database:
            self._database.execute("BEGIN")
            total = len(new) + self._database.execute(f"SELECT count(*) {chosen}", values).fetchone()[0]
            below_id = MAX_ID
            if before is not None and before not in new:
                query = "SELECT max(id) FROM players WHERE match = ? AND finished = ? AND player = ?"
                below_id = self._database.execute(query, (before, finished, player)).fetchone()[0] or 0
            query = f"SELECT match, info {chosen} AND id < ? ORDER BY id DESC"
            return self._page(new, before, limit, "players", query, [*values, below_id]), total

    def _page(
        self,
        new: dict[str, MatchInfo],
        before: str | None,
        limit: int,
        table: str,
        query: str,
        values: list[object],
    ) -> list[MatchInfo]:
        """Return the queued matches that follow `before`, and then the stored ones that `query` finds."""
        start = 0 if before is None else list(new).index(before) + 1 if before in new else len(new)
        with closing(self._database.execute(query, values)) as stored:
            return list(islice(chain(list(new.values())[start:], self._decoded(table, stored)), limit))

    def _decoded(self, table: str, stored: sqlite3.Cursor) -> Iterator[MatchInfo]:
        for match, info in stored:
            try:
                yield decode_info(info)
            except (ValueError, RecursionError) as error:
                self._damage.add(table, match, error)

    def _id(self, table: str, match_id: str) -> int:
        """Return a match's row id, or 0 if it is not stored."""
        found = self._database.execute(f"SELECT id FROM {table} WHERE match = ?", (match_id,)).fetchall()
        return int(found[0][0]) if found else 0
