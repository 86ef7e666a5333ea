"""How functions are compiled, and where the machine code is kept between runs."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

UNCOMPILED = bool(numba.config.DISABLE_JIT)
CORE_SOURCES = [*Path(__file__).parent.glob("*.py"), Path(__file__).parent.parent / "limits.py"]

# Compiled code never allocates, so reference counting is off; nor does it divide by zero.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class Compiler:
    """Compiles the functions of one set of source files, and caches them under a digest of that set.

    numba's own cache misses an edit to a callee in another file, and ignores NUMBA_BOUNDSCHECK.
    """

    def __init__(self, sources: Iterable[Path], base: "Compiler | None" = None) -> None:
        digest = hashlib.sha256(f"{base and base.folder.name} {numba.config.BOUNDSCHECK}".encode())
        for source in sorted(sources):
            digest.update(source.read_bytes())
        root = os.environ.get("FURBALL_CACHE_DIR") or platformdirs.user_cache_dir("furball")
        self.folder: Path = Path(root) / digest.hexdigest()[:16]

    def compiled(self, function: Function) -> Function:
        """For a function that only compiled code calls. It is cached as part of its callers."""
        return cast(Function, register_jitable(**OPTIONS)(function))

    def inlined(self, function: Function) -> Function:
        """Like `compiled`, for a small function on the path that every impulse takes."""
        return cast(Function, register_jitable(forceinline=True, **OPTIONS)(function))

    def entry_point(self, function: Function) -> Function:
        """For a function that Python calls too, or that is worth caching by itself."""
        # numba reads this setting as it decorates, so other users of numba are left alone.
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(self.folder)
        try:
            return cast(Function, numba.njit(cache=True, nogil=True, **OPTIONS)(function))
        finally:
            numba.config.CACHE_DIR = users_folder


class _CompileWatch(event.Listener):  # type: ignore[misc]
    """Says that compiling has begun, and has LLVM work less hard on our functions alone.

    The rules are branches and short loops. Higher levels and vectorising make them no faster, and
    take a fifth longer to compile.
    """

    def __init__(self) -> None:
        self._outer_settings: list[tuple[Any, Any]] = []

    def on_start(self, started: Any) -> None:
        self._outer_settings.append((numba.config.OPT, numba.config.LOOP_VECTORIZE))
        if str(started.data["dispatcher"].py_func.__module__).startswith("furball"):
            _say_compiling()
            numba.config.OPT, numba.config.LOOP_VECTORIZE = type(numba.config.OPT)(1), False

    def on_end(self, ended: Any) -> None:
        numba.config.OPT, numba.config.LOOP_VECTORIZE = self._outer_settings.pop()


@cache
def _say_compiling() -> None:
    print("furball: compiling for this machine, about a minute; the result is kept", file=sys.stderr)


event.register("numba:compile", _CompileWatch())

CORE = Compiler(CORE_SOURCES)
compiled = CORE.compiled
inlined = CORE.inlined
entry_point = CORE.entry_point
