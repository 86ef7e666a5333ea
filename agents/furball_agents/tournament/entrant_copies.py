"""The copies that entrants play from. `tournament`, `compare` and `bot check` all make them here."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from furball import PilotError
from furball.text import printable
from furball_agents.bots.entrant import Entrant
from furball_agents.bots.frozen import freeze
from furball_agents.bots.private_folder import PrivateFolder
from furball_agents.bots.sandbox import require_sandbox
from furball_agents.pilots.spec import require_bot_support
from furball_agents.tournament.config import TournamentConfig
from furball_agents.tournament.entrants import prepare_entrant
from furball_agents.tournament.workers.bundle import archive_entrant


class EntrantCopies:
    """Copies, builds and tries entrants under a tournament's terms. The copies end with the `with` block."""

    def __init__(self, config: TournamentConfig) -> None:
        self._config, self._scenarios = config, config.load_scenarios()
        self._originals: dict[Path, Path] = {}  # by the folder of each copy

    def __enter__(self) -> Self:
        self._folder = PrivateFolder()
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.close()

    def add(self, entrant: Entrant) -> Entrant:
        """Copy, build and try an entrant. Returns the copy, or raises PilotError if it cannot play."""
        return self.prepare(self.copy(entrant))

    def copy(self, entrant: Entrant) -> Entrant:
        """Make the entrant's frozen copy, or raise PilotError. None of its code is run."""
        config = self._config
        if entrant.has_bot:
            require_bot_support()
            require_sandbox(config.limits)
        copy = freeze(entrant, self._folder.path, [config.folder, *filter(None, [config.settings_file])])
        for copied, original in zip(copy.pilots, entrant.pilots, strict=True):
            if copied.root:
                self._originals[copied.folder] = original.folder
        if config.cluster:
            archive_entrant(copy)  # before the build, since a cluster's machines may be of another kind
        return copy

    def prepare(self, copy: Entrant, *, skip_trial: bool = False) -> Entrant:
        """Build a copy, start it and play its trial. Raises PilotError if it cannot play."""
        with self._naming_originals():
            return prepare_entrant(copy, self._scenarios, self._config.limits, skip_trial=skip_trial)

    @contextmanager
    def _naming_originals(self) -> Iterator[None]:
        """Make errors name the submitted files, since the copies are gone when the user reads them."""
        try:
            yield
        except PilotError as error:
            message = str(error)
            for copy, original in self._originals.items():
                message = message.replace(str(copy), printable(str(original)))
            raise PilotError(message) from error
