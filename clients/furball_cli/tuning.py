"""Settings for a process that does nothing but serve. docs/speed.md says what each is worth."""

import asyncio
import gc
import sys
from collections.abc import Coroutine
from typing import Any

# A turn makes hundreds of objects and no cycles, so at Python's default of 700 the collector runs in vain.
YOUNG_OBJECTS = 5_000
YOUNG_COLLECTIONS = 2
NEVER = 2**31 - 1
HEAP_GROWTH = 2
HEAP_CHECK_SECONDS = 2.0


def run_quickly(main: Coroutine[Any, Any, None]) -> None:
    if sys.platform == "win32":
        asyncio.run(main)
    else:
        import uvloop

        uvloop.run(main)


async def collect_sparingly() -> None:
    """Until cancelled. A full collection stops every match, so it waits until the heap has doubled."""
    gc.freeze()  # what is loaded by now stays for good
    gc.set_threshold(YOUNG_OBJECTS, YOUNG_COLLECTIONS, NEVER)
    kept_blocks = sys.getallocatedblocks()
    while True:
        await asyncio.sleep(HEAP_CHECK_SECONDS)
        if sys.getallocatedblocks() > HEAP_GROWTH * kept_blocks:
            gc.collect()
            kept_blocks = sys.getallocatedblocks()
