"""Rates the field, begins the final when it is due, and publishes its ranks.

Each fit is made outside any transaction, so that it holds up no page and no upload.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from sqlite3 import Connection
from typing import NamedTuple

import msgspec

from furball_agents.contest.database import IS_PENDING, SEASON, Database, snapshot
from furball_agents.contest.field import Field, read_field, read_results
from furball_agents.contest.fitter import Fitter
from furball_agents.contest.model import FinalRank
from furball_agents.contest.organising import is_closed
from furball_agents.ratings import GameCounts, GamePairCounts, Rating, RatingFit
from furball_agents.ratings.elo import RESAMPLES
from furball_agents.tournament.config import TournamentConfig
from furball_agents.tournament.schedule import Pairing

MAX_FINAL_GAMES = 3_000  # for one entrant, unless the file gives `final_games`
MIN_RESAMPLES = 200
RESAMPLED_CELLS = 4_000_000  # in one fit of the season, unless that leaves fewer than MIN_RESAMPLES
# A version's history keeps one rating for each step. Steps lengthen with its age, so six weeks make 78.
STEPS_PER_DOUBLING, FIRST_STEP_SECONDS = 4, 5


class Fitted(NamedTuple):
    ratings: dict[int, Rating]
    too_close: dict[int, list[int]]  # only for a final
    cpu_seconds: float


def fit_ratings(
    results: Mapping[Pairing, GamePairCounts],
    players: Sequence[int],
    anchors: Mapping[int, float],
    resamples: int,
    *,
    is_final: bool,
) -> Fitted:
    started = time.thread_time()
    fit = RatingFit(results, players, anchors, resamples)
    return Fitted(fit.ratings(), fit.too_close() if is_final else {}, time.thread_time() - started)


class Scorer:
    def __init__(self, database: Database, config: TournamentConfig, clock: Callable[[], float]) -> None:
        self._database, self._config, self._clock = database, config, clock
        self._fitter = Fitter()
        self._rated: object = None  # the field and the last game, as of the stored ratings

    def update(self) -> float:
        """Do whichever of the three is due. Returns the CPU seconds that rating the season took."""
        self._begin_final()
        self._publish_final()
        return self._rate_season()

    def close(self) -> None:
        self._fitter.close()

    def _rate_season(self) -> float:
        with snapshot(self._database.folder) as database:
            field = read_field(database)
            state = field, database.execute("SELECT sum(wins + draws + losses) FROM versions").fetchone()
            if state == self._rated:
                return 0.0
            results, seconds = read_results(database, SEASON), 0.0
        if players := sorted({version for pairing in results for version in pairing}):
            resamples = min(max(RESAMPLED_CELLS // len(players) ** 2, MIN_RESAMPLES), RESAMPLES)
            fit = partial(fit_ratings, results, players, field.anchors, resamples, is_final=False)
            ratings, _, seconds = self._fitter.run(fit, len(players))
            linked = _linked_to(field.anchors, results).intersection(field.bots)
            with self._database.transaction() as database:
                store_ratings(database, {version: ratings[version] for version in linked}, self._clock())
        self._rated = state
        return seconds

    def _begin_final(self) -> None:
        with snapshot(self._database.folder) as database:
            if not _final_is_due(database, self._clock()):
                return
        with self._database.transaction() as database:
            if _final_is_due(database, self._clock()):
                pairs = final_pairs(self._config, read_field(database))
                database.execute("UPDATE contest SET final = final + 1, final_pairs = ?", [pairs])

    def _publish_final(self) -> None:
        with snapshot(self._database.folder) as database:
            field = read_field(database)
            if not field.final or field.published or field.final_games_played(database) < field.final_games:
                return
            results = read_results(database, field.final)
        fit = partial(fit_ratings, results, field.bots, {}, RESAMPLES, is_final=True)
        ratings, too_close, _ = self._fitter.run(fit, len(field.bots)) if results else Fitted({}, {}, 0.0)
        with self._database.transaction() as database:
            if read_field(database) == field:  # the organiser may have changed it meanwhile
                ranks = _ranks(database, field, results, ratings, too_close)
                database.execute("UPDATE contest SET final_ranks = ?", [msgspec.json.encode(ranks)])


def final_pairs(config: TournamentConfig, field: Field) -> int:
    """The pairs of games that each pairing of a final plays in each scenario."""
    affordable = MAX_FINAL_GAMES // max(len(field.bots) - 1, 1)
    games = config.contest.final_games or min(config.games, affordable)
    return math.ceil(games / (2 * field.scenario_count))


def _final_is_due(database: Connection, now: float) -> bool:
    (begun,) = database.execute("SELECT final_pairs NOTNULL FROM contest").fetchone()
    pending = database.execute(f"SELECT 1 FROM versions WHERE {IS_PENDING}").fetchone()
    return not begun and not pending and is_closed(database, now)


def _linked_to(anchors: Mapping[int, float], results: Mapping[Pairing, GamePairCounts]) -> set[int]:
    """The versions that a chain of games joins to a built-in pilot. Only their ratings are on the scale."""
    rivals = defaultdict[int, set[int]](set)
    for first, second in results:
        rivals[first].add(second)
        rivals[second].add(first)
    linked, unread = set(anchors), list(anchors)
    while unread:
        new = rivals[unread.pop()] - linked
        linked |= new
        unread += new
    return linked


def store_ratings(database: Connection, ratings: Mapping[int, Rating], now: float) -> None:
    """Make these the versions' ratings, and add them to their histories."""
    for version, rating in ratings.items():
        assert rating.interval
        values = rating.rating, *rating.interval
        database.execute("UPDATE versions SET rating = ?, low = ?, high = ? WHERE id = ?", [*values, version])
        (uploaded,) = database.execute("SELECT uploaded FROM versions WHERE id = ?", [version]).fetchone()
        step = int(STEPS_PER_DOUBLING * math.log2(1 + max(now - uploaded, 0) / FIRST_STEP_SECONDS))
        database.execute(
            "REPLACE INTO rating_history VALUES (?, ?, ?, ?, ?, ?)", [version, step, now, *values]
        )


def _ranks(
    database: Connection,
    field: Field,
    results: Mapping[Pairing, GamePairCounts],
    ratings: Mapping[int, Rating],
    too_close: Mapping[int, list[int]],
) -> list[FinalRank]:
    """Rank a finished final by points, since everyone has played the same games."""
    games = dict.fromkeys(field.bots, GameCounts())
    for (first, second), pairs in results.items():
        games[first] += pairs.games
        games[second] += pairs.games.reversed()
    points = {version: 2 * record.wins + record.draws for version, record in games.items()}
    query = "SELECT entrant, name, number FROM versions v JOIN entrants e ON e.id = entrant WHERE v.id = ?"
    owners = {version: database.execute(query, [version]).fetchone() for version in field.bots}
    order = sorted(field.bots, key=lambda version: (-points[version], owners[version][1]))
    ranks = []
    for version in order:
        entrant, name, number = owners[version]
        close = set(too_close.get(version, ()))
        ranks.append(
            FinalRank(
                rank=1 + sum(other > points[version] for other in points.values()),
                entrant=entrant,
                name=name,
                version=number,
                games=games[version],
                rating=ratings.get(version),
                too_close_to=[owners[other][0] for other in order if other in close],
            )
        )
    return ranks
