"""Reading scenarios from TOML, built in or a user's own."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from furball.cards import Cards
from furball.errors import ScenarioError
from furball.scenario.check_cards import check_cards, deal_cards
from furball.scenario.check_fields import clean, scenario_shape
from furball.scenario.check_layout import check_layout
from furball.scenario.check_size import check_bulk
from furball.scenario.errors import Flaw, line_of, shown
from furball.scenario.model import SCENARIO_FORMAT, Scenario
from furball.text import spelling_key, suggest

DATA = Path(__file__).parents[1] / "data"
MAX_FILE_KIB = 256
MAX_KEY_PARTS = 100  # tomllib's time and memory grow with the square of a dotted key's length


def scenario_names() -> list[str]:
    """The names of the built-in scenarios."""
    return sorted(path.stem for path in (DATA / "scenarios").glob("*.toml"))


@cache
def builtin_cards() -> Cards:
    return msgspec.toml.decode((DATA / "cards.toml").read_bytes(), type=Cards)


def load_scenario(source: str | Path) -> Scenario:
    """Load a built-in scenario by name, or a TOML file by path. A ScenarioError says where it is wrong."""
    label = str(source) if str(source).isprintable() and source else repr(str(source))
    try:
        text = _read(_find(source))
    except ScenarioError:
        raise
    except OSError as error:
        raise ScenarioError(f"{label}: cannot be read: {error.strerror}") from error
    except ValueError as error:
        raise ScenarioError(f"{label}: {error}") from error
    return scenario_from_text(text, label)


def scenario_from_text(text: str, label: str) -> Scenario:
    """Check the text of a scenario file. Errors name it by `label`."""
    try:
        data = _parse(text)
    except ValueError as error:
        raise ScenarioError(f"{label}: {error}") from error
    try:
        return scenario_from_data(data)
    except Flaw as flaw:
        line = line_of(flaw.place, text)
        raise ScenarioError(f"{label}, line {line}: {flaw}" if line else f"{label}: {flaw}") from None


def scenario_from_data(data: dict[str, Any]) -> Scenario:
    """Check a scenario given as plain data from anywhere, and add the built-in cards that it uses."""
    if not isinstance(data, dict):
        raise Flaw((), f"must be a table, not {shown(data)}")
    data = {"format": SCENARIO_FORMAT} | data
    # First, since a newer format's keys would be taken for misspellings.
    if isinstance(data["format"], int | float) and data["format"] > SCENARIO_FORMAT:
        cause = (
            f"{shown(data['format'])} is newer than this Furball reads, {SCENARIO_FORMAT}; upgrade Furball"
        )
        raise Flaw(("format",), cause)
    scenario = msgspec.convert(clean(data, scenario_shape()), Scenario)
    check_cards(scenario.cards)
    scenario = deal_cards(scenario, builtin_cards())
    check_layout(scenario)
    check_bulk(scenario)
    return scenario


def _find(source: str | Path) -> Path:
    names = {spelling_key(name): name for name in scenario_names()}
    if isinstance(source, str) and spelling_key(source) in names:
        return DATA / "scenarios" / f"{names[spelling_key(source)]}.toml"
    path = Path(source).expanduser() if str(source).startswith("~/") else Path(source)
    if not source or not path.exists():
        advice = suggest(path.name, names.values())
        raise ScenarioError(f"unknown scenario {str(source)!r}: no such file or built-in name; {advice}")
    if not path.is_file():
        raise ValueError("is a folder, device or pipe, and a scenario must be an ordinary file")
    return path


def _read(path: Path) -> str:
    with path.open("rb") as file:
        saved = file.read(MAX_FILE_KIB * 1024 + 1)
    if len(saved) > MAX_FILE_KIB * 1024:
        raise ValueError(f"is over {MAX_FILE_KIB} KiB, the limit for a scenario file")
    try:
        return saved.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8; save the file as UTF-8") from error


def _parse(text: str) -> dict[str, Any]:
    for number, line in enumerate(text.split("\n"), 1):
        if len(re.findall(r"\.+", line)) > MAX_KEY_PARTS and not line.lstrip().startswith("#"):
            raise ValueError(f"line {number} is nested too deeply: it has over {MAX_KEY_PARTS} dots")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("its lists or tables are nested too deeply") from None
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
        raise ValueError(f"not valid TOML: {error}" + (f": {line[:80]!r}" if line else "")) from error
