"""Opening a versioned SQLite database: to write to it, or to read it wherever it lies."""

import os
import shutil
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import quote

from furball.errors import FurballError

CONTENT_ENDINGS = ("", "-wal", "-journal")  # the files that together hold a database's last commit
COPY_TRIES = 3
# SQLite's errors when it must write before it can read: to index a WAL, or to undo a killed writer's work.
NEEDS_TO_WRITE = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)
PRIMARY_CODE_MASK = 0xFF


class SqliteFormat(NamedTuple):
    """One kind of SQLite file that Furball stores."""

    description: str  # for messages, such as "a Furball journal"
    application_id: int
    version: int
    schema: Sequence[str]  # the statements that create version 1
    error_type: type[FurballError]
    pragmas: Sequence[str] = ()  # set each time that it is opened for writing
    advice: str = "move it away"  # for a file of another kind
    migrations: Mapping[int, Sequence[str]] = {}  # by the version that they make from the one before


def open_sqlite(path: Path, file_format: SqliteFormat, timeout: float = 5.0) -> sqlite3.Connection:
    """Open a database for writing, in autocommit mode. It is created or migrated if need be, in one commit.

    A file of another kind or a newer version raises the format's error, and is left as it is.
    """
    database = _connect(path, "rwc", timeout)
    with ExitStack() as on_failure:
        on_failure.callback(database.close)
        version = stored_version(database, path, file_format)
        for pragma in file_format.pragmas:
            database.execute(f"PRAGMA {pragma}")
        if version < file_format.version:
            with database:
                database.execute("BEGIN IMMEDIATE")
                # Another process may have done it while this one waited for the lock.
                _migrate(database, stored_version(database, path, file_format), file_format)
        on_failure.pop_all()
    return database


@contextmanager
def read_sqlite(
    path: Path, timeout: float = 5.0, scratch: Path | None = None
) -> Iterator[sqlite3.Connection]:
    """Open a database as of its last commit, whatever is committed later.

    Where SQLite cannot read it in place, as on a read-only mount, a copy is made in the folder `scratch`.
    """
    with ExitStack() as stack:
        try:
            database = stack.enter_context(_snapshot(path, timeout))
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & PRIMARY_CODE_MASK not in NEEDS_TO_WRITE:
                raise
            copy = Path(stack.enter_context(TemporaryDirectory(prefix="furball-", dir=scratch)), path.name)
            _copy_at_rest(path.resolve(strict=True), copy)
            database = stack.enter_context(_snapshot(copy, timeout))
        yield database


def stored_version(database: sqlite3.Connection, path: Path, file_format: SqliteFormat) -> int:
    """Return a database's version, or raise if this Furball cannot read it.

    An empty one has version 0. It is what a writer leaves if it is killed before its first commit.
    """
    application_id, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not tables:
        return 0
    if application_id != file_format.application_id or version < 1:
        raise file_format.error_type(f"{path} is not {file_format.description}: {file_format.advice}")
    if version > file_format.version:
        cause = f"has format {version}, newer than this Furball reads ({file_format.version})"
        raise file_format.error_type(f"{path} {cause}: upgrade Furball")
    return int(version)


def _connect(path: Path, mode: str, timeout: float) -> sqlite3.Connection:
    # Not `as_uri`, which for a Windows share names a host. SQLite refuses that.
    uri = f"file:{quote(os.fsencode(path.absolute()), safe='')}?mode={mode}"
    database = sqlite3.connect(uri, timeout=timeout, uri=True, isolation_level=None, check_same_thread=False)
    database.text_factory = _text_or_bytes
    return database


def _text_or_bytes(stored: bytes) -> str | bytes:
    """Return damaged text as bytes, so that it spoils its own row and not the whole query."""
    try:
        return stored.decode()
    except UnicodeDecodeError:
        return stored


def _migrate(database: sqlite3.Connection, version: int, file_format: SqliteFormat) -> None:
    for next_version in range(version + 1, file_format.version + 1):
        for statement in file_format.migrations[next_version] if next_version > 1 else file_format.schema:
            database.execute(statement)
    database.execute(f"PRAGMA application_id = {file_format.application_id}")
    database.execute(f"PRAGMA user_version = {file_format.version}")


@contextmanager
def _snapshot(path: Path, timeout: float) -> Iterator[sqlite3.Connection]:
    # Not "ro", with which SQLite could not undo the half-made commit of a writer that was killed.
    with closing(_connect(path, "rw", timeout)) as database:
        database.execute("BEGIN")
        database.execute("SELECT count(*) FROM sqlite_master").fetchone()
        yield database


def _copy_at_rest(path: Path, copy: Path) -> None:
    """Copy a database and its side files. Start again if a writer elsewhere changes any of them meanwhile."""
    for _ in range(COPY_TRIES):
        before = _file_states(path)
        for ending in CONTENT_ENDINGS:
            Path(f"{copy}{ending}").unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{path}{ending}", f"{copy}{ending}")
        if _file_states(path) == before:
            return
    raise sqlite3.OperationalError("it keeps changing, and this mount does not let it be locked")


def _file_states(path: Path) -> dict[str, tuple[int, int]]:
    states = {}
    for ending in CONTENT_ENDINGS:
        with suppress(FileNotFoundError):
            status = Path(f"{path}{ending}").stat()
            states[ending] = status.st_size, status.st_mtime_ns
    return states
