"""Finding the cards that a scenario names, among its own and the built-in ones."""

from typing import Any

from msgspec.structs import replace

from furball.cards import AircraftCard, Cards
from furball.scenario.errors import ScenarioFieldError, describe_value
from furball.scenario.model import Scenario, Team
from furball.text import spelling_key, suggest
from furball.toml_lines import KeyPath

KINDS = {"aircraft": "aircraft", "crew": "crew", "missiles": "missile", "ground": "ground"}


class CardLookup:
    """Finds a card by any spelling of its id. A scenario's own card replaces a built-in one with that id."""

    def __init__(self, builtin: Cards, own: Cards) -> None:
        self._cards = {kind: getattr(builtin, kind) | getattr(own, kind) for kind in KINDS}
        self._ids: dict[str, dict[str, str]] = {
            kind: {spelling_key(name): name for name in self._cards[kind]} for kind in KINDS
        }
        for name, card in self._cards["aircraft"].items():
            self._cards["aircraft"][name] = self._with_missile_ids(card, ("cards", "aircraft", name))

    def find(self, kind: str, name: str, path: KeyPath) -> str:
        """Return the exact id of the card that `name` spells."""
        if spelling_key(name) not in self._ids[kind]:
            known = self._ids[kind].values()
            raise ScenarioFieldError(
                path, f"unknown {KINDS[kind]} card {describe_value(name)}; {suggest(name, known)}"
            )
        return self._ids[kind][spelling_key(name)]

    def used_by(self, teams: tuple[Team, ...]) -> Cards:
        entries = [entry for team in teams for entry in team.aircraft]
        aircraft = self._pick("aircraft", [entry.card for entry in entries])
        return Cards(
            aircraft=aircraft,
            crew=self._pick("crew", [entry.crew for entry in entries]),
            missiles=self._pick("missiles", [name for card in aircraft.values() for name in card.missiles]),
            ground=self._pick("ground", [entry.card for team in teams for entry in team.ground]),
        )

    def _pick(self, kind: str, names: list[str]) -> dict[str, Any]:
        return {name: self._cards[kind][name] for name in sorted(names)}

    def _with_missile_ids(self, card: AircraftCard, path: KeyPath) -> AircraftCard:
        missiles = {
            self.find("missiles", name, (*path, "missiles", name)): count
            for name, count in card.missiles.items()
        }
        return replace(card, missiles=missiles)


def resolve_cards(scenario: Scenario, builtin: Cards) -> Scenario:
    """Return the scenario with each card named by its exact id, and `cards` holding just those in use."""
    lookup = CardLookup(builtin, scenario.cards)
    teams = tuple(_resolve_team(team, lookup, ("teams", index)) for index, team in enumerate(scenario.teams))
    return replace(scenario, teams=teams, cards=lookup.used_by(teams))


def _resolve_team(team: Team, lookup: CardLookup, path: KeyPath) -> Team:
    aircraft = tuple(
        replace(
            entry,
            card=lookup.find("aircraft", entry.card, (*path, "aircraft", index, "card")),
            crew=lookup.find("crew", entry.crew, (*path, "aircraft", index, "crew")),
        )
        for index, entry in enumerate(team.aircraft)
    )
    ground = tuple(
        replace(entry, card=lookup.find("ground", entry.card, (*path, "ground", index, "card")))
        for index, entry in enumerate(team.ground)
    )
    return replace(team, aircraft=aircraft, ground=ground)
