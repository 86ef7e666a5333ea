"""Copies a data folder. It is safe while the folder's server runs, and works from a read-only mount."""

import os
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from filelock import FileLock

from furball.sqlite_files import read_sqlite, stored_version
from furball_server.auth.tokens import AccessFile
from furball_server.journal.check import find_damaged_rows
from furball_server.journal.damage import DamagedRow, DamageReport
from furball_server.journal.data_folder import (
    JOURNAL_FILE,
    LOCK_FILE,
    PRIVATE_FOLDER,
    error_text,
    make_private,
)
from furball_server.journal.schema import JOURNAL_FORMAT
from furball_server.settings import ACCESS_FILE, ServerError

DATABASE_SUFFIX = ".sqlite"
SIDE_FILE_ENDINGS = tuple(f"{DATABASE_SUFFIX}-{ending}" for ending in ("wal", "shm", "journal"))
SCRATCH_PREFIX = ".furball-backup-"


class Backup(NamedTuple):
    names: list[str]  # of the files copied
    damaged_rows: list[DamagedRow]  # of the journal and the access tokens; they are copied as they are


def back_up(data: Path, to: Path, access_file: Path | None = None) -> Backup:
    """Copy `data` to the new folder `to`, completely or not at all."""
    try:
        _check_folders(data, to)
        sources = {path.name: path for path in data.iterdir() if _is_copied(path)}
        if access_file and access_file.is_file():
            sources[ACCESS_FILE] = access_file
        to.parent.mkdir(parents=True, exist_ok=True)
        with _scratch_folder(to.parent) as scratch:
            draft = scratch / "draft"
            draft.mkdir(PRIVATE_FOLDER)
            damaged_rows = []
            for name, source in sources.items():
                damaged_rows += _copy(source, draft / name, scratch)
            _sync_folder(draft)
            with suppress(FileNotFoundError):
                to.rmdir()  # Windows cannot rename onto a folder, even an empty one
            draft.rename(to)
            _sync_folder(to.parent)
    except (OSError, sqlite3.OperationalError) as error:
        raise ServerError(f"cannot back up {data} to {to}: {error_text(error)}") from error
    return Backup(sorted(sources), damaged_rows)


def _check_folders(data: Path, to: Path) -> None:
    if not (data / JOURNAL_FILE).is_file():
        raise ServerError(f"there is no {JOURNAL_FILE} in {data}: give the server's folder as --data")
    if to.is_symlink() or (to.exists() and (not to.is_dir() or any(to.iterdir()))):
        raise ServerError(f"{to} exists already: name a new folder")


@contextmanager
def _scratch_folder(parent: Path) -> Iterator[Path]:
    """Make a temporary folder, after deleting those that killed backups have left.

    A backup holds a lock in its folder before it writes there, and the lock ends with its process.
    """
    for old in parent.glob(f"{SCRATCH_PREFIX}*"):
        # A folder that is locked, or is another user's, raises OSError.
        with suppress(OSError):
            if not old.is_symlink() and (old / "draft").is_dir():
                with FileLock(old / LOCK_FILE, timeout=0):
                    shutil.rmtree(old)
    with TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=parent) as scratch, FileLock(Path(scratch, LOCK_FILE)):
        yield Path(scratch)


def _sync_folder(folder: Path) -> None:
    """Write a folder's entries to disk, so that a power cut cannot undo a backup that has been reported."""
    if sys.platform == "win32":  # it cannot open a folder
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _is_copied(path: Path) -> bool:
    return path.is_file() and path.name != LOCK_FILE and not path.name.endswith(SIDE_FILE_ENDINGS)


def _copy(source: Path, target: Path, scratch: Path) -> list[DamagedRow]:
    make_private(target)
    damaged_rows = []
    if target.suffix != DATABASE_SUFFIX:
        shutil.copyfile(source, target)
    else:
        try:
            damaged_rows = _copy_database(source, target, scratch)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError as error:
            raise ServerError(f"{source} is damaged ({error}), so no backup was made") from error
    with target.open("rb+") as file:
        os.fsync(file.fileno())
    return damaged_rows


def _copy_database(source: Path, target: Path, scratch: Path) -> list[DamagedRow]:
    """Copy and check a database. Raise if it is damaged, unless only some of its rows are.

    The copy is one step, which sees one commit and never holds up the writer.
    """
    with read_sqlite(source, scratch=scratch) as original, closing(sqlite3.connect(target)) as new:
        original.backup(new)
    with read_sqlite(target) as copy:
        version = stored_version(copy, source, JOURNAL_FORMAT) if target.name == JOURNAL_FILE else 0
        if version and (damaged_rows := find_damaged_rows(copy, version)):
            return damaged_rows
        (verdict,) = copy.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise sqlite3.DatabaseError(verdict.splitlines()[-1])
    damage = DamageReport()
    if target.name == ACCESS_FILE:
        AccessFile(target).tokens(damage)
    return damage.rows
