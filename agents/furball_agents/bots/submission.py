"""Finds the bot in a folder or zip file as its author sent it, and repairs what Windows does to scripts."""

import codecs
import os
import re
import shutil
import stat
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from furball import PilotError
from furball.files import errors_in_file, readable_name
from furball.text import printable
from furball_agents.bots.archive import MACOS_METADATA, unpack_zip
from furball_agents.bots.manifest import Manifest, read_manifest
from furball_agents.bots.private_folder import PrivateFolder
from furball_agents.pilots.spec import MANIFEST, MANIFEST_NAMES, is_zip

MAX_NESTING = 4  # folders around a bot's own
MAX_LISTED = 3
MAX_SCRIPT_BYTES = 2**20
NOT_SEARCHED = (MACOS_METADATA, "node_modules")
LIKE_MANIFEST = re.compile(r"bot\b.*\.(to?ml|txt|rtf|docx?|ya?ml)|.*bot\.toml.*|bot_toml", re.IGNORECASE)
ELF_MAGIC = b"\x7fELF"


def read_submission(typed: Path) -> tuple[Path, Manifest]:
    """Return the absolute folder of the bot in a folder or zip file, and its bot.toml."""
    root, label = typed, typed
    if typed.is_dir() and not _manifests(typed) and len(zips := [*filter(is_zip, _search(typed))]) == 1:
        label = zips[0]  # as a course's website hands out each student's upload
    if is_zip(label):
        with errors_in_file(label, PilotError):
            status = label.stat()
            root = _unpacked(label.resolve(), status.st_mtime_ns, status.st_size)
    return find_bot(root, label, typed.stem if is_zip(typed) else typed.resolve().name)


def find_bot(root: Path, label: Path, default_name: str) -> tuple[Path, Manifest]:
    """Return the absolute folder of the bot in `root`, and its bot.toml. Errors call `root` `label`."""
    found = _manifests(root)
    if len(found) != 1:
        raise PilotError(printable(readable_name(f"{label} {_why_no_bot(root, found)}")))
    (path,) = found
    shown = label / path.relative_to(root)
    if not path.resolve().is_relative_to(root.resolve()):  # an error would quote the other file
        raise PilotError(printable(f"{shown} is a link to a file outside the bot's folder"))
    return path.parent.resolve(), read_manifest(path, default_name, shown)


@cache
def _folder_for_zips() -> PrivateFolder:
    """The folder of every zip file that this process unpacks. It lasts as long as the process."""
    return PrivateFolder()


@cache
def _unpacked(path: Path, _modified: int, _size: int) -> Path:
    """Unpack a zip file, once for each version of it."""
    folder = Path(mkdtemp(prefix="", dir=_folder_for_zips().path))
    try:
        unpack_zip(path, folder)
    except (OSError, ValueError):
        shutil.rmtree(folder)
        raise
    return folder


def _search(root: Path) -> Iterable[Path]:
    """The files in and below a folder, the shallowest first. Hidden files and links below it are passed."""
    level = [root]
    for _ in range(MAX_NESTING + 1):
        paths = [path for folder in level for path in sorted(folder.iterdir()) if path.name[0] != "."]
        paths = [path for path in paths if path.name not in NOT_SEARCHED and not path.is_symlink()]
        yield from filter(Path.is_file, paths)
        level = [path for path in paths if path.is_dir() and os.access(path, os.R_OK | os.X_OK)]


def _manifests(root: Path) -> list[Path]:
    """The shallowest manifests. In each folder, the exact name comes before its other spellings."""
    if (root / MANIFEST).is_file():
        return [root / MANIFEST]
    found = [path for path in _search(root) if MANIFEST_NAMES.fullmatch(path.name)]
    found = [path for path in found if len(path.parts) == len(found[0].parts)]
    return [path for path in found if path.name == MANIFEST or path.with_name(MANIFEST) not in found]


def _why_no_bot(root: Path, manifests: list[Path]) -> str:
    def listed(paths: list[Path]) -> str:
        names = ", ".join(str(path.relative_to(root)) for path in paths[:MAX_LISTED])
        return names + (", ..." if len(paths) > MAX_LISTED else "")

    if manifests:
        return f"holds {len(manifests)} bots ({listed(manifests)}); keep one, or name each"
    files = list(_search(root))
    if near := [path for path in files if LIKE_MANIFEST.fullmatch(path.name)]:
        return f"has no {MANIFEST}; save {listed(near[:1])} as plain text under that name"
    if zips := [*filter(is_zip, files)]:
        return f"has no {MANIFEST}; unpack the bot's zip file ({listed(zips)})"
    return f"has no {MANIFEST}{'' if files else ', and no other file'}; `furball bot new` writes one"


def check_line_ends(folder: Path, command: str) -> None:
    """Raise PilotError if a command starts with a script that its line ends keep from running in place."""
    program = next(iter(command.split()), "")
    if "/" in program and os.path.isfile(path := folder / program) and os.access(path, os.R_OK):  # noqa: PTH113
        with path.open("rb") as file:
            first_line = file.readline(MAX_SCRIPT_BYTES)
        if first_line.startswith(b"#!") and first_line.endswith(b"\r\n"):
            raise PilotError(printable(f"{program} has Windows (CRLF) line ends; save it with LF line ends"))


def repair_scripts(files: Iterable[Path]) -> None:
    """In a copy of a bot, give scripts Unix line ends, and make them and programs executable."""
    for path in files:
        if path.is_symlink():
            continue
        with path.open("rb") as file:
            saved = file.read(MAX_SCRIPT_BYTES)
        text = saved.removeprefix(codecs.BOM_UTF8)
        is_script = text.startswith(b"#!") or path.suffix == ".sh" or path.name.lower() == "makefile"
        if not is_script and not saved.startswith(ELF_MAGIC):
            continue
        path.chmod(path.stat().st_mode | stat.S_IRWXU)
        is_whole_text = len(saved) < MAX_SCRIPT_BYTES and b"\0" not in saved  # a script may end in an archive
        if is_whole_text and (repaired := text.replace(b"\r\n", b"\n")) != saved:
            path.write_bytes(repaired)
