"""The data folder, which only its owner can read and only one server can use at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from furball_server.settings import ServerError

JOURNAL_FILE = "journal.sqlite"
LOCK_FILE = "lock"
PRIVATE_FOLDER = 0o700
PRIVATE_FILE = 0o600


@contextmanager
def lock_data_folder(folder: Path | None) -> Iterator[Path]:
    """Make the folder if need be, and keep other servers out of it. None gives a temporary folder."""
    with ExitStack() as stack:
        try:
            folder = Path(folder or stack.enter_context(TemporaryDirectory(prefix="furball-")))
            folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
            stack.enter_context(_hold_lock(folder))
            make_private(folder / JOURNAL_FILE)
        except FileExistsError as error:
            raise ServerError(f"cannot keep data in {folder}: it is not a folder") from error
        except (OSError, sqlite3.Error) as error:
            raise ServerError(f"cannot keep data in {folder}: {error_text(error)}") from error
        yield folder


def make_private(path: Path) -> None:
    """Create a file if need be, and let only its owner read it.

    It never opens a file that exists: closing it would release this process's SQLite locks on it.
    """
    with suppress(FileExistsError):
        path.touch(PRIVATE_FILE, exist_ok=False)
    if path.is_file():
        path.chmod(PRIVATE_FILE)


def error_text(error: Exception) -> str:
    return error.strerror.lower() if isinstance(error, OSError) and error.strerror else str(error)


@contextmanager
def _hold_lock(folder: Path) -> Iterator[None]:
    """Lock the folder with SQLite's lock, which works on every system and ends with its process."""
    make_private(folder / LOCK_FILE)
    with closing(sqlite3.connect(folder / LOCK_FILE, timeout=0, isolation_level=None)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            problem = f"another server is using {folder}: stop it, or give this one its own --data"
            raise ServerError(problem) from error
        yield
