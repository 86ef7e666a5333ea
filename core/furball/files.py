"""Users' files: writing one atomically, and reading TOML."""

import os
import re
import secrets
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from furball.errors import FurballError
from furball.text import printable, spelling_key
from furball.toml_lines import (
    KeyPath,
    defined_paths,
    line_of_long_key,
    line_of_unclosed,
    pasted_character_advice,
    quote_line,
)

MAX_KEY_DOTS = 8  # tomllib's time and memory grow with the square of a dotted key's length


class TomlKeyError(ValueError):
    """What is wrong with a top-level key of a TOML file, or with its value, or with a key `inner` to that."""

    def __init__(self, key: str, cause: str, inner: KeyPath = ()) -> None:
        super().__init__(cause)
        self.key, self.inner = key, inner


def readable_name(name: str) -> str:
    """Write the bytes of a file's name that are not UTF-8 as escapes, so that it can be stored and shown."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def storable_name(name: str) -> str:
    """The file name whose bytes are `name` in UTF-8. Unlike `name`, it can be opened in any locale."""
    return os.fsdecode(name.encode(errors="surrogateescape"))


def check_writable(path: str | Path) -> None:
    """Raise now if `write_atomically` could not write to the path later. It leaves nothing behind."""
    with _temporary_beside(path):
        pass


def write_atomically(path: str | Path, data: bytes, *, private: bool = False) -> None:
    """Write a file. One that is already there stays as it was unless all of `data` reaches the disk.

    Only its owner can read a `private` one.
    """
    with _temporary_beside(path, 0o600 if private else 0o666) as (temporary, target):
        with temporary.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)


@contextmanager
def _temporary_beside(path: str | Path, mode: int = 0o666) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(path))
    temporary = target.parent / f".furball-{secrets.token_hex(6)}.part"
    try:
        if target.exists() and not target.is_file():
            raise _cannot_write(path, "it is a folder or a device")
        if target.exists() and not os.access(target, os.W_OK):
            raise _cannot_write(path, "it is read-only")
        temporary.touch(mode, exist_ok=False)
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
    except (ValueError, RecursionError, FurballError) as error:
        raise error_type(printable(f"{path}: {error}")) from error


@contextmanager
def reading_toml(path: Path, max_kib: int, kind: str) -> Iterator[dict[str, Any]]:
    """Read a TOML file, inside `errors_in_file`. `kind` is for messages, such as "a config file".

    An error raised while the block checks the table gains the line that it is about.
    """
    text = read_text(path, max_kib, kind)
    table = parse_toml(text)
    try:
        yield table
    except (ValueError, FurballError) as error:
        cause = str(error)
        if isinstance(error, msgspec.ValidationError):
            cause = cause.replace("`$.", "`").replace(" | null", "")
        if number := _line_of(_blamed_path(error), text):
            key = error.key if isinstance(error, TomlKeyError) else ""
            cause = _with_advice(f"{cause} (at line {number}): {quote_line(text, number)}", key)
        raise ValueError(cause) from error


def _blamed_path(error: Exception) -> KeyPath:
    """The key that an error is about. A check of a setting's range begins its message with the key."""
    if isinstance(error, TomlKeyError):
        return (error.key, *error.inner)
    if found := re.search(r"`\$\.(\w+)(?:\[(\d+)\])?", str(error)):
        return (found[1], int(found[2])) if found[2] else (found[1],)
    return (str(error).partition(" ")[0],)


def _line_of(path: KeyPath, text: str) -> int | None:
    """The line of a top-level key, however it is spelt, or of the item of its list that `path` gives."""
    key = spelling_key(str(path[0]))
    spelling = cache(spelling_key)
    lines = [(found, line) for found, line in defined_paths(text) if spelling(found[0]) == key]
    exact = (line for found, line in lines if found == path)
    return next(exact, lines[0][1] if lines else None)


def _with_advice(message: str, suspect: str) -> str:
    advice = pasted_character_advice(suspect)
    return f"{message}; {advice}" if advice else message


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
        shown = quote_line(error.object.decode(errors="replace").replace("\0", ""), line)
        raise ValueError(f"line {line} is not UTF-8; save the file as UTF-8: {shown}") from error


def parse_toml(text: str) -> dict[str, Any]:
    """Parse untrusted TOML. A ValueError quotes the line that is wrong."""
    if number := line_of_long_key(text, MAX_KEY_DOTS):
        cause = f"it has a key with over {MAX_KEY_DOTS} dots: {quote_line(text, number)}"
        raise ValueError(f"line {number} is nested too deeply: {cause}")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("its lists or tables are nested too deeply") from None
    except ValueError as error:
        raise ValueError(f"not valid TOML: {_explain(error, text)}") from error


def _explain(error: ValueError, text: str) -> str:
    """Add to tomllib's message the line that it is about."""
    if place := re.search(r"at line (\d+), column (\d+)\)$", str(error)):
        cause, number, column = str(error), int(place[1]), int(place[2]) - 1
    elif isinstance(error, tomllib.TOMLDecodeError):
        number, column = line_of_unclosed(text), 0
        cause = str(error).replace("at end of document", f"from line {number} to the end")
    else:
        return str(error)
    line = text.split("\n")[number - 1].removesuffix("\r")
    return _with_advice(f"{cause}: {quote_line(text, number, column)}", line[column:] + line[:column])
