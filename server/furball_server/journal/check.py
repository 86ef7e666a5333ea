"""Reads every row of a journal, of any version, to find those that are damaged."""

import io
import sqlite3

import msgspec
from isal import igzip, isal_zlib

from furball import FurballError, Order
from furball.replay.entries import HeaderEntry, TurnEntry
from furball.replay.file_format import CHUNK_BYTES, GZIP_MAGIC
from furball_server.journal.archive_tables import decode_info, read_finished, read_idle, read_replay
from furball_server.journal.damage import DamagedRow, DamageReport
from furball_server.journal.ladder_table import damaged_ladder_rows, report_ladder_rows_set_aside
from furball_server.journal.live_match_table import LiveMatchTable
from furball_server.journal.rows import FinishMatch, MatchRows
from furball_server.match.stored import decode_match


def find_damaged_rows(database: sqlite3.Connection, version: int) -> list[DamagedRow]:
    damage, log = DamageReport(), LiveMatchTable()
    log.load(database, damage)
    for match in log.live_ids:
        with damage.checking("log", match):
            _check_live(log.read_match(database, match, damage))
    for row_id, match in database.execute("SELECT id, match FROM finished").fetchall():
        with damage.checking("finished", match):
            _check_finished(read_finished(database, row_id, version), read_replay(database, row_id))
    damaged_ladder_rows(database, damage)
    if version > 1:
        report_ladder_rows_set_aside(database, damage)
        for row_id, match in database.execute("SELECT id, match FROM idle").fetchall():
            with damage.checking("idle", match):
                _check_live(read_idle(database, row_id))
        for match, info in database.execute("SELECT match, info FROM players"):
            with damage.checking("players", match):
                decode_info(info)
    return damage.rows


def _check_live(rows: MatchRows) -> None:
    try:
        decode_match(rows.stored)
        for turn, row in enumerate(rows.entries):
            if row.turn != turn:
                raise ValueError(f"turn {turn} is missing")
            msgspec.json.decode(row.entry, type=TurnEntry if turn else HeaderEntry)
        for order in rows.orders:
            Order.from_data(msgspec.msgpack.decode(order.order))
    except FurballError as error:
        raise ValueError(error) from error


def _check_finished(row: FinishMatch, replay: bytes) -> None:
    if not replay.startswith(GZIP_MAGIC):
        raise ValueError("its replay is not gzip")
    try:
        decode_match(row.stored)
        lines = igzip.IGzipFile(fileobj=io.BytesIO(replay))  # type: ignore[no-untyped-call]
        while lines.read(CHUNK_BYTES):  # gzip checks its own checksums
            pass
    except (FurballError, OSError, EOFError, isal_zlib.error) as error:  # type: ignore[misc]
        raise ValueError(error) from error
