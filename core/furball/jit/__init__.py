"""Compiles Python functions to machine code, once, and keeps the result. All use of numba is in here.

Importing this package does not load numba. The first call of an entry point does.
"""

from furball.jit.entry_points import entry_point, long_entry_point, without_type_checks
from furball.jit.functions import (
    clear_record,
    compiled,
    copy_bytes,
    copy_record,
    inlined,
    prefetch_line,
    read_byte,
    read_int,
)

__all__ = [
    "clear_record",
    "compiled",
    "copy_bytes",
    "copy_record",
    "entry_point",
    "inlined",
    "long_entry_point",
    "prefetch_line",
    "read_byte",
    "read_int",
    "without_type_checks",
]
