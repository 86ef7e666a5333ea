"""An open journal. Its writes block, so a server makes them through `writer.Writer`."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from furball_server.journal import archive, schema
from furball_server.journal.folder import JOURNAL_FILE, claimed
from furball_server.journal.log import Log, Statement
from furball_server.rows import Row


class Journal:
    def __init__(self, folder: Path, writing: sqlite3.Connection, reading: sqlite3.Connection) -> None:
        self.folder = folder
        self.database = writing
        self.stuck = False  # a commit has not returned, and closing would wait for it
        self.archive = archive.Shelf(reading)
        self._log = Log()
        self.open_matches, self.clock = self._log.load(writing)  # as they were found

    def plan(
        self, rows: list[Row], clock: float, sweep: bool = False, expire_before: float | None = None
    ) -> list[Statement]:
        """`commit` must take each plan, in order, however many tries that needs."""
        expiry = [] if expire_before is None else [archive.expire(expire_before)]
        return [*expiry, *self._log.append(rows, clock, sweep), *archive.shelve(rows, time.time())]

    def commit(self, plan: list[Statement]) -> None:
        """All of it is on the disk on return, and none of it on `sqlite3.Error`."""
        with self.database:
            if len(plan) > 1:
                self.database.execute("BEGIN IMMEDIATE")
            for statement in plan:
                self.database.execute(*statement)


@contextmanager
def opened(folder: Path | None) -> Iterator[Journal]:
    with claimed(folder) as folder, ExitStack() as stack:
        path = folder / JOURNAL_FILE
        with schema.explained(path):
            writing = stack.enter_context(closing(schema.connect(path)))
            schema.prepare(writing, path)
            reading = stack.enter_context(closing(schema.connect(path)))
            journal = Journal(folder, writing, reading)
            journal.archive.listing(None, 1)  # a damaged table is better found now than by a player
            journal.archive.ladder()
        try:
            yield journal
        finally:
            if journal.stuck:
                stack.pop_all()
