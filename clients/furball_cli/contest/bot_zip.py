"""Makes the zip file of a bot. The same files always give the same bytes, so a contest knows a repeat."""

import io
import stat
from collections.abc import Iterable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from furball import PilotError
from furball.files import errors_in_file, readable_name
from furball.text import printable
from furball_agents.bots.archive import ZipLimits, check_packed_size, check_zip
from furball_agents.bots.files import IGNORED_IF_BUILT, folder_files
from furball_agents.bots.submission import read_submission
from furball_agents.pilots.spec import is_zip
from furball_cli.tournament.starters import Language, starter_files

PLAIN_FILE, PROGRAM = stat.S_IFREG | 0o644, stat.S_IFREG | 0o755


def starter_zip(language: Language) -> bytes:
    name = f"{language}-bot"
    files = starter_files(language, name)
    return _zip((f"{name}/{path}", PLAIN_FILE, text.encode()) for path, text in files.items())


def bot_zip(source: Path, limits: ZipLimits) -> bytes:
    """Zip a bot's folder, without hidden files, logs and what builds made. A zip file is taken as it is."""
    if not source.is_dir():
        if not is_zip(source):
            raise PilotError(printable(f"{source} is neither a folder nor a zip file"))
        with errors_in_file(source, PilotError):
            check_packed_size(source.stat().st_size, limits)
            return source.read_bytes()
    folder, manifest = read_submission(source)
    with errors_in_file(source, PilotError):
        files = {
            readable_name(path.relative_to(folder).as_posix()): path
            for path in folder_files(folder, IGNORED_IF_BUILT if manifest.build else ())
        }
        _check_files(files, folder, limits)
        packed = _zip((name, _mode(path), path.read_bytes()) for name, path in files.items())
        check_zip(packed, limits)
    return packed


def _check_files(files: dict[str, Path], folder: Path, limits: ZipLimits) -> None:
    """Refuse too many files or bytes before any is read, and a link to the author's other files."""
    if len(files) > limits.entries:
        raise ValueError(f"holds {len(files):,} files, and the contest takes {limits.entries:,}")
    for name, path in files.items():
        if not path.resolve().is_relative_to(folder):
            raise ValueError(f"{name} is a link that leads out of the folder; put the file itself there")
    if (mib := sum(path.stat().st_size for path in files.values()) / 2**20) > limits.unpacked_mib:
        raise ValueError(f"holds {mib:,.1f} MiB, and the contest takes {limits.unpacked_mib:,} MiB")


def _mode(path: Path) -> int:
    return PROGRAM if path.stat().st_mode & stat.S_IXUSR else PLAIN_FILE


def _zip(files: Iterable[tuple[str, int, bytes]]) -> bytes:
    """Zip files, each given as its path, mode and contents."""
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, mode, contents in files:
            entry = ZipInfo(name)  # dated 1980
            entry.external_attr = mode << 16
            archive.writestr(entry, contents, ZIP_DEFLATED)
    return packed.getvalue()
