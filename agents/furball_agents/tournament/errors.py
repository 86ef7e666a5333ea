"""What can stop a tournament."""

from furball import FurballError
from furball.text import printable


class TournamentError(FurballError):
    """A tournament cannot start, go on or be read."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))
