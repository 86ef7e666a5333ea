"""Each team's chance of winning from a position, by `champion`'s result head and its calibration."""

from typing import Any

import numpy as np

from furball import Game
from furball.rules import state
from furball.rules.record import new_records
from furball_agents.blas import one_blas_thread
from furball_agents.debrief.cached_network import CachedNetwork
from furball_agents.debrief.calibration import calibrate, stored_coefficients
from furball_agents.debrief.observers import Observer, Stage, observe_teams
from furball_agents.encoding.arrays import CHOICE_COUNT, Doubles, Integers, LearnerArrays, flatten
from furball_agents.pilots.neural.saved_policy import CHAMPION

DECIMALS = 4


class Positions:
    """Collects up to `most` positions of one match, so that the network judges them all in one pass."""

    def __init__(self, most: int, teams: int) -> None:
        self._arrays, self._censored = LearnerArrays(most * teams), new_records(state.Battle, 1)
        self._observers: Any = np.zeros((most, teams), np.int64)
        self._stages = new_records(Stage, most)
        self._added = 0

    def add(self, battles: Any, index: int) -> None:
        records = self._arrays.records
        observe_teams(battles, index, self._added, self._observers, self._stages, records, self._censored)
        self._added += 1

    def chances(self) -> Doubles:
        """Return the chances by position and team. Each position's add up to 1."""
        return calibrate(self.odds(), self.stages(), stored_coefficients())

    def odds(self) -> Doubles:
        """Return numbers, by position and team, that are in the ratio of the result head's own chances."""
        network, observers = CachedNetwork(CHAMPION.network), self._observers[: self._added]
        with one_blas_thread():
            outputs = network.outputs(self._arrays.observed(network.has_radio, slice(observers.size)))
        logits = outputs[:, CHOICE_COUNT].reshape(observers.shape)
        two_left = (observers != Observer.TEAM_OUT).sum(axis=1, keepdims=True) == 2
        return np.where(two_left, _odds_of_two(logits, observers), _odds_of_many(logits, observers))

    def stages(self) -> Doubles:
        """Return a row for each position, with the fields of its `Stage`."""
        stages: Doubles = flatten(self._stages[: self._added], np.float64)
        return stages


def win_chances(game: Game) -> Doubles:
    """Return the chance of each team, in a game that is not over."""
    positions = Positions(1, len(game.teams))
    positions.add(game.uncensored(), 0)
    chances: Doubles = positions.chances()[0]
    return chances


def rounded_chances(chances: Doubles) -> Doubles:
    """Round one position's chances so that they still add up to 1."""
    return np.diff(np.cumsum(chances).round(DECIMALS), prepend=0)


def rounded(share: float) -> float:
    return round(float(share), DECIMALS) + 0.0  # adding 0.0 turns -0.0 into 0.0


def _odds_of_two(logits: Doubles, observers: Integers) -> Doubles:
    """Return odds from the mean of both sides' logits, or from the better observer's."""
    trusted = (observers == observers.max(axis=1, keepdims=True)) & (observers > Observer.NOBODY)
    shares = logits * trusted / trusted.sum(axis=1, keepdims=True).clip(1)
    odds: Doubles = np.exp(shares) * (observers != Observer.TEAM_OUT)
    return odds


def _odds_of_many(logits: Doubles, observers: Integers) -> Doubles:
    """Return each team's own estimate. Teams that nobody observed for share what the others leave."""
    own, unobserved = (observers > Observer.NOBODY) / (1 + np.exp(-logits)), observers == Observer.NOBODY
    left = (1 - own.sum(axis=1, keepdims=True)).clip(10**-DECIMALS)
    odds: Doubles = own + unobserved * left / unobserved.sum(axis=1, keepdims=True).clip(1)
    return odds
