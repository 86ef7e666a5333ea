"""The journal's file: its schema, opening it, and committing to it."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from furball.files import SqliteFormat, open_sqlite
from furball_server.journal.archive import MatchArchive, archive_statements, expiry_statement
from furball_server.journal.data_folder import JOURNAL_FILE, lock_data_folder
from furball_server.journal.live_match_table import LiveMatchTable, SqlStatement
from furball_server.journal.rows import Row
from furball_server.settings import ServerError

PAGE_BYTES = 16 * 1024  # a duel's turn is just over half of SQLite's usual page, and would take a whole one
CHECKPOINT_BYTES = 8 * 1024 * 1024
WAL_KEPT_BYTES = 16 * 1024 * 1024  # it grows past this only while a backup reads

JOURNAL_FORMAT = SqliteFormat(
    description="a Furball journal",
    application_id=int.from_bytes(b"FURJ"),
    version=1,
    schema=[
        # `log` has no index, so a commit writes only the pages at its end, however many matches it serves.
        """CREATE TABLE log (
    id INTEGER PRIMARY KEY, kind TEXT NOT NULL, match TEXT NOT NULL, turn INTEGER NOT NULL,
    seat TEXT NOT NULL, data BLOB NOT NULL, at REAL NOT NULL
)""",
        """CREATE TABLE finished (
    id INTEGER PRIMARY KEY, match TEXT NOT NULL UNIQUE, ended REAL NOT NULL, listed INTEGER NOT NULL,
    info TEXT NOT NULL, standing BLOB NOT NULL, replay BLOB NOT NULL
)""",
        "CREATE INDEX finished_listed ON finished (id) WHERE listed",
        "CREATE INDEX finished_ended ON finished (ended)",
        """CREATE TABLE ladder (
    scenario TEXT NOT NULL, name TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (scenario, name)
)""",
        "CREATE TABLE totals (listed INTEGER NOT NULL)",
        "INSERT INTO totals VALUES (0)",
        """CREATE TRIGGER count_insert AFTER INSERT ON finished
    BEGIN UPDATE totals SET listed = listed + new.listed; END""",
        """CREATE TRIGGER count_update AFTER UPDATE ON finished
    BEGIN UPDATE totals SET listed = listed + new.listed - old.listed; END""",
        """CREATE TRIGGER count_delete AFTER DELETE ON finished
    BEGIN UPDATE totals SET listed = listed - old.listed; END""",
    ],
    error_type=ServerError,
    advice="move it away, or give another --data",
    pragmas=[
        f"page_size = {PAGE_BYTES}",  # it applies only to a new file
        "journal_mode = WAL",
        "synchronous = FULL",
        "fullfsync = ON",  # macOS's plain fsync leaves data in the drive's cache
        "secure_delete = OFF",
        f"journal_size_limit = {WAL_KEPT_BYTES}",
        f"wal_autocheckpoint = {CHECKPOINT_BYTES // PAGE_BYTES}",
    ],
)


class Journal:
    """An open journal. Its commits block, so a server makes them through a `JournalWriter`."""

    def __init__(self, folder: Path, writing: sqlite3.Connection, reading: sqlite3.Connection) -> None:
        self.folder = folder
        self.database = writing
        self.stuck = False  # a commit has not returned, and closing would wait for it
        self.archive = MatchArchive(reading)
        self.live_match_table = LiveMatchTable()
        self.live_matches, self.clock = self.live_match_table.load(writing)  # as they were found

    def statements(
        self, rows: list[Row], clock: float, compact: bool = False, expire_before: float | None = None
    ) -> list[SqlStatement]:
        """Return the statements of one commit.

        Each list must be committed, in order, however many tries it takes.
        """
        expiry = [] if expire_before is None else [expiry_statement(expire_before)]
        return [
            *expiry,
            *self.live_match_table.append(rows, clock, compact),
            *archive_statements(rows, time.time()),
        ]

    def commit(self, statements: list[SqlStatement]) -> None:
        """Run the statements as one transaction.

        It is on the disk on return, and undone on `sqlite3.Error`.
        """
        with self.database:
            if len(statements) > 1:
                self.database.execute("BEGIN IMMEDIATE")
            for statement in statements:
                self.database.execute(*statement)


@contextmanager
def open_journal(folder: Path | None) -> Iterator[Journal]:
    """Lock a data folder and open its journal, which is created if need be. None gives a temporary folder."""
    with lock_data_folder(folder) as folder, ExitStack() as stack:
        path = folder / JOURNAL_FILE
        try:
            writing = stack.enter_context(closing(open_sqlite(path, JOURNAL_FORMAT, create=True)))
            reading = stack.enter_context(closing(open_sqlite(path, JOURNAL_FORMAT)))
            journal = Journal(folder, writing, reading)
            journal.archive.listing(None, 1)  # a damaged table is better found now than by a player
            journal.archive.ladder()
        except sqlite3.OperationalError as error:
            raise ServerError(f"cannot open {path}: {error}") from error
        except (sqlite3.DatabaseError, ValueError) as error:
            raise ServerError(f"{path} is damaged ({error}): restore a backup, or move it away") from error
        try:
            yield journal
        finally:
            if journal.stuck:
                stack.pop_all()
