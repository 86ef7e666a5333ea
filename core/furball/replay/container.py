"""A replay's file: its entries as lines of JSON, gzipped."""

import gzip
import io
import zlib
from collections.abc import Iterator

import msgspec
from isal import igzip

from furball.errors import ReplayError
from furball.plain import to_json
from furball.replay.entries import REPLAY_FORMAT, Ending, Entry, Header, Turn

MIB = 1024 * 1024
MAX_REPLAY_BYTES = 64 * MIB  # packed or unpacked
MAX_ENTRY_BYTES = 2 * MIB
GZIP_MAGIC = b"\x1f\x8b"
PACKING_LEVEL = 2  # ISA-L's, which packs as tightly as zlib's 3 in a fifth of the time
RUN_BYTES = 32 * 1024

NOT_A_REPLAY = "it is not a Furball replay"
CUT_OFF = "the replay is cut off before its end"
TOO_BIG = f"it is over the limit of {MAX_REPLAY_BYTES // MIB} MiB, packed or unpacked"


class _Label(msgspec.Struct):
    """What the first line of every format has."""

    type: str
    format: int


class Packer:
    """Packs a run of entries at a time, so that a server neither holds them loose nor stalls at the end."""

    __slots__ = ("_loose", "_loose_bytes", "_packed")

    def __init__(self) -> None:
        self._loose: list[bytes] = []
        self._loose_bytes = 0
        self._packed: list[bytes] = []

    def add(self, entry: Entry) -> bytes:
        """Gives the entry's line."""
        line = to_json(entry)
        self.add_line(line, is_last=isinstance(entry, Ending))
        return line

    def add_line(self, line: bytes, *, is_last: bool = False) -> None:
        self._loose.append(line)
        self._loose_bytes += len(line) + 1
        if self._loose_bytes >= RUN_BYTES or is_last:
            # With no date in it, the same match gives the same file.
            self._packed.append(igzip.compress(b"\n".join([*self._loose, b""]), PACKING_LEVEL, mtime=0))
            self._loose, self._loose_bytes = [], 0

    def to_bytes(self) -> bytes:
        """Gzip files laid end to end are one gzip file."""
        return b"".join(self._packed)


def unpack(data: bytes) -> tuple[Header, Iterator[Turn | Ending]]:
    """Entries are decoded as they are asked for, so a bad file is refused at its first bad line."""
    lines = io.BytesIO(_inflate(data))
    first = lines.readline(MAX_ENTRY_BYTES)
    _check_label(first)
    header = _decode(first, 1)
    assert isinstance(header, Header)
    return header, _later_entries(lines)


def damaged(why: object) -> ReplayError:
    return ReplayError(f"the replay is damaged or was edited: {str(why)[:200]}")


def _inflate(data: bytes) -> bytes:
    if not data.startswith(GZIP_MAGIC):
        raise ReplayError(NOT_A_REPLAY)
    if len(data) > MAX_REPLAY_BYTES:
        raise ReplayError(TOO_BIG)
    try:
        text = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_REPLAY_BYTES + 1)
    except EOFError as error:
        raise ReplayError(CUT_OFF) from error
    except (OSError, zlib.error) as error:
        raise damaged("it does not unpack to what was packed") from error
    if len(text) > MAX_REPLAY_BYTES:
        raise ReplayError(TOO_BIG)
    return text


def _check_label(line: bytes) -> None:
    try:
        label = msgspec.json.decode(line, type=_Label)
    except (ValueError, RecursionError) as error:
        raise ReplayError(NOT_A_REPLAY) from error
    if label.type != Header.__struct_config__.tag or label.format < 1:
        raise ReplayError(NOT_A_REPLAY)
    if label.format > REPLAY_FORMAT:
        raise ReplayError(
            f"the replay is of format {label.format}, newer than this Furball's {REPLAY_FORMAT}: upgrade"
        )


def _later_entries(lines: io.BytesIO) -> Iterator[Turn | Ending]:
    for number, line in enumerate(lines, 2):
        entry = _decode(line, number)
        if isinstance(entry, Header):
            raise damaged(f"line {number} is a second header")
        yield entry


def _decode(line: bytes, number: int) -> Entry:
    if len(line) > MAX_ENTRY_BYTES:
        raise ReplayError(f"line {number} is over the limit of {MAX_ENTRY_BYTES // MIB} MiB")
    try:
        entry: Entry = _DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        raise damaged(f"line {number}: {error}") from error
    return entry


_DECODER = msgspec.json.Decoder(Entry)
