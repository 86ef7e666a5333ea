"""Stores games, with the totals that pages and ratings read in their place."""

import zlib
from collections.abc import Sequence
from sqlite3 import Connection

import msgspec
from msgspec.structs import astuple

from furball_agents.contest.database import PAIR_COLUMNS, SEASON
from furball_agents.ratings import GamePairCounts, HalfPoints
from furball_agents.tournament.records import ChunkResult, FaultLog, GameId

MAX_LOG_BYTES = 8 * 2**20  # for each entrant, compressed
ROW_BYTES = 32  # what a log costs besides its own bytes
ADD_TO_PAIRING = (
    f"INSERT INTO pairings VALUES (?, ?, ?, ?, {'?, ' * len(PAIR_COLUMNS)}?) ON CONFLICT DO UPDATE SET "
    + ", ".join(f"{column} = {column} + excluded.{column}" for column in (*PAIR_COLUMNS, "seconds"))
)


def add_chunk(
    database: Connection, result: ChunkResult, secrets: Sequence[bytes], final: int, now: float
) -> None:
    """Store a chunk whose pairing is of two versions, given the secret of each of its pairs.

    It is all in the caller's transaction, so no game shows its dice before the other of its pair is stored.
    """
    chunk, pairs = result.chunk, GamePairCounts.of(result.packed["half_points"])
    entrants = dict(database.execute("SELECT id, entrant FROM versions WHERE id IN (?, ?)", chunk.pairing))
    for pair, secret, both in zip(chunk.pairs, secrets, result.packed.tolist(), strict=True):
        for index_in_pair, (half_points, reason, turns) in enumerate(both):
            game_id = GameId.of(chunk, pair, index_in_pair)
            logs, orders = result.traces[game_id]
            points = (half_points, HalfPoints.WIN - half_points)[:: -1 if index_in_pair else 1]  # by side
            faults = [len(log.faults) for log in logs]
            forfeited = msgspec.json.encode([team for log in logs for team in log.forfeited])
            summary = now, final, chunk.scenario, *game_id.sides, points[0], reason, turns, *faults
            game = database.execute(
                "INSERT INTO games VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [*summary, secret, forfeited, orders],
            ).lastrowid
            for side, (version, log) in enumerate(zip(game_id.sides, logs, strict=True)):
                entrant, rival, has_log = (
                    entrants[version],
                    entrants[game_id.sides[1 - side]],
                    log != FaultLog(),
                )
                row = entrant, game, version, rival, points[side], faults[side], has_log
                database.execute("INSERT INTO sides VALUES (?, ?, ?, ?, ?, ?, ?)", row)
                if has_log:
                    _add_log(database, entrant, game or 0, log)
    database.execute(ADD_TO_PAIRING, [final, *chunk.pairing, chunk.scenario, *astuple(pairs), result.seconds])
    if final == SEASON:
        for version, games in zip(chunk.pairing, (pairs.games, pairs.games.reversed()), strict=True):
            database.execute(
                "UPDATE versions SET wins = wins + ?, draws = draws + ?, losses = losses + ? WHERE id = ?",
                [*astuple(games), version],
            )


def _add_log(database: Connection, entrant: int, game: int, log: FaultLog) -> None:
    """Store a log, and drop the entrant's oldest until the rest fit."""
    packed = zlib.compress(msgspec.json.encode(log), 1)
    database.execute("INSERT INTO game_logs VALUES (?, ?, ?)", [entrant, game, packed])
    (total,) = database.execute("SELECT log_bytes FROM entrants WHERE id = ?", [entrant]).fetchone()
    total += len(packed) + ROW_BYTES
    while total > MAX_LOG_BYTES:
        oldest, size = database.execute(
            "SELECT rowid, length(log) FROM game_logs WHERE entrant = ? ORDER BY game", [entrant]
        ).fetchone()
        database.execute("DELETE FROM game_logs WHERE rowid = ?", [oldest])
        total -= size + ROW_BYTES
    database.execute("UPDATE entrants SET log_bytes = ? WHERE id = ?", [total, entrant])
