"""Makes a large field's rating fits in a worker process. In the site's own, they would slow every page."""

from collections.abc import Callable
from typing import TypeVar

from furball_agents.tournament.workers.process import WorkerProcess

T = TypeVar("T")

SMALL_FIELD = 40  # versions, whose fit costs less than starting a process


class Fitter:
    """Makes one fit at a time. Its process starts with the first large field."""

    def __init__(self) -> None:
        self._process = WorkerProcess()

    def run(self, fit: Callable[[], T], versions: int) -> T:
        return fit() if versions <= SMALL_FIELD else self._process.call(fit, "fitting ratings")

    def close(self) -> None:
        """Stop the process, from any thread. A fit that it is making then fails."""
        self._process.close()
