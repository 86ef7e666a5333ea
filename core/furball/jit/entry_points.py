"""The compiled functions that Python calls. Each is loaded, or else compiled, on its first call."""

import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial, wraps
from typing import Any, cast

from furball.jit.cache import CHECKS_BOUNDS, CacheFile, cache_folder
from furball.jit.functions import LINKAGES, Function, Linkage, symbol_of
from furball.jit.uncompiled import run_uncompiled

UNCOMPILED = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")

ENTRY_POINTS: dict[str, "EntryPoint"] = {}  # of the modules imported so far, by symbol
# While this is set, a short call runs as Python if its machine code is not yet in the cache.
compiling_elsewhere = threading.Event()


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls and that soon returns. Its annotations are its one signature.

    It must call no other entry point, since it may run as Python when that one is already machine code.
    """
    return _register(function, is_long=False)


def long_entry_point(function: Function) -> Function:
    """Like `entry_point`, for a long call. Other threads run meanwhile, and it waits to be compiled."""
    return _register(function, is_long=True)


def without_type_checks(entry: Function) -> Function:
    """Let an entry point skip checking its arguments' types, except where bounds are checked too.

    The check takes half a microsecond for each array. A wrong type corrupts memory, so this is only for an
    entry point whose one caller makes every array itself.
    """
    ENTRY_POINTS[symbol_of(entry)].checks_types = CHECKS_BOUNDS
    return entry


def _register(function: Function, is_long: bool) -> Function:
    entry = ENTRY_POINTS[symbol_of(function)] = EntryPoint(function, is_long)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return entry.call(*arguments)

    LINKAGES[call] = Linkage.EXTERNAL
    return cast(Function, call)


class EntryPoint:
    """One entry point and its file in the cache. `call` is its machine code, once that is loaded."""

    def __init__(self, function: Callable[..., Any], is_long: bool) -> None:
        self.function, self.is_long, self.checks_types = function, is_long, True
        self.file = CacheFile(function)
        self.call: Callable[..., Any] = partial(run_uncompiled, function) if UNCOMPILED else self._first_call
        self._loaded = False
        self._lock = threading.Lock()

    def load(self) -> None:
        """Load the machine code, after compiling it if the cache has none."""
        from furball.jit import compiler

        with self._lock:
            if not self._loaded:
                code: compiler.MachineCode = pickle.loads(self.file.read() or self._compile_once())
                assert self.is_long or not code.callees, "only a long entry point may call another"
                _load_all(code.callees)
                self.call, self._loaded = compiler.load(self.function, code, self.checks_types), True

    def compile(self) -> None:
        """See that the cache has the machine code."""
        if not self.file.read():
            self.load()

    def _first_call(self, *arguments: Any) -> Any:
        if compiling_elsewhere.is_set() and not self.is_long and not self.file.read():
            return run_uncompiled(self.function, *arguments)
        self.load()
        return self.call(*arguments)

    def _compile_once(self) -> bytes:
        """Compile and store the machine code, unless another process does so first."""
        from furball.jit import compiler

        with self._file_lock():
            if stored := self.file.read():
                return stored
            _announce_compiling()
            _tell(f"compiling {self.function.__name__}")
            code = pickle.dumps(compiler.compile_entry_point(self.function, self.is_long, _load_all))
            if not self.file.source_has_changed() and not self.file.write(code):
                _warn_of_unwritable_cache()
            return code

    @contextmanager
    def _file_lock(self) -> Iterator[None]:
        """Keep other processes from compiling this too. If the cache is read-only, each must."""
        import filelock

        lock = filelock.FileLock(f"{self.file.path}.lock")
        with ExitStack() as held:
            with suppress(OSError, NotImplementedError):
                try:
                    held.enter_context(lock.acquire(blocking=False))
                except filelock.Timeout:
                    _tell(f"waiting for another process to compile {self.function.__name__}")
                    held.enter_context(lock.acquire())
            yield


def _load_all(symbols: list[str]) -> None:
    for symbol in symbols:
        ENTRY_POINTS[symbol].load()


@cache
def _announce_compiling() -> None:
    _tell("compiling for this machine, once only; `furball compile` does it all ahead of time")


@cache
def _warn_of_unwritable_cache() -> None:
    _tell(
        f"cannot write to {cache_folder()}, so each start compiles; set FURBALL_CACHE_DIR to another folder"
    )


def _tell(words: str) -> None:
    print(f"furball: {words}", file=sys.stderr, flush=True)
