"""Unpacks a zip file that a stranger sent."""

import shutil
import stat
import unicodedata
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from furball.files import storable_name

MAX_MIB = 256  # both packed and unpacked
MAX_ENTRIES = 20_000
ENTRY_MARK = b"PK\1\2"  # begins each entry in a zip file's list
MAX_DEPTH = 64
ENCRYPTED_FLAG, UTF8_FLAG = 0x1, 0x800
MACOS_METADATA = "__MACOSX"
# zipfile bounds its memory only for these. It would unpack a few bytes of bzip2 to gigabytes in one read.
COMPRESSIONS = (ZIP_STORED, ZIP_DEFLATED)


def unpack_zip(path: Path, folder: Path) -> None:
    """Unpack a zip file into an empty folder, or raise a ValueError that says why it is refused.

    The whole list of files is checked before any is written.
    """
    if path.stat().st_size > MAX_MIB * 2**20:
        raise ValueError(f"is over {MAX_MIB} MiB, the limit for a zip file")
    # zipfile would take long to list millions of entries. The margin is for those of jars inside this file.
    if path.read_bytes().count(ENTRY_MARK) > 10 * MAX_ENTRIES:
        raise ValueError(f"holds over {MAX_ENTRIES:,} files and folders, the limit for a zip file")
    try:
        with ZipFile(path) as archive:
            for name, entry in _files(archive.infolist()).items():
                _write(archive, entry, folder, name)
    except (BadZipFile, EOFError, UnicodeError, NotImplementedError, zlib.error) as error:
        raise ValueError(f"is damaged, or is not a zip file ({str(error) or 'it ends early'})") from error


def _files(entries: list[ZipInfo]) -> dict[PurePosixPath, ZipInfo]:
    """Check the entries, and return those to unpack by their paths."""
    if len(entries) > MAX_ENTRIES:
        raise ValueError(f"holds {len(entries):,} files and folders, and the most is {MAX_ENTRIES:,}")
    if sum(entry.file_size for entry in entries) > MAX_MIB * 2**20:  # zipfile reads no more than is declared
        raise ValueError(f"unpacks to over {MAX_MIB} MiB, the limit for a zip file")
    files = {}
    for entry in entries:
        name = _name(entry)
        path, shown = PurePosixPath(name), repr(name[:120])
        if PureWindowsPath(name).is_absolute() or path.is_absolute() or ".." in path.parts:
            raise ValueError(f"holds {shown}, a path that leads outside its folder")
        if len(path.parts) > MAX_DEPTH:
            raise ValueError(f"holds {shown}, which is over {MAX_DEPTH} folders deep")
        if name.endswith("/") or not path.parts or MACOS_METADATA in path.parts:
            continue
        if stat.S_ISLNK(entry.external_attr >> 16):
            if any(part.startswith(".") for part in path.parts):
                continue  # the tools' own, as in .venv/bin and node_modules/.bin
            raise ValueError(f"holds {shown}, which is a link; put the file itself there")
        _check_readable(entry)
        files[path] = entry
    return files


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
