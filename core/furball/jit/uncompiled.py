"""Runs an entry point as plain Python, with the same results as its machine code."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np


class PythonRecord(np.void):  # type: ignore[misc]  # as numpy's own `record` does
    """A record whose fields are attributes, as they are in compiled code."""

    def __getattribute__(self, name: str) -> Any:
        if name.startswith("__"):
            return super().__getattribute__(name)
        value = self[name]
        # Compiled code does its sums in 64 bits. numpy's 32-bit numbers would overflow.
        return value.item() if type(value) in (np.int32, np.uint8, np.bool_) else value

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def run_uncompiled(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*map(_with_attributes, arguments))


def _with_attributes(argument: Any) -> Any:
    if isinstance(argument, np.ndarray) and argument.dtype.names:
        return argument.view(_python_dtype(argument.dtype))
    if hasattr(argument, "_fields"):  # a named tuple
        return argument._make(map(_with_attributes, argument))
    return argument


@cache
def _python_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Return the same layout, with every record in it a `PythonRecord`."""
    if dtype.subdtype:
        return np.dtype((_python_dtype(dtype.base), dtype.shape))
    if not dtype.fields:
        return dtype
    layout: Any = {name: (_python_dtype(field[0]), field[1]) for name, field in dtype.fields.items()}
    formats, offsets = zip(*layout.values(), strict=True)
    layout = {"names": list(layout), "formats": formats, "offsets": offsets, "itemsize": dtype.itemsize}
    return np.dtype((PythonRecord, np.dtype(layout)))
