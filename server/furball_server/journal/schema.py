"""The journal's tables, and opening it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from furball_server.settings import ServerError

JOURNAL_VERSION = 1
APPLICATION_ID = int.from_bytes(b"FURJ")
PAGE_BYTES = 16 * 1024  # a duel's turn is just over half of SQLite's usual page, and would take a whole one
CHECKPOINT_BYTES = 8 * 1024 * 1024
WAL_KEPT_BYTES = 16 * 1024 * 1024  # it grows past this only while a backup reads

# `log` has no index, so a commit writes only the pages at its end, however many matches it serves.
SCHEMA = f"""
BEGIN;
CREATE TABLE log (
    id INTEGER PRIMARY KEY, kind TEXT NOT NULL, match TEXT NOT NULL, turn INTEGER NOT NULL,
    seat TEXT NOT NULL, data BLOB NOT NULL, at REAL NOT NULL
);
CREATE TABLE finished (
    id INTEGER PRIMARY KEY, match TEXT NOT NULL UNIQUE, ended REAL NOT NULL, listed INTEGER NOT NULL,
    info TEXT NOT NULL, standing BLOB NOT NULL, replay BLOB NOT NULL
);
CREATE INDEX finished_listed ON finished (id) WHERE listed;
CREATE INDEX finished_ended ON finished (ended);
CREATE TABLE ladder (
    scenario TEXT NOT NULL, name TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (scenario, name)
);
CREATE TABLE totals (listed INTEGER NOT NULL);
INSERT INTO totals VALUES (0);
CREATE TRIGGER count_insert AFTER INSERT ON finished
    BEGIN UPDATE totals SET listed = listed + new.listed; END;
CREATE TRIGGER count_update AFTER UPDATE ON finished
    BEGIN UPDATE totals SET listed = listed + new.listed - old.listed; END;
CREATE TRIGGER count_delete AFTER DELETE ON finished
    BEGIN UPDATE totals SET listed = listed - old.listed; END;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {JOURNAL_VERSION};
COMMIT;
"""


def connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, isolation_level=None, check_same_thread=False, cached_statements=256)


def prepare(database: sqlite3.Connection, path: Path) -> None:
    """Make an empty file a journal. Any other must be one already, and is left as it is if not."""
    empty = not database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
    if not empty:
        check_version(database, path)
    database.execute(f"PRAGMA page_size = {PAGE_BYTES}")  # it binds only a new file
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA synchronous = FULL")
    database.execute("PRAGMA fullfsync = ON")  # macOS's plain fsync leaves data in the drive's cache
    database.execute("PRAGMA secure_delete = OFF")
    database.execute(f"PRAGMA journal_size_limit = {WAL_KEPT_BYTES}")
    page_bytes = database.execute("PRAGMA page_size").fetchone()[0]
    database.execute(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_BYTES // page_bytes}")
    if empty:
        database.executescript(SCHEMA)


def check_version(database: sqlite3.Connection, path: Path) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise ServerError(f"{path} is not a Furball journal: move it away, or give another --data")
    version = database.execute("PRAGMA user_version").fetchone()[0]
    if version > JOURNAL_VERSION:
        problem = f"{path} is a version {version} journal, and this Furball reads up to {JOURNAL_VERSION}"
        raise ServerError(f"{problem}: upgrade Furball")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise ServerError(f"cannot open {path}: {error}") from error
    except (sqlite3.DatabaseError, ValueError) as error:
        raise ServerError(f"{path} is damaged ({error}): restore a backup, or move it away") from error
