"""Parsing pilot specs, the text by which commands and environments name a pilot or a team.

Nothing here loads a pilot or runs its code.
"""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from furball import PilotError
from furball.files import readable_name
from furball.text import printable
from furball_agents.pilots.registry import BUILT_IN_PILOTS

T = TypeVar("T")

EXEC_PREFIX = "exec:"
POLICY_SUFFIX = ".safetensors"
MANIFEST = "bot.toml"
MANIFEST_NAMES = re.compile(r"bot\.toml(\.txt|\.toml)?", re.IGNORECASE)  # as Windows and its editors save it
OTHER_ARCHIVES = (".7z", ".bz2", ".gz", ".rar", ".tar", ".tgz", ".xz")
SHELL_SYNTAX = re.compile(r"[;&|<>$`(=*~\n]")


class PilotKind(StrEnum):
    """The forms that a spec can take. The values are part of the digests in stored tournaments."""

    BUILT_IN = "built-in"  # tactician
    POLICY = "policy"  # wingman.safetensors
    PYTHON = "python"  # my_bot.py:MyPilot
    COMMAND = "command"  # exec:node bot.js
    FOLDER = "folder"  # my-bot/, my-bot/bot.toml or my-bot.zip


class PilotSpec(Struct, frozen=True):
    """The parsed spec of one pilot."""

    kind: PilotKind
    text: str  # as it was typed, less the space around it; a built-in pilot's name is in lower case
    path: Path = Path()  # the file or folder as it was typed, with `~` expanded
    class_name: str = ""  # in a Python file; empty if the file is to define only one pilot
    command: str = ""  # the shell command after `exec:`


def parse_spec(text: str) -> PilotSpec:
    """Parse the spec of one pilot. Raise PilotError if the pilot, file or program does not exist."""
    spec = _classify(text)
    if spec is None and text and os.path.lexists(path := _expand(text)):
        raise PilotError(printable(f"{readable_name(text)} {_why_not_a_pilot(path)}"))
    if spec is None:
        raise PilotError(
            f"unknown pilot {text.strip()!r}: give file.py:Class, file.safetensors, exec:COMMAND, "
            f"a bot's folder or one of {', '.join(BUILT_IN_PILOTS)}"
        )
    if spec.kind in (PilotKind.COMMAND, PilotKind.FOLDER):
        require_bot_support()
    if spec.kind == PilotKind.COMMAND:
        _check_command(spec)
    elif spec.kind in (PilotKind.POLICY, PilotKind.PYTHON):
        resolve_pilot_file(spec.path)
    return spec


def require_bot_support() -> None:
    """Raise PilotError on Windows, which lacks the shell, signals and process groups that bots run with."""
    if sys.platform == "win32":
        raise PilotError("bots that run as processes need Linux or macOS; on Windows, use WSL")


def split_team(text: str) -> list[str]:
    """Split `A+B` into the specs of its pilots.

    A plus sign inside a path that exists does not split. Nor does one in an `exec:` command, unless it
    is outside quotes and another pilot follows it.
    """
    pieces, specs = text.split("+"), []
    while pieces:
        is_command = _is_command(pieces[0]) and _is_command("+".join(pieces))
        count = _command_length(pieces) if is_command else _name_length(pieces)
        specs.append("+".join(pieces[:count]))
        pieces = pieces[count:]
    return specs


def pilot_for_place(pilots: Sequence[T], place: int) -> T:
    """The pilot of a team's seat number `place`, from 0. The last pilot takes the seats left over."""
    return pilots[min(place, len(pilots) - 1)]


def assign_seats(pilots: Sequence[T], seats: Sequence[str]) -> dict[str, T]:
    """Map each of one team's seats to its pilot, as `pilot_for_place` does."""
    return {seat: pilot_for_place(pilots, place) for place, seat in enumerate(seats)}


