"""Finds the files that make up a bot, and notices when they change.

A change to one of them makes it a different entrant, and a cluster's workers need them all.
"""

import ast
import os
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from itertools import pairwise
from pathlib import Path

from furball.files import write_atomically

GENERATED_LIST = ".furball-built"  # names the files that a bot or its builds have made, one a line
RESULTS_FILE = "results.sqlite"  # marks a tournament's folder, which may be inside a bot's
ALWAYS_IGNORED = (".*", "__pycache__", "*.log")
IGNORED_IF_BUILT = ("node_modules", "target")


def folder_files(folder: Path, ignore: Sequence[str], skip: Sequence[Path] = ()) -> list[Path]:
    """The files of a bot's folder, less those that are generated, match `ignore` or are in `skip`."""
    patterns = [*ALWAYS_IGNORED, *(pattern.strip("/") for pattern in ignore)]
    excluded = {*skip, *(folder / line for line in _generated_files(folder))}

    def included(path: Path) -> bool:
        names = (path.name, path.relative_to(folder).as_posix())
        return path not in excluded and not any(fnmatch(name, it) for name in names for it in patterns)

    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        own = (name for name in folders if not os.path.exists(Path(parent, name, RESULTS_FILE)))  # noqa: PTH110
        folders[:] = [name for name in own if included(Path(parent, name))]
        found += (path for name in names if included(path := Path(parent, name)) and path.is_file())
    return sorted(found)


@contextmanager
def recording_new_files(folder: Path, ignore: Sequence[str]) -> Iterator[None]:
    """List the files that appear in a bot's folder meanwhile as generated, so its digest stays the same."""
    before = set(folder_files(folder, ignore))
    try:
        yield
    finally:
        if new := set(folder_files(folder, ignore)) - before:
            names = {*_generated_files(folder), *(str(path.relative_to(folder)) for path in new)}
            write_atomically(folder / GENERATED_LIST, os.fsencode("\n".join(sorted(names))))


def _generated_files(folder: Path) -> list[str]:
    path = folder / GENERATED_LIST
    return os.fsdecode(path.read_bytes()).splitlines() if path.is_file() else []


def command_files(command: str, folder: Path) -> list[Path]:
    """The files that a shell command names, except installed programs and files that it writes to."""
    installed = {*map(Path, os.get_exec_path()), Path(sys.executable).parent} - {folder}
    found: set[Path] = set()
    for previous, word in pairwise(["", *shlex.split(command)]):
        path = Path(os.path.normpath(folder / os.path.expanduser(word)))  # noqa: PTH111
        is_output = previous.endswith(">") or path.suffix == ".log"
        if os.path.isfile(path) and not is_output and path.parent not in installed:  # noqa: PTH113
            found.update(python_files(path) if path.suffix == ".py" else [path])
    return sorted(found)


def python_files(path: Path) -> list[Path]:
    """A Python file, and the modules and packages beside it that it imports."""
    found, unread = {path}, [path]
    while unread:
        for name in _imported_names(unread.pop()):
            candidates = {path.parent / f"{name}.py", *(path.parent / name).rglob("*.py")} - found
            new = [candidate for candidate in candidates if candidate.is_file()]
            unread += new
            found.update(new)
    return sorted(found)


def _imported_names(path: Path) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError, RecursionError):
        return  # running the file will report the error
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


class FileChangeDetector:
    """Notices a write to any of some files by its time and size, which is cheap enough to check often."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._before = {path: _time_and_size(path) for path in paths}

    def changed_file(self) -> Path | None:
        """The first file that has been written or deleted since this was made."""
        return next((path for path, before in self._before.items() if _time_and_size(path) != before), None)


def _time_and_size(path: Path) -> tuple[int, int] | None:
    if not path.exists():
        return None
    stat = path.stat()
    return stat.st_mtime_ns, stat.st_size
