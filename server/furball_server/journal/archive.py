"""The `finished` and `ladder` tables, and the rows that are on their way to them."""

import sqlite3
from collections.abc import Iterator

import msgspec

from furball.protocol import MatchInfo
from furball_server.journal.log import Statement
from furball_server.rows import Finish, LadderRow, Row

EXPIRED_A_COMMIT = 500
MATCHES_A_STATEMENT = 32
LAST_ID = 2**63 - 1

_decode_info = msgspec.json.Decoder(MatchInfo).decode


class Shelf:
    """A `rows.Archive`. It reads on the event loop, by index, and never waits for the writer."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.coming: dict[str, Finish] = {}  # not yet committed, oldest first

    def finished(self, match_id: str) -> Finish | None:
        if coming := self.coming.get(match_id):
            return coming
        query = "SELECT info, listed, standing, replay FROM finished WHERE match = ?"
        for info, listed, standing, replay in self._database.execute(query, (match_id,)).fetchall():
            return Finish(match_id, _decode_info(info), bool(listed), standing, replay)
        return None

    def listing(self, before: str | None, limit: int) -> tuple[list[MatchInfo], int]:
        with self._database:
            self._database.execute("BEGIN")  # one reading, though the writer commits meanwhile
            fresh = [row for row in reversed(self.coming.values()) if row.listed and not self._id(row.match)]
            total = len(fresh) + self._database.execute("SELECT listed FROM totals").fetchone()[0]
            names, below_id = [row.match for row in fresh], LAST_ID
            if before in names:
                fresh = fresh[names.index(before) + 1 :]
            elif before is not None:
                fresh, below_id = [], self._id(before)
            query = "SELECT info FROM finished WHERE listed AND id < ? ORDER BY id DESC LIMIT ?"
            stored = [_decode_info(info) for (info,) in self._database.execute(query, (below_id, limit))]
        return ([row.info for row in fresh] + stored)[:limit], total

    def ladder(self) -> list[LadderRow]:
        return list(map(LadderRow._make, self._database.execute("SELECT scenario, name, record FROM ladder")))

    def holds_older_than(self, wall_time: float) -> bool:
        query = "SELECT 1 FROM finished WHERE ended < ? LIMIT 1"
        return bool(self._database.execute(query, (wall_time,)).fetchall())

    def _id(self, match_id: str) -> int:
        """0 if it is not stored."""
        found = self._database.execute("SELECT id FROM finished WHERE match = ?", (match_id,)).fetchall()
        return int(found[0][0]) if found else 0


def shelve(rows: list[Row], wall_time: float) -> Iterator[Statement]:
    finishes = [row for row in rows if isinstance(row, Finish)]
    for start in range(0, len(finishes), MATCHES_A_STATEMENT):
        part = finishes[start : start + MATCHES_A_STATEMENT]
        sql = (
            "INSERT INTO finished (match, ended, listed, info, standing, replay) VALUES "
            + ",".join(["(?,?,?,?,?,?)"] * len(part))
            + " ON CONFLICT (match) DO UPDATE SET listed = excluded.listed, info = excluded.info,"
            " standing = excluded.standing, replay = excluded.replay"
        )
        yield Statement(sql, [value for row in part for value in _columns(row, wall_time)])
    for finish in finishes:
        for record in finish.ladder:
            yield Statement("REPLACE INTO ladder VALUES (?,?,?)", list(record))


def expire(wall_time: float) -> Statement:
    sql = "DELETE FROM finished WHERE id IN (SELECT id FROM finished WHERE ended < ? LIMIT ?)"
    return Statement(sql, [wall_time, EXPIRED_A_COMMIT])


def _columns(row: Finish, wall_time: float) -> tuple[object, ...]:
    return row.match, wall_time, row.listed, msgspec.json.encode(row.info).decode(), row.standing, row.replay
