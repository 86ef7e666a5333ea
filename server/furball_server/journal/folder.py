"""The data folder: private, and used by one server at a time."""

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
def claimed(folder: Path | None) -> Iterator[Path]:
    """The folder, made if need be, for this server alone. None gives a temporary one."""
    with ExitStack() as stack:
        try:
            folder = Path(folder or stack.enter_context(TemporaryDirectory(prefix="furball-")))
            folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
            stack.enter_context(_locked(folder))
            make_private(folder / JOURNAL_FILE)
        except FileExistsError as error:
            raise ServerError(f"cannot keep data in {folder}: it is not a folder") from error
        except (OSError, sqlite3.Error) as error:
            raise ServerError(f"cannot keep data in {folder}: {cause(error)}") from error
        yield folder


def make_private(path: Path) -> None:
    """Never opens a file that exists: closing it would release this process's SQLite locks on it."""
    with suppress(FileExistsError):
        path.touch(PRIVATE_FILE, exist_ok=False)
    if path.is_file():
        path.chmod(PRIVATE_FILE)


def cause(error: Exception) -> str:
    return error.strerror.lower() if isinstance(error, OSError) and error.strerror else str(error)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """SQLite's lock works on every system, and dies with its process."""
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
