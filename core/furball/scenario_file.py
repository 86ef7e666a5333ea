"""Reading scenarios from TOML, built in or a user's own."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from furball.cards import Cards
from furball.errors import ScenarioError
from furball.scenario import SCENARIO_FORMAT, Scenario

DATA = Path(__file__).parent / "data"


def scenario_names() -> list[str]:
    """The names of the built-in scenarios."""
    return sorted(path.stem for path in (DATA / "scenarios").glob("*.toml"))


@cache
def builtin_cards() -> Cards:
    return msgspec.toml.decode((DATA / "cards.toml").read_bytes(), type=Cards)


def load_scenario(source: str | Path) -> Scenario:
    """Load a built-in scenario by name, or a TOML file by path."""
    path = DATA / "scenarios" / f"{source}.toml" if source in scenario_names() else Path(source)
    if not path.is_file():
        raise ScenarioError(
            f"unknown scenario {str(source)!r}: give a TOML file or one of {', '.join(scenario_names())}"
        )
    try:
        return scenario_from_data(tomllib.loads(path.read_text("utf-8-sig")))
    except (OSError, ValueError) as error:
        raise ScenarioError(f"{source}: {error}") from error


def scenario_from_data(data: dict[str, Any]) -> Scenario:
    """Check a scenario given as plain data, and add the built-in cards that it uses."""
    try:
        scenario = msgspec.convert({"format": SCENARIO_FORMAT} | data, Scenario)
        return msgspec.structs.replace(scenario, cards=_cards_used(scenario))
    except msgspec.ValidationError as error:
        raise ScenarioError(str(error)) from error
    except KeyError as error:
        raise ScenarioError(f"unknown card {error}") from error


def _cards_used(scenario: Scenario) -> Cards:
    def pick(kind: str, names: list[str]) -> dict[str, Any]:
        known = getattr(builtin_cards(), kind) | getattr(scenario.cards, kind)
        return {name: known[name] for name in sorted(names)}

    entries = [entry for team in scenario.teams for entry in team.aircraft]
    aircraft = pick("aircraft", [entry.card for entry in entries])
    return Cards(
        aircraft=aircraft,
        crew=pick("crew", [entry.crew for entry in entries]),
        missiles=pick("missiles", [name for card in aircraft.values() for name in card.missiles]),
        ground=pick("ground", [entry.card for team in scenario.teams for entry in team.ground]),
    )
