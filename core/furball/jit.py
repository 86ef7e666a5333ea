"""All use of numba: the decorators that compile functions, their cache, and three memory operations.

numba's own cache misses an edit to a callee in another file. Here a function is cached under a digest of
its module and of every Furball module which that imports, so any edit that could matter is seen.
"""

import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numba
import numpy as np
import platformdirs
from llvmlite import ir
from numba.core import cgutils, event, types
from numba.extending import intrinsic, overload, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
T = TypeVar("T")

UNCOMPILED = bool(numba.config.DISABLE_JIT)
# Compiled code never allocates, so reference counting is off; nor does it divide by zero.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
# Top-level imports only: compiled code can use no others.
IMPORT = re.compile(r"^(?:import (furball[\w.]*)|from (furball[\w.]*) import (\([^)]*\)|.*))", re.MULTILINE)
# The last arguments of LLVM's prefetch.
FOR_WRITING, KEEP_NEAREST, DATA_CACHE = 1, 3, 1

used_cache_folders: set[Path] = set()  # of the entry points that this process has imported


def compiled(function: Function) -> Function:
    """Compile a function that only compiled code calls. It is cached as part of its callers."""
    return cast(Function, register_jitable(**OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Like `compiled`, and always inlined. For small functions on the hottest paths."""
    return cast(Function, register_jitable(forceinline=True, **OPTIONS)(function))


def entry_point(function: Function) -> Function:
    """Compile and cache a function that Python calls, or that is worth caching by itself."""
    folder = cache_folder(function.__module__)
    used_cache_folders.add(folder)
    # numba reads this setting as it decorates, so other users of numba are left alone.
    users_setting = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{CacheLocator.__name__}"
    try:
        return cast(Function, numba.njit(cache=_is_writable(folder), nogil=True, **OPTIONS)(function))
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = users_setting


@cache
def cache_folder(module: str) -> Path:
    """Return the folder for the machine code of an imported module's entry points."""
    modules, unread = set[str](), {module}
    while unread:
        modules |= unread
        unread = {imported for name in unread for imported in _imports(name)} - modules
    # numba's own key leaves out whether bounds are checked.
    digest = hashlib.sha256(str(numba.config.BOUNDSCHECK).encode())
    for name in sorted(modules):
        digest.update(f"{name}\0{_source(name)}\0".encode())
    root = os.environ.get("FURBALL_CACHE_DIR") or platformdirs.user_cache_dir("furball")
    return Path(root) / digest.hexdigest()[:16]


@cache
def _source(module: str) -> str:
    return Path(str(sys.modules[module].__file__)).read_text(encoding="utf-8")


@cache
def _imports(module: str) -> set[str]:
    """Return the Furball modules that a module imports by name."""
    found = set()
    for plain, package, members in IMPORT.findall(_source(module)):
        found |= {plain or package, *(f"{package}.{word}" for word in re.findall(r"\w+", members))}
    return {name for name in found if name in sys.modules}


@cache
def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


class CacheLocator:
    """Tells numba to cache a function in `cache_folder`. The method names are numba's."""

    def __init__(self, function: Any, source_file: str) -> None:
        self._py_file = source_file  # numba reads it for its warnings
        self._folder = cache_folder(function.__module__)
        self._line: int = function.__code__.co_firstlineno

    @classmethod
    def from_function(cls, function: Any, source_file: str) -> Self:
        return cls(function, source_file)

    def ensure_cache_path(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return self._folder.name

    def get_disambiguator(self) -> str:
        return str(self._line)


class _CompileListener(event.Listener):  # type: ignore[misc]
    """Announces the first compile, and lowers LLVM's optimisation level for Furball's functions alone.

    The rules are branches and short loops. Higher levels and vectorising make them no faster, and
    take a fifth longer to compile.
    """

    def __init__(self) -> None:
        self._outer_settings: list[tuple[Any, Any]] = []

    def on_start(self, started: Any) -> None:
        self._outer_settings.append((numba.config.OPT, numba.config.LOOP_VECTORIZE))
        if str(started.data["dispatcher"].py_func.__module__).startswith("furball"):
            _announce_compiling()
            numba.config.OPT, numba.config.LOOP_VECTORIZE = type(numba.config.OPT)(1), False

    def on_end(self, ended: Any) -> None:
        numba.config.OPT, numba.config.LOOP_VECTORIZE = self._outer_settings.pop()


@cache
def _announce_compiling() -> None:
    print("furball: compiling for this machine, about a minute; the result is kept", file=sys.stderr)


event.register("numba:compile", _CompileListener())


def copy_record(target: T, source: T) -> None:
    """Copy one record over another. numba's own assignment goes byte by byte, which is slow."""
    cast(Any, target).setfield(source, cast(Any, target).dtype)


def clear_record(target: Any) -> None:
    """Set every byte of a record to zero."""
    copy_record(target, np.zeros((), target.dtype))


def prefetch_line(record: Any, offset: int) -> None:
    """Ask the processor to fetch the cache line at a byte offset of a record. Uncompiled, it does nothing."""


def _memcpy(typing_context: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cgutils.raw_memcpy(builder, *arguments, context.get_constant(types.intp, target.size), 1)

    return types.void(target, target), generate


def _memzero(typing_context: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = builder.bitcast(arguments[0], cgutils.voidptr_t)
        cgutils.memset(builder, start, context.get_constant(types.intp, target.size), 0)

    return types.void(target), generate


def _llvm_prefetch(typing_context: Any, record: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = cgutils.pointer_add(builder, *arguments, cgutils.voidptr_t)
        hints = [cgutils.int32_t(hint) for hint in (FOR_WRITING, KEEP_NEAREST, DATA_CACHE)]
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(hint.type for hint in hints)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *hints])

    return types.void(record, types.intp), generate


_copy, _clear, _prefetch = intrinsic(_memcpy), intrinsic(_memzero), intrinsic(_llvm_prefetch)
overload(copy_record, OPTIONS)(lambda target, source: lambda target, source: _copy(target, source))
overload(clear_record, OPTIONS)(lambda target: lambda target: _clear(target))
overload(prefetch_line, OPTIONS, strict=False)(
    lambda record, offset: lambda record, offset: _prefetch(record, offset)
)