def resolve_pilot_file(path: Path) -> Path:
    """Return the absolute path of a pilot's file, or raise PilotError if there is no such file."""
    if not path.is_file():
        raise PilotError(f"pilot file {str(path)!r} {'is not a file' if path.exists() else 'does not exist'}")
    return path.resolve()


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and os.path.isfile(path)  # noqa: PTH113 (as in _classify)


def _why_not_a_pilot(path: Path) -> str:
    if not path.exists():
        return "is a link to nothing"
    if path.suffix.lower() in OTHER_ARCHIVES:
        return "is an archive, but not a zip file: unpack it"
    return f"is a file, not a bot: a bot is a folder or zip file with a {MANIFEST}"


def _classify(text: str) -> PilotSpec | None:
    """Parse a spec by its form alone. Only a folder or a zip file has to exist."""
    if not text.strip() or not os.path.lexists(text):  # a folder's name may end in a space
        text = text.strip()
    if text.lower() in BUILT_IN_PILOTS:
        return PilotSpec(PilotKind.BUILT_IN, text.lower())
    if _is_command(text):
        return PilotSpec(PilotKind.COMMAND, text, command=text.removeprefix(EXEC_PREFIX).strip())
    path = _expand(text)
    folder = path.parent if MANIFEST_NAMES.fullmatch(path.name) else path
    if is_zip(path) or (text and os.path.isdir(folder)):  # noqa: PTH112 (Path's raises on a long name)
        return PilotSpec(PilotKind.FOLDER, text, folder)
    if text.lower().endswith(POLICY_SUFFIX):
        return PilotSpec(PilotKind.POLICY, text, path)
    file, _, class_name = (text, "", "") if text.endswith(".py") else text.rpartition(":")
    return PilotSpec(PilotKind.PYTHON, text, _expand(file), class_name) if file.endswith(".py") else None


def _expand(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own raises for an unknown user)


def _check_command(spec: PilotSpec) -> None:
    try:
        words = shlex.split(spec.command)
    except ValueError as error:
        raise PilotError(f"{spec.text!r} is not a command: {str(error).lower()}") from error
    if not words:
        raise PilotError("exec: needs a command, as in 'exec:node bot.js'")
    if not SHELL_SYNTAX.search(spec.command) and words[0] != "exec" and not shutil.which(words[0]):
        raise PilotError(f"{spec.text!r}: there is no program {words[0]!r}, or it is not executable")


def _is_command(text: str) -> bool:
    # A pattern such as `*` may match a submission that its author named like a command.
    return text.lstrip().startswith(EXEC_PREFIX) and not os.path.lexists(text)


def _command_length(pieces: list[str]) -> int:
    """How many pieces belong to the `exec:` command that the first one begins."""
    for count in range(1, len(pieces)):
        rest = pieces[count:]
        named = _is_command(rest[0]) or rest[0].strip().lower() in BUILT_IN_PILOTS
        if (named or _path_length(rest)) and _quotes_are_closed("+".join(pieces[:count])):
            return count
    return len(pieces)


def _name_length(pieces: list[str]) -> int:
    """How many pieces make the first pilot's spec, if that is not a command.

    A path with no bot.toml at its top is still one spec, unless its pieces name a team, as a results
    folder's may.
    """
    length = _path_length(pieces) or 1
    for count in range(len(pieces), length, -1):
        if os.path.lexists(_expand("+".join(pieces[:count]))) and not all(map(_classify, pieces[:count])):
            return count
    return length


def _path_length(pieces: list[str]) -> int:
    """How many pieces make the longest spec of a file or folder that exists, or 0 if none do."""
    return next((count for count in range(len(pieces), 0, -1) if _exists("+".join(pieces[:count]))), 0)


def _exists(text: str) -> bool:
    spec = _classify(text)
    if spec is None or spec.kind in (PilotKind.BUILT_IN, PilotKind.COMMAND) or "+" in spec.class_name:
        return False
    return os.path.isfile(spec.path) or os.path.isfile(spec.path / MANIFEST)  # noqa: PTH113


def _quotes_are_closed(command: str) -> bool:
    try:
        shlex.split(command)
    except ValueError:
        return False
    return True
