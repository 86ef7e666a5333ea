"""Marks the functions that compiled code may call, and gives it a few operations on the bytes of a record."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, TypeVar

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])
T = TypeVar("T")


class Linkage(Enum):
    """How a function's machine code reaches its callers."""

    INTERNAL = auto()  # each entry point that calls it has a copy
    INLINE = auto()  # each call has a copy
    EXTERNAL = auto()  # an entry point, of which there is one copy


LINKAGES: dict[Callable[..., Any], Linkage] = {}


def compiled(function: Function) -> Function:
    """Let compiled code call a function. Called from Python, it runs as Python."""
    LINKAGES[function] = Linkage.INTERNAL
    return function


def inlined(function: Function) -> Function:
    """Like `compiled`, and always inlined. For small functions on the hottest paths."""
    LINKAGES[function] = Linkage.INLINE
    return function


def symbol_of(function: Callable[..., Any]) -> str:
    """Return the name by which compiled code calls an entry point."""
    return f"{function.__module__}.{function.__name__}"


def copy_record(target: T, source: T) -> None:
    """Copy one record over another. numba's own assignment goes byte by byte, which is slow."""
    _bytes_of(target)[:] = _bytes_of(source)


def copy_bytes(target: T, source: T, size_bytes: int) -> None:
    """Copy the first bytes of one record over another's."""
    _bytes_of(target)[:size_bytes] = _bytes_of(source)[:size_bytes]


def clear_record(target: Any) -> None:
    """Set every byte of a record to zero."""
    _bytes_of(target)[:] = 0


def read_int(record: Any, offset: int) -> int:
    """Return the signed 32-bit integer at a byte offset of a record."""
    return int(np.frombuffer(_bytes_of(record), np.int32, 1, offset)[0])


def read_byte(record: Any, offset: int) -> int:
    """Return the signed byte at an offset of a record."""
    return int(_bytes_of(record).view(np.int8)[offset])


def prefetch_line(record: Any, offset: int) -> None:
    """Ask the processor to fetch the cache line at a byte offset of a record. Uncompiled, it does nothing."""


def _bytes_of(record: Any) -> Any:
    return np.asarray(record)[np.newaxis].view(np.uint8)
