"""The error for a wrong field in a scenario, and finding that field's line in its file."""

import tomllib
from bisect import bisect_left
from typing import Any

from furball.errors import ScenarioError
from furball.text import spelling_key

KeyPath = tuple[str | int, ...]

MAX_SHOWN_CHARACTERS = 50  # of a user's value in a message
MAX_SEARCHED_CHARACTERS = 32 * 1024  # finding a line parses the text many times
# What may have to be added to make the first lines of a file parse by themselves.
CLOSING_BRACKETS = ("", "]", "]}", "]}]", "]}]}]", '"""', "'''")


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
    """Return the line that defines `path`. tomllib keeps no positions, so this bisects on prefixes."""
    if not path or len(text) > MAX_SEARCHED_CHARACTERS:
        return None
    lines = text.split("\n")
    count = bisect_left(range(len(lines) + 1), True, key=lambda n: _has_path(_parse_start(lines[:n]), path))
    return count if count <= len(lines) else None


def _parse_start(lines: list[str]) -> dict[str, Any]:
    for closer in CLOSING_BRACKETS:
        try:
            return tomllib.loads("\n".join([*lines, closer]))
        except (ValueError, RecursionError):
            continue
    return {}


def _has_path(data: Any, path: KeyPath) -> bool:
    for step in path:
        if isinstance(data, dict):
            data = {spelling_key(key): value for key, value in data.items()} if step not in data else data
            step = step if step in data else spelling_key(str(step))
        try:
            data = data[step]
        except (LookupError, TypeError):
            return False
    return True
