"""Chooses the season's next games: those that tell most about the version that needs them most."""

from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np

from furball_agents.contest.database import SEASON, snapshot
from furball_agents.contest.field import Field, read_field, read_pair_seconds, read_results
from furball_agents.ratings import GamePairCounts, RatingFit
from furball_agents.ratings.bradley_terry import Flags, Floats, expected_score
from furball_agents.ratings.elo import ELO_PER_LOG_ODDS
from furball_agents.tournament.schedule import Pairing

CHUNK_PAIRS = 16  # enough that starting the bots is not most of a chunk's time
SETTLED_ELO = 30  # half the 95% interval of a version that needs no more games
# A version goes ahead of older ones until it reaches either. The interval that pages show can be half as
# wide again on one side, since the estimate here takes the two games of a pair as independent.
ROUGH_ELO, MAX_ROUGH_SECONDS = 40, 90
INTERVAL_ELO = 1.96 * ELO_PER_LOG_ODDS  # half an interval, for a standard deviation of 1 in strength
MIN_PAIRS = 2 * CHUNK_PAIRS
MAX_PAIRS = 1000  # a version that wins or loses every game would never settle
SLOW_PAIR_SECONDS = 1.0
QUICK_PAIR_SECONDS = 0.1  # below this, a rival's speed makes no difference to its choice


class Matchmaker:
    """Works from one fit of the field, and allows for the games that it has chosen since."""

    def __init__(
        self, field: Field, results: Mapping[Pairing, GamePairCounts], pair_seconds: Mapping[int, float]
    ) -> None:
        fit = RatingFit(results, [*field.bots, *field.anchors], field.anchors)
        self._versions = np.array(fit.players)
        self._index = {version: index for index, version in enumerate(fit.players)}
        self._strengths, self._covariance, self._is_bot = fit.strengths, fit.covariance(), fit.free
        self._pairs = fit.counts.sum(axis=2)
        # A built-in pilot is quick, even if it has met only a bot that hangs.
        timed = {version: pair_seconds[version] for version in field.bots if version in pair_seconds}
        self._seconds = np.array([timed.get(version, 0.0) for version in fit.players])
        self.untimed = set(field.bots) - timed.keys()
        self.slow = {version for version, seconds in timed.items() if seconds > SLOW_PAIR_SECONDS}

    def choose(self, available: Collection[int]) -> tuple[int, int] | None:
        """A version that needs games and the best rival for it, or None if none does."""
        usable, pairs = np.isin(self._versions, list(available)), self._pairs.sum(axis=1)
        half_interval = INTERVAL_ELO * np.sqrt(self._covariance.diagonal().clip(0))
        unsettled = ((half_interval > SETTLED_ELO) | (pairs < MIN_PAIRS)) & (pairs < MAX_PAIRS)
        if usable.sum() < 2 or not (needy := usable & self._is_bot & unsettled).any():
            return None
        # A slow bot gets its share of the time, and not of the games.
        spent = pairs * np.maximum(self._seconds / SLOW_PAIR_SECONDS, 1)
        own = int(np.where(needy, spent, np.inf).argmin())
        rough = needy & (half_interval > ROUGH_ELO) & (pairs * self._seconds < MAX_ROUGH_SECONDS)
        rough &= self._seconds <= SLOW_PAIR_SECONDS
        if pairs[own] and rough.any():  # one with no game at all still comes first
            own = int(np.where(rough, self._versions, -1).argmax())
        rival = self._best_rival(own, usable, varied=not rough[own])
        return int(self._versions[own]), int(self._versions[rival])

    def _best_rival(self, own: int, usable: Flags, *, varied: bool) -> int:
        """The rival whose games would most narrow this version's interval, for their time."""
        variance = self._covariance.diagonal()
        shared = self._covariance[own]
        information = self._information(own, CHUNK_PAIRS)
        gap_variance = variance[own] + variance - 2 * shared
        variance_removed = information * (variance[own] - shared) ** 2 / (1 + information * gap_variance)
        seconds = np.maximum(self._seconds, max(self._seconds[own], QUICK_PAIR_SECONDS))
        worth = variance_removed / seconds
        if varied:  # one rating stands for all rivals, so those that it has met often count for less
            worth /= 1 + self._pairs[own] / CHUNK_PAIRS
        worth[own] = -1
        return int(np.where(usable, worth, -1).argmax())

    def expect(self, pairing: Pairing, pairs: int) -> None:
        """Allow for pairs of games whose results are not in the fit."""
        if not self._index.keys() >= set(pairing):
            return
        first, second = (self._index[version] for version in pairing)
        self._pairs[[first, second], [second, first]] += pairs
        information = self._information(first, pairs)[second]
        gap = self._covariance[first] - self._covariance[second]
        self._covariance -= np.outer(gap, gap) * information / (1 + information * (gap[first] - gap[second]))

    def _information(self, own: int, pairs: int) -> Floats:
        """What so many pairs against each rival would tell of the gap between the two."""
        score = expected_score(self._strengths[own] - self._strengths)
        return 2 * pairs * score * (1 - score)


def load_matchmaker(folder: Path) -> Matchmaker | None:
    """Fit a contest's field as it is stored. Returns None if no bot is playing."""
    with snapshot(folder) as database:
        field = read_field(database)
        results, seconds = read_results(database, SEASON), read_pair_seconds(database, SEASON)
    return Matchmaker(field, results, seconds) if field.bots else None
