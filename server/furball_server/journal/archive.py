"""The `finished` and `ladder` tables: reading them, and the statements that write them."""

import sqlite3
from collections.abc import Iterator

import msgspec

from furball.protocol import MatchInfo
from furball_server.journal.live_match_table import SqlStatement
from furball_server.journal.rows import FinishMatch, LadderRow, Row

EXPIRED_PER_COMMIT = 500
MATCHES_PER_STATEMENT = 32
MAX_ID = 2**63 - 1

_decode_info = msgspec.json.Decoder(MatchInfo).decode


class MatchArchive:
    """The journal's `ArchiveReader`. It reads on the event loop, by index, and never waits for the writer."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.uncommitted: dict[str, FinishMatch] = {}  # oldest first

    def finished(self, match_id: str) -> FinishMatch | None:
        if row := self.uncommitted.get(match_id):
            return row
        query = "SELECT info, listed, standing, replay FROM finished WHERE match = ?"
        for info, listed, stored, replay in self._database.execute(query, (match_id,)).fetchall():
            return FinishMatch(match_id, _decode_info(info), bool(listed), stored, replay)
        return None

    def listing(self, before: str | None, limit: int) -> tuple[list[MatchInfo], int]:
        with self._database:
            self._database.execute("BEGIN")  # one snapshot, though the writer commits meanwhile
            new = [
                row for row in reversed(self.uncommitted.values()) if row.listed and not self._id(row.match)
            ]
            total = len(new) + self._database.execute("SELECT listed FROM totals").fetchone()[0]
            new_ids, below_id = [row.match for row in new], MAX_ID
            if before in new_ids:
                new = new[new_ids.index(before) + 1 :]
            elif before is not None:
                new, below_id = [], self._id(before)
            query = "SELECT info FROM finished WHERE listed AND id < ? ORDER BY id DESC LIMIT ?"
            stored = [_decode_info(info) for (info,) in self._database.execute(query, (below_id, limit))]
        return ([row.info for row in new] + stored)[:limit], total

    def ladder(self) -> list[LadderRow]:
        return [
            LadderRow(*row) for row in self._database.execute("SELECT scenario, name, record FROM ladder")
        ]

    def has_match_older_than(self, unix_time: float) -> bool:
        query = "SELECT 1 FROM finished WHERE ended < ? LIMIT 1"
        return bool(self._database.execute(query, (unix_time,)).fetchall())

    def _id(self, match_id: str) -> int:
        """Return a match's row id, or 0 if it is not stored."""
        found = self._database.execute("SELECT id FROM finished WHERE match = ?", (match_id,)).fetchall()
        return int(found[0][0]) if found else 0


def archive_statements(rows: list[Row], unix_time: float) -> Iterator[SqlStatement]:
    """Yield the statements that store the finished matches among `rows`, and their ladder records."""
    finished = [row for row in rows if isinstance(row, FinishMatch)]
    for start in range(0, len(finished), MATCHES_PER_STATEMENT):
        part = finished[start : start + MATCHES_PER_STATEMENT]
        sql = (
            "INSERT INTO finished (match, ended, listed, info, standing, replay) VALUES "
            + ",".join(["(?,?,?,?,?,?)"] * len(part))
            + " ON CONFLICT (match) DO UPDATE SET listed = excluded.listed, info = excluded.info,"
            " standing = excluded.standing, replay = excluded.replay"
        )
        yield SqlStatement(sql, [value for row in part for value in _columns(row, unix_time)])
    for row in finished:
        for record in row.ladder:
            yield SqlStatement("REPLACE INTO ladder VALUES (?,?,?)", list(record))


def expiry_statement(unix_time: float) -> SqlStatement:
    """Return the statement that deletes some of the matches that ended before a time."""
    sql = "DELETE FROM finished WHERE id IN (SELECT id FROM finished WHERE ended < ? LIMIT ?)"
    return SqlStatement(sql, [unix_time, EXPIRED_PER_COMMIT])


def _columns(row: FinishMatch, unix_time: float) -> tuple[object, ...]:
    return row.match, unix_time, row.listed, msgspec.json.encode(row.info).decode(), row.stored, row.replay
