"""The error for a wrong field in a scenario, and finding that field's line in its file."""

from functools import cache

from furball.errors import ScenarioError
from furball.text import spelling_key
from furball.toml_lines import KeyPath, defined_paths

MAX_SHOWN_CHARACTERS = 50  # of a user's value in a message
MAX_KEY_CHARACTERS = 400  # a longer key is no other spelling of a card's id


class ScenarioFieldError(ScenarioError):
    """What is wrong with the field at `path`, such as ("teams", 0, "name")."""

    def __init__(self, path: KeyPath, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        # Lists are counted from 1, as people count them.
        steps = (f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in self.path)
        return f"{''.join(steps).removeprefix('.') or 'the scenario'}: {self.cause}"


def describe_value(value: object) -> str:
    """Describe a user's value in text that is short and safe to print."""
    match value:
        case str():
            return repr(value[:MAX_SHOWN_CHARACTERS] + ("..." if len(value) > MAX_SHOWN_CHARACTERS else ""))
        case bool():
            return str(value).lower()
        case int():
            return str(value) if abs(value) < 10**MAX_SHOWN_CHARACTERS else "a huge number"
        case float():
            return str(value)
        case list() | tuple():
            return f"a list of {len(value)}"
        case dict():
            return f"a table of {len(value)}"
    return "nothing" if value is None else f"a {type(value).__name__}"


def line_of(path: KeyPath, text: str) -> int | None:
    """Return the first line that defines `path` or something inside it."""
    if not path:
        return None
    # A path has a card's id as it is stored, which may not be as it was typed.
    spelling = cache(_spelling)
    wanted, respelt = [*map(spelling, path)], None
    for found, line in defined_paths(text):
        if found[: len(path)] == path:
            return line
        if respelt is None and len(found) >= len(path) and [*map(spelling, found[: len(path)])] == wanted:
            respelt = line
    return respelt


def _spelling(step: str | int) -> str | int:
    return spelling_key(step) if isinstance(step, str) and len(step) <= MAX_KEY_CHARACTERS else step
