"""Defines a pair of games: two games with the same dice, in which the entrants swap sides.

A side is the set of teams that one entrant flies. It is 0 or 1.
"""

import hashlib
from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from furball import Order, Scenario
from furball.dice_secret import SECRET_BYTES
from furball.scenario.model import Team
from furball_agents.pilots.spec import assign_seats
from furball_agents.ratings import HalfPoints

T = TypeVar("T")


def pair_secrets(seed: int, scenario_digest: str, pairs: range) -> list[bytes]:
    """The secret that fixes the dice of each pair. Every pairing gets the same ones."""
    prefix = f"furball tournament {seed:x} {scenario_digest} ".encode()
    return [hashlib.sha256(b"%s%d" % (prefix, pair)).digest()[:SECRET_BYTES] for pair in pairs]


def team_sides(scenario: Scenario) -> list[tuple[Team, int]]:
    """Each team with its side. The teams with aircraft go to sides 0 and 1 in turn.

    If only one team has aircraft, side 1 gets the ground teams. Otherwise those are on neither side.
    """
    flying = [team for team in scenario.teams if team.seats]
    grounded = [(team, 1) for team in scenario.teams if not team.seats and len(flying) == 1]
    return [(team, index % 2) for index, team in enumerate(flying)] + grounded


def assign_sides(scenario: Scenario, pilots_by_side: Sequence[Sequence[T]]) -> dict[str, T]:
    """Map every seat to one of its side's pilots."""
    return {
        seat: pilot
        for team, side in team_sides(scenario)
        for seat, pilot in assign_seats(pilots_by_side[side], team.seats).items()
    }


def first_side_points(scenario: Scenario, winner: str | None, forfeited: Sequence[str] = ()) -> HalfPoints:
    """What side 0 scored. A side loses if any of its teams forfeits, unless the other side forfeits too."""
    side_of = {team.name: side for team, side in team_sides(scenario)}
    if forfeited:
        winners = {0, 1} - {side_of[team] for team in forfeited}
    else:
        winners = {side for team, side in side_of.items() if team == winner}
    return HalfPoints.DRAW if not winners else HalfPoints.WIN if 0 in winners else HalfPoints.LOSS


def without_unknown_ids(turns: list[dict[str, Order]], scenario: Scenario) -> list[dict[str, Order]]:
    """Drop each target that names no unit. The rules ignore it, and a bot could publish any text in it."""
    units = {*scenario.seats, *(unit for team in scenario.teams for unit in team.ground_units)}

    def clean(order: Order) -> Order:
        target, strafe = (unit if unit in units else None for unit in (order.target, order.strafe))
        return replace(order, target=target, strafe=strafe)

    return [{seat: clean(order) for seat, order in turn.items()} for turn in turns]
