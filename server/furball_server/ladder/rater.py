"""Keeps the ladder's table up with its results, on a thread and with a small share of one core."""

import asyncio
import time
from functools import partial

from structlog.typing import FilteringBoundLogger

from furball_server.ladder.anchors import ANCHORS
from furball_server.ladder.book import Book
from furball_server.ladder.table import make_table
from furball_server.threads import off_loop

REST_PER_WORK = 9


async def keep_rating(book: Book, log: FilteringBoundLogger) -> None:
    """Until cancelled. However many results come during a fit and its rest, they cost one more."""
    counted = asyncio.Event()
    book.on_count = counted.set
    while True:
        counted.clear()
        began, changes = time.monotonic(), book.changes
        if changes != book.changes_in_table:
            try:
                book.table = await off_loop(partial(make_table, book.records(), ANCHORS))
                book.changes_in_table = changes
            except Exception as error:
                log.error("ladder not rated", exc_info=error)
        await asyncio.sleep(REST_PER_WORK * (time.monotonic() - began))
        await counted.wait()
