"""Resolves a pilot spec to the commands and files that it stands for. None of the pilot's code is run."""

import hashlib
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from furball import PilotError
from furball.files import readable_name
from furball.text import printable
from furball_agents.bots.files import IGNORED_IF_BUILT, check_size, command_files, folder_files, python_files
from furball_agents.bots.manifest import Manifest
from furball_agents.bots.submission import read_submission
from furball_agents.pilots.spec import PilotKind, PilotSpec, parse_spec, split_team


class PilotFiles(Struct, frozen=True, kw_only=True):
    """Where one pilot comes from: what to build and run, and the files that make it up."""

    kind: PilotKind
    name: str
    run: str  # a built-in pilot's name, a file in `folder` (with `:Class` for Python), or a shell command
    build: str = ""
    folder: Path = Path()  # where it runs
    files: tuple[Path, ...] = ()
    ignore: tuple[str, ...] = ()
    obeys_commands: bool = False
    root: Path | None = None  # if this is a copy, the folder that holds all of it

    @property
    def is_bot(self) -> bool:
        """Whether it runs in a process of its own in a refereed game."""
        return self.kind not in (PilotKind.BUILT_IN, PilotKind.POLICY)

    @property
    def in_process_spec(self) -> PilotSpec:
        """The spec by which to load a pilot that is not a bot."""
        return PilotSpec(self.kind, self.run, self.folder / self.run)

    def copy_to(self, root: Path) -> "PilotFiles":
        """Copy its files under `root`, at their whole paths so that relative paths hold. Returns the copy."""
        copies = {path: _path_under(root, path) for path in self.files}
        for path, copy in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, copy)
        folder = _path_under(root, self.folder)
        folder.mkdir(parents=True, exist_ok=True)
        run = _with_paths_replaced(self.run, copies) if self.kind == PilotKind.COMMAND else self.run
        return replace(self, run=run, folder=folder, files=tuple(copies.values()), root=root)

    def moved_to(self, root: Path) -> "PilotFiles":
        """The same pilot, once all of its `root`, or of its folder if it is not a copy, is in `root`."""
        old = self.root or self.folder
        folder, *files = (root / path.relative_to(old) for path in (self.folder, *self.files))
        run = self.run.replace(str(self.root), str(root)) if self.root else self.run
        return replace(self, run=run, folder=folder, files=tuple(files), root=root)


class Entrant(Struct, frozen=True, kw_only=True):
    """One competitor: a pilot, or several such as `A+B` that share a team's seats."""

    spec: str  # as it was typed
    name: str
    digest: str  # of its commands and files, and the same wherever those are
    pilots: tuple[PilotFiles, ...]

    @property
    def files(self) -> list[Path]:
        return sorted({path for source in self.pilots for path in source.files})

    @property
    def has_bot(self) -> bool:
        return any(source.is_bot for source in self.pilots)


def _path_under(root: Path, path: Path) -> Path:
    return root / path.relative_to(path.anchor)


def _with_paths_replaced(command: str, copies: Mapping[Path, Path]) -> str:
    """The command, with each file that it names from `/` or `~` replaced by its copy."""
    if not copies:
        return command
    home = os.path.expanduser("~")  # noqa: PTH111 (Path's own raises if there is none)
    typed = {str(path): copy for path, copy in copies.items()}
    typed |= {
        f"~/{path.relative_to(home)}": copy for path, copy in copies.items() if path.is_relative_to(home)
    }
    paths = "|".join(map(re.escape, typed))
    return re.sub(rf"(?<![\w./])(?:{paths})", lambda found: str(typed[found[0]]), command)


def load_entrant(spec: str, skip: Sequence[Path] = ()) -> Entrant:
    """Resolve the spec of a pilot or a team. Paths in `skip` do not count as part of any bot's folder."""
    try:
        pilots = tuple(find_source(parse_spec(part), skip) for part in split_team(spec))
        digest = digest_of(pilots)
    except OSError as error:
        raise PilotError(printable(f"{error.filename}: cannot be read: {error.strerror}")) from error
    return Entrant(
        spec=readable_name(spec),
        name="+".join(source.name for source in pilots),
        digest=digest,
        pilots=pilots,
    )


def find_source(spec: PilotSpec, skip: Sequence[Path] = ()) -> PilotFiles:
    """Find the commands and files of one pilot."""
    kind, name = spec.kind, readable_name(spec.text)
    if kind == PilotKind.BUILT_IN:
        return PilotFiles(kind=kind, name=name, run=name)
    if kind == PilotKind.FOLDER:
        return folder_source(*read_submission(spec.path), skip)
    if kind == PilotKind.COMMAND:
        run, folder = spec.command, Path.cwd()
        files = command_files(run, folder)
    else:
        path, is_python = spec.path.resolve(), kind == PilotKind.PYTHON
        run, folder = f"{path.name}:{spec.class_name}" if is_python else path.name, path.parent
        files = python_files(path) if is_python else [path]
    return PilotFiles(kind=kind, name=name, run=run, folder=folder, files=tuple(files))


def folder_source(folder: Path, manifest: Manifest, skip: Sequence[Path] = ()) -> PilotFiles:
    """The commands and files of the bot in a folder."""
    ignore = (*manifest.ignore, *(IGNORED_IF_BUILT if manifest.build else ()))
    return PilotFiles(
        kind=PilotKind.FOLDER,
        name=manifest.name,
        run=manifest.run,
        build=manifest.build,
        folder=folder,
        files=tuple(folder_files(folder, ignore, [path.resolve() for path in skip])),
        ignore=ignore,
        obeys_commands=manifest.obeys_commands,
    )


def digest_of(pilots: Sequence[PilotFiles]) -> str:
    """Hash the pilots' commands and files. Stored tournaments hold these digests, so keep the recipe."""
    return hashlib.sha256(repr([_fingerprint(source) for source in pilots]).encode()).hexdigest()


def _fingerprint(source: PilotFiles) -> list[str]:
    parts, sizes = [source.kind.value, source.run], {path: path.stat().st_size for path in source.files}
    check_size(source.name, sizes.values())
    for path, size in sizes.items():
        with path.open("rb") as file:
            # A link into /proc has no size, and reading it may never end.
            digest = hashlib.file_digest(file, "sha256") if size else hashlib.sha256()
        parts += os.path.relpath(path, source.folder), digest.hexdigest()
    return parts
