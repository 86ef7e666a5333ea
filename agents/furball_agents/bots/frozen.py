"""Copies entrants' files into a private folder, from which they are built and run.

A submission's own folder is then never written, and editing it does not reach a run that has begun.
"""

import os
import shutil
import stat
import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from furball import PilotError
from furball.text import printable
from furball_agents.bots.entrant import Entrant, PilotFiles, digest_of
from furball_agents.bots.files import check_size, named_files, walk_folder
from furball_agents.bots.submission import repair_scripts
from furball_agents.pilots.spec import PilotKind

NEVER_COPIED = (".git",)


def freeze(entrant: Entrant, parent: Path, private: Sequence[Path] = ()) -> Entrant:
    """Copy each of an entrant's pilots to a new folder in `parent`, and return the entrant that runs there.

    Its digest is of what was copied, before its scripts were repaired. Nothing in `private` is copied.
    Raises PilotError on failure.
    """
    private = [path.resolve() for path in private]
    copies = {source: _freeze_pilot(source, parent, private) for source in dict.fromkeys(entrant.pilots)}
    # A copy's command names the copy's files, and so differs from run to run.
    digest = digest_of([replace(copies[source], run=source.run) for source in entrant.pilots])
    repair_scripts(path for copy in copies.values() if copy.is_bot for path in copy.files)
    return replace(entrant, digest=digest, pilots=tuple(copies[source] for source in entrant.pilots))


def _freeze_pilot(source: PilotFiles, parent: Path, private: Sequence[Path]) -> PilotFiles:
    if source.kind == PilotKind.BUILT_IN:
        return source
    root = Path(tempfile.mkdtemp(prefix="", dir=parent))
    try:
        if source.kind == PilotKind.FOLDER:
            return _copy_folder(source, root, private)
        return replace(source, files=tuple(_own_loose_files(source, private))).copy_to(root)
    except OSError as error:
        shutil.rmtree(root, ignore_errors=True)  # if the disk is full, the next entrant needs the room
        problem = f"{error.filename or source.name}: cannot be copied: {error.strerror or error}"
        raise PilotError(printable(problem)) from error


def _own_loose_files(source: PilotFiles, private: Sequence[Path]) -> list[Path]:
    """The files of a pilot with no folder, less any module that it imports through a link to elsewhere."""
    named = named_files(source.run, source.folder) if source.kind == PilotKind.COMMAND else []
    folders = [path.parent.resolve() for path in named] or [source.folder]
    own = (path for path in source.files if path in named or any(map(_target(path).is_relative_to, folders)))
    return [path for path in own if _target(path) not in private]


def _copy_folder(source: PilotFiles, root: Path, private: Sequence[Path]) -> PilotFiles:
    folder = root / "bot"  # some toolchains fail on the names that people give to folders
    paths = list(
        walk_folder(source.folder, lambda path: path.name not in NEVER_COPIED and path not in private)
    )
    check_size(source.folder, (path.lstat().st_size for path in paths))
    folder.mkdir()
    for path in paths:
        try:
            _copy_entry(path, source.folder, folder)
        except (PermissionError, FileNotFoundError):
            if path in source.files:  # any other may be a lock or a cache, which it can do without
                raise
    copied = (folder / path.relative_to(source.folder) for path in source.files)
    files = tuple(path for path in copied if _target(path).is_relative_to(folder) and path.is_file())
    return replace(source, folder=folder, files=files, root=root)


def _copy_entry(path: Path, folder: Path, folder_copy: Path) -> None:
    """Copy a file, a link or an empty folder. Anything else, such as a named pipe, is passed over."""
    copy, status = folder_copy / path.relative_to(folder), path.lstat()
    if stat.S_ISDIR(status.st_mode):
        copy.mkdir()
    elif stat.S_ISLNK(status.st_mode):
        # A link out of the folder is not followed: the bot can read its target only if the sandbox lets it.
        target = _target(path)
        copy.symlink_to(os.path.relpath(target, path.parent) if target.is_relative_to(folder) else target)
    elif stat.S_ISREG(status.st_mode):
        shutil.copyfile(path, copy, follow_symlinks=False)
        copy.chmod(0o755 if status.st_mode & stat.S_IXUSR else 0o644)
        os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))  # `make` goes by these


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path's own `resolve` raises for a loop of links
