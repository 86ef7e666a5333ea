"""Fills a contest's store through its own writers, and times the pages."""

import statistics
import time
from contextlib import closing
from datetime import UTC, datetime
from sqlite3 import Connection

import numpy as np

from furball import Game
from furball.dice_secret import secret_from_seed
from furball.game import straight_on
from furball_agents.contest import Phase, uploads
from furball_agents.contest.database import SEASON, STORE_FILE, Database
from furball_agents.contest.field import read_field
from furball_agents.contest.matchmaking import CHUNK_PAIRS
from furball_agents.contest.results import add_chunk
from furball_agents.contest.scoring import Scorer, store_ratings
from furball_agents.ratings import HalfPoints, Rating
from furball_agents.ratings.elo import score_from_elo
from furball_agents.tournament.records import PACKED_RESULT, ChunkResult, FaultLog, GameId, OrdersAndFaults
from furball_agents.tournament.schedule import Chunk, Pairing, pairings
from furball_cli.bench.contest_load.site import Report, Site, bot_zip, new_site
from furball_cli.bench.server_process import BenchError

VERSIONS = 5  # of each entrant, one a week
WEEK_SECONDS = 7 * 86_400
RATINGS_A_VERSION = 60
ANCHOR_SHARE = 0.2  # of the season's games
ROUNDS = 15  # of requests for every page
PAUSE_SECONDS = 0.05


def time_pages(entrants: int, games: int) -> Report:
    pairing_count = entrants * (entrants - 1) // 2
    final_pairs = min(max(games // 4 // pairing_count, 1), 50)
    with new_site(entrants, final_games=2 * final_pairs) as site:
        with closing(Database(site.contest.folder)) as database:
            _Filler(site, database).fill(games - 2 * final_pairs * pairing_count)
        stored = site.contest.status().games
        size = round(sum(path.stat().st_size for path in site.contest.folder.glob(f"{STORE_FILE}*")) / 1e6)
        own, rival = site.entrants[:2]
        anchor = next(one.id for one in site.contest.queries.entrants() if one.built_in)
        paths = [
            "/",
            "/ratings",
            "/final",
            "/games",
            f"/games?before={stored // 2}",
            "/organiser",
            "/healthz",
        ]
        paths += [f"/entrants/{own}", f"/entrants/{anchor}", f"/entrants/{own}/versions/{VERSIONS}"]
        paths += [f"/games?entrant={one}&rival={rival}" for one in (own, anchor)]
        paths += [f"/games/{stored // 2}", f"/games/{stored // 2}/replay", f"/games/{stored // 2}/debrief"]
        times: dict[str, list[float]] = {path: [] for path in paths}
        with site.served():
            site.request("/healthz")  # it waits until the site is up
            for path in paths * ROUNDS:
                started = time.perf_counter()
                site.request(path)
                times[path].append(1000 * (time.perf_counter() - started))
                time.sleep(PAUSE_SECONDS)
    report: Report = {"stored": {"entrants": entrants, "games": stored, "mb": size}}
    for path, found in times.items():
        report[path] = {"median_ms": round(statistics.median(found)), "slowest_ms": round(max(found))}
    return report


class _Filler:
    """Stores a season and its final. Results are drawn from ratings, and every game has one duel's orders."""

    def __init__(self, site: Site, database: Database) -> None:
        self._site, self._database = site, database
        self._dice, self._now = np.random.default_rng(0), time.time() - VERSIONS * WEEK_SECONDS
        self._ratings: dict[int, float] = {}
        self._secret = secret_from_seed(0)
        game, orders = Game(site.contest.scenarios[0], secret=self._secret), []
        while game.result is None:
            orders.append({seat: straight_on(game.view(seat)) for seat in game.awaiting})
            game.step(orders[-1])
        self._trace = OrdersAndFaults.pack([FaultLog(), FaultLog()], orders)

    def fill(self, season_games: int) -> None:
        for _ in range(VERSIONS):
            with self._database.transaction() as database:
                self._store_week(database, max(season_games // VERSIONS // (2 * CHUNK_PAIRS), 1))
            self._now += WEEK_SECONDS
        contest = self._site.contest
        contest.set_deadline(datetime.now(UTC))
        with closing(Scorer(self._database, contest.config, time.time)) as scorer:
            scorer.update()
            with self._database.transaction() as database:
                field = read_field(database)
                for pairing in pairings(field.bots):
                    self._store_chunk(database, pairing, field.final_pairs, field.final)
            scorer.update()
        if contest.status().phase != Phase.FINISHED:
            raise BenchError("the stored final was not published")

    def _store_week(self, database: Connection, chunks: int) -> None:
        for entrant in self._site.entrants:
            data = bot_zip(self._dice.random())
            uploads.add_version(database, entrant, data, uploads.digest_of(data), self._now)
            (version,) = database.execute("SELECT max(id) FROM versions").fetchone()
            uploads.end_trial(database, version, "Passed, with no faults.", passed=True)
            self._ratings[version] = self._dice.normal(1400, 200)
        field = read_field(database)
        self._ratings |= field.anchors
        for _ in range(chunks):
            first, second = self._dice.choice(len(field.bots), 2, replace=False)
            anchor = int(self._dice.choice(list(field.anchors)))
            low, high = sorted(
                [field.bots[first], anchor if self._dice.random() < ANCHOR_SHARE else field.bots[second]]
            )
            self._store_chunk(database, (low, high), CHUNK_PAIRS, SEASON)
        for age in np.geomspace(10, WEEK_SECONDS, RATINGS_A_VERSION):
            drawn = {version: self._ratings[version] + self._dice.normal(0, 15) for version in field.bots}
            ratings = {version: Rating(one, (one - 30, one + 30)) for version, one in drawn.items()}
            store_ratings(database, ratings, self._now + age)

    def _store_chunk(self, database: Connection, pairing: Pairing, pairs: int, final: int) -> None:
        chunk, packed = Chunk(pairing, 0, range(pairs)), np.zeros((pairs, 2), PACKED_RESULT)
        score = score_from_elo(self._ratings[pairing[0]] - self._ratings[pairing[1]])
        packed["half_points"] = HalfPoints.WIN * (self._dice.random(packed.shape) < score)
        traces = {GameId.of(chunk, pair, index): self._trace for pair in chunk.pairs for index in range(2)}
        add_chunk(database, ChunkResult(chunk, packed, traces, 1.0), [self._secret] * pairs, final, self._now)
