"""Resolves a pilot spec to the commands and files that it stands for. None of the pilot's code is run."""

import hashlib
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from furball import PilotError
from furball.text import printable
from furball_agents.bots.files import IGNORED_IF_BUILT, command_files, folder_files, python_files
from furball_agents.bots.manifest import read_manifest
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
    root: Path | None = None  # if this is a copy, the folder that holds all of it

    @property
    def is_bot(self) -> bool:
        """Whether it runs in a process of its own in a refereed game."""
        return self.kind not in (PilotKind.BUILT_IN, PilotKind.POLICY)

    @property
    def in_process_spec(self) -> PilotSpec:
        """The spec by which to load a pilot that is not a bot."""
        return PilotSpec(self.kind, self.run, self.folder / self.run)

    def relocated(self, root: Path) -> "PilotFiles":
        """The same pilot, running from files that have been copied to their `path_under` a root."""
        if self.kind == PilotKind.BUILT_IN:
            return self
        run, moved = self.run, {str(path): str(path_under(root, path)) for path in self.files}
        if self.kind == PilotKind.COMMAND and moved:
            paths = "|".join(map(re.escape, moved))
            run = re.sub(rf"(?<![\w./])(?:{paths})", lambda found: moved[found[0]], run)
        folder = path_under(root, self.folder)
        folder.mkdir(parents=True, exist_ok=True)
        return replace(self, run=run, folder=folder, files=tuple(map(Path, moved.values())), root=root)

    def copy_to(self, root: Path) -> "PilotFiles":
        """Copy its files under `root`, and return the copy."""
        for path in self.files:
            path_under(root, path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, path_under(root, path))
        return self.relocated(root)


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

    def after_build(self) -> "Entrant":
        """The entrant with its files and digest read again.

        A build may replace or remove a file that came with the bot, such as its author's own binary.
        """
        pilots = tuple(replace(one, files=tuple(filter(Path.is_file, one.files))) for one in self.pilots)
        return replace(self, pilots=pilots, digest=_digest(pilots))

    def relocated(self, root: Path) -> "Entrant":
        return replace(self, pilots=tuple(source.relocated(root) for source in self.pilots))


def path_under(root: Path, path: Path) -> Path:
    """Where the copy of an absolute path goes under `root`."""
    return root / path.relative_to(path.anchor)


def load_entrant(spec: str, skip: Sequence[Path] = ()) -> Entrant:
    """Resolve the spec of a pilot or a team. Paths in `skip` do not count as part of any bot's folder."""
    try:
        pilots = tuple(find_source(parse_spec(part), skip) for part in split_team(spec))
        digest = _digest(pilots)
    except OSError as error:
        raise PilotError(printable(f"{error.filename}: cannot be read: {error.strerror}")) from error
    return Entrant(spec=spec, name="+".join(source.name for source in pilots), digest=digest, pilots=pilots)


def find_source(spec: PilotSpec, skip: Sequence[Path] = ()) -> PilotFiles:
    """Find the commands and files of one pilot."""
    kind, name = spec.kind, spec.text
    if kind == PilotKind.BUILT_IN:
        return PilotFiles(kind=kind, name=name, run=name)
    if kind == PilotKind.FOLDER:
        return _folder_source(spec.path, skip)
    if kind == PilotKind.COMMAND:
        run, folder = spec.command, Path.cwd()
        files = command_files(run, folder)
    else:
        path, is_python = spec.path.resolve(), kind == PilotKind.PYTHON
        run, folder = f"{path.name}:{spec.class_name}" if is_python else path.name, path.parent
        files = python_files(path) if is_python else [path]
    return PilotFiles(kind=kind, name=name, run=run, folder=folder, files=tuple(files))


def _folder_source(typed: Path, skip: Sequence[Path]) -> PilotFiles:
    manifest, folder = read_manifest(typed), typed.resolve()
    ignore = (*manifest.ignore, *(IGNORED_IF_BUILT if manifest.build else ()))
    return PilotFiles(
        kind=PilotKind.FOLDER,
        name=manifest.name,
        run=manifest.run,
        build=manifest.build,
        folder=folder,
        files=tuple(folder_files(folder, ignore, [path.resolve() for path in skip])),
        ignore=ignore,
    )


def _digest(pilots: Sequence[PilotFiles]) -> str:
    """Hash the pilots' commands and files. Stored tournaments hold these digests, so keep the recipe."""
    return hashlib.sha256(repr([_fingerprint(source) for source in pilots]).encode()).hexdigest()


def _fingerprint(source: PilotFiles) -> list[str]:
    parts = [source.kind.value, source.run]
    for path in source.files:
        with path.open("rb") as file:
            parts += os.path.relpath(path, source.folder), hashlib.file_digest(file, "sha256").hexdigest()
    return parts
