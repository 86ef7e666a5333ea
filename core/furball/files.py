"""Users' files: writing one atomically, and reading TOML."""

import os
import re
import secrets
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from furball.errors import FurballError
from furball.text import printable
from furball.toml_lines import line_of_long_key

MAX_KEY_DOTS = 8  # tomllib's time and memory grow with the square of a dotted key's length


def check_writable(path: str | Path) -> None:
    """Raise now if `write_atomically` could not write to the path later. It leaves nothing behind."""
    with _temporary_beside(path):
        pass


def write_atomically(path: str | Path, data: bytes) -> None:
    """Write a file. One that is already there stays as it was unless all of `data` reaches the disk."""
    with _temporary_beside(path) as (temporary, target):
        with temporary.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)


@contextmanager
def _temporary_beside(path: str | Path) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(path))
    temporary = target.parent / f".furball-{secrets.token_hex(6)}.part"
    try:
        if target.exists() and not target.is_file():
            raise _cannot_write(path, "it is a folder or a device")
        if target.exists() and not os.access(target, os.W_OK):
            raise _cannot_write(path, "it is read-only")
        temporary.touch(exist_ok=False)
        yield temporary, target
    except OSError as error:
        raise _cannot_write(path, (error.strerror or "").lower()) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def _cannot_write(path: str | Path, why: str) -> FurballError:
    return FurballError(printable(f"cannot write {path}: {why}"))


@contextmanager
def errors_in_file(path: str | Path, error_type: type[FurballError]) -> Iterator[None]:
    """Turn a failure to read, parse or check a user's file into an `error_type` that names the file."""
    try:
        yield
    except OSError as error:
        raise error_type(printable(f"{path}: cannot be read: {error.strerror}")) from error
    except msgspec.ValidationError as error:
        cause = str(error).replace("`$.", "`").replace(" | null", "")
        raise error_type(printable(f"{path}: {cause}")) from error
    except (ValueError, RecursionError, FurballError) as error:
        raise error_type(printable(f"{path}: {error}")) from error


def read_toml(path: Path, max_kib: int, kind: str) -> dict[str, Any]:
    """Read a TOML file, inside `errors_in_file`. `kind` is for messages, such as "a config file"."""
    return parse_toml(read_text(path, max_kib, kind))


def read_text(path: Path, max_kib: int, kind: str) -> str:
    """Read a UTF-8 file of limited size, with or without a byte order mark."""
    with path.open("rb") as file:
        saved = file.read(max_kib * 1024 + 1)
    if len(saved) > max_kib * 1024:
        raise ValueError(f"is over {max_kib} KiB, the limit for {kind}")
    try:
        return saved.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8; save the file as UTF-8") from error


def parse_toml(text: str) -> dict[str, Any]:
    """Parse untrusted TOML. A ValueError quotes the line that is wrong."""
    if number := line_of_long_key(text, MAX_KEY_DOTS):
        raise ValueError(f"line {number} is nested too deeply: it has a key with over {MAX_KEY_DOTS} dots")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("its lists or tables are nested too deeply") from None
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
        raise ValueError(f"not valid TOML: {error}" + (f": {line[:80]!r}" if line else "")) from error
