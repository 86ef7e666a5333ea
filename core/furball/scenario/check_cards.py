"""Finding the cards that a scenario names, among its own and the built-in ones."""

from typing import Any

from msgspec.structs import replace

from furball.cards import AircraftCard, Cards
from furball.limits import MAX_MISSILES_CARRIED
from furball.scenario.errors import Flaw, Place, shown
from furball.scenario.model import Scenario, Team
from furball.text import spelling_key, suggest

KINDS = {"aircraft": "aircraft", "crew": "crew", "missiles": "missile", "ground": "ground"}


class Deck:
    """A scenario's own card takes the place of a built-in one with the same id."""

    def __init__(self, builtin: Cards, own: Cards) -> None:
        self._cards = {kind: getattr(builtin, kind) | getattr(own, kind) for kind in KINDS}
        self._ids: dict[str, dict[str, str]] = {
            kind: {spelling_key(name): name for name in self._cards[kind]} for kind in KINDS
        }
        for name, card in self._cards["aircraft"].items():
            self._cards["aircraft"][name] = self._armed(card, ("cards", "aircraft", name))

    def find(self, kind: str, name: str, place: Place) -> str:
        if spelling_key(name) not in self._ids[kind]:
            known = self._ids[kind].values()
            raise Flaw(place, f"unknown {KINDS[kind]} card {shown(name)}; {suggest(name, known)}")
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

    def _armed(self, card: AircraftCard, place: Place) -> AircraftCard:
        missiles = {
            self.find("missiles", name, (*place, "missiles", name)): count
            for name, count in card.missiles.items()
        }
        return replace(card, missiles=missiles)


def check_cards(cards: Cards) -> None:
    for name, aircraft in cards.aircraft.items():
        _check_aircraft(aircraft, ("cards", "aircraft", name))
    for name, missile in cards.missiles.items():
        if missile.min_range_m > missile.max_range_m:
            cause = f"{missile.min_range_m} is over max_range_m, {missile.max_range_m}"
            raise Flaw(("cards", "missiles", name, "min_range_m"), cause)


def _check_aircraft(card: AircraftCard, place: Place) -> None:
    if card.min_speed > card.top_speed:
        raise Flaw((*place, "min_speed"), f"{card.min_speed} is over top_speed, {card.top_speed}")
    if (flexible := sum(group.arc is not None for group in card.guns)) >= card.crew:
        cause = f"each group with an arc needs a gunner, so crew must be {flexible + 1}, not {card.crew}"
        raise Flaw((*place, "guns"), cause)
    if (carried := sum(card.missiles.values())) > MAX_MISSILES_CARRIED:
        raise Flaw((*place, "missiles"), f"{carried} missiles in all, {MAX_MISSILES_CARRIED} allowed")


def deal_cards(scenario: Scenario, builtin: Cards) -> Scenario:
    """The scenario with each card named by its id, and `cards` holding just those in use."""
    deck = Deck(builtin, scenario.cards)
    teams = tuple(_deal_team(team, deck, ("teams", index)) for index, team in enumerate(scenario.teams))
    return replace(scenario, teams=teams, cards=deck.used_by(teams))


def _deal_team(team: Team, deck: Deck, place: Place) -> Team:
    aircraft = tuple(
        replace(
            entry,
            card=deck.find("aircraft", entry.card, (*place, "aircraft", index, "card")),
            crew=deck.find("crew", entry.crew, (*place, "aircraft", index, "crew")),
        )
        for index, entry in enumerate(team.aircraft)
    )
    ground = tuple(
        replace(entry, card=deck.find("ground", entry.card, (*place, "ground", index, "card")))
        for index, entry in enumerate(team.ground)
    )
    return replace(team, aircraft=aircraft, ground=ground)
