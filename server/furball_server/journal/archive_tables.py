"""The rows of the matches that are out of memory: the statements that write them, and reading one back."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from isal import igzip, isal_zlib

from furball.debrief import DEBRIEF_FORMAT
from furball.protocol import MatchInfo
from furball_server.journal.damage import check_types
from furball_server.journal.live_match_table import SqlStatement
from furball_server.journal.rows import (
    DropIdleMatch,
    FinishMatch,
    MatchRows,
    Row,
    SaveDebrief,
    SaveIdleMatch,
    SaveOrder,
    SaveReplayEntry,
)

MATCHES_PER_STATEMENT = 32

_INFO_DECODER = msgspec.json.Decoder(MatchInfo)
_TURNS_DECODER = msgspec.msgpack.Decoder(tuple[list[SaveReplayEntry], list[SaveOrder]])


def archive_statements(rows: list[Row], clock: float, unix_time: float) -> Iterator[SqlStatement]:
    """Yield the statements that store the idle and finished matches, ladder records and debriefs."""
    idle = {row.match: row for row in rows if isinstance(row, (SaveIdleMatch, DropIdleMatch))}
    for last in idle.values():
        yield from _idle_statements(last)
    finished = [row for row in rows if isinstance(row, FinishMatch)]
    ended = [row for row in finished if row.replay]
    for start in range(0, len(ended), MATCHES_PER_STATEMENT):
        yield from _finished_statements(ended[start : start + MATCHES_PER_STATEMENT], clock, unix_time)
    for row in finished:
        if not row.replay:
            sql = "REPLACE INTO changes SELECT id, ? FROM finished WHERE match = ?"
            yield SqlStatement(sql, [row.stored, row.match])
        for record in row.ladder:
            yield SqlStatement("REPLACE INTO ladder VALUES (?,?,?)", list(record))
    for debrief in (row for row in rows if isinstance(row, SaveDebrief)):
        sql = "REPLACE INTO debriefs SELECT id, ?, ? FROM finished WHERE match = ?"
        yield SqlStatement(sql, [DEBRIEF_FORMAT, debrief.debrief, debrief.match])


def expiry_statement(row_ids: list[int]) -> SqlStatement:
    """Return the statement that deletes these finished matches."""
    return SqlStatement("DELETE FROM finished WHERE id IN (SELECT value FROM json_each(?))", [_json(row_ids)])


def read_finished(database: sqlite3.Connection, row_id: int, version: int = 2) -> FinishMatch:
    """Read a row of `finished` but for its replay. Raise ValueError or sqlite3.DatabaseError if damaged."""
    changed = "(SELECT standing FROM changes WHERE id = ?1)" if version > 1 else "NULL"
    query = f"SELECT match, listed, coalesce({changed}, standing), info FROM finished WHERE id = ?1"
    match, listed, stored, info = database.execute(query, (row_id,)).fetchone()
    check_types((match, listed, stored), match=str, listed=int, standing=bytes)
    return FinishMatch(match, decode_info(info), bool(listed), stored, b"")


def read_replay(database: sqlite3.Connection, row_id: int) -> bytes:
    """Read a finished match's replay. Raise ValueError or sqlite3.DatabaseError if it is plainly damaged."""
    (replay,) = database.execute("SELECT replay FROM finished WHERE id = ?", (row_id,)).fetchone()
    check_types([replay], replay=bytes)
    return bytes(replay)


def read_debrief(database: sqlite3.Connection, row_id: int) -> bytes | None:
    """Read a finished match's debrief, unless it has none, or one that is damaged or of another format."""
    query = "SELECT CAST(debrief AS BLOB) FROM debriefs WHERE id = ? AND format = ?"
    with suppress(sqlite3.DatabaseError, OSError, EOFError, isal_zlib.error):  # type: ignore[arg-type]
        for (debrief,) in database.execute(query, (row_id, DEBRIEF_FORMAT)).fetchall():
            if igzip.decompress(debrief):  # type: ignore[no-untyped-call]
                return bytes(debrief)
    return None


def read_idle(database: sqlite3.Connection, row_id: int) -> MatchRows:
    """Read a row of `idle`. Raise ValueError or sqlite3.DatabaseError if it is damaged."""
    query = "SELECT match, wake_at, standing, turns FROM idle WHERE id = ?"
    match, _, stored, turns = columns = database.execute(query, (row_id,)).fetchone()
    check_types(columns, match=str, wake_at=float, standing=bytes, turns=bytes)
    try:
        unpacked = igzip.decompress(turns)  # type: ignore[no-untyped-call]
    except (OSError, EOFError, isal_zlib.error) as error:  # type: ignore[misc]
        raise ValueError(f"its `turns` does not unpack: {error}") from error
    return MatchRows(match, stored, *_TURNS_DECODER.decode(unpacked))


def decode_info(info: str) -> MatchInfo:
    check_types([info], info=str)
    return _INFO_DECODER.decode(info)


def _idle_statements(row: SaveIdleMatch | DropIdleMatch) -> Iterator[SqlStatement]:
    yield SqlStatement("DELETE FROM idle WHERE match = ?", [row.match])
    if isinstance(row, SaveIdleMatch):
        turns = igzip.compress(msgspec.msgpack.encode((row.entries, row.orders)), mtime=0)
        sql = "INSERT INTO idle (match, wake_at, standing, turns) VALUES (?,?,?,?)"
        yield SqlStatement(sql, [row.match, row.wake_at, row.stored, turns])
        yield from _players_statements([row])


def _finished_statements(rows: list[FinishMatch], clock: float, unix_time: float) -> Iterator[SqlStatement]:
    columns = [(row.match, unix_time, row.listed, _json(row.info), row.stored, row.replay) for row in rows]
    yield SqlStatement(
        "INSERT INTO finished (match, ended, listed, info, standing, replay) VALUES "
        + ",".join(["(?,?,?,?,?,?)"] * len(rows))
        + " ON CONFLICT (match) DO UPDATE SET listed = excluded.listed, info = excluded.info,"
        " standing = excluded.standing, replay = excluded.replay",
        [value for line in columns for value in line],
    )
    yield SqlStatement(
        "INSERT OR IGNORE INTO endings SELECT id, ? FROM finished"
        " WHERE match IN (SELECT value FROM json_each(?))",
        [clock, _json([row.match for row in rows])],
    )
    yield from _players_statements(rows)


def _players_statements(rows: list[FinishMatch] | list[SaveIdleMatch]) -> Iterator[SqlStatement]:
    lines = [
        (row.match, isinstance(row, FinishMatch), player, _json(info))
        for row in rows
        for player, info in row.players
    ]
    if lines:
        yield SqlStatement(
            "INSERT INTO players (match, finished, player, info) VALUES "
            + ",".join(["(?,?,?,?)"] * len(lines))
            + " ON CONFLICT (match, finished, player) DO UPDATE SET info = excluded.info",
            [value for line in lines for value in line],
        )


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
