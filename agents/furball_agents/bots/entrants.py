"""A pilot spec, resolved to the files and commands that it stands for."""

import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from furball import PilotError
from furball.text import printable
from furball_agents.bots.files import IGNORED_IF_BUILT, command_files, folder_files, python_files
from furball_agents.bots.manifest import read_manifest
from furball_agents.pilots.spec import (
    BUILTIN_NAMES,
    EXEC,
    bot_folder,
    path_of,
    pilot_file,
    python_class,
    split_team,
)

SHELL_SYNTAX = re.compile(r"[;&|<>$`(=*~\n]")


class Kind(StrEnum):
    BUILT_IN = "built-in"
    POLICY = "policy"
    PYTHON = "python"
    COMMAND = "command"
    FOLDER = "folder"


class Member(Struct, frozen=True, kw_only=True):
    """One pilot of an entrant."""

    kind: Kind
    name: str
    run: str  # a built-in name, a file in `folder` (with `:Class`), or a shell command
    build: str = ""
    folder: Path = Path()  # where it runs
    files: tuple[Path, ...] = ()
    ignore: tuple[str, ...] = ()
    root: Path | None = None  # of the copy that it is in

    @property
    def is_process(self) -> bool:
        return self.kind not in (Kind.BUILT_IN, Kind.POLICY)

    @property
    def spec(self) -> str:
        """Of a member that is no process."""
        return str(self.folder / self.run) if self.kind == Kind.POLICY else self.run

    def under(self, root: Path) -> "Member":
        """The same pilot, once its files have been copied to their `rerooted` places."""
        if self.kind == Kind.BUILT_IN:
            return self
        run, moved = self.run, {str(path): str(rerooted(path, root)) for path in self.files}
        if self.kind == Kind.COMMAND and moved:
            paths = "|".join(map(re.escape, moved))
            run = re.sub(rf"(?<![\w./])(?:{paths})", lambda found: moved[found[0]], run)
        folder = rerooted(self.folder, root)
        folder.mkdir(parents=True, exist_ok=True)
        return replace(self, run=run, folder=folder, files=tuple(map(Path, moved.values())), root=root)

    def copied(self, root: Path) -> "Member":
        for path in self.files:
            rerooted(path, root).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, rerooted(path, root))
        return self.under(root)


class Entrant(Struct, frozen=True, kw_only=True):
    spec: str  # as it was typed
    name: str
    digest: str  # of its commands and files, wherever they are
    members: tuple[Member, ...]  # seat by seat; the last flies the seats left over

    @property
    def files(self) -> list[Path]:
        return sorted({path for member in self.members for path in member.files})

    @property
    def batchable(self) -> bool:
        """Whether it flies in the referee's own process, as `team_spec`."""
        return not any(member.is_process for member in self.members)

    @property
    def team_spec(self) -> str:
        return "+".join(member.spec for member in self.members)

    def member(self, place: int) -> Member:
        return self.members[min(place, len(self.members) - 1)]

    def as_built(self) -> "Entrant":
        """A build may replace or remove a file that came with the bot, such as its author's own binary."""
        members = tuple(replace(one, files=tuple(filter(Path.is_file, one.files))) for one in self.members)
        return replace(self, members=members, digest=_digest(members))

    def under(self, root: Path) -> "Entrant":
        return replace(self, members=tuple(member.under(root) for member in self.members))

    def copied(self, root: Path) -> "Entrant":
        return replace(self, members=tuple(member.copied(root) for member in self.members))


def rerooted(path: Path, root: Path) -> Path:
    return root / path.relative_to(path.anchor)


def load_entrant(spec: str, skip: Sequence[Path] = ()) -> Entrant:
    """Runs none of the entrant's code. What is in `skip` is no part of any bot's folder."""
    try:
        members = tuple(load_member(part, skip) for part in split_team(spec))
        digest = _digest(members)
    except OSError as error:
        raise PilotError(printable(f"{error.filename}: cannot be read: {error.strerror}")) from error
    return Entrant(spec=spec, name="+".join(one.name for one in members), digest=digest, members=members)


def load_member(spec: str, skip: Sequence[Path] = ()) -> Member:
    spec = spec.strip()
    if spec.lower() in BUILTIN_NAMES:
        return Member(kind=Kind.BUILT_IN, name=spec.lower(), run=spec.lower())
    if spec.startswith(EXEC):
        return _command(spec)
    if folder := bot_folder(spec):
        return _folder(folder, skip)
    if spec.lower().endswith(".safetensors"):
        path = pilot_file(path_of(spec))
        return Member(kind=Kind.POLICY, name=spec, run=path.name, folder=path.parent, files=(path,))
    if found := python_class(spec):
        path = pilot_file(found[0])
        run, files = f"{path.name}:{found[1]}", tuple(python_files(path))
        return Member(kind=Kind.PYTHON, name=spec, run=run, folder=path.parent, files=files)
    raise PilotError(
        f"unknown pilot {spec!r}: give file.py:Class, file.safetensors, exec:COMMAND, a bot's folder "
        f"or one of {', '.join(BUILTIN_NAMES)}"
    )


def _command(spec: str) -> Member:
    command, folder = spec.removeprefix(EXEC).strip(), Path.cwd()
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise PilotError(f"{spec!r} is not a command: {str(error).lower()}") from error
    if not words:
        raise PilotError("exec: needs a command, as in 'exec:node bot.js'")
    if not SHELL_SYNTAX.search(command) and words[0] != "exec" and not shutil.which(words[0]):
        raise PilotError(f"{spec!r}: there is no program {words[0]!r}, or it is not executable")
    files = tuple(command_files(command, folder))
    return Member(kind=Kind.COMMAND, name=spec, run=command, folder=folder, files=files)


def _folder(typed: Path, skip: Sequence[Path]) -> Member:
    manifest, folder = read_manifest(typed), typed.resolve()
    ignore = (*manifest.ignore, *(IGNORED_IF_BUILT if manifest.build else ()))
    return Member(
        kind=Kind.FOLDER,
        name=manifest.name,
        run=manifest.run,
        build=manifest.build,
        folder=folder,
        files=tuple(folder_files(folder, ignore, [path.resolve() for path in skip])),
        ignore=ignore,
    )


def _digest(members: Sequence[Member]) -> str:
    return hashlib.sha256(repr([_fingerprint(member) for member in members]).encode()).hexdigest()


def _fingerprint(member: Member) -> list[str]:
    parts = [member.kind.value, member.run]
    for path in member.files:
        with path.open("rb") as file:
            parts += os.path.relpath(path, member.folder), hashlib.file_digest(file, "sha256").hexdigest()
    return parts
