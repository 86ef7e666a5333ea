"""A contest as its site and its commands use it."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from furball import RULES_VERSION
from furball.text import normalize, printable
from furball_agents.bots.archive import check_packed_size, check_zip
from furball_agents.bots.manifest import ZERO_WIDTH_JOINERS
from furball_agents.contest import organising, uploads
from furball_agents.contest.database import IS_PENDING, LOCK_FILE, Database, snapshot
from furball_agents.contest.field import read_field
from furball_agents.contest.model import ContestEntrant, ContestError, ContestStatus, Phase, Version
from furball_agents.contest.queries import Queries
from furball_agents.contest.running import RunningContest
from furball_agents.contest.terms import (
    anchor_names,
    check_sandbox_settings,
    default_folder,
    require_safe_host,
)
from furball_agents.tournament.config import TournamentConfig


class Contest:
    """A contest's store, with the terms of its tournament file. Any thread may call any method.

    Several processes may open one contest, and one of them may `start` it.
    """

    def __init__(
        self, config: TournamentConfig, data: Path | None = None, clock: Callable[[], float] = time.time
    ) -> None:
        check_sandbox_settings(config)
        self.config, self.settings, self._clock = config, config.contest, clock
        self.folder = (data or default_folder(config)).expanduser().absolute()
        name = config.settings_file.stem if config.settings_file else "Furball"
        self.title = printable(normalize(self.settings.title.translate(ZERO_WIDTH_JOINERS)) or name)
        self.zone, self.queries = self.settings.zone(), Queries(self.folder)
        self._anchors, scenarios = anchor_names(config), config.load_scenarios()
        self._running: RunningContest | None = None
        typed = self.settings.deadline
        deadline = None if typed is None else self.settings.read_deadline(typed).timestamp()
        with ExitStack() as cleanup:
            self._database = Database(self.folder)
            cleanup.callback(self._database.close)
            with self._database.transaction() as database:
                self.scenarios = organising.agree_scenarios(database, scenarios)
                organising.follow_file_deadline(database, deadline, clock())
                if not read_field(database).anchors:
                    organising.set_anchors(database, self._anchors, clock())
            self._cleanup = cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> None:
        """Run the trials, the games, the ratings and the final in the background, until `close`."""
        require_safe_host(self.config, self.folder)
        try:
            self._cleanup.enter_context(FileLock(self.folder / LOCK_FILE, timeout=0, thread_local=False))
        except Timeout as error:
            raise ContestError(f"the contest in {self.folder} is already being served") from error
        with self._database.transaction() as database:
            if (
                rules := database.execute("SELECT rules_version FROM contest").fetchone()[0]
            ) != RULES_VERSION:
                raise ContestError(f"this contest's games need a Furball with version {rules} of the rules")
            organising.set_anchors(database, self._anchors, self._clock())
        self._running = RunningContest(self._database, self.config, self.scenarios, self._clock)
        self._cleanup.callback(self._running.stop)

    def close(self) -> None:
        """Stop every game and trial. Those that were under way are played again after the next `start`."""
        self._cleanup.close()

    def status(self) -> ContestStatus:
        with snapshot(self.folder) as database:
            deadline, final, ranks, games, pending = database.execute(
                "SELECT deadline, final_pairs, final_ranks NOTNULL, (SELECT max(id) FROM games),"
                f" (SELECT count(*) FROM versions WHERE {IS_PENDING}) FROM contest"
            ).fetchone()
            closed = organising.is_closed(database, self._clock())
        return ContestStatus(
            phase=Phase.FINISHED
            if ranks
            else Phase.FINAL
            if final
            else Phase.CLOSING
            if closed
            else Phase.OPEN,
            deadline=None if deadline is None else datetime.fromtimestamp(deadline, self.zone),
            games=games or 0,
            uploads_waiting=pending,
            playing=self._running is not None and self._running.playing,
            problems=self._running.problems() if self._running else [],
        )

    def add_entrant(self, name: str, email: str = "") -> ContestEntrant:
        """Add an entrant, or return the one that has this name."""
        with self._database.transaction() as database:
            return organising.add_entrant(database, name, email)

    def rename_entrant(self, entrant: int, name: str) -> None:
        with self._database.transaction() as database:
            organising.rename_entrant(database, entrant, name)

    def set_disqualified(self, entrant: int, disqualified: bool) -> None:
        """Disqualify an entrant or reinstate it, in any phase. Its games count only while it is in."""
        with self._database.transaction() as database:
            organising.set_disqualified(database, entrant, disqualified)

    def set_deadline(self, when: datetime | str) -> None:
        """Move the deadline. One in the future reopens uploads, and sets aside any final."""
        deadline = self.settings.read_deadline(when if isinstance(when, str) else when.isoformat())
        with self._database.transaction() as database:
            organising.set_deadline(database, deadline.timestamp(), self._clock())

    def check_may_upload(self, entrant: int, size: int = 0) -> None:
        """Raise UploadRefusedError now if an upload of this many bytes is sure to be refused."""
        with snapshot(self.folder) as database:
            uploads.check_may_upload(database, entrant, self.settings.uploads_per_hour, self._clock())
        with uploads.refusing_bad_zips():
            check_packed_size(size, self.settings.zip_limits)
        uploads.check_room(self.folder, size)

    def upload(self, entrant: int, data: bytes) -> Version:
        """Store a zip file as the entrant's next version, or raise UploadRefusedError.

        It is on the disk when this returns. Sending the latest version again returns that version.
        """
        with uploads.refusing_bad_zips():
            check_zip(data, self.settings.zip_limits)
        uploads.check_room(self.folder, len(data))
        digest = uploads.digest_of(data)
        with self._database.transaction() as database:
            # The deadline is checked in the transaction, so that the final cannot begin without this upload.
            now = self._clock()
            if not (version := uploads.find_repeat(database, entrant, digest)):
                uploads.check_may_upload(database, entrant, self.settings.uploads_per_hour, now)
                version = uploads.add_version(database, entrant, data, digest, now)
        if self._running:
            self._running.wake_trials()
        return version
