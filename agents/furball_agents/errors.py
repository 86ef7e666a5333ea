"""Errors that a user of the environments or of the trainer can cause."""

from furball import FurballError
from furball.text import printable


class EnvError(FurballError, ValueError):
    """An environment was given an argument or an action that it cannot use."""


class TrainingError(FurballError):
    """A training run cannot start or go on as asked."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))
