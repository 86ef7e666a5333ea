"""Copies a data folder. It is safe while the folder's server runs."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from furball.files import open_sqlite
from furball_server.journal.data_folder import (
    JOURNAL_FILE,
    LOCK_FILE,
    PRIVATE_FOLDER,
    error_text,
    make_private,
)
from furball_server.journal.store import JOURNAL_FORMAT
from furball_server.settings import ACCESS_FILE, ServerError

DATABASE_SUFFIX = ".sqlite"
SIDE_FILE_ENDINGS = tuple(f"{DATABASE_SUFFIX}-{ending}" for ending in ("wal", "shm", "journal"))


def back_up(data: Path, to: Path, access_file: Path | None = None) -> list[str]:
    """Copy `data` to the new folder `to`, completely or not at all. Return the names of the files copied."""
    try:
        _check_folders(data, to)
        sources = {path.name: path for path in data.iterdir() if _is_copied(path)}
        if access_file and access_file.is_file():
            sources[ACCESS_FILE] = access_file
        to.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".furball-backup-", dir=to.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir(PRIVATE_FOLDER)
            for name, source in sources.items():
                _copy(source, draft / name)
            draft.rename(to)
    except (OSError, sqlite3.OperationalError) as error:
        raise ServerError(f"cannot back up {data} to {to}: {error_text(error)}") from error
    return sorted(sources)


def _check_folders(data: Path, to: Path) -> None:
    if not (data / JOURNAL_FILE).is_file():
        raise ServerError(f"there is no {JOURNAL_FILE} in {data}: give the server's folder as --data")
    if to.is_symlink() or (to.exists() and (not to.is_dir() or any(to.iterdir()))):
        raise ServerError(f"{to} exists already: name a new folder")


def _is_copied(path: Path) -> bool:
    return path.is_file() and path.name != LOCK_FILE and not path.name.endswith(SIDE_FILE_ENDINGS)


def _copy(source: Path, target: Path) -> None:
    make_private(target)
    if target.suffix != DATABASE_SUFFIX:
        shutil.copyfile(source, target)
    else:
        try:
            _copy_database(source, target)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError as error:
            raise ServerError(f"{source} is damaged ({error}), so no backup was made") from error
    with target.open("rb+") as file:
        os.fsync(file.fileno())


def _copy_database(source: Path, target: Path) -> None:
    """Copy and check a database.

    The copy is one step, which sees one commit and never holds up the writer.
    """
    if target.name == JOURNAL_FILE:
        original = open_sqlite(source, JOURNAL_FORMAT._replace(pragmas=()))
    else:
        original = sqlite3.connect(source)
    with closing(original), closing(sqlite3.connect(target)) as copy:
        original.backup(copy)
        (verdict,) = copy.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise sqlite3.DatabaseError(verdict.splitlines()[-1])
