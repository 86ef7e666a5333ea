"""Seat tokens kept on disk, so that running `furball play` again gets the seat back."""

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

KEPT_FORMAT = 1
FOLDER_MODE = 0o700
FILE_MODE = 0o600
NAME_DIGITS = 24


class Kept(msgspec.Struct, frozen=True, kw_only=True):
    """One command's seats in one match."""

    format: int
    server: str
    match: str
    flier: str  # the name and the pilot
    setup: str  # a digest of the options that found or made the match
    tokens: dict[str, str]  # by seat
    created: Created | None = None


def seats_folder() -> Path:
    return Path(os.environ.get("FURBALL_STATE_DIR") or user_state_path("furball")) / "seats"


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:NAME_DIGITS]


class Keeper:
    """Holds one file, locked, so that a command that is still running never has its seat taken by a twin."""

    def __init__(self) -> None:
        self._folder = seats_folder()
        self._held: tuple[Path, FileLock] | None = None

    def claim(self, fits: Callable[[Kept], bool]) -> Kept | None:
        for path in sorted(self._folder.glob("*.json")):
            if (kept := _read(path)) and fits(kept):
                with suppress(Timeout, OSError):
                    self._hold(path)
                    return kept
        return None

    def keep(self, kept: Kept) -> None:
        try:
            self._folder.mkdir(mode=FOLDER_MODE, parents=True, exist_ok=True)
            path = self._held[0] if self._held else self._hold(self._folder / f"{digest(kept.tokens)}.json")
            write_atomically(path, msgspec.json.encode(kept) + b"\n")
            path.chmod(FILE_MODE)
        except OSError as error:
            raise FurballError(printable(f"cannot write in {self._folder}: {error.strerror}")) from error

    def forget(self) -> None:
        if self._held:
            path, lock = self._held
            self._held = None
            with suppress(OSError):
                path.unlink(missing_ok=True)
                lock.release()
                Path(lock.lock_file).unlink(missing_ok=True)

    def release(self) -> bool:
        """Whether a seat stays kept."""
        if self._held:
            self._held[1].release()
        return self._held is not None

    def _hold(self, path: Path) -> Path:
        lock = FileLock(path.with_suffix(".lock"), blocking=False)
        lock.acquire()
        self._held = path, lock
        return path


def _read(path: Path) -> Kept | None:
    """A file that is damaged, or of a later format, is left alone."""
    try:
        kept = msgspec.json.decode(path.read_bytes(), type=Kept)
    except (OSError, ValueError, msgspec.DecodeError):
        return None
    return kept if kept.format == KEPT_FORMAT and kept.tokens else None
