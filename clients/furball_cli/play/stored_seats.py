"""Seat tokens stored on disk, so that running `furball play` again gets the seat back."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from platformdirs import user_state_path

from furball import FurballError
from furball.files import write_atomically
from furball.protocol import Created
from furball.text import printable

STORED_SEAT_FORMAT = 1
FOLDER_MODE = 0o700
FILE_MODE = 0o600
NAME_DIGITS = 24


class StoredSeat(msgspec.Struct, frozen=True, kw_only=True):
    """The file that holds one command's seats in one match."""

    format: int
    server: str
    match: str
    flier: str  # the player's name and pilot; the key is part of the stored format
    setup: str  # a digest of the options that found or made the match
    tokens: dict[str, str]  # by seat
    created: Created | None = None  # only for a match whose server did not know its creator as a player


def state_folder() -> Path:
    return Path(os.environ.get("FURBALL_STATE_DIR") or user_state_path("furball"))


def seats_folder() -> Path:
    return state_folder() / "seats"


def write_private(path: Path, stored: msgspec.Struct) -> None:
    """Write a JSON file that only its owner can read. Its folder must already keep others out."""
    write_atomically(path, msgspec.json.encode(stored) + b"\n")
    path.chmod(FILE_MODE)


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:NAME_DIGITS]


class SeatStore:
    """One command's stored seat. It locks the file, so that a second command cannot take a seat in use."""

    def __init__(self) -> None:
        self._folder = seats_folder()
        self._locked: tuple[Path, FileLock] | None = None

    def claim(self, matches: Callable[[StoredSeat], bool]) -> StoredSeat | None:
        """Lock and return the first stored seat that matches and is not in use."""
        for path in sorted(self._folder.glob("*.json")):
            if (stored := _read(path)) and matches(stored):
                with suppress(Timeout, OSError):
                    self._lock(path)
                    return stored
        return None

    def save(self, stored: StoredSeat) -> None:
        """Write the locked file, or a new one."""
        try:
            self._folder.mkdir(mode=FOLDER_MODE, parents=True, exist_ok=True)
            new_path = self._folder / f"{digest(stored.tokens)}.json"
            path = self._locked[0] if self._locked else self._lock(new_path)
            write_private(path, stored)
        except OSError as error:
            raise FurballError(printable(f"cannot write in {self._folder}: {error.strerror}")) from error

    def forget(self) -> None:
        """Delete the locked file."""
        if self._locked:
            path, lock = self._locked
            self._locked = None
            with suppress(OSError):
                path.unlink(missing_ok=True)
                lock.release()
                Path(lock.lock_file).unlink(missing_ok=True)

    def release(self) -> bool:
        """Unlock the file, and return whether there is one."""
        if self._locked:
            self._locked[1].release()
        return self._locked is not None

    def _lock(self, path: Path) -> Path:
        lock = FileLock(path.with_suffix(".lock"), blocking=False)
        lock.acquire()
        self._locked = path, lock
        return path


def _read(path: Path) -> StoredSeat | None:
    """Read a stored seat. Return None for a file that is damaged or of a later format."""
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=StoredSeat)
    except (OSError, ValueError, msgspec.DecodeError):
        return None
    return stored if stored.format == STORED_SEAT_FORMAT and stored.tokens else None
