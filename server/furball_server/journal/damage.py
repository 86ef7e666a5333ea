"""Rows that cannot be read. Each is kept in the file and reported, and the rest are served."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from furball.text import printable

MAX_SHOWN_CHARACTERS = 200


class DamagedRow(NamedTuple):
    table: str
    key: str  # which row, or whose rows
    why: str


class DamageReport:
    """The damaged rows that have been found so far, each once."""

    def __init__(self) -> None:
        self.rows: list[DamagedRow] = []
        self._known: set[tuple[str, str]] = set()
        self._logged = 0  # so many of `rows`

    def add(self, table: str, key: object, why: object) -> None:
        row = DamagedRow(table, *(printable(str(text)[:MAX_SHOWN_CHARACTERS]) for text in (key, why)))
        if (table, row.key) not in self._known:
            self._known.add((table, row.key))
            self.rows.append(row)

    def log_new(self, log: Callable[[str, dict[str, object]], object]) -> None:
        """Log each row that has been found since the last call."""
        found, self._logged = self.rows[self._logged :], len(self.rows)
        for table, key, why in found:
            log("damaged row set aside", {"table": table, "row": key, "why": why})

    def has(self, table: str, key: str) -> bool:
        return (table, key) in self._known

    @contextmanager
    def checking(self, table: str, key: object) -> Iterator[None]:
        """Report the row if the block fails to read it, and go on after the block."""
        try:
            yield
        except sqlite3.OperationalError:
            raise  # the disk or a lock failed, which says nothing of the row
        except (sqlite3.DatabaseError, ValueError, RecursionError) as error:
            self.add(table, key, error)


def check_types(values: Sequence[object], **types: type) -> None:
    """Raise ValueError unless each column has its type. SQLite itself lets a column hold anything."""
    for value, (column, expected) in zip(values, types.items(), strict=True):
        if type(value) is not expected:
            raise ValueError(f"its `{column}` is {type(value).__name__}, not {expected.__name__}")
