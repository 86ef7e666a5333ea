"""Reading scenarios from TOML, built in or a user's own."""

from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from furball.cards import Cards
from furball.errors import ScenarioError
from furball.files import errors_in_file, parse_toml, read_text
from furball.scenario.errors import ScenarioFieldError, describe_value, line_of
from furball.scenario.field_checks import clean, scenario_type
from furball.scenario.model import SCENARIO_FORMAT, Scenario
from furball.scenario.resolve_cards import resolve_cards
from furball.scenario.validate import check_cards, check_layout
from furball.scenario.view_size_limit import check_view_size
from furball.text import spelling_key, suggest
from furball.toml_lines import quote_line

DATA = Path(__file__).parents[1] / "data"
MAX_FILE_KIB = 256


def scenario_names() -> list[str]:
    """Return the names of the built-in scenarios."""
    return sorted(path.stem for path in (DATA / "scenarios").glob("*.toml"))


@cache
def builtin_cards() -> Cards:
    return msgspec.toml.decode((DATA / "cards.toml").read_bytes(), type=Cards)


def load_scenario(source: str | Path) -> Scenario:
    """Load a built-in scenario by name, or a TOML file by path. A ScenarioError says where it is wrong."""
    label = str(source) if str(source).isprintable() and source else repr(str(source))
    with errors_in_file(label, ScenarioError):
        path = _find(source)
        text = read_text(path, MAX_FILE_KIB, "a scenario file") if path else None
    if text is None:
        advice = suggest(Path(source).name, scenario_names())
        raise ScenarioError(f"unknown scenario {str(source)!r}: no such file or built-in name; {advice}")
    return scenario_from_text(text, label)


def scenario_from_text(text: str, label: str) -> Scenario:
    """Parse and check the text of a scenario file. Errors name it by `label`."""
    with errors_in_file(label, ScenarioError):
        data = parse_toml(text)
    try:
        return scenario_from_data(data)
    except ScenarioFieldError as error:
        if line := line_of(error.path, text):
            raise ScenarioError(f"{label}, line {line}: {error} (in {quote_line(text, line)})") from None
        raise ScenarioError(f"{label}: {error}") from None


def scenario_from_data(data: dict[str, Any]) -> Scenario:
    """Check a scenario given as plain data from anywhere, and add the built-in cards that it uses."""
    if not isinstance(data, dict):
        raise ScenarioFieldError((), f"must be a table, not {describe_value(data)}")
    data = {"format": SCENARIO_FORMAT} | data
    # First, since a newer format's keys would be taken for misspellings.
    if isinstance(data["format"], int | float) and data["format"] > SCENARIO_FORMAT:
        found = describe_value(data["format"])
        cause = f"{found} is newer than this Furball reads, {SCENARIO_FORMAT}; upgrade Furball"
        raise ScenarioFieldError(("format",), cause)
    scenario = msgspec.convert(clean(data, scenario_type()), Scenario)
    check_cards(scenario.cards)
    scenario = resolve_cards(scenario, builtin_cards())
    check_layout(scenario)
    check_view_size(scenario)
    return scenario


def _find(source: str | Path) -> Path | None:
    """Return the file of a built-in name or of a path, or None if there is neither."""
    names = {spelling_key(name): name for name in scenario_names()}
    if isinstance(source, str) and spelling_key(source) in names:
        return DATA / "scenarios" / f"{names[spelling_key(source)]}.toml"
    path = Path(source).expanduser() if str(source).startswith("~/") else Path(source)
    if not source or not path.exists():
        return None
    if not path.is_file():
        raise ValueError("is a folder, device or pipe, and a scenario must be an ordinary file")
    return path
