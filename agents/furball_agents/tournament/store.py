"""A tournament's folder: one SQLite file, to which each chunk is committed as it finishes."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import msgspec
import numpy as np
from filelock import FileLock, Timeout

from furball_agents.bots.files import RESULTS_FILE
from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.records import ENDING, GameId, Played, Terms, Trace
from furball_agents.tournament.schedule import Chunk

STORE_FORMAT = 1
STORE_FILE = RESULTS_FILE
LOCK_FILE = ".lock"
PRIVATE_FILE = 0o600  # it holds the seed
SCHEMA = f"""
BEGIN;
CREATE TABLE terms (only INTEGER PRIMARY KEY, json BLOB NOT NULL);
CREATE TABLE chunks (first, second, scenario, start, endings BLOB NOT NULL,
    PRIMARY KEY (first, second, scenario, start));
CREATE TABLE traces (first, second, scenario, number, faulty, conduct BLOB NOT NULL, orders BLOB NOT NULL,
    PRIMARY KEY (first, second, scenario, number));
CREATE TABLE parcels (entrant INTEGER PRIMARY KEY, parcel BLOB NOT NULL);
PRAGMA user_version = {STORE_FORMAT};
COMMIT;
"""
THE_GAME = "first = ? AND second = ? AND scenario = ? AND number = ?"


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def terms(self) -> Terms | None:
        row = self._database.execute("SELECT json FROM terms").fetchone()
        return msgspec.json.decode(row[0], type=Terms) if row else None

    def has_games(self) -> bool:
        return self._database.execute("SELECT 1 FROM chunks").fetchone() is not None

    def begin(self, terms: Terms, parcels: Mapping[int, bytes], discarded: Iterable[int]) -> None:
        """`parcels` has what is needed to play again the games of entrants that fly in the core."""
        with self._database as database:
            database.execute("REPLACE INTO terms VALUES (1, ?)", [msgspec.json.encode(terms)])
            for entrant in discarded:
                database.execute("DELETE FROM chunks WHERE ? IN (first, second)", [entrant])
                database.execute("DELETE FROM traces WHERE ? IN (first, second)", [entrant])
                database.execute("DELETE FROM parcels WHERE entrant = ?", [entrant])
            database.executemany("REPLACE INTO parcels VALUES (?, ?)", parcels.items())

    def add(self, played: Played) -> None:
        pairing, scenario, numbers = played.chunk
        traces = (
            (*game, trace.is_faulty, msgspec.json.encode(trace.conduct), trace.orders)
            for game, trace in played.traces.items()
        )
        with self._database as database:
            row = (*pairing, scenario, numbers.start, played.endings.tobytes())
            database.execute("INSERT INTO chunks VALUES (?, ?, ?, ?, ?)", row)
            database.executemany("INSERT INTO traces VALUES (?, ?, ?, ?, ?, ?, ?)", traces)

    def chunks(self) -> Iterator[Played]:
        """Without their traces."""
        rows = self._database.execute("SELECT * FROM chunks ORDER BY first, second, scenario, start")
        return (_played(*row) for row in rows)

    def chunk_of(self, game: GameId) -> Played | None:
        row = self._database.execute(
            "SELECT * FROM chunks WHERE first = ? AND second = ? AND scenario = ? AND start <= ?"
            " ORDER BY start DESC LIMIT 1",
            [*game.pairing, game.scenario, game.number],
        ).fetchone()
        played = _played(*row) if row else None
        return played if played and game.number in played.chunk.numbers else None

    def trace(self, game: GameId) -> Trace | None:
        row = self._database.execute(f"SELECT conduct, orders FROM traces WHERE {THE_GAME}", game).fetchone()
        return Trace.decode(*row) if row else None

    def faulty_games(self) -> Iterator[tuple[GameId, Trace]]:
        rows = self._database.execute(
            "SELECT first, second, scenario, number, conduct, orders FROM traces WHERE faulty"
            " ORDER BY first, second, scenario, number"
        )
        return ((GameId(*game), Trace.decode(conduct, orders)) for *game, conduct, orders in rows)

    def parcel(self, entrant: int) -> bytes:
        (parcel,) = self._database.execute(
            "SELECT parcel FROM parcels WHERE entrant = ?", [entrant]
        ).fetchone()
        return bytes(parcel)


def _played(first: int, second: int, scenario: int, start: int, stored: bytes) -> Played:
    endings = np.frombuffer(stored, ENDING).reshape(-1, 2)
    return Played(Chunk((first, second), scenario, range(start, start + len(endings))), endings, {}, 0.0)


@contextmanager
def claim_store(folder: Path) -> Iterator[Store]:
    """For one runner at a time. The lock dies with its process."""
    with _explained(folder), ExitStack() as stack:
        folder.mkdir(parents=True, exist_ok=True)
        stack.enter_context(FileLock(folder / LOCK_FILE, timeout=0))
        if not (folder / STORE_FILE).exists():
            (folder / STORE_FILE).touch(PRIVATE_FILE)
        database = stack.enter_context(closing(sqlite3.connect(folder / STORE_FILE)))
        if not database.execute("SELECT * FROM sqlite_master").fetchone():
            database.execute("PRAGMA journal_mode = WAL")  # so that it can be read while it runs
            database.executescript(SCHEMA)
        # A power cut may then lose the last few chunks, which are played again, but never damages the file.
        database.execute("PRAGMA synchronous = NORMAL")
        yield _checked(database, folder)


@contextmanager
def read_store(folder: Path) -> Iterator[tuple[Store, Terms]]:
    """As it stands now, even if a runner goes on adding to it."""
    if not (folder / STORE_FILE).is_file():
        raise TournamentError(f"{folder} is not a tournament's folder: it has no {STORE_FILE}")
    with _explained(folder), closing(sqlite3.connect(folder / STORE_FILE)) as database:
        database.execute("BEGIN")
        store = _checked(database, folder)
        if not (terms := store.terms()):
            raise TournamentError(f"the tournament in {folder} has not begun")
        yield store, terms


def _checked(database: sqlite3.Connection, folder: Path) -> Store:
    (found,) = database.execute("PRAGMA user_version").fetchone()
    if found > STORE_FORMAT:
        raise TournamentError(
            f"{folder / STORE_FILE} has format {found}, newer than this Furball; upgrade it"
        )
    if found != STORE_FORMAT:
        raise TournamentError(f"{folder / STORE_FILE} is not a tournament's results")
    return Store(database)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except Timeout as error:
        raise TournamentError(f"a tournament is running in {folder}: wait, or give another --out") from error
    except BrokenPipeError:
        raise
    except FileExistsError as error:
        raise TournamentError(f"cannot keep results in {folder}: it is not a folder") from error
    except OSError as error:
        raise TournamentError(f"cannot use {error.filename or folder}: {error.strerror or error}") from error
    except (sqlite3.Error, msgspec.DecodeError) as error:
        raise TournamentError(f"cannot use {folder / STORE_FILE}: {error}") from error
