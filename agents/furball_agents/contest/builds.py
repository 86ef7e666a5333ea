"""Keeps the built copies of the playing versions. Any of them can be made again from its zip file."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import msgspec

from furball import FurballError
from furball.files import write_atomically
from furball_agents.bots.entrant import Entrant
from furball_agents.bots.private_folder import delete_folder

BUILDS_FOLDER = "builds"
RECORD_FILE = "built.json"  # written last, so a copy without one is unfinished


class _Record(msgspec.Struct):
    folder: Path  # a build may hold its own path, so one that has been moved is made again
    for_cluster: bool
    entrant: Entrant


class Builds:
    """Holds each version's copy in a folder named by its id."""

    def __init__(self, data: Path, *, for_cluster: bool) -> None:
        self._folder, self._for_cluster = data.resolve() / BUILDS_FOLDER, for_cluster
        self.ready: dict[int, Entrant] = {}  # by version; the workers read it

    def folder_of(self, version: int) -> Path:
        return self._folder / str(version)

    def load(self, playing: Collection[int]) -> None:
        """Take up the finished copies of these versions, and delete all that else an earlier run left."""
        self._folder.mkdir(exist_ok=True)
        for version in playing:
            folder = self.folder_of(version)
            with suppress(OSError, msgspec.DecodeError):
                stored = (folder / RECORD_FILE).read_bytes()
                record = msgspec.json.decode(stored, type=_Record, dec_hook=lambda _, text: Path(text))
                if record.folder == folder and record.for_cluster >= self._for_cluster:
                    self.ready[version] = record.entrant
        kept = set(map(self.folder_of, self.ready))
        scratch_folders = (path for folder in kept for path in folder.glob("furball-bot-*"))
        for path in [*scratch_folders, *(set(self._folder.iterdir()) - kept)]:
            delete_folder(path)

    def keep(self, version: int, entrant: Entrant) -> None:
        """Put a copy on the disk, so that it need not be built again after a restart."""
        folder = self.folder_of(version)
        with suppress(OSError, RecursionError, FurballError):  # it may have been retired meanwhile
            flush_files(folder)
            record = _Record(folder, self._for_cluster, entrant)
            write_atomically(folder / RECORD_FILE, msgspec.json.encode(record, enc_hook=str))

    def delete(self, version: int) -> None:
        self.ready.pop(version, None)
        delete_folder(self.folder_of(version))


def flush_files(folder: Path) -> None:
    """Wait until all that is in a folder is on the disk."""
    for parent, _, names in os.walk(folder):
        files = [Path(parent, name) for name in names]
        for path in [*(file for file in files if file.is_file() and not file.is_symlink()), Path(parent)]:
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
