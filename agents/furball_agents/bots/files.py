"""Finds the files that make up a bot. A change to one of them makes it a different entrant."""

import ast
import os
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from itertools import pairwise
from pathlib import Path

from furball import PilotError
from furball.files import write_atomically
from furball.text import printable

GENERATED_LIST = ".furball-built"  # names the files that builds have made in a bot's own folder, one a line
RESULTS_FILE = "results.sqlite"  # marks a tournament's folder, which may be inside a bot's
ALWAYS_IGNORED = (".*", "__pycache__", "*.log")
IGNORED_IF_BUILT = ("node_modules", "target")
MAX_BOT_MIB = 2048
MAX_FILES = 200_000
MAX_DEPTH = 100
MAX_GENERATED_LIST_BYTES = 16 * 2**20


def folder_files(folder: Path, ignore: Sequence[str], skip: Sequence[Path] = ()) -> list[Path]:
    """The files of a bot's folder, less those that are generated, match `ignore` or are in `skip`."""
    patterns = [*ALWAYS_IGNORED, *(pattern.strip("/") for pattern in ignore)]
    excluded = {*skip, *(folder / line for line in _generated_files(folder))}

    def included(path: Path) -> bool:
        names = (path.name, path.relative_to(folder).as_posix())
        return path not in excluded and not any(fnmatch(name, it) for name in names for it in patterns)

    def refuse(error: OSError) -> None:
        raise error

    return sorted(path for path in walk_folder(folder, included, refuse) if os.path.isfile(path))  # noqa: PTH113


def walk_folder(
    folder: Path, included: Callable[[Path], bool], on_unreadable: Callable[[OSError], None] | None = None
) -> Iterator[Path]:
    """Everything `included` in a bot's folder, parents first. It enters no link and no tournament's folder.

    Raises PilotError if there are too many files, or the folders are nested too deeply.
    """
    count = 0
    for parent, folders, names in os.walk(folder, onerror=on_unreadable):
        own = (name for name in folders if not os.path.exists(Path(parent, name, RESULTS_FILE)))  # noqa: PTH110
        folders[:] = [name for name in own if included(Path(parent, name))]
        if (count := count + len(folders) + len(names)) > MAX_FILES:
            raise PilotError(printable(f"{folder} holds over {MAX_FILES:,} files, the most for a bot"))
        if len(Path(parent).parts) - len(folder.parts) > MAX_DEPTH:
            raise PilotError(printable(f"{folder} holds folders nested over {MAX_DEPTH} deep"))
        yield from (Path(parent, name) for name in folders)
        yield from filter(included, (Path(parent, name) for name in names))


def check_size(bot: object, sizes: Iterable[int]) -> None:
    """Raise PilotError if a bot's files, of these sizes in bytes, are too large to copy."""
    if (mib := sum(sizes) / 2**20) > MAX_BOT_MIB:
        raise PilotError(
            printable(f"{bot} holds {mib:,.0f} MiB, and the most for a bot is {MAX_BOT_MIB:,} MiB")
        )


@contextmanager
def recording_new_files(folder: Path, ignore: Sequence[str]) -> Iterator[None]:
    """List the files that a build makes in a bot's own folder as generated, so its digest stays the same."""
    before = set(folder_files(folder, ignore))
    try:
        yield
    finally:
        if new := set(folder_files(folder, ignore)) - before:
            names = {*_generated_files(folder), *(str(path.relative_to(folder)) for path in new)}
            write_atomically(folder / GENERATED_LIST, os.fsencode("\n".join(sorted(names))))


def _generated_files(folder: Path) -> list[str]:
    path = folder / GENERATED_LIST
    if path.is_symlink() or not path.is_file():
        return []
    with path.open("rb") as file:
        return os.fsdecode(file.read(MAX_GENERATED_LIST_BYTES)).splitlines()


def command_files(command: str, folder: Path) -> list[Path]:
    """The files that a shell command names, and the modules that those in Python import."""
    named = named_files(command, folder)
    return sorted(
        {file for path in named for file in (python_files(path) if path.suffix == ".py" else [path])}
    )


def named_files(command: str, folder: Path) -> list[Path]:
    """The files that a shell command names, except installed programs and files that it writes to."""
    installed = {*map(Path, os.get_exec_path()), Path(sys.executable).parent} - {folder}
    found = []
    for previous, word in pairwise(["", *shlex.split(command)]):
        path = Path(os.path.normpath(folder / os.path.expanduser(word)))  # noqa: PTH111
        is_output = previous.endswith(">") or path.suffix == ".log"
        if os.path.isfile(path) and not is_output and path.parent not in installed:  # noqa: PTH113
            found.append(path)
    return found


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
    check_size(path, [size := path.stat().st_size])
    try:
        tree = ast.parse(path.read_bytes() if size else b"")  # a link into /proc has no size, and may block
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # running the file will report the error
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
