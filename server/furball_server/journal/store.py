"""The journal's file: opening it, and committing to it."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from furball.sqlite_files import open_sqlite
from furball_server.journal.archive import MatchArchive
from furball_server.journal.archive_tables import archive_statements, expiry_statement
from furball_server.journal.damage import DamageReport
from furball_server.journal.data_folder import JOURNAL_FILE, lock_data_folder
from furball_server.journal.ladder_table import set_aside_damaged_ladder_rows
from furball_server.journal.live_match_table import LiveMatchTable, SqlStatement
from furball_server.journal.rows import Row
from furball_server.journal.schema import JOURNAL_FORMAT
from furball_server.settings import ServerError


class Journal:
    """An open journal. Its commits block, so a server makes them through a `JournalWriter`."""

    def __init__(self, folder: Path, writing: sqlite3.Connection, reading: sqlite3.Connection) -> None:
        self.folder = folder
        self.database = writing
        self.stuck = False  # a commit has not returned, and closing would wait for it
        self.damage = DamageReport()
        self.archive = MatchArchive(reading, self.damage)
        self.live_match_table = LiveMatchTable()
        self._reading = reading
        table = self.live_match_table
        self.clock = table.load(writing, self.damage)  # this and `live_matches` are as they were found
        self.live_matches = [table.read_match(writing, match, self.damage) for match in table.live_ids]
        set_aside_damaged_ladder_rows(writing, self.damage)
        self._mend_totals()

    def reusable_bytes(self) -> int:
        """Return how much of the file was freed by deletions, and is written before the file grows."""
        query = "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"
        return int(self._reading.execute(query).fetchall()[0][0])

    def statements(
        self, rows: list[Row], clock: float, compact: bool = False, expired: list[int] | None = None
    ) -> list[SqlStatement]:
        """Return the statements of one commit.

        Each list must be committed, in order, however many tries it takes.
        """
        expiry = [expiry_statement(expired)] if expired else []
        return [
            *expiry,
            *self.live_match_table.append(rows, clock, compact),
            *archive_statements(rows, clock, time.time()),
        ]

    def commit(self, statements: list[SqlStatement]) -> None:
        """Run the statements as one transaction.

        It is on the disk on return, and undone on `sqlite3.Error`.
        """
        with self.database:
            if len(statements) > 1:
                self.database.execute("BEGIN IMMEDIATE")
            for statement in statements:
                self.database.execute(*statement)

    def _mend_totals(self) -> None:
        counted = self.database.execute("SELECT count(*) FROM finished WHERE listed").fetchall()
        if self.database.execute("SELECT listed FROM totals").fetchall() != counted:
            self.damage.add("totals", "listed", "it was wrong, and has been counted again")
            insert = SqlStatement("INSERT INTO totals VALUES (?)", list(counted[0]))
            self.commit([SqlStatement("DELETE FROM totals", []), insert])


@contextmanager
def open_journal(folder: Path | None) -> Iterator[Journal]:
    """Lock a data folder and open its journal, which is created if need be. None gives a temporary folder."""
    with lock_data_folder(folder) as folder, ExitStack() as stack:
        path = folder / JOURNAL_FILE
        try:
            writing = stack.enter_context(closing(open_sqlite(path, JOURNAL_FORMAT)))
            reading = stack.enter_context(closing(open_sqlite(path, JOURNAL_FORMAT)))
            journal = Journal(folder, writing, reading)
            journal.archive.listing(None, 1)  # a damaged table is better found now than by a player
        except sqlite3.OperationalError as error:
            raise ServerError(f"cannot open {path}: {error}") from error
        except (sqlite3.DatabaseError, ValueError) as error:
            raise ServerError(f"{path} is damaged ({error}): restore a backup, or move it away") from error
        try:
            yield journal
        finally:
            if journal.stuck:
                stack.pop_all()
