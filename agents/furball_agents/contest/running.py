"""The threads of a running contest: one for trials, one for games, and one for ratings and the final."""

import logging
import threading
import time
from collections.abc import Callable

from furball import FurballError, Scenario
from furball_agents.bots.entrant import load_entrant
from furball_agents.contest import uploads
from furball_agents.contest.builds import Builds
from furball_agents.contest.database import IS_PLAYING, Database, as_contest_error, snapshot
from furball_agents.contest.games import GamePlayer
from furball_agents.contest.scoring import Scorer
from furball_agents.contest.trial import TrialTerms
from furball_agents.contest.trial_queue import TrialQueue
from furball_agents.tournament.config import TournamentConfig

POLL_SECONDS = 0.5  # for what the clock or another process changes
RETRY_SECONDS = 5.0
RATING_SHARE = 0.2  # of one core, at most

log = logging.getLogger(__name__)


class RunningContest:
    """Starts the threads. An error stops a thread's work only until its next try."""

    def __init__(
        self,
        database: Database,
        config: TournamentConfig,
        scenarios: list[Scenario],
        clock: Callable[[], float],
    ) -> None:
        self._folder = database.folder
        self._stopping, self._trials_due = threading.Event(), threading.Event()
        self._errors: dict[str, str] = {}  # by the work that they hold up
        for_cluster = config.cluster is not None
        builds = Builds(database.folder, for_cluster=for_cluster)
        with database.transaction() as connection:
            uploads.put_back(connection)
            playing = connection.execute(
                "SELECT versions.id, name, built_in FROM versions JOIN entrants ON entrants.id = entrant"
                f" WHERE {IS_PLAYING}"
            ).fetchall()
        with as_contest_error(database.folder):
            builds.load([version for version, _, built_in in playing if not built_in])
        builds.ready |= {version: load_entrant(name) for version, name, built_in in playing if built_in}

        terms = TrialTerms(scenarios, config.limits, config.contest.zip_limits, for_cluster)
        self._trials = TrialQueue(database, terms, builds, self.wake_trials)
        self._games = GamePlayer(database, config, scenarios, builds, clock)
        self._scorer = Scorer(database, config, clock)
        steps = {"trials": self._start_trials, "games": self._play_games, "ratings": self._score}
        self._threads = [
            threading.Thread(target=self._repeat, args=step, daemon=True) for step in steps.items()
        ]
        for thread in self._threads:
            thread.start()

    @property
    def playing(self) -> bool:
        return self._games.playing

    def problems(self) -> list[str]:
        found = [f"{work} are held up: {error}" for work, error in dict(self._errors).items()]
        query = "SELECT name FROM entrants WHERE id = (SELECT entrant FROM versions WHERE id = ?)"
        for version, (_, why) in dict(self._trials.unbuilt).items():
            with snapshot(self._folder) as database:
                (name,) = database.execute(query, [version]).fetchone()
            found.append(f"the bot of {name} passed its trial, and now cannot play here. {why}")
        return found

    def wake_trials(self) -> None:
        self._trials_due.set()

    def stop(self) -> None:
        self._stopping.set()
        self.wake_trials()
        self._scorer.close()
        for thread in self._threads:
            thread.join()
        self._games.close()
        self._trials.close()

    def _repeat(self, work: str, step: Callable[[], None]) -> None:
        while not self._stopping.is_set():
            try:
                step()
                self._errors.pop(work, None)
            except Exception as error:
                text = str(error) or repr(error)
                if not isinstance(error, FurballError) and self._errors.get(work) != text:
                    log.exception("%s are held up by a bug", work)
                self._errors[work] = text
                self._stopping.wait(RETRY_SECONDS)

    def _start_trials(self) -> None:
        self._trials_due.clear()
        self._trials.update()
        self._trials_due.wait(POLL_SECONDS)

    def _play_games(self) -> None:
        self._games.play(self._stopping, lambda: self._errors.pop("games", None))
        self._stopping.wait(POLL_SECONDS)

    def _score(self) -> None:
        started = time.thread_time()
        fit_seconds = self._scorer.update()  # which may have been spent in another process
        seconds = max(fit_seconds, time.thread_time() - started)
        self._stopping.wait(max(POLL_SECONDS, seconds * (1 / RATING_SHARE - 1)))
