"""Stores a tournament in one SQLite file in its folder. Each chunk is committed as it finishes."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from filelock import FileLock, Timeout

from furball.sqlite_files import SqliteFormat, open_sqlite, read_sqlite, stored_version
from furball_agents.bots.files import RESULTS_FILE
from furball_agents.tournament.errors import TournamentError, errors_in_store
from furball_agents.tournament.records import (
    PACKED_RESULT,
    ChunkResult,
    FaultLog,
    GameId,
    GameResult,
    OrdersAndFaults,
    StoredConfig,
    StoredPilots,
)
from furball_agents.tournament.schedule import Chunk

LOCK_FILE = ".lock"
OWNER_ONLY = 0o600  # the store holds the seed
STORE_FORMAT = SqliteFormat(
    description="a tournament's results",
    application_id=0,
    version=2,
    # A row of each table holds, in turn, a StoredConfig, a ChunkResult, a OrdersAndFaults and a StoredPilots.
    schema=[
        "CREATE TABLE terms (only INTEGER PRIMARY KEY, json BLOB NOT NULL)",
        "CREATE TABLE chunks (first, second, scenario, start, endings BLOB NOT NULL,"
        " PRIMARY KEY (first, second, scenario, start))",
        "CREATE TABLE traces (first, second, scenario, number, faulty, conduct BLOB NOT NULL,"
        " orders BLOB NOT NULL, PRIMARY KEY (first, second, scenario, number))",
        "CREATE TABLE parcels (entrant INTEGER PRIMARY KEY, parcel BLOB NOT NULL)",
    ],
    # A chunk's seed_number counts the config's earlier seeds, and then its current one.
    migrations={2: ["ALTER TABLE chunks ADD COLUMN seed_number INTEGER NOT NULL DEFAULT 0"]},
    error_type=TournamentError,
)
CHUNK_COLUMNS = "first, second, scenario, start, endings"
# WAL lets the store be read during a run. With NORMAL, a power cut may lose the last few chunks, which are
# then played again, but it never damages the file.
WRITER_PRAGMAS = ("journal_mode = WAL", "synchronous = NORMAL")


class ResultStore:
    """Reads and writes a tournament's results. Open one with `lock_store` or `read_store`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._seed_number = 0  # of the config that was last saved

    def save_config(
        self, config: StoredConfig, pilots: Mapping[int, StoredPilots], discarded: Iterable[int]
    ) -> None:
        """Save the config and the pilots, and delete the `discarded` entrants' games, in one transaction."""
        rows = [(entrant, msgspec.msgpack.encode(stored)) for entrant, stored in pilots.items()]
        with self._database as database:
            database.execute("BEGIN")
            database.execute("REPLACE INTO terms VALUES (1, ?)", [msgspec.json.encode(config)])
            for entrant in discarded:
                database.execute("DELETE FROM chunks WHERE ? IN (first, second)", [entrant])
                database.execute("DELETE FROM traces WHERE ? IN (first, second)", [entrant])
                database.execute("DELETE FROM parcels WHERE entrant = ?", [entrant])
            database.executemany("REPLACE INTO parcels VALUES (?, ?)", rows)
        self._seed_number = len(config.earlier_seeds)

    def add(self, result: ChunkResult) -> None:
        """Store a chunk that was played with the seed that `save_config` last saved."""
        pairing, scenario, pairs = result.chunk
        traces = (
            (*game_id, trace.has_faults, msgspec.json.encode(trace.fault_logs), trace.packed_orders)
            for game_id, trace in result.traces.items()
        )
        with self._database as database:
            database.execute("BEGIN")
            row = (*pairing, scenario, pairs.start, result.packed.tobytes(), self._seed_number)
            database.execute("INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?)", row)
            database.executemany("INSERT INTO traces VALUES (?, ?, ?, ?, ?, ?, ?)", traces)

    def config(self) -> StoredConfig | None:
        row = self._database.execute("SELECT json FROM terms").fetchone()
        return msgspec.json.decode(row[0], type=StoredConfig) if row else None

    def pilots(self, entrant: int) -> StoredPilots:
        row = self._database.execute("SELECT parcel FROM parcels WHERE entrant = ?", [entrant]).fetchone()
        return msgspec.msgpack.decode(row[0], type=StoredPilots)

    def has_games(self) -> bool:
        return self._database.execute("SELECT 1 FROM chunks").fetchone() is not None

    def chunks(self) -> Iterator[ChunkResult]:
        """Every stored chunk, without its traces."""
        rows = self._database.execute(f"SELECT {CHUNK_COLUMNS} FROM chunks ORDER BY 1, 2, 3, 4")
        return (_chunk_result(*row) for row in rows)

    def games(self) -> Iterator[GameResult]:
        return (game for result in self.chunks() for game in result.games())

    def game(self, game_id: GameId) -> GameResult | None:
        """One game's result, or None if it has not been played."""
        row = self._chunk_row(game_id, CHUNK_COLUMNS)
        if not row or game_id.pair not in (result := _chunk_result(*row)).chunk.pairs:
            return None
        packed = result.packed[game_id.pair - result.chunk.pairs.start, game_id.index_in_pair]
        return GameResult.unpack(game_id, packed.item())

    def seed_of(self, game_id: GameId, config: StoredConfig) -> int:
        """The seed that a stored game was played with."""
        if not config.earlier_seeds:  # as in every version 1 store, which is read without its migration
            return int(config.seed)
        (number,) = self._chunk_row(game_id, "seed_number")
        return int([*config.earlier_seeds, config.seed][number])

    def _chunk_row(self, game_id: GameId, columns: str) -> Any:
        """The row of the only chunk that can hold a game, or None."""
        return self._database.execute(
            f"SELECT {columns} FROM chunks WHERE first = ? AND second = ? AND scenario = ? AND start <= ?"
            " ORDER BY start DESC LIMIT 1",
            [*game_id.pairing, game_id.scenario, game_id.pair],
        ).fetchone()

    def trace(self, game_id: GameId) -> OrdersAndFaults | None:
        """One game's trace, or None if no bot played in it."""
        row = self._database.execute(
            "SELECT conduct, orders FROM traces WHERE (first, second, scenario, number) = (?, ?, ?, ?)",
            game_id,
        ).fetchone()
        return _trace(*row) if row else None

    def fault_logs(self, game_id: GameId) -> list[FaultLog]:
        """Each side's fault log in one game. They are empty if no bot played in it."""
        trace = self.trace(game_id)
        return trace.fault_logs if trace else [FaultLog(), FaultLog()]

    def traces_with_faults(self) -> Iterator[tuple[GameId, OrdersAndFaults]]:
        rows = self._database.execute(
            "SELECT first, second, scenario, number, conduct, orders FROM traces WHERE faulty"
            " ORDER BY first, second, scenario, number"
        )
        return ((GameId(*game_id), _trace(fault_logs, orders)) for *game_id, fault_logs, orders in rows)


