"""Drawing who flies with and against the learner in each match of a round."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from furball import Scenario
from furball.dice_secret import SECRET_BYTES
from furball.rules.enums import NONE
from furball_agents.encoding.arrays import Integers
from furball_agents.pilots.scripted.scripts import ScriptId


class SeatController(IntEnum):
    """What flies a seat in training."""

    SELF = 0  # the policy in training, which learns from every seat that it flies
    PAST_SELF = 1
    TACTICIAN = 2
    PURSUIT = 3
    RANDOM = 4


SCRIPT_OF = np.array(
    [ScriptId.__members__.get(controller.name, ScriptId.UNSCRIPTED) for controller in SeatController],
    np.int64,
)

# One is drawn for each match, and flies every enemy seat.
OPPONENTS = {
    SeatController.SELF: 0.22,
    SeatController.PAST_SELF: 0.11,
    SeatController.TACTICIAN: 0.25,
    SeatController.PURSUIT: 0.40,
    SeatController.RANDOM: 0.02,
}
# One is drawn for each seat beside the learner's, so that it learns to fly with strangers.
TEAMMATES = {
    SeatController.SELF: 0.6,
    SeatController.PAST_SELF: 0.08,
    SeatController.TACTICIAN: 0.25,
    SeatController.PURSUIT: 0.07,
}


@dataclass(frozen=True)
class Matchups:
    """The matches of one round. Each field has a row for each match."""

    scenario_of: Integers
    team: Integers  # the learner's
    opponent: Integers  # NONE where no enemy flies
    controllers: Integers  # by seat; seats that the scenario lacks are RANDOM
    secrets: bytes


def draw_matchups(scenarios: Sequence[Scenario], counts: Sequence[int], rng: np.random.Generator) -> Matchups:
    """Draw `counts[n]` matches of `scenarios[n]`, with the learner in a random seat of each."""
    scenario_of = np.repeat(np.arange(len(scenarios), dtype=np.int64), counts)
    seat_teams = _seat_teams(scenarios)[scenario_of]
    matches = np.arange(len(scenario_of))
    seat = rng.integers((seat_teams != NONE).sum(axis=1))
    team, opponent = seat_teams[matches, seat], _draw(OPPONENTS, matches.shape, rng)
    friendly, empty = seat_teams == team[:, None], seat_teams == NONE
    controllers = np.where(friendly, _draw(TEAMMATES, seat_teams.shape, rng), opponent[:, None])
    controllers[matches, seat], controllers[empty] = SeatController.SELF, SeatController.RANDOM
    opponent[(friendly | empty).all(axis=1)] = NONE
    return Matchups(scenario_of, team, opponent, controllers, rng.bytes(SECRET_BYTES * len(matches)))


def _seat_teams(scenarios: Sequence[Scenario]) -> Integers:
    """For each scenario, the team of each seat, padded with NONE."""
    teams = np.full((len(scenarios), max(len(scenario.seats) for scenario in scenarios)), NONE, np.int64)
    for row, scenario in zip(teams, scenarios, strict=True):
        row[: len(scenario.seats)] = [index for index, team in enumerate(scenario.teams) for _ in team.seats]
    return teams


def _draw(
    shares: Mapping[SeatController, float], shape: tuple[int, ...], rng: np.random.Generator
) -> Integers:
    return rng.choice(np.array(list(shares), np.int64), shape, p=list(shares.values()))
