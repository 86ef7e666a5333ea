"""Reads a contest for its pages. No query's cost grows faster than one entrant's games."""

import zlib
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import msgspec

from furball import RULES_VERSION, Scenario
from furball_agents.contest.database import IS_PLAYING, PAIR_COLUMNS, SEASON, snapshot
from furball_agents.contest.field import read_field
from furball_agents.contest.model import (
    ContestEntrant,
    ContestError,
    Final,
    FinalRank,
    GamePage,
    GameSide,
    GameSummary,
    NotFoundError,
    Outcome,
    RatingPoint,
    RivalRecord,
    Standing,
    Version,
    VersionState,
)
from furball_agents.ratings import GameCounts, GamePairCounts, HalfPoints, Rating
from furball_agents.tournament.game_pairs import assign_sides
from furball_agents.tournament.records import END_REASONS, FaultLog, OrdersAndFaults

MAX_PAGE_GAMES = 500
MAX_HISTORY_POINTS = 300
MAX_ID = 2**63 - 1
OUTCOMES = (Outcome.LOST, Outcome.DRAWN, Outcome.WON)  # by half points

ENTRANT = "SELECT id, name, built_in, disqualified FROM entrants"
VERSION = """SELECT entrant, number, uploaded, state, rating, low, high, wins, draws, losses,
    id IN (SELECT version FROM zips) FROM versions"""
GAME = """SELECT games.id, played, final, scenario, half_points, reason, turns,
    a.entrant, a_entrant.name, a.number, first_faults, b.entrant, b_entrant.name, b.number, second_faults
    FROM games JOIN versions a ON a.id = first JOIN entrants a_entrant ON a_entrant.id = a.entrant
    JOIN versions b ON b.id = second JOIN entrants b_entrant ON b_entrant.id = b.entrant"""


class _Named(msgspec.Struct):
    name: str


