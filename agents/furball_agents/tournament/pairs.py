"""What a pair of games is: its dice, and who flies which team."""

import hashlib
from typing import NamedTuple

import msgspec

from furball import Scenario
from furball.secret import SECRET_BYTES

LOSS, DRAW, WIN = 0, 1, 2  # a game's half points


class PlayedPair(NamedTuple):
    """Each field has two values. In game 0 the first entrant takes the first side, and in game 1 the second."""

    half_points: tuple[int, int]  # the first entrant's, by game
    reasons: tuple[str, str]  # by game
    faults: tuple[int, int]  # by entrant, over both games


def scenario_digest(scenario: Scenario) -> str:
    return hashlib.sha256(msgspec.json.encode(scenario, order="sorted")).hexdigest()


def pair_secrets(seed: int, scenario: Scenario, numbers: range) -> list[bytes]:
    """Every pairing meets the same dice, so nothing about the entrants can change them."""
    stem = f"furball tournament {seed:x} {scenario_digest(scenario)} ".encode()
    return [hashlib.sha256(b"%s%d" % (stem, number)).digest()[:SECRET_BYTES] for number in numbers]


def sides(scenario: Scenario) -> list[int | None]:
    """For each team, the side that it belongs to: 0, 1, or None if its win is a draw.

    The teams with aircraft are dealt to the two sides in turn. If there is only one, the second side
    has the ground that it attacks.
    """
    flying = [team.name for team in scenario.teams if team.seats]
    grounded = 1 if len(flying) == 1 else None
    return [flying.index(team.name) % 2 if team.seats else grounded for team in scenario.teams]
