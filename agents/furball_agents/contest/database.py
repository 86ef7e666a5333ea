"""The format of a contest's SQLite file, and the way to it for readers and writers."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from furball.sqlite_files import SqliteFormat, open_sqlite, read_sqlite, stored_version
from furball_agents.contest.model import ContestError, VersionState
from furball_agents.tournament.errors import errors_in_store

STORE_FILE = "contest.sqlite"
LOCK_FILE = ".lock"  # held by the process that runs the games
OWNER_ONLY_FOLDER, OWNER_ONLY_FILE = 0o700, 0o600
WAIT_SECONDS = 30.0  # for another process's transaction
# In the order of the fields of GamePairCounts.
PAIR_COLUMNS = ("two_wins", "win_and_draw", "win_and_loss", "two_draws", "draw_and_loss", "two_losses")
IS_PENDING = f"state IN ('{VersionState.WAITING}', '{VersionState.ON_TRIAL}')"
IS_PLAYING = f"state = '{VersionState.PLAYING}'"
SEASON = 0  # in place of a final's number

# Times are seconds since 1970. Half points are the first side's, or those of the row's own entrant.
SCHEMA = """
CREATE TABLE contest (
    only INTEGER PRIMARY KEY,
    rules_version INTEGER NOT NULL,
    scenarios BLOB NOT NULL,  -- JSON
    file_deadline REAL,  -- as the tournament file last gave it
    deadline REAL,
    final INTEGER NOT NULL DEFAULT 0,  -- the number of finals begun
    final_pairs INTEGER,  -- for each pairing and scenario, or null if no final stands
    final_ranks BLOB  -- JSON, once published
);
CREATE TABLE entrants (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    email TEXT NOT NULL DEFAULT '',
    built_in INTEGER NOT NULL,
    disqualified INTEGER NOT NULL DEFAULT 0,
    log_bytes INTEGER NOT NULL DEFAULT 0,
    UNIQUE (name, built_in)
);
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    entrant INTEGER NOT NULL,
    number INTEGER NOT NULL,
    uploaded REAL NOT NULL,
    digest TEXT NOT NULL,  -- the zip file's SHA-256
    state TEXT NOT NULL,
    rating REAL, low REAL, high REAL,
    wins INTEGER NOT NULL DEFAULT 0, draws INTEGER NOT NULL DEFAULT 0, losses INTEGER NOT NULL DEFAULT 0,
    UNIQUE (entrant, number)
);
CREATE INDEX versions_by_state ON versions (state);
CREATE TABLE zips (version INTEGER PRIMARY KEY, zip BLOB NOT NULL);
CREATE TABLE trial_logs (version INTEGER PRIMARY KEY, log TEXT NOT NULL);
CREATE TABLE rating_history (
    version INTEGER, step INTEGER, time REAL NOT NULL, rating REAL NOT NULL, low REAL, high REAL,
    PRIMARY KEY (version, step)
) WITHOUT ROWID;
CREATE TABLE games (
    id INTEGER PRIMARY KEY,
    played REAL NOT NULL,
    final INTEGER NOT NULL,
    scenario INTEGER NOT NULL,
    first INTEGER NOT NULL, second INTEGER NOT NULL,  -- versions, by side
    half_points INTEGER NOT NULL,
    reason INTEGER NOT NULL,  -- an index into END_REASONS
    turns INTEGER NOT NULL,
    first_faults INTEGER NOT NULL, second_faults INTEGER NOT NULL,
    secret BLOB NOT NULL,
    forfeited BLOB NOT NULL,  -- a JSON list of teams
    orders BLOB NOT NULL  -- as OrdersAndFaults packs them
);
CREATE TABLE sides (
    entrant INTEGER, game INTEGER,
    version INTEGER NOT NULL,
    rival INTEGER NOT NULL,  -- an entrant
    half_points INTEGER NOT NULL,
    faults INTEGER NOT NULL,
    had_log INTEGER NOT NULL,
    PRIMARY KEY (entrant, game)
) WITHOUT ROWID;
CREATE TABLE game_logs (
    entrant INTEGER, game INTEGER,
    log BLOB NOT NULL,  -- a FaultLog in JSON, compressed with zlib
    PRIMARY KEY (entrant, game)
);
CREATE TABLE pairings (
    final INTEGER,
    first INTEGER, second INTEGER,  -- versions, the lower first
    scenario INTEGER,
    two_wins INTEGER NOT NULL, win_and_draw INTEGER NOT NULL, win_and_loss INTEGER NOT NULL,
    two_draws INTEGER NOT NULL, draw_and_loss INTEGER NOT NULL, two_losses INTEGER NOT NULL,
    seconds REAL NOT NULL,
    PRIMARY KEY (final, first, second, scenario)
) WITHOUT ROWID;
CREATE INDEX pairings_by_second ON pairings (final, second)
"""
STORE_FORMAT = SqliteFormat(
    description="a contest's store",
    application_id=int.from_bytes(b"FurC"),
    version=1,
    schema=SCHEMA.split(";\n"),
    error_type=ContestError,
    pragmas=("journal_mode = WAL", "synchronous = FULL", f"journal_size_limit = {64 * 2**20}"),
)


class Database:
    """A contest's file, opened for writing. Any number of threads and processes may write to it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        with as_contest_error(folder):
            folder.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
            if not (path := folder / STORE_FILE).exists():
                path.touch(OWNER_ONLY_FILE)
            self._connection = open_sqlite(path, STORE_FORMAT, WAIT_SECONDS)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Everything that the block writes is on the disk when it ends, or none of it is."""
        with self._lock, as_contest_error(self.folder), self._connection as connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def close(self) -> None:
        with self._lock:
            self._connection.close()


@contextmanager
def snapshot(folder: Path) -> Iterator[sqlite3.Connection]:
    """Read a contest's file as of its last commit. No writer waits for this, nor this for a writer."""
    if not (path := folder / STORE_FILE).is_file():
        raise ContestError(f"{folder} is not a contest's folder: it has no {STORE_FILE}")
    with as_contest_error(folder), read_sqlite(path, WAIT_SECONDS) as connection:
        if not stored_version(connection, path, STORE_FORMAT):
            raise ContestError(f"the contest in {folder} has not begun")
        yield connection


def as_contest_error(folder: Path) -> AbstractContextManager[None]:
    return errors_in_store(folder / STORE_FILE, ContestError)
