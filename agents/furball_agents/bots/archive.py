"""Unpacks a zip file that a stranger sent."""

import shutil
import stat
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from furball.files import storable_name

MAX_MIB = 256  # both packed and unpacked
MAX_ENTRIES = 20_000
ENTRY_MARK = b"PK\1\2"  # begins each entry in a zip file's list
MAX_DEPTH = 64
ENCRYPTED_FLAG, UTF8_FLAG = 0x1, 0x800
MACOS_METADATA = "__MACOSX"
DROPPED_FOLDERS = {MACOS_METADATA, ".git"}  # they count towards no limit but the packed size
# zipfile bounds its memory only for these. It would unpack a few bytes of bzip2 to gigabytes in one read.
COMPRESSIONS = (ZIP_STORED, ZIP_DEFLATED)


class ZipLimits(NamedTuple):
    packed_mib: int
    unpacked_mib: int
    entries: int


class ZipTooLargeError(ValueError):
    """A zip file is past one of its limits."""


def unpack_zip(path: Path, folder: Path, limits: ZipLimits | None = None) -> None:
    """Unpack a zip file into an empty folder, or raise a ValueError that says why it is refused.

    The whole list of files is checked before any is written.
    """
    limits = limits or ZipLimits(MAX_MIB, MAX_MIB, MAX_ENTRIES)
    check_packed_size(path.stat().st_size, limits)
    with _opened(path.read_bytes(), limits) as archive:
        for name, entry in _files(archive.infolist(), limits).items():
            _write(archive, entry, folder, name)


def check_zip(data: bytes, limits: ZipLimits) -> None:
    """Raise a ValueError if `unpack_zip` would refuse a zip file for its size or its list of files."""
    check_packed_size(len(data), limits)
    with _opened(data, limits) as archive:
        _files(archive.infolist(), limits)


def check_packed_size(size: int, limits: ZipLimits) -> None:
    if size > limits.packed_mib * 2**20:
        raise ZipTooLargeError(f"is over {limits.packed_mib} MiB, the limit for a zip file")


@contextmanager
def _opened(data: bytes, limits: ZipLimits) -> Iterator[ZipFile]:
    # zipfile would take long to list millions of entries. The margin is for those of jars inside this file.
    if data.count(ENTRY_MARK) > max(10 * limits.entries, MAX_ENTRIES):
        raise _too_many(limits)
    try:
        with ZipFile(BytesIO(data)) as archive:
            yield archive
    except (BadZipFile, EOFError, UnicodeError, NotImplementedError, zlib.error) as error:
        raise ValueError(f"is damaged, or is not a zip file ({str(error) or 'it ends early'})") from error


def _files(entries: list[ZipInfo], limits: ZipLimits) -> dict[PurePosixPath, ZipInfo]:
    """Check the entries, and return those to unpack by their paths."""
    entries = [entry for entry in entries if not DROPPED_FOLDERS & set(_name(entry).split("/"))]
    if len(entries) > limits.entries:
        raise ZipTooLargeError(
            f"holds {len(entries):,} files and folders, and the most is {limits.entries:,}"
        )
    # zipfile reads no more than is declared.
    if sum(entry.file_size for entry in entries) > limits.unpacked_mib * 2**20:
        raise ZipTooLargeError(f"unpacks to over {limits.unpacked_mib} MiB, the limit for a zip file")
    files, folders = {}, set[tuple[str, ...]]()
    for entry in entries:
        name = _name(entry)
        path, shown = PurePosixPath(name), repr(name[:120])
        if PureWindowsPath(name).is_absolute() or path.is_absolute() or ".." in path.parts:
            raise ValueError(f"holds {shown}, a path that leads outside its folder")
        if len(path.parts) > MAX_DEPTH:
            raise ValueError(f"holds {shown}, which is over {MAX_DEPTH} folders deep")
        if name.endswith("/") or not path.parts:
            continue
        if stat.S_ISLNK(entry.external_attr >> 16):
            if any(part.startswith(".") for part in path.parts):
                continue  # the tools' own, as in .venv/bin and node_modules/.bin
            raise ValueError(f"holds {shown}, which is a link; put the file itself there")
        _check_readable(entry)
        files[path] = entry
        _add_folders(path, folders)
        if len(files) + len(folders) > limits.entries:  # a zip file need not list its folders
            raise _too_many(limits)
    return files


def _add_folders(path: PurePosixPath, folders: set[tuple[str, ...]]) -> None:
    """Add the folders that hold a file."""
    folder = path.parts[:-1]
    while folder and folder not in folders:
        folders.add(folder)
        folder = folder[:-1]


def _too_many(limits: ZipLimits) -> ZipTooLargeError:
    return ZipTooLargeError(f"holds over {limits.entries:,} files and folders, the limit for a zip file")


def _check_readable(entry: ZipInfo) -> None:
    if entry.flag_bits & ENCRYPTED_FLAG:
        raise ValueError("is encrypted; zip it again with no password")
    if entry.compress_type not in COMPRESSIONS:
        raise ValueError("uses an unusual compression; zip it again with Deflate")


def _name(entry: ZipInfo) -> str:
    """An entry's path as its author saw it."""
    name = entry.filename
    if not entry.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):  # macOS writes UTF-8 without the flag, which zipfile reads as CP437
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def _write(archive: ZipFile, entry: ZipInfo, folder: Path, name: PurePosixPath) -> None:
    path = folder / storable_name(str(name))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(entry) as packed, path.open("wb") as file:
            shutil.copyfileobj(packed, file)
        path.chmod(0o755 if entry.external_attr >> 16 & stat.S_IXUSR else 0o644)
    except OSError as error:
        raise ValueError(f"{str(name)[:120]!r} cannot be unpacked: {error.strerror}") from error