class Queries:
    """Each call reads one snapshot, from any thread or process, whether or not the contest is running."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def entrants(self) -> list[ContestEntrant]:
        with snapshot(self._folder) as database:
            return sorted(_entrants(database).values(), key=lambda entrant: entrant.name.casefold())

    def entrant(self, entrant: int) -> ContestEntrant:
        with snapshot(self._folder) as database:
            return read_entrant(database, entrant)

    def standings(self) -> list[Standing]:
        """The playing versions of all who are not disqualified, the best first."""
        with snapshot(self._folder) as database:
            entrants = _entrants(database)
            versions = [_version(*row) for row in database.execute(f"{VERSION} WHERE {IS_PLAYING}")]
        rows = [(entrants[one.entrant], one) for one in versions if not entrants[one.entrant].disqualified]
        rows.sort(key=lambda row: (-row[1].rating.rating if row[1].rating else float("inf"), row[0].name))
        ranked = [one.rating.rating for entrant, one in rows if one.rating and not entrant.built_in]
        return [
            Standing(
                rank=1 + ranked.index(one.rating.rating) if one.rating and not entrant.built_in else None,
                entrant=entrant,
                version=one,
            )
            for entrant, one in rows
        ]

    def versions(self, entrant: int) -> list[Version]:
        with snapshot(self._folder) as database:
            read_entrant(database, entrant)
            rows = database.execute(f"{VERSION} WHERE entrant = ? ORDER BY number DESC", [entrant])
            return [_version(*row) for row in rows]

    def version(self, entrant: int, number: int) -> Version:
        with snapshot(self._folder) as database:
            return read_version(database, entrant, number)

    def rating_history(self, entrant: int) -> list[RatingPoint]:
        """The ratings of an entrant's versions, the oldest first. A long history is thinned evenly."""
        with snapshot(self._folder) as database:
            read_entrant(database, entrant)
            rows = database.execute(
                "SELECT time, number, point.rating, point.low, point.high FROM versions"
                " JOIN rating_history point ON version = id WHERE entrant = ? ORDER BY time, number",
                [entrant],
            ).fetchall()
        stride = 1 + (len(rows) - 1) // MAX_HISTORY_POINTS if rows else 1
        return [
            RatingPoint(time=_time(time), version=number, rating=Rating(rating, (low, high)))
            for time, number, rating, low, high in rows[::-stride][::-1]
        ]

    def rivals(self, entrant: int, version: int | None = None) -> list[RivalRecord]:
        """An entrant's record, or one version's, against each rival that it has met outside a final."""
        sums = ", ".join(f"sum({column})" for column in PAIR_COLUMNS)
        records = defaultdict[int, GameCounts](GameCounts)
        with snapshot(self._folder) as database:
            read_entrant(database, entrant)
            for mine, theirs in (("first", "second"), ("second", "first")):
                for rival, *counts in database.execute(
                    f"SELECT rival.entrant, {sums} FROM versions own"
                    f" CROSS JOIN pairings ON final = {SEASON} AND {mine} = own.id"
                    f" CROSS JOIN versions rival ON rival.id = {theirs}"
                    " WHERE own.entrant = ? AND own.number = coalesce(?, own.number) GROUP BY 1",
                    [entrant, version and _bounded(version)],
                ):
                    games = GamePairCounts(*counts).games
                    records[rival] += games if mine == "first" else games.reversed()
            entrants = _entrants(database)
        found = (RivalRecord(rival=entrants[rival], games=games) for rival, games in records.items())
        return sorted(found, key=lambda record: record.rival.name.casefold())

    def games(
        self,
        entrant: int | None = None,
        *,
        version: int | None = None,
        rival: int | None = None,
        outcome: Outcome | None = None,
        faults: bool = False,
        before: int | None = None,
        limit: int = 50,
    ) -> GamePage:
        """A page of the games with ids below `before`. The filters are from the side of `entrant`."""
        limit, below = min(max(limit, 1), MAX_PAGE_GAMES), MAX_ID if before is None else _bounded(before)
        with snapshot(self._folder) as database:
            if entrant is None:
                chosen, values = "SELECT id FROM games WHERE id < ?", [below]
            else:
                read_entrant(database, entrant)
                wanted = {
                    "entrant = ?": entrant,
                    "game < ?": below,
                    "version = ?": None if version is None else _version_id(database, entrant, version),
                    "rival = ?": None if rival is None else _bounded(rival),
                    "half_points = ?": None if outcome is None else OUTCOMES.index(outcome),
                    "faults > ?": 0 if faults else None,
                }
                given = {test: value for test, value in wanted.items() if value is not None}
                chosen, values = f"SELECT game FROM sides WHERE {' AND '.join(given)}", list(given.values())
            rows = database.execute(
                f"{GAME} WHERE games.id IN ({chosen} ORDER BY 1 DESC LIMIT ?) ORDER BY games.id DESC",
                [*values, limit + 1],
            ).fetchall()
            games = _games(database, rows[:limit])
        return GamePage(games=games, next_before=games[-1].id if len(rows) > limit else None)

    def game(self, game: int) -> GameSummary:
        with snapshot(self._folder) as database:
            return _games(database, [_one(database, "game", f"{GAME} WHERE games.id = ?", game)])[0]

    def replay(self, game: int) -> bytes:
        """A game's replay file, made from its stored dice and orders. No bot is run."""
        from furball.replay.resimulate import replay_from_orders  # it loads numba

        sides = self.game(game).sides
        with snapshot(self._folder) as database:
            rules_version, scenarios = database.execute(
                "SELECT rules_version, scenarios FROM contest"
            ).fetchone()
            index, secret, forfeited, orders = _one(
                database, "game", "SELECT scenario, secret, forfeited, orders FROM games WHERE id = ?", game
            )
        if rules_version != RULES_VERSION:
            raise ContestError(f"its replays need a Furball with version {rules_version} of the rules")
        scenario = msgspec.json.decode(scenarios, type=list[Scenario])[index]
        names = assign_sides(scenario, [[side.name] for side in sides])
        turns = OrdersAndFaults([], orders).unpack_orders()
        return replay_from_orders(scenario, secret, turns, msgspec.json.decode(forfeited), names)

    def final(self) -> Final | None:
        """The final that stands, whether it is under way or finished."""
        with snapshot(self._folder) as database:
            if not (field := read_field(database)).final:
                return None
            played = field.final_games if field.published else field.final_games_played(database)
            (stored,) = database.execute("SELECT final_ranks FROM contest").fetchone()
        ranks = msgspec.json.decode(stored, type=list[FinalRank]) if stored else None
        return Final(games_played=played, games_planned=field.final_games, ranks=ranks)

    # What follows is for one entrant and the organiser alone.

    def emails(self) -> dict[int, str]:
        with snapshot(self._folder) as database:
            return dict(database.execute("SELECT id, email FROM entrants WHERE NOT built_in"))

    def trial_log(self, entrant: int, number: int) -> str:
        """What became of an upload. It is empty until its trial ends."""
        with snapshot(self._folder) as database:
            version = _version_id(database, entrant, number)
            row = database.execute("SELECT log FROM trial_logs WHERE version = ?", [version]).fetchone()
        return str(row[0]) if row else ""

    def zip_file(self, entrant: int, number: int) -> bytes:
        with snapshot(self._folder) as database:
            version = _version_id(database, entrant, number)
            return bytes(_one(database, "zip file", "SELECT zip FROM zips WHERE version = ?", version)[0])

    def game_log(self, game: int, entrant: int) -> FaultLog | None:
        """The log of one entrant's side of a game, or None if newer logs have taken its room."""
        query = "SELECT had_log, log FROM sides LEFT JOIN game_logs USING (entrant, game)"
        with snapshot(self._folder) as database:
            had_log, log = _one(database, "game", f"{query} WHERE entrant = ? AND game = ?", entrant, game)
        if log is None:
            return None if had_log else FaultLog()
        return msgspec.json.decode(zlib.decompress(log), type=FaultLog)


