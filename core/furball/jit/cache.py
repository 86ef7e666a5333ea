"""Keeps each entry point's machine code in a file, whose name is a digest of all that the code depends on.

That is its module, every Furball module which that imports, the compiler and the platform. The path of the
install is no part of it, so all installs share their files, and a wheel can carry them.
"""

import hashlib
import importlib.metadata
import os
import platform
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from furball.errors import FurballError
from furball.files import write_atomically

BUNDLED = Path(__file__).with_name("bundled")  # the cache that comes in a wheel
CHECKS_BOUNDS = os.environ.get("NUMBA_BOUNDSCHECK", "0") not in ("", "0")
# Top-level imports only: compiled code can use no others.
IMPORT = re.compile(r"^(?:import (furball[\w.]*)|from (furball[\w.]*) import (\([^)]*\)|.*))", re.MULTILINE)
CHECKSUM_BYTES = hashlib.sha256().digest_size
COMPILER_SOURCES = [Path(__file__).with_name(name) for name in ("compiler.py", "entry_points.py")]
LOADER = "furball.jit.entry_points"  # what it imports has no part in machine code


class CacheFile:
    """The file for one entry point. Make it on import, while the source is still the one that is running."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._folder = function, cache_folder()
        self._modules = _with_all_imports(function.__module__)
        files = [*COMPILER_SOURCES, *map(_file_of, self._modules)]
        self._sources = {file: _first_read(file) for file in files}

    @cached_property
    def name(self) -> str:
        """The file's path inside a cache. It is fixed at its first use, when the constants are."""
        constants = {module: _constants(module) for module in self._modules}
        parts = [self._function.__module__, repr([_platform(), constants]), *self._sources.values()]
        digest = hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]
        return f"{digest}/{self._function.__name__}"

    @property
    def path(self) -> Path:
        return self._folder / self.name

    def source_has_changed(self) -> bool:
        """Whether a source was edited since import. A reload may then have mixed the two versions."""
        try:
            return any(file.read_text(encoding="utf-8") != text for file, text in self._sources.items())
        except OSError:
            return True

    def read(self) -> bytes | None:
        """Return the machine code, from the wheel or the user's cache. A damaged file counts as none."""
        for path in (BUNDLED / self.name, self.path):
            with suppress(OSError):
                stored = path.read_bytes()
                code = stored[CHECKSUM_BYTES:]
                if stored[:CHECKSUM_BYTES] == self._checksum(code):
                    return code
        return None

    def write(self, code: bytes) -> bool:
        """Store the machine code in the user's cache. Return whether that could be done."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, self._checksum(code) + code)
        except (OSError, FurballError):
            return False
        return True

    def _checksum(self, code: bytes) -> bytes:
        return hashlib.sha256(self.name.encode() + code).digest()


def cache_folder() -> Path:
    try:
        return Path(os.environ.get("FURBALL_CACHE_DIR") or platformdirs.user_cache_dir("furball")).absolute()
    except RuntimeError:  # a user with no home, as in some containers
        return BUNDLED


@cache
def _platform() -> list[object]:
    """Describe everything outside Furball that decides what machine code is made."""
    versions = [importlib.metadata.version(name) for name in ("numba", "llvmlite")]
    python = [sys.implementation.cache_tag, getattr(sys, "abiflags", ""), sys.maxsize]
    return [versions, python, sys.platform, platform.machine(), CHECKS_BOUNDS]


def _constants(module: str) -> list[tuple[str, object]]:
    """Return the values that compiling copies from a module. A program may have assigned others to them."""
    return [
        (name, value.tolist() if isinstance(value, np.ndarray | np.generic) else value)
        for name, value in vars(sys.modules[module]).items()
        if name.isupper() and isinstance(value, int | float | tuple | np.ndarray | np.generic)
    ]


def _with_all_imports(module: str) -> list[str]:
    modules, unread = set[str](), {module}
    while unread:
        modules |= unread
        unread = {imported for name in unread for imported in _imports(name)} - modules - {LOADER}
    return sorted(modules)


@cache
def _imports(module: str) -> set[str]:
    """Return the Furball modules that a module imports by name."""
    found = set()
    for plain, package, members in IMPORT.findall(_first_read(_file_of(module))):
        found |= {plain or package, *(f"{package}.{word}" for word in re.findall(r"\w+", members))}
    return {name for name in found if name in sys.modules}


def _file_of(module: str) -> Path:
    return Path(str(sys.modules[module].__file__))


@cache
def _first_read(source: Path) -> str:
    return source.read_text(encoding="utf-8")
