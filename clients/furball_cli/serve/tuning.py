"""Settings for a process that does nothing but serve. docs/reference/speed.md says what each is worth."""

import asyncio
import gc
import sys
from collections.abc import Coroutine
from typing import Any

YOUNG_SECONDS = 0.5
YOUNG_ROUNDS = 4  # between looks at the heap
OLDEST_YOUNG_GENERATION = 1
HEAP_GROWTH = 2


def run_quickly(main: Coroutine[Any, Any, None]) -> None:
    if sys.platform == "win32":
        asyncio.run(main)
    else:
        import uvloop

        uvloop.run(main)


async def collect_sparingly() -> None:
    """Takes over from Python's own collector, until cancelled. Every match waits while either runs.

    That one goes by net growth, so on a steady server young objects pile up for one long pause. Here they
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
