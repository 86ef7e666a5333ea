"""The ids that go with a battle's record, which holds only numbers, and the constant parts of its views."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from furball.cards import Cards
from furball.errors import UnknownSeat
from furball.limits import MAX_AIRCRAFT
from furball.patch import Document
from furball.rules.enums import NONE, Calibre, words
from furball.rules.geometry import TAN_15, TAN_30, TAN_SCALE
from furball.rules.ground import STRIP_WIDTH_FEET
from furball.rules.guns import INCREMENT_M, MAX_INCREMENTS
from furball.scenario.model import Scenario, ground_ids, seat_ids
from furball.view import Gunnery, View

# The scenario's fields that a view repeats, with their defaults there.
SCENARIO_FIELDS_IN_VIEW = {
    field.name: field.default
    for field in msgspec.structs.fields(View)
    if field.name in Scenario.__struct_fields__ and field.name != "teams"
}
GUNNERY = Gunnery(
    calibres=list(words(Calibre).values()),
    increment_m={word: int(INCREMENT_M[calibre]) for calibre, word in words(Calibre).items()},
    increments=MAX_INCREMENTS,
    fixed_arc_deg=round(math.degrees(math.atan(TAN_15 / TAN_SCALE))),
    missile_arc_deg=round(math.degrees(math.atan(TAN_30 / TAN_SCALE))),
    strip_width_feet=STRIP_WIDTH_FEET,
)


class Names(NamedTuple):
    """The ids of a match's teams, units and cards, each at the index by which its record knows it."""

    teams: tuple[str, ...]
    units: tuple[str, ...]  # its seats, a gap up to MAX_AIRCRAFT, and its ground units
    ground: tuple[str, ...]
    aircraft_cards: tuple[str, ...]
    crew_cards: tuple[str, ...]
    missile_cards: tuple[str, ...]
    ground_cards: tuple[str, ...]


class UnitIndex:
    """Maps the ids of a match's teams, units and cards to their numbers in its record, and back."""

    def __init__(self, name: str, source: Scenario | View, sizes: Sequence[tuple[str, int, int]]) -> None:
        """`sizes` has each team's name and its numbers of aircraft and ground units."""
        self.cards: Cards = source.cards
        self.teams = [team for team, _, _ in sizes]
        self.team_of = {seat: team for team, count, _ in sizes for seat in seat_ids(team, count)}
        self.ground_team_of = {unit: team for team, _, count in sizes for unit in ground_ids(team, count)}
        self.seats, self.ground = list(self.team_of), list(self.ground_team_of)
        self.seat_indices = {seat: index for index, seat in enumerate(self.seats)}
        self.ground_indices = {unit: index for index, unit in enumerate(self.ground)}
        self.unit_ids = dict(enumerate(self.seats)) | dict(enumerate(self.ground, MAX_AIRCRAFT))
        self.aircraft_cards, self.crew_cards = sorted(self.cards.aircraft), sorted(self.cards.crew)
        self.missile_cards, self.ground_cards = sorted(self.cards.missiles), sorted(self.cards.ground)
        units = [*self.seats, *[""] * (MAX_AIRCRAFT - len(self.seats)), *self.ground]
        cards = (self.aircraft_cards, self.crew_cards, self.missile_cards, self.ground_cards)
        self.names = Names(*map(tuple, (self.teams, units, self.ground, *cards)))
        # By team, a bit for each team that must have heard an event. A spectator (None) needs them all.
        self.audiences: dict[str | None, int] = {team: 1 << index for index, team in enumerate(self.teams)}
        self.audiences[None] = (1 << len(self.teams)) - 1
        options = {
            field: getattr(source, field)
            for field, default in SCENARIO_FIELDS_IN_VIEW.items()
            if getattr(source, field) != default
        }
        # Through the codec, so that tuples become the lists that a client would get.
        self.constant_view_data: Document = msgspec.msgpack.decode(
            msgspec.msgpack.encode({"scenario": name, "gunnery": GUNNERY} | options)
        )

    @staticmethod
    def of_scenario(scenario: Scenario) -> "UnitIndex":
        sizes = [(team.name, len(team.seats), len(team.ground_units)) for team in scenario.teams]
        return UnitIndex(scenario.name, scenario, sizes)

    @staticmethod
    def of_view(view: View) -> "UnitIndex":
        teams = sorted(view.teams.items(), key=lambda item: item[1].index)
        sizes = [(name, team.aircraft_count, team.ground_count) for name, team in teams]
        return UnitIndex(view.scenario, view, sizes)

    def seat_index(self, seat: str) -> int:
        """Return a seat's number, or raise UnknownSeat."""
        if not isinstance(seat, str) or seat not in self.seat_indices:
            raise UnknownSeat(f"unknown seat {seat!r}: the seats are {', '.join(self.seats)}")
        return self.seat_indices[seat]

    def team_index(self, team: str | None) -> int:
        """Return a team's number, or NONE for a spectator, or raise UnknownSeat."""
        if team is None:
            return NONE
        if team not in self.teams:
            raise UnknownSeat(f"unknown team {team!r}: the teams are {', '.join(self.teams)}")
        return self.teams.index(team)

    def seats_in(self, bits: int) -> list[str]:
        """Return the seats whose bits are set."""
        return [seat for seat, index in self.seat_indices.items() if bits >> index & 1]
