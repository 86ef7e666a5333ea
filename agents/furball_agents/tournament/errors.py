"""The errors that tournaments raise."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from furball import FurballError
from furball.text import printable


class TournamentError(FurballError):
    """A tournament cannot start, continue or be read. The message is made safe to print."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


class EntrantUnavailableError(TournamentError):
    """An entrant that can play here does not build or start on one of a cluster's workers."""


class StillBuildingError(TournamentError):
    """One of a cluster's workers has yet to finish building an entrant."""


@contextmanager
def errors_in_store(path: Path, error_type: type[FurballError]) -> Iterator[None]:
    """Raise a failure to use a SQLite file, or the folder that holds it, as an error that names it."""
    try:
        yield
    except BrokenPipeError:
        raise  # standard output was closed, which is not the store's fault
    except FileExistsError as error:
        raise error_type(f"cannot keep results in {path.parent}: it is not a folder") from error
    except OSError as error:
        raise error_type(f"cannot use {error.filename or path.parent}: {error.strerror or error}") from error
    except (sqlite3.Error, msgspec.DecodeError) as error:
        raise error_type(f"cannot use {path}: {error}") from error
