"""What a pair of games is: its dice, and who flies which team."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from furball import Scenario, load_scenario
from furball.scenario.model import Team
from furball.secret import SECRET_BYTES
from furball_agents.ratings import Outcome
from furball_agents.scenario_digest import scenario_digest


class PlayedPair(NamedTuple):
    """In game 0 the first entrant takes the first side, and in game 1 the second."""

    half_points: tuple[int, int]  # the first entrant's, by game
    reasons: tuple[str, str]  # by game
    faults: tuple[int, int]  # by entrant, over both games


def load_scenarios(sources: Sequence[str]) -> list[Scenario]:
    """One named twice counts once."""
    return list({scenario_digest(scenario): scenario for scenario in map(load_scenario, sources)}.values())


def pair_secrets(seed: int, digest: str, numbers: range) -> list[bytes]:
    """`digest` is the scenario's. Every pairing meets the same dice, whoever the entrants are."""
    stem = f"furball tournament {seed:x} {digest} ".encode()
    return [hashlib.sha256(b"%s%d" % (stem, number)).digest()[:SECRET_BYTES] for number in numbers]


def team_sides(scenario: Scenario) -> list[tuple[Team, int]]:
    """The teams with aircraft are dealt to sides 0 and 1 in turn.

    If there is only one, side 1 has the ground that it attacks. Otherwise the ground is nobody's.
    """
    flying = [team for team in scenario.teams if team.seats]
    grounded = [(team, 1) for team in scenario.teams if not team.seats and len(flying) == 1]
    return [(team, place % 2) for place, team in enumerate(flying)] + grounded


def seat_sides(scenario: Scenario) -> list[tuple[str, int, int]]:
    """Each seat, its side, and its place in its team."""
    return [
        (seat, side, place) for team, side in team_sides(scenario) for place, seat in enumerate(team.seats)
    ]


def first_side_outcome(scenario: Scenario, winner: str | None, forfeited: Sequence[str] = ()) -> Outcome:
    """A forfeit by any of a side's teams loses the game, unless the other side forfeits on that turn too."""
    side_of = {team.name: side for team, side in team_sides(scenario)}
    if forfeited:
        winners = {0, 1} - {side_of[team] for team in forfeited}
    else:
        winners = {side for team, side in side_of.items() if team == winner}
    return Outcome.DRAW if not winners else Outcome.WIN if 0 in winners else Outcome.LOSS
