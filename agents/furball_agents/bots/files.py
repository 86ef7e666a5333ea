"""Which files make up a bot: a change to one makes it another bot, and a cluster needs them all."""

import ast
import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from itertools import pairwise
from pathlib import Path

BUILT_LIST = ".furball-built"  # the files that it or its builds have made, one a line
RESULTS_FILE = "results.sqlite"  # it marks a tournament's folder, which may be inside a bot's
ALWAYS_IGNORED = (".*", "__pycache__", "*.log")
IGNORED_IF_BUILT = ("node_modules", "target")


def folder_files(folder: Path, ignore: Sequence[str], skip: Sequence[Path] = ()) -> list[Path]:
    patterns = [*ALWAYS_IGNORED, *(pattern.strip("/") for pattern in ignore)]
    left_out = {*skip, *(folder / line for line in built_files(folder))}

    def counts(path: Path) -> bool:
        names = (path.name, path.relative_to(folder).as_posix())
        return path not in left_out and not any(fnmatch(name, it) for name in names for it in patterns)

    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        own = (name for name in folders if not os.path.exists(Path(parent, name, RESULTS_FILE)))  # noqa: PTH110
        folders[:] = [name for name in own if counts(Path(parent, name))]
        found += (path for name in names if counts(path := Path(parent, name)) and path.is_file())
    return sorted(found)


def built_files(folder: Path) -> list[str]:
    path = folder / BUILT_LIST
    return os.fsdecode(path.read_bytes()).splitlines() if path.is_file() else []


def command_files(command: str, folder: Path) -> list[Path]:
    """Those that the command names, but for installed programs and what it writes to."""
    installed = {*map(Path, os.get_exec_path()), Path(sys.executable).parent} - {folder}
    found: set[Path] = set()
    for before, word in pairwise(["", *shlex.split(command)]):
        path = Path(os.path.normpath(folder / os.path.expanduser(word)))  # noqa: PTH111
        is_output = before.endswith(">") or path.suffix == ".log"
        if os.path.isfile(path) and not is_output and path.parent not in installed:  # noqa: PTH113
            found.update(python_files(path) if path.suffix == ".py" else [path])
    return sorted(found)


def python_files(path: Path) -> list[Path]:
    """The file, and the modules and packages beside it that it imports."""
    found, waiting = {path}, [path]
    while waiting:
        for name in _imports(waiting.pop()):
            new = {path.parent / f"{name}.py", *(path.parent / name).rglob("*.py")} - found
            waiting += (new_files := [one for one in new if one.is_file()])
            found.update(new_files)
    return sorted(found)


def _imports(path: Path) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError, RecursionError):
        return  # running it will say what is wrong
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
