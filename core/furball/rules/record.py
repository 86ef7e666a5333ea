"""Annotated classes as numpy record types, so that mypy checks every field that compiled code uses."""

import typing
from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, Protocol, TypeVar, overload

import numpy as np

T = TypeVar("T")
# For the items of an entry point's arrays, where a plain `int` or `float` has 64 bits.
Byte = Annotated[int, np.uint8]
Int32 = Annotated[int, np.int32]
Float32 = Annotated[float, np.float32]


class Record:
    """Base of the classes that describe a record's layout. `int` and enum fields are 32 bits."""


class Array(Protocol[T]):
    """A numpy array of records or integers. As a field it is `Annotated[Array[T], length]`."""

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> "Array[T]": ...
    def __setitem__(self, index: int, value: T) -> None: ...
    def __iter__(self) -> Iterator[T]: ...
    def __len__(self) -> int: ...


def dtype_of(kind: Any) -> np.dtype[Any]:
    """Return a record's dtype. It is always the same object, on which numba dispatches 20 times faster."""
    return _dtype_of(kind)


@cache
def _dtype_of(kind: Any) -> np.dtype[Any]:
    if typing.get_origin(kind) is Annotated:
        annotated, detail = typing.get_args(kind)
        if typing.get_origin(annotated) is Array:
            return np.dtype((dtype_of(typing.get_args(annotated)[0]), (detail,)))
        return dtype_of(detail)
    if issubclass(kind, Record):
        fields = typing.get_type_hints(kind, include_extras=True)
        return np.dtype([(name, dtype_of(field)) for name, field in fields.items()], align=True)
    return np.dtype(np.int32 if issubclass(kind, int) and kind is not bool else kind)


def offset_of(kind: type[Record], field: str) -> int:
    """Return how many bytes of a record come before a field."""
    return int(typing.cast(Any, dtype_of(kind).fields)[field][1])


def new_records(kind: type[Record], shape: int | tuple[int, ...]) -> Any:
    """Return a zeroed array. It is typed Any: Python indexes it by field name, compiled code by attribute."""
    return np.zeros(shape, dtype_of(kind))


def table(*values: int) -> Array[int]:
    """Make a constant array that compiled code can index at run time."""
    return typing.cast(Array[int], np.array(values, np.int64))
