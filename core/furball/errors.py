"""Errors that a user can cause. Each message is one line that names the cause."""


class FurballError(Exception):
    """Base of every error that a user can correct."""


class ScenarioError(FurballError, ValueError):
    """A scenario or card cannot be used."""


class IllegalOrder(FurballError, ValueError):
    """An order is malformed or breaks a rule, whose number is `rule` (empty if malformed)."""

    def __init__(self, message: str, rule: str = "") -> None:
        super().__init__(message)
        self.rule = rule


class IllegalCommand(FurballError, ValueError):
    """A radio command is malformed, or names a wrong teammate or target."""


class UnknownSeat(FurballError, ValueError):
    """The scenario has no such seat or team."""


class MatchOver(FurballError):
    """The match has ended, so it takes no more orders."""


class PilotError(FurballError):
    """A pilot cannot be found or loaded, or failed in flight."""


class ReplayError(FurballError, ValueError):
    """A replay cannot be fetched or read, or is not what its orders and dice give."""
