"""The grammar of pilot specs. Nothing here loads a pilot."""

import os
import shlex
from pathlib import Path

from furball import PilotError
from furball_agents.bots.manifest import MANIFEST

# A golden test holds the orders of each version.
BUILTIN_VERSIONS = {"random": 1, "pursuit": 1, "tactician": 1, "search": 1, "trained": 1}
BUILTIN_NAMES = tuple(BUILTIN_VERSIONS)
EXEC = "exec:"


def path_of(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own raises for an unknown user)


def pilot_file(path: Path) -> Path:
    if not path.is_file():
        raise PilotError(f"pilot file {str(path)!r} {'is not a file' if path.exists() else 'does not exist'}")
    return path.resolve()


def python_class(spec: str) -> tuple[Path, str] | None:
    """The file and class of `file.py:Class`; the class may be empty."""
    path, _, class_name = (spec, "", "") if spec.endswith(".py") else spec.rpartition(":")
    return (path_of(path), class_name) if path.endswith(".py") else None


def bot_folder(spec: str) -> Path | None:
    """The folder that a spec names, itself or by its bot.toml."""
    path = path_of(spec)
    folder = path.parent if path.name == MANIFEST else path
    return folder if spec and os.path.isdir(folder) else None  # noqa: PTH112 (Path's raises if too long)


def split_team(spec: str) -> list[str]:
    """`A+B` as its specs.

    A plus sign is left alone inside a path that exists. In an `exec:` command it is left alone too,
    unless it is outside quotes and another pilot follows it.
    """
    pieces, parts = spec.split("+"), []
    while pieces:
        count = _command_length(pieces) if _is_command(pieces[0]) else _path_length(pieces) or 1
        parts.append("+".join(pieces[:count]))
        pieces = pieces[count:]
    return parts


def _is_command(piece: str) -> bool:
    return piece.lstrip().startswith(EXEC)


def _command_length(pieces: list[str]) -> int:
    for count in range(1, len(pieces)):
        rest = pieces[count:]
        pilot_follows = _is_command(rest[0]) or rest[0].strip().lower() in BUILTIN_NAMES or _path_length(rest)
        if pilot_follows and _is_whole("+".join(pieces[:count])):
            return count
    return len(pieces)


def _path_length(pieces: list[str]) -> int:
    """How many pieces make the longest spec of a file or folder that exists; 0 if none do."""
    return next((n for n in range(len(pieces), 0, -1) if _exists("+".join(pieces[:n]).strip())), 0)


def _exists(spec: str) -> bool:
    if found := python_class(spec):
        return os.path.isfile(found[0]) and "+" not in found[1]  # noqa: PTH113
    if folder := bot_folder(spec):
        return (folder / MANIFEST).is_file()
    return spec.lower().endswith(".safetensors") and os.path.isfile(path_of(spec))  # noqa: PTH113


def _is_whole(command: str) -> bool:
    try:
        shlex.split(command)
    except ValueError:
        return False
    return True
