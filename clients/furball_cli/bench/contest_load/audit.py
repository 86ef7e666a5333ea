"""Remembers what a contest has acknowledged or shown, and checks its store against that."""

from contextlib import suppress

from furball import FurballError
from furball.replay.reader import Replay
from furball.replay.resimulate import verify_replay
from furball_agents.contest import GameSummary, NotFoundError, Phase, VersionState
from furball_agents.contest.database import snapshot
from furball_agents.contest.field import PAIRS
from furball_agents.contest.uploads import digest_of
from furball_cli.bench.contest_load.site import Report, Site, still_running

CHECKED_REPLAYS = 10
# Each counts rows whose totals differ from the games themselves, or dice that are not in exactly two games.
MISCOUNTS = (
    "SELECT count(*) FROM (SELECT 1 FROM games GROUP BY secret HAVING count(*) != 2)",
    f"SELECT (SELECT count(*) FROM games) != 2 * total({PAIRS}) FROM pairings",
    """SELECT count(*) FROM versions WHERE wins + draws + losses
        != (SELECT count(*) FROM games WHERE NOT final AND versions.id IN (first, second))""",
)


class Audit:
    def __init__(self, site: Site) -> None:
        self._site, self._queries = site, site.contest.queries
        self._uploads: dict[tuple[int, int], str] = {}  # digests, by entrant and number
        self._verdicts: dict[tuple[int, int], str] = {}
        self._games: dict[int, GameSummary] = {}

    def upload(self, entrant: int, data: bytes) -> None:
        self._uploads[entrant, self._site.upload(entrant, data)] = digest_of(data)

    def look(self) -> None:
        """Note the verdicts and the newest games that the pages would show now."""
        self._games = {game.id: game for game in self._queries.games(limit=200).games} | self._games
        for version in self._uploads.keys() - self._verdicts.keys():
            with suppress(NotFoundError):  # the report counts it as lost
                if log := self._queries.trial_log(*version):
                    self._verdicts[version] = log.partition("\n")[0]

    def report(self) -> Report:
        """Check the store, once the final has had time to end and the server has been killed."""
        site, final = self._site, self._queries.final()
        site.wait_for_orphans()
        with snapshot(site.contest.folder) as database:
            miscounts = sum(database.execute(query).fetchone()[0] for query in MISCOUNTS)
            rows = database.execute("SELECT entrant, number, digest, state FROM versions").fetchall()
            (final_games,) = database.execute("SELECT count(*) FROM games WHERE final").fetchone()
        digests = {(entrant, number): digest for entrant, number, digest, _ in rows}
        sample = list(self._games)[:: 1 + len(self._games) // CHECKED_REPLAYS]
        status = site.contest.status()
        return {
            "checked": {
                "uploads": len(self._uploads),
                "verdicts": len(self._verdicts),
                "games": len(self._games),
                "final_games": final_games,
                "processes": len(site.orphans),
            },
            "faults": {
                "lost_uploads": sum(
                    digests.get(version) != digest for version, digest in self._uploads.items()
                ),
                "failed_uploads": sum(state == VersionState.FAILED for *_, state in rows),
                "lost_verdicts": sum(
                    not self._queries.trial_log(*one).startswith(log) for one, log in self._verdicts.items()
                ),
                "lost_games": sum(not self._is_stored(game) for game in self._games.values()),
                "bad_replays": sum(not self._replays(game) for game in sample),
                "miscounts": miscounts + (final is not None and final_games > final.games_planned),
                "stuck_jobs": status.uploads_waiting + (status.phase != Phase.FINISHED),
                "processes_left": len(still_running(site.orphans)),
            },
        }

    def _replays(self, game: int) -> bool:
        try:
            verify_replay(Replay(self._queries.replay(game)))
        except FurballError:
            return False
        return True

    def _is_stored(self, game: GameSummary) -> bool:
        try:
            return self._queries.game(game.id) == game
        except NotFoundError:
            return False
