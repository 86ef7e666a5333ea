"""The field: the versions that play now, and their results against each other."""

import math
from sqlite3 import Connection
from typing import NamedTuple

from furball_agents.contest.database import IS_PLAYING, PAIR_COLUMNS
from furball_agents.ratings import GamePairCounts
from furball_agents.tournament.schedule import Pairing

MEMBERS = f"""SELECT versions.id FROM versions JOIN entrants ON entrants.id = entrant
    WHERE {IS_PLAYING} AND NOT disqualified"""
# The plus keeps SQLite from looking up every combination of two members.
AMONG_MEMBERS = f"FROM pairings WHERE final = ? AND first IN ({MEMBERS}) AND +second IN ({MEMBERS})"
PAIRS = " + ".join(PAIR_COLUMNS)


class Field(NamedTuple):
    """The playing versions of the entrants who are not disqualified, by id, and the state of the final."""

    bots: tuple[int, ...]
    anchors: dict[int, float]  # the built-in pilots, with their ratings
    scenario_count: int
    final: int  # the number of the final that stands, or 0
    final_pairs: int  # for each pairing and scenario
    published: bool

    @property
    def final_games(self) -> int:
        return 2 * self.final_pairs * self.scenario_count * math.comb(len(self.bots), 2)

    def final_games_played(self, database: Connection) -> int:
        return 2 * int(database.execute(f"SELECT total({PAIRS}) {AMONG_MEMBERS}", [self.final]).fetchone()[0])


def read_field(database: Connection) -> Field:
    rows = database.execute(
        "SELECT versions.id, built_in, rating FROM versions JOIN entrants ON entrants.id = entrant"
        f" WHERE versions.id IN ({MEMBERS}) ORDER BY 1"
    ).fetchall()
    scenario_count, final, pairs, published = database.execute(
        "SELECT json_array_length(CAST(scenarios AS TEXT)), final, final_pairs, final_ranks NOTNULL"
        " FROM contest"
    ).fetchone()
    return Field(
        bots=tuple(version for version, built_in, _ in rows if not built_in),
        anchors={version: rating for version, built_in, rating in rows if built_in},
        scenario_count=scenario_count,
        final=final if pairs else 0,
        final_pairs=pairs or 0,
        published=bool(published),
    )


def read_results(database: Connection, final: int) -> dict[Pairing, GamePairCounts]:
    """The results within the field, in the season or one final, with the scenarios pooled."""
    sums = ", ".join(f"sum({column})" for column in PAIR_COLUMNS)
    rows = database.execute(f"SELECT first, second, {sums} {AMONG_MEMBERS} GROUP BY 1, 2", [final])
    return {(first, second): GamePairCounts(*counts) for first, second, *counts in rows}


def read_pair_counts(database: Connection, final: int) -> dict[tuple[Pairing, int], int]:
    """The number of pairs that a final has stored, by pairing and scenario."""
    rows = database.execute(f"SELECT first, second, scenario, {PAIRS} {AMONG_MEMBERS}", [final])
    return {((first, second), scenario): pairs for first, second, scenario, pairs in rows}


def read_pair_seconds(database: Connection, final: int) -> dict[int, float]:
    """Each version's time for a pair of games. It is from its quickest pairing, since a rival may be slow."""
    quickest: dict[int, float] = {}
    for side in ("first", "second"):
        query = f"SELECT {side}, min(seconds / ({PAIRS})) {AMONG_MEMBERS} GROUP BY 1"
        for version, seconds in database.execute(query, [final]):
            quickest[version] = min(seconds, quickest.get(version, math.inf))
    return quickest
