"""Settings for a process that does nothing but serve. docs/speed.md says what each is worth."""

import asyncio
import gc
import sys
from collections.abc import Coroutine
from typing import Any

# A turn makes hundreds of objects and no cycles, so at Python's default of 700 the collector runs in vain.
GC_THRESHOLDS = (10_000, 3, 3)


def run_quickly(main: Coroutine[Any, Any, None]) -> None:
    if sys.platform == "win32":
        asyncio.run(main)
    else:
        import uvloop

        uvloop.run(main)


def calm_the_collector() -> None:
    """Call once everything is loaded: numba alone leaves enough objects for a long pause."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(*GC_THRESHOLDS)