def _chunk_result(first: int, second: int, scenario: int, start: int, stored: bytes) -> ChunkResult:
    packed = np.frombuffer(stored, PACKED_RESULT).reshape(-1, 2)
    return ChunkResult(Chunk((first, second), scenario, range(start, start + len(packed))), packed, {}, 0.0)


def _trace(fault_logs: bytes, orders: bytes) -> OrdersAndFaults:
    return OrdersAndFaults(msgspec.json.decode(fault_logs, type=list[FaultLog]), orders)


@contextmanager
def lock_store(folder: Path) -> Iterator[ResultStore]:
    """Open or create a store for writing. Only one process can, and its lock ends when it does."""
    with errors_in_store(folder / RESULTS_FILE, TournamentError), ExitStack() as stack:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            stack.enter_context(FileLock(folder / LOCK_FILE, timeout=0))
        except Timeout as error:
            advice = "wait, or give another --out"
            raise TournamentError(f"a tournament is running in {folder}: {advice}") from error
        if not (path := folder / RESULTS_FILE).exists():
            path.touch(OWNER_ONLY)
        with read_sqlite(path) as unchanged:
            if stored_version(unchanged, path, STORE_FORMAT):
                ResultStore(unchanged).config()  # so that a damaged store is refused before it is migrated
        database = open_sqlite(path, STORE_FORMAT._replace(pragmas=WRITER_PRAGMAS))
        yield ResultStore(stack.enter_context(closing(database)))


@contextmanager
def read_store(folder: Path) -> Iterator[tuple[ResultStore, StoredConfig]]:
    """Open a snapshot of a store, which stays the same even if a runner goes on adding games."""
    if not (path := folder / RESULTS_FILE).is_file():
        raise TournamentError(f"{folder} is not a tournament's folder: it has no {RESULTS_FILE}")
    with errors_in_store(path, TournamentError), read_sqlite(path) as database:
        store = ResultStore(database)
        if not (stored_version(database, path, STORE_FORMAT) and (config := store.config())):
            raise TournamentError(f"the tournament in {folder} has not begun")
        yield store, config
