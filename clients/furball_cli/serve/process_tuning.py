"""The event loop and garbage collector of `furball serve`.

docs/reference/speed.md says what each is worth.
"""

import asyncio
import gc
import sys
from collections.abc import Coroutine
from typing import Any

YOUNG_SECONDS = 0.5
YOUNG_ROUNDS = 4  # between checks of the heap's size
OLDEST_YOUNG_GENERATION = 1
HEAP_GROWTH = 2
SWITCH_SECONDS = 0.001


def run_on_uvloop(main: Coroutine[Any, Any, None]) -> None:
    """Run a coroutine on uvloop, or on asyncio's own loop on Windows."""
    # The journal's thread waits this long for a busy loop's interpreter lock, several times in each commit.
    sys.setswitchinterval(SWITCH_SECONDS)
    from furball_agents.blas import one_blas_thread

    one_blas_thread()  # for good
    if sys.platform == "win32":
        asyncio.run(main)
    else:
        import uvloop

        uvloop.run(main)


async def collect_garbage_periodically() -> None:
    """Collect garbage in place of Python's own collector, until cancelled. Matches wait while either runs.

    Python's goes by net growth, so on a steady server young objects pile up for one long pause. Here they
    are collected by the clock, and old ones only when the heap has doubled.
    """
    gc.freeze()  # what is loaded by now stays for good
    gc.disable()
    kept_blocks = sys.getallocatedblocks()
    try:
        while True:
            for _ in range(YOUNG_ROUNDS):
                await asyncio.sleep(YOUNG_SECONDS)
                gc.collect(OLDEST_YOUNG_GENERATION)
            if sys.getallocatedblocks() > HEAP_GROWTH * kept_blocks:
                gc.collect()
                kept_blocks = sys.getallocatedblocks()
    finally:
        gc.enable()
        gc.unfreeze()
