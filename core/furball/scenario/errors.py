"""What is wrong with a scenario, and where."""

import tomllib
from bisect import bisect_left
from typing import Any

from furball.errors import ScenarioError
from furball.text import spelling_key

Place = tuple[str | int, ...]

MOST_SHOWN = 50  # characters of a user's value in a message
MOST_SEARCHED = 32 * 1024  # characters; finding a line parses the text many times
# What may be left open where a line ends.
CLOSERS = ("", "]", "]}", "]}]", "]}]}]", '"""', "'''")


class Flaw(ScenarioError):
    def __init__(self, place: Place, cause: str) -> None:
        super().__init__(place, cause)
        self.place, self.cause = place, cause

    def __str__(self) -> str:
        """Lists are counted from 1, as people count them."""
        steps = (f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in self.place)
        return f"{''.join(steps).removeprefix('.') or 'the scenario'}: {self.cause}"


def shown(value: object) -> str:
    """A user's value, short and safe to print."""
    match value:
        case str():
            return repr(value[:MOST_SHOWN] + ("..." if len(value) > MOST_SHOWN else ""))
        case bool():
            return str(value).lower()
        case int():
            return str(value) if abs(value) < 10**MOST_SHOWN else "a huge number"
        case float():
            return str(value)
        case list() | tuple():
            return f"a list of {len(value)}"
        case dict():
            return f"a table of {len(value)}"
    return "nothing" if value is None else f"a {type(value).__name__}"


def line_of(place: Place, text: str) -> int | None:
    """The line of a TOML text at which `place` first exists. The parser keeps no positions."""
    if not place or len(text) > MOST_SEARCHED:
        return None
    lines = text.split("\n")
    count = bisect_left(range(len(lines) + 1), True, key=lambda n: _holds(_parse_start(lines[:n]), place))
    return count if count <= len(lines) else None


def _parse_start(lines: list[str]) -> dict[str, Any]:
    for closer in CLOSERS:
        try:
            return tomllib.loads("\n".join([*lines, closer]))
        except (ValueError, RecursionError):
            continue
    return {}


def _holds(data: Any, place: Place) -> bool:
    for step in place:
        if isinstance(data, dict):
            data = {spelling_key(key): value for key, value in data.items()} if step not in data else data
            step = step if step in data else spelling_key(str(step))
        try:
            data = data[step]
        except (LookupError, TypeError):
            return False
    return True
