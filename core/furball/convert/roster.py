"""The names that go with a battle's record, which holds only numbers."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec

from furball.cards import Cards
from furball.convert.gunnery import GUNNERY
from furball.errors import UnknownSeat
from furball.limits import MAX_AIRCRAFT
from furball.rules.codes import NONE
from furball.scenario.model import Scenario, ground_ids, seat_ids
from furball.view import View

# What a view repeats of its scenario, besides the name.
SHARED_FIELDS = ("turn_limit", "arena_radius_m", "visibility", "speed_armour", "zone", "cards")


class Roster:
    def __init__(self, name: str, source: Scenario | View, sizes: Sequence[tuple[str, int, int]]) -> None:
        """`sizes` has each team's name and its numbers of aircraft and ground units."""
        self.cards: Cards = source.cards
        self.teams = [team for team, _, _ in sizes]
        self.team_of = {seat: team for team, count, _ in sizes for seat in seat_ids(team, count)}
        self.ground_team_of = {unit: team for team, _, count in sizes for unit in ground_ids(team, count)}
        self.seats, self.ground = list(self.team_of), list(self.ground_team_of)
        self.seat_indices = {seat: index for index, seat in enumerate(self.seats)}
        self.seat_bits: dict[str | None, int] = {
            team: sum(1 << self.seat_indices[seat] for seat in seat_ids(team, count))
            for team, count, _ in sizes
        }
        self.ground_indices = {unit: index for index, unit in enumerate(self.ground)}
        self.units = dict(enumerate(self.seats)) | dict(enumerate(self.ground, MAX_AIRCRAFT))
        self.aircraft_cards, self.crew_cards = sorted(self.cards.aircraft), sorted(self.cards.crew)
        self.missile_cards, self.ground_cards = sorted(self.cards.missiles), sorted(self.cards.ground)
        fixed = {
            field: getattr(source, field) for field in SHARED_FIELDS if getattr(source, field) is not None
        }
        # Through the codec, so that tuples become the lists that a client would get.
        self.fixed_data: dict[str, Any] = msgspec.msgpack.decode(
            msgspec.msgpack.encode({"scenario": name, "gunnery": GUNNERY} | fixed)
        )

    @staticmethod
    def of_scenario(scenario: Scenario) -> "Roster":
        sizes = [(team.name, len(team.seats), len(team.ground_units)) for team in scenario.teams]
        return Roster(scenario.name, scenario, sizes)

    @staticmethod
    def of_view(view: View) -> "Roster":
        teams = sorted(view.teams.items(), key=lambda item: item[1].index)
        return Roster(
            view.scenario, view, [(name, team.aircraft_count, team.ground_count) for name, team in teams]
        )

    def seat_index(self, seat: str) -> int:
        if not isinstance(seat, str) or seat not in self.seat_indices:
            raise UnknownSeat(f"unknown seat {seat!r}: the seats are {', '.join(self.seats)}")
        return self.seat_indices[seat]

    def team_index(self, team: str | None) -> int:
        """None is a spectator."""
        if team is None:
            return NONE
        if team not in self.teams:
            raise UnknownSeat(f"unknown team {team!r}: the teams are {', '.join(self.teams)}")
        return self.teams.index(team)

    def seats_in(self, bits: int) -> list[str]:
        return list(_seats_in(self, bits))

    def missile_id(self, launcher: int, launch_turn: int) -> str:
        return f"{self.seats[launcher]}-m{launch_turn}"


@lru_cache(maxsize=1_024)
def _seats_in(roster: Roster, bits: int) -> tuple[str, ...]:
    return tuple(seat for index, seat in enumerate(roster.seats) if bits >> index & 1)
