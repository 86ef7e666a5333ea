"""Who flies with and against the learner in a round of matches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from furball import Scenario
from furball.rules.codes import NONE
from furball.secret import SECRET_BYTES
from furball_agents.pilots.scripted.scripts import Script

Numbers = NDArray[np.int64]


class Flier(IntEnum):
    SELF = 0  # the learner, which learns from every seat that it flies
    PAST_SELF = 1
    TACTICIAN = 2
    PURSUIT = 3
    RANDOM = 4


SCRIPT_OF = np.array([Script.__members__.get(flier.name, Script.UNSCRIPTED) for flier in Flier], np.int64)

# One is drawn for each match, and flies every enemy seat.
OPPONENTS = {
    Flier.SELF: 0.22,
    Flier.PAST_SELF: 0.11,
    Flier.TACTICIAN: 0.25,
    Flier.PURSUIT: 0.40,
    Flier.RANDOM: 0.02,
}
# One is drawn for each seat beside the learner's, so that it cannot count on knowing its leader's mind.
TEAMMATES = {Flier.SELF: 0.6, Flier.PAST_SELF: 0.08, Flier.TACTICIAN: 0.25, Flier.PURSUIT: 0.07}


@dataclass(frozen=True)
class Fixtures:
    """A row for each match."""

    scenario_of: Numbers
    team: Numbers  # the learner's
    opponent: Numbers  # NONE where no enemy flies
    fliers: Numbers  # by seat, padded with a script
    secrets: bytes


def draw_fixtures(scenarios: Sequence[Scenario], counts: Sequence[int], rng: np.random.Generator) -> Fixtures:
    scenario_of = np.repeat(np.arange(len(scenarios), dtype=np.int64), counts)
    seat_teams = _seat_teams(scenarios)[scenario_of]
    matches = np.arange(len(scenario_of))
    seat = rng.integers((seat_teams != NONE).sum(axis=1))
    team, opponent = seat_teams[matches, seat], _draw(OPPONENTS, matches.shape, rng)
    friendly, empty = seat_teams == team[:, None], seat_teams == NONE
    fliers = np.where(friendly, _draw(TEAMMATES, seat_teams.shape, rng), opponent[:, None])
    fliers[matches, seat], fliers[empty] = Flier.SELF, Flier.RANDOM
    opponent[(friendly | empty).all(axis=1)] = NONE
    return Fixtures(scenario_of, team, opponent, fliers, rng.bytes(SECRET_BYTES * len(matches)))


def _seat_teams(scenarios: Sequence[Scenario]) -> Numbers:
    teams = np.full((len(scenarios), max(len(scenario.seats) for scenario in scenarios)), NONE, np.int64)
    for row, scenario in zip(teams, scenarios, strict=True):
        row[: len(scenario.seats)] = [index for index, team in enumerate(scenario.teams) for _ in team.seats]
    return teams


def _draw(shares: Mapping[Flier, float], shape: tuple[int, ...], rng: np.random.Generator) -> Numbers:
    return rng.choice(np.array(list(shares), np.int64), shape, p=list(shares.values()))
