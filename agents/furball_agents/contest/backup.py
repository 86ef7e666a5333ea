"""Copies a contest's data folder, while it is served or not."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from furball.sqlite_files import read_sqlite
from furball_agents.contest.builds import BUILDS_FOLDER, flush_files
from furball_agents.contest.database import (
    LOCK_FILE,
    OWNER_ONLY_FOLDER,
    STORE_FILE,
    WAIT_SECONDS,
    as_contest_error,
    snapshot,
)
from furball_agents.contest.model import ContestError

SQLITE_SIDE_FILES = ("-wal", "-shm", "-journal")


def back_up(data: Path, target: Path) -> None:
    """Make `target` a copy of `data`, less its builds. It appears whole or not at all."""
    with snapshot(data), as_contest_error(data):  # the first refuses a folder that is not a contest's
        if target.exists() and not (target.is_dir() and not any(target.iterdir())):
            raise ContestError(f"{target} already exists: give a new folder for the backup")
        if target.resolve().is_relative_to(data.resolve()):
            raise ContestError(f"{target} is inside the contest's own folder: give one outside it")
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".furball-", dir=target.parent) as temporary:
            (copy := Path(temporary, "backup")).mkdir(OWNER_ONLY_FOLDER)
            # The store goes last, so that it has every entrant that the site's own files name.
            for path in sorted(data.iterdir(), key=lambda path: path.name == STORE_FILE):
                if path.name not in (BUILDS_FOLDER, LOCK_FILE) and not path.name.endswith(SQLITE_SIDE_FILES):
                    _copy(path, copy / path.name)
            flush_files(copy)
            copy.replace(target)


def _copy(path: Path, copy: Path) -> None:
    if path.is_dir():
        shutil.copytree(path, copy, symlinks=True)
    elif path.suffix == ".sqlite":
        with read_sqlite(path, WAIT_SECONDS) as source, closing(sqlite3.connect(copy)) as destination:
            source.backup(destination)
        shutil.copymode(path, copy)
    elif path.is_file():
        shutil.copy2(path, copy)
