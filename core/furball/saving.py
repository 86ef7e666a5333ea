"""Writing a user's file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from furball.errors import FurballError
from furball.narration import printable


def check_writable(path: str | Path) -> None:
    """Fail now rather than after the work. It leaves nothing behind."""
    with _draft_of(path):
        pass


def write_whole(path: str | Path, data: bytes) -> None:
    """A file already there stays as it was unless all of `data` reaches the disk."""
    with _draft_of(path) as (draft, target):
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


@contextmanager
def _draft_of(path: str | Path) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(path))
    draft = target.parent / f".furball-{secrets.token_hex(6)}.part"
    try:
        if target.exists() and not target.is_file():
            raise _cannot_write(path, "it is a folder or a device")
        if target.exists() and not os.access(target, os.W_OK):
            raise _cannot_write(path, "it is read-only")
        draft.touch(exist_ok=False)
        yield draft, target
    except OSError as error:
        raise _cannot_write(path, (error.strerror or "").lower()) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _cannot_write(path: str | Path, why: str) -> FurballError:
    return FurballError(printable(f"cannot write {path}: {why}"))