def read_entrant(database: Connection, entrant: int) -> ContestEntrant:
    return _entrant(*_one(database, "entrant", f"{ENTRANT} WHERE id = ?", entrant))


def read_version(database: Connection, entrant: int, number: int) -> Version:
    return _version(
        *_one(database, "version", f"{VERSION} WHERE entrant = ? AND number = ?", entrant, number)
    )


def _version_id(database: Connection, entrant: int, number: int) -> int:
    query = "SELECT id FROM versions WHERE entrant = ? AND number = ?"
    return int(_one(database, "version", query, entrant, number)[0])


def _one(database: Connection, kind: str, query: str, *ids: int) -> Any:
    if (row := database.execute(query, [*map(_bounded, ids)]).fetchone()) is None:
        raise NotFoundError(f"there is no such {kind}")
    return row


def _bounded(number: int) -> int:
    """A number that SQLite can hold. No row has either bound as its id."""
    return min(max(number, 0), MAX_ID)


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _entrants(database: Connection) -> dict[int, ContestEntrant]:
    return {row[0]: _entrant(*row) for row in database.execute(ENTRANT)}


def _entrant(number: int, name: str, built_in: int, disqualified: int) -> ContestEntrant:
    return ContestEntrant(id=number, name=name, built_in=bool(built_in), disqualified=bool(disqualified))


def _version(*row: Any) -> Version:
    entrant, number, uploaded, state, rating, low, high, *games, has_zip = row
    return Version(
        entrant=entrant,
        number=number,
        uploaded=_time(uploaded),
        state=VersionState(state),
        rating=None if rating is None else Rating(rating, None if low is None else (low, high)),
        games=GameCounts(*games),
        has_zip=bool(has_zip),
    )


def _games(database: Connection, rows: list[Any]) -> list[GameSummary]:
    (stored,) = database.execute("SELECT scenarios FROM contest").fetchone()
    scenarios = msgspec.json.decode(stored, type=list[_Named])
    return [
        GameSummary(
            id=game,
            played=_time(played),
            scenario=scenarios[scenario].name,
            sides=(_side(half_points, *sides[:4]), _side(HalfPoints.WIN - half_points, *sides[4:])),
            reason=END_REASONS[reason],
            turns=turns,
            in_final=final != SEASON,
        )
        for game, played, final, scenario, half_points, reason, turns, *sides in rows
    ]


def _side(half_points: int, entrant: int, name: str, version: int, faults: int) -> GameSide:
    return GameSide(entrant=entrant, name=name, version=version, outcome=OUTCOMES[half_points], faults=faults)
