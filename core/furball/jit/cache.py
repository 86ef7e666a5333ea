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
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

from furball.errors import FurballError
from furball.files import write_atomically

BUNDLED = Path(__file__).with_name("bundled")  # the cache that comes in a wheel
CHECKS_BOUNDS = os.environ.get("NUMBA_BOUNDSCHECK", "0") not in ("", "0")
# Top-level imports only: compiled code can use no others.
IMPORT = re.compile(r"^(?:import (furball[\w.]*)|from (furball[\w.]*) import (\([^)]*\)|.*))", re.MULTILINE)
CHECKSUM_BYTES = hashlib.sha256().digest_size


class CacheFile:
    """The file for one entry point. Make it on import, while the source is still the one that is running."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.name = f"{_digest(function.__module__)}/{function.__name__}"
        self.path = cache_folder() / self.name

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
    return Path(os.environ.get("FURBALL_CACHE_DIR") or platformdirs.user_cache_dir("furball"))


@cache
def _digest(module: str) -> str:
    modules, unread = set[str](), {module}
    while unread:
        modules |= unread
        unread = {imported for name in unread for imported in _imports(name)} - modules
    parts = [_compiler(), *(f"{name}\0{_source(name)}" for name in sorted(modules))]
    return hashlib.sha256("\0".join([module, *parts]).encode()).hexdigest()[:16]


@cache
def _compiler() -> str:
    """Describe everything but the source that decides what machine code is made."""
    versions = [importlib.metadata.version(name) for name in ("numba", "llvmlite")]
    python = [sys.implementation.cache_tag, getattr(sys, "abiflags", ""), sys.maxsize]
    own_source = Path(__file__).with_name("compiler.py").read_text(encoding="utf-8")
    return repr([versions, python, sys.platform, platform.machine(), CHECKS_BOUNDS, own_source])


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
