"""A replay's file: its entries as lines of JSON, gzipped."""

import gzip
import io
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice

import msgspec
from isal import igzip, isal_zlib

from furball.errors import ReplayError
from furball.limits import MAX_TURN_LIMIT
from furball.plain_data import to_json
from furball.replay.entries import (
    FORMAT_WITH_COMMANDS,
    REPLAY_FORMAT,
    EndingEntry,
    Entry,
    HeaderEntry,
    TurnEntry,
)
from furball.sketch import Sketches

MIB = 1024 * 1024
MAX_REPLAY_BYTES = 64 * MIB  # packed
MAX_ENTRY_BYTES = 8 * MIB  # the rules' whole event log, with the longest names
# Any file may unpack to this. Only the heaviest matches pass it, and they must keep to the limits below.
SMALL_UNPACKED_BYTES = 64 * MIB
MAX_UNPACKED_BYTES = 1024 * MIB
MAX_PACKING_RATIO = 128  # dice do not pack: the heaviest matches reach about 40
MAX_VALUES = 40_000_000  # of JSON; it bounds the memory that decoding takes
MAX_LINES = MAX_TURN_LIMIT + 2
GZIP_MAGIC = b"\x1f\x8b"
MEMBER_START = GZIP_MAGIC + b"\x08\0\0\0\0\0"  # deflate, with no flags and no date
COMPRESSION_LEVEL = 2  # ISA-L's, which packs as tightly as zlib's 3 in a fifth of the time
CHUNK_BYTES = 20 * 1024  # a live match holds half of this on average, unpacked

NOT_A_REPLAY = "it is not a Furball replay"
CUT_OFF = "the replay is cut off before its end"


class _FormatHeader(msgspec.Struct):
    """The fields that the first line has in every version of the format."""

    type: str
    format: int


class _Place(msgspec.Struct):
    """The fields that tell where a line belongs."""

    type: str
    turn: int = 0


class ReplayWriter:
    """Builds a replay's file. It compresses as it goes, to save memory and a long pause at the end."""

    __slots__ = ("_has_commands", "_packed", "_packed_lines", "_pending", "_pending_bytes")

    def __init__(self) -> None:
        self._pending: list[bytes] = []
        self._pending_bytes = 0
        self._packed: list[bytes] = []
        self._packed_lines = 0
        self._has_commands = False

    def add(self, entry: Entry) -> bytes:
        """Add an entry, and return its line of JSON."""
        line = to_json(entry)
        self._has_commands |= isinstance(entry, TurnEntry) and bool(entry.commands)
        self.add_line(line, is_last=isinstance(entry, EndingEntry))
        return line

    def add_line(self, line: bytes, *, is_last: bool = False) -> None:
        self._pending.append(line)
        self._pending_bytes += len(line) + 1
        if self._pending_bytes >= CHUNK_BYTES or is_last:
            self._packed.append(_pack([*self._pending, b""]))
            self._packed_lines += len(self._pending)
            self._pending, self._pending_bytes = [], 0
        if is_last and self._has_commands:
            self._raise_format()

    def _raise_format(self) -> None:
        """Give the header the format that has commands. An older release would call the file untrue."""
        header, *rest = _lines_of(self._packed[0])
        fields = msgspec.json.decode(header, type=dict[str, msgspec.Raw])
        needed = max(msgspec.json.decode(fields["format"], type=int), FORMAT_WITH_COMMANDS)
        self._packed[0] = _pack([to_json(fields | {"format": needed}), *rest])

    def line(self, number: int) -> bytes:
        """Return the header's line (0) or a turn's."""
        offset = number - self._packed_lines
        return self._pending[offset] if offset >= 0 else _line_in(self._packed, number)

    def lines(self) -> list[bytes]:
        """Return every line that has been added."""
        return gzip.decompress(self.to_bytes()).splitlines() + self._pending

    def to_bytes(self) -> bytes:
        """Return the file. Gzip members laid end to end are one gzip file."""
        return b"".join(self._packed)


def unpack(data: bytes) -> tuple[HeaderEntry, Iterator[TurnEntry | EndingEntry]]:
    """Return a file's header, and an iterator that decodes the later entries and raises at a bad one."""
    _check_size(data)
    lines = _lines(data)
    first = next(lines, b"")
    _check_format(first)
    header = _decode(first, 1)
    assert isinstance(header, HeaderEntry)
    return header, _later_entries(lines)


def with_sketches(data: bytes, sketches: Sketches) -> bytes:
    """Return a file that `ReplayWriter` wrote, with these sketches in it."""
    if not sketches:
        return data
    writer, (*lines, ending) = ReplayWriter(), _lines(data)
    for line in lines:
        writer.add_line(line.removesuffix(b"\n"))
    writer.add(msgspec.structs.replace(msgspec.json.decode(ending, type=EndingEntry), sketches=sketches))
    return writer.to_bytes()


