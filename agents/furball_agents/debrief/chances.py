"""Each team's chance of winning from a position, by `champion`'s result head."""

from typing import Any

import numpy as np

from furball import Game
from furball.rules import state
from furball.rules.record import new_records
from furball_agents.blas import one_blas_thread
from furball_agents.debrief.observers import Observer, observe_teams
from furball_agents.encoding.arrays import CHOICE_COUNT, Doubles, Integers, LearnerArrays
from furball_agents.pilots.neural.saved_policy import CHAMPION

DECIMALS = 4


class Positions:
    """Collects positions of one match, so that the network judges them all in one pass."""

    def __init__(self, count: int, teams: int) -> None:
        self._arrays, self._censored = LearnerArrays(count * teams), new_records(state.Battle, 1)
        self._observers: Any = np.zeros((count, teams), np.int64)
        self._added = 0

    def add(self, battles: Any, index: int) -> None:
        observe_teams(battles, index, self._added, self._observers, self._arrays.records, self._censored)
        self._added += 1

    def chances(self) -> Doubles:
        """Return the chances by position and team. Each position's add up to 1."""
        network = CHAMPION.network
        with one_blas_thread():
            logits = network.outputs(self._arrays.observed(network.has_radio))[:, CHOICE_COUNT]
        logits, observers = logits.reshape(self._observers.shape), self._observers
        two_left = (observers != Observer.TEAM_OUT).sum(axis=1, keepdims=True) == 2
        weights = np.where(two_left, _weights_of_two(logits, observers), _weights_of_many(logits, observers))
        chances: Doubles = weights / weights.sum(axis=1, keepdims=True)
        return chances


def win_chances(game: Game) -> Doubles:
    """Return the chance of each team, in a game that is not over."""
    positions = Positions(1, len(game.teams))
    positions.add(game.uncensored(), 0)
    chances: Doubles = positions.chances()[0]
    return chances


def _weights_of_two(logits: Doubles, observers: Integers) -> Doubles:
    """Return weights whose ratio is the odds: the mean of both sides' logits, or the better observer's."""
    trusted = (observers == observers.max(axis=1, keepdims=True)) & (observers > Observer.NOBODY)
    shares = logits * trusted / trusted.sum(axis=1, keepdims=True).clip(1)
    weights: Doubles = np.exp(shares) * (observers != Observer.TEAM_OUT)
    return weights


def _weights_of_many(logits: Doubles, observers: Integers) -> Doubles:
    """Return each team's own estimate. Teams that nobody observed for share what the others leave."""
    own, unobserved = (observers > Observer.NOBODY) / (1 + np.exp(-logits)), observers == Observer.NOBODY
    left = (1 - own.sum(axis=1, keepdims=True)).clip(10**-DECIMALS)
    weights: Doubles = own + unobserved * left / unobserved.sum(axis=1, keepdims=True).clip(1)
    return weights
