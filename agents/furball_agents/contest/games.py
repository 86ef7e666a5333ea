"""Keeps the workers playing a contest's games, and stores the results."""

import shutil
import threading
from collections.abc import Callable, Sequence
from contextlib import closing

from furball import Scenario
from furball_agents.contest.builds import Builds
from furball_agents.contest.database import IS_PENDING, IS_PLAYING, Database, snapshot
from furball_agents.contest.fitter import Fitter
from furball_agents.contest.model import ContestError
from furball_agents.contest.results import add_chunk
from furball_agents.contest.schedule import MAX_CHUNK_SECONDS, ContestSchedule
from furball_agents.scenario_digest import scenario_digest
from furball_agents.tournament.config import TournamentConfig, random_seed
from furball_agents.tournament.game_pairs import pair_secrets
from furball_agents.tournament.records import ChunkResult
from furball_agents.tournament.workers.dispatch import play_schedule
from furball_agents.tournament.workers.process import WorkerConfig

BUILD_WAIT_SECONDS = 3.0  # for a Dask worker; until its build ends, a bot's games are then played here
MIN_FREE_MIB = 512  # more than uploads need, so that games stop first


class GamePlayer:
    """Also deletes the builds of retired versions, since only it knows when their last games end."""

    def __init__(
        self,
        database: Database,
        config: TournamentConfig,
        scenarios: list[Scenario],
        builds: Builds,
        clock: Callable[[], float],
    ) -> None:
        self._database, self._config, self._builds, self._clock = database, config, builds, clock
        self._scenarios, self._digests = scenarios, [scenario_digest(scenario) for scenario in scenarios]
        self._fitter = Fitter()
        self._schedule = ContestSchedule(database.folder, self._fitter)
        self.playing = False

    def play(self, stopping: threading.Event, on_stored: Callable[[], object]) -> None:
        """Play until no game has been needed for a while. If none is needed now, start no worker."""
        self._refresh()
        if not self._schedule.is_empty():
            try:
                self._run_workers(stopping, on_stored)
            finally:  # chunks that were not stored are then chosen again
                self._schedule, self.playing = ContestSchedule(self._database.folder, self._fitter), False

    def close(self) -> None:
        self._fitter.close()

    def _run_workers(self, stopping: threading.Event, on_stored: Callable[[], object]) -> None:
        # The seed is never stored, so neither a restart nor a restored backup can bring back dice once seen.
        seed, config = random_seed(), self._config
        worker_config = WorkerConfig(
            seed,
            self._scenarios,
            self._builds.ready,
            config.limits,
            shared_dice=False,
            max_chunk_seconds=MAX_CHUNK_SECONDS,
            build_wait_seconds=BUILD_WAIT_SECONDS,
        )
        batches = play_schedule(worker_config, self._schedule, config.workers, config.cluster_address())
        with closing(batches):
            for finished in batches:
                if finished:
                    self._store(finished, seed)
                    on_stored()
                if stopping.is_set():
                    return
                self._refresh()

    def _store(self, finished: Sequence[ChunkResult], seed: int) -> None:
        with self._database.transaction() as database:
            for result in finished:
                secrets = pair_secrets(seed, self._digests[result.chunk.scenario], result.chunk.pairs)
                add_chunk(database, result, secrets, self._schedule.finish(result.chunk), self._clock())

    def _refresh(self) -> None:
        folder, built = self._database.folder, set(self._builds.ready)
        with snapshot(folder) as database:
            rows = database.execute(f"SELECT id FROM versions WHERE {IS_PENDING} OR {IS_PLAYING}")
            retired = built - {version for (version,) in rows}
        self._schedule.refresh(built - retired)
        for version in retired - self._schedule.versions_under_way:
            self._builds.delete(version)
        self.playing = bool(self._schedule.versions_under_way)
        if shutil.disk_usage(folder).free < MIN_FREE_MIB * 2**20:
            raise ContestError(f"the disk that holds {folder} has under {MIN_FREE_MIB} MiB free")