def read_line(data: bytes, number: int) -> bytes:
    """Return the header's line (0) or a turn's, of a file that `ReplayWriter` wrote. It checks no limits."""
    return _line_in([MEMBER_START + rest for rest in data.split(MEMBER_START)[1:]], number)


def read_first_lines(data: bytes, count: int, max_bytes: int) -> list[bytes] | None:
    """Return up to `count` lines from a file's start, or None if they unpack to more than `max_bytes`."""
    lines = []
    for line in islice(_lines(data), count):
        if (max_bytes := max_bytes - len(line)) < 0:
            return None
        lines.append(line.removesuffix(b"\n"))
    return lines


def _line_in(members: list[bytes], number: int) -> bytes:
    """Find a line by bisection, which unpacks only a few of the gzip members."""
    try:
        member = members[bisect_right(members, number, key=_first_line_number) - 1]
        return _lines_of(member)[number - _first_line_number(member)]
    except (IndexError, ValueError, OSError, EOFError, isal_zlib.error) as error:  # type: ignore[misc]
        raise damaged(f"line {number + 1} does not unpack") from error


def _pack(lines: list[bytes]) -> bytes:
    """Return a gzip member. With no date in it, the same match gives the same file."""
    member: bytes = igzip.compress(b"\n".join(lines), COMPRESSION_LEVEL, mtime=0)
    return member


def _lines_of(member: bytes) -> list[bytes]:
    text: bytes = igzip.decompress(member)  # type: ignore[no-untyped-call]
    return text.split(b"\n")


def _first_line_number(member: bytes) -> int:
    first = msgspec.json.decode(_lines_of(member)[0], type=_Place)
    return MAX_LINES if first.type == EndingEntry.__struct_config__.tag else first.turn


def damaged(why: object) -> ReplayError:
    return ReplayError(f"the replay is damaged or was edited: {str(why)[:200]}")


def _check_size(data: bytes) -> None:
    """Raise unless a file unpacks whole and within the limits. It keeps nothing of what it unpacks."""
    if not data.startswith(GZIP_MAGIC):
        raise ReplayError(NOT_A_REPLAY)
    if len(data) > MAX_REPLAY_BYTES:
        raise ReplayError(f"it is over the limit of {MAX_REPLAY_BYTES // MIB} MiB")
    with _unpacking(data) as unpacked:
        if unpacked.seek(SMALL_UNPACKED_BYTES + 1) > SMALL_UNPACKED_BYTES:
            _check_large(data)


def _check_large(data: bytes) -> None:
    limit = min(max(SMALL_UNPACKED_BYTES, MAX_PACKING_RATIO * len(data)), MAX_UNPACKED_BYTES)
    too_big = ReplayError(f"unpacked, it is over the limit of {limit // MIB} MiB for a file of its size")
    if limit == SMALL_UNPACKED_BYTES:
        raise too_big
    size = values = 0
    for number, line in enumerate(_lines(data), 1):
        unquoted = b"".join(line.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"')[::2])
        size, values = size + len(line), values + sum(map(unquoted.count, b",[{"))
        if size > limit:
            raise too_big
        if values > MAX_VALUES:
            raise ReplayError(f"it is over the limit of {MAX_VALUES:,} values")
        if number > MAX_LINES:
            raise damaged(f"it has over {MAX_LINES} lines")


def _lines(data: bytes) -> Iterator[bytes]:
    with _unpacking(data) as unpacked:
        for number, line in enumerate(iter(partial(unpacked.readline, MAX_ENTRY_BYTES + 1), b""), 1):
            if len(line) > MAX_ENTRY_BYTES:
                raise ReplayError(f"line {number} is over the limit of {MAX_ENTRY_BYTES // MIB} MiB")
            yield line


@contextmanager
def _unpacking(data: bytes) -> Iterator[gzip.GzipFile]:
    try:
        yield gzip.GzipFile(fileobj=io.BytesIO(data))
    except EOFError as error:
        raise ReplayError(CUT_OFF) from error
    except (OSError, zlib.error) as error:
        raise damaged("it does not unpack to what was packed") from error


def _check_format(line: bytes) -> None:
    try:
        header = msgspec.json.decode(line, type=_FormatHeader)
    except (ValueError, RecursionError) as error:
        raise ReplayError(NOT_A_REPLAY) from error
    if header.type != HeaderEntry.__struct_config__.tag or header.format < 1:
        raise ReplayError(NOT_A_REPLAY)
    if header.format > REPLAY_FORMAT:
        raise ReplayError(
            f"the replay is of format {header.format}, newer than this Furball's {REPLAY_FORMAT}: upgrade"
        )


def _later_entries(lines: Iterator[bytes]) -> Iterator[TurnEntry | EndingEntry]:
    for number, line in enumerate(lines, 2):
        entry = _decode(line, number)
        if isinstance(entry, HeaderEntry):
            raise damaged(f"line {number} is a second header")
        yield entry


def _decode(line: bytes, number: int) -> Entry:
    try:
        entry: Entry = _DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        raise damaged(f"line {number}: {error}") from error
    return entry


_DECODER = msgspec.json.Decoder(Entry)
