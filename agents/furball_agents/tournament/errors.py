"""The errors that tournaments raise."""

from furball import FurballError
from furball.text import printable


class TournamentError(FurballError):
    """A tournament cannot start, continue or be read. The message is made safe to print."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


class EntrantUnavailableError(TournamentError):
    """An entrant that was admitted here does not build or start on one of a cluster's workers."""


class StillBuildingError(TournamentError):
    """One of a cluster's workers has yet to finish building an entrant."""
