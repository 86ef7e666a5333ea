"""What a user of an environment can get wrong."""

from furball import FurballError


class EnvError(FurballError, ValueError):
    """An environment was given an argument or an action that it cannot use."""
