"""Records as bytes. `struct` reads all of a record's fields in the time that numpy takes to find one."""

import mmap
import struct
from collections import namedtuple
from collections.abc import Iterator
from typing import Any

import numpy as np

from furball.rules import state
from furball.rules.record import Record, dtype_of


def _flatten(dtype: np.dtype[Any], prefix: str, start: int) -> Iterator[tuple[str, int, np.dtype[Any]]]:
    for name, (field, offset, *_) in (dtype.fields or {}).items():
        if field.fields:
            yield from _flatten(field, f"{prefix}{name}_", start + offset)
        elif not field.shape:
            yield prefix + name, start + offset, field


class RecordReader:
    """Reads the single values of one record type as a named tuple; `card.hp` becomes `card_hp`.

    It stops before the field `until`. Arrays are skipped, to be read with their own reader at `offset_of`.
    """

    def __init__(self, kind: type[Record], until: str | None = None) -> None:
        self._dtype = dtype_of(kind)
        self.size = self._dtype.itemsize
        end = self.offset_of(until) if until else self.size
        fields = [field for field in _flatten(self._dtype, "", 0) if field[1] < end]
        layout, position = "=", 0
        for _, offset, dtype in fields:
            layout += f"{offset - position}x" + ("Q" if dtype == np.uint64 else dtype.char)
            position = offset + dtype.itemsize
        self.format = layout
        self.unpack = struct.Struct(layout).unpack_from
        self._unpack_all = struct.Struct(f"{layout}{self.size - position}x").iter_unpack
        self.columns = [name for name, _, _ in fields]
        self.places = {name: (offset, dtype) for name, offset, dtype in fields}
        self._row = namedtuple("Row", self.columns)  # type: ignore[misc]

    def offset_of(self, *path: str) -> int:
        """Return the byte offset of a field, or of a field inside it."""
        dtype: Any = self._dtype
        offset = 0
        for name in path:
            dtype, inner = dtype.fields[name]
            offset += inner
        return offset

    def read(self, buffer: bytes | memoryview, offset: int = 0) -> Any:
        return tuple.__new__(self._row, self.unpack(buffer, offset))

    def read_array(self, buffer: bytes | memoryview, offset: int, count: int) -> list[Any]:
        row, unpack = self._row, self.unpack
        return [
            tuple.__new__(row, unpack(buffer, at))
            for at in range(offset, offset + count * self.size, self.size)
        ]

    def read_tuples(self, buffer: bytes | memoryview, offset: int, count: int) -> Iterator[tuple[Any, ...]]:
        """Like `read_array`, but quicker, with plain tuples."""
        return self._unpack_all(buffer[offset : offset + count * self.size])


def sparse_record(kind: type[Record], count: int = 1) -> Any:
    """Return a zeroed array of records, whose pages take memory only once they are touched."""
    dtype = dtype_of(kind)
    return np.frombuffer(mmap.mmap(-1, count * dtype.itemsize, access=mmap.ACCESS_COPY), dtype)


def memory_of(records: Any) -> memoryview:
    """Return an array's bytes, without copying them."""
    return memoryview(records.view(np.uint8))


def secret_records(secrets: bytes) -> Any:
    """Return an array of `state.DiceSecret`, one for each 16 bytes."""
    return np.frombuffer(secrets, "<u8").astype(np.uint64).view(dtype_of(state.DiceSecret))
