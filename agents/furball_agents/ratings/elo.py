"""Ratings on the Elo scale, for a tournament's pairs or a ladder's single games."""

import math
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
from msgspec import Struct

from furball_agents.ratings.bootstrap import (
    best_strengths,
    canonical_order,
    resampled_strengths,
    strength_covariance,
)
from furball_agents.ratings.bradley_terry import Floats, Ints, break_even_strength
from furball_agents.ratings.counts import GameCounts, GamePairCounts

Player = TypeVar("Player", bound=Hashable)

EVEN_RATING = 1500.0
ELO_PER_LOG_ODDS = 400 / math.log(10)
RESAMPLES = 1_000
TAILS = 0.025, 0.975


class Rating(Struct, frozen=True):
    """A rating and its 95% interval, to a tenth of a point. With no resamples the interval is None."""

    rating: float
    interval: tuple[float, float] | None


def rate(
    results: Mapping[tuple[Player, Player], GamePairCounts] | Mapping[tuple[Player, Player], GameCounts],
    *,
    players: Iterable[Player] = (),
    anchors: Mapping[Player, float] | None = None,
    resamples: int = RESAMPLES,
) -> dict[Player, Rating]:
    """Rate everyone in `results`, `players` and `anchors`.

    `results[a, b]` is from a's side; it is pooled with `results[b, a]`, and `results[a, a]` is ignored.
    `anchors` keep their ratings. Without any, 1500 is the rating that would score 50% against the field.
    With `resamples=0` there are no intervals, and it is quick enough for live standings.
    """
    anchors = anchors or {}
    everyone = [*players, *anchors, *(player for pairing in results for player in pairing)]
    return RatingFit(results, everyone, anchors, resamples).ratings() if everyone else {}


class RatingFit(Generic[Player]):
    """The fit behind `rate`, of one player or more. Its arrays are in the order of `players`."""

    def __init__(
        self,
        results: Mapping[tuple[Player, Player], GamePairCounts | GameCounts],
        players: Iterable[Player],
        anchors: Mapping[Player, float],
        resamples: int = RESAMPLES,
    ) -> None:
        self.players, self._resamples = list(dict.fromkeys(players)), resamples
        self.counts = _counts(results, self.players)
        self.free = np.array([player not in anchors for player in self.players])
        start = np.array([anchors.get(player, EVEN_RATING) for player in self.players])
        self.strengths = best_strengths(self.counts, (start - EVEN_RATING) / ELO_PER_LOG_ODDS, self.free)

    def ratings(self) -> dict[Player, Rating]:
        intervals: list[tuple[float, float] | None] = [None] * len(self.players)
        if self._resamples:
            intervals = [(low, high) for low, high in _to_elo(self._intervals()).tolist()]
        return dict(zip(self.players, map(Rating, _to_elo(self.strengths).tolist(), intervals), strict=True))

    def too_close(self) -> dict[Player, list[Player]]:
        """For each player, the others whose lead over it has a 95% interval that includes 0."""
        samples, _ = self._samples
        ahead = np.array([(column[:, None] > samples).mean(axis=0) for column in samples.T])
        in_doubt = (np.maximum(ahead, ahead.T) < TAILS[1]) & ~np.eye(len(ahead), dtype=bool)
        return {
            player: [self.players[index] for index in np.flatnonzero(row)]
            for player, row in zip(self.players, in_doubt, strict=True)
        }

    def covariance(self) -> Floats:
        return strength_covariance(self.counts, self.strengths, self.free)

    def _intervals(self) -> Floats:
        samples, classes = self._samples
        intervals = np.empty((len(classes), len(TAILS)))
        for in_class in classes == np.unique(classes)[:, None]:
            intervals[in_class] = np.quantile(samples[:, in_class], TAILS)
        return intervals

    @cached_property
    def _samples(self) -> tuple[Floats, Ints]:
        """A row of strengths for each resample, and each player's class, as `canonical_order` gives it."""
        order, classes = canonical_order(self.counts, np.where(self.free, np.inf, self.strengths))
        counts, free = self.counts[np.ix_(order, order)], self.free[order]
        samples = resampled_strengths(counts, self.strengths[order], free, self._resamples)
        played = counts.any(axis=(1, 2))
        if free.all() and played.any():
            samples[:, played] -= break_even_strength(samples[:, played])
        places = np.argsort(order)
        return samples[:, places], classes[places]


def score_from_elo(lead: float) -> float:
    """The expected score of a player rated `lead` above the opponent."""
    return 1 / (1 + math.exp(-lead / ELO_PER_LOG_ODDS))


def _counts(
    results: Mapping[tuple[Player, Player], GamePairCounts | GameCounts], everyone: list[Player]
) -> Ints:
    place = {player: index for index, player in enumerate(everyone)}
    rows = np.array([each.by_points for each in results.values()] or np.zeros((0, 1)), dtype=np.int64)
    counts = np.zeros((len(everyone), len(everyone), rows.shape[1]), dtype=np.int64)
    counts[[place[first] for first, _ in results], [place[second] for _, second in results]] = rows
    counts[np.diag_indices(len(everyone))] = 0
    return counts + counts.transpose(1, 0, 2)[:, :, ::-1]


def _to_elo(strengths: Floats) -> Floats:
    return np.round(EVEN_RATING + ELO_PER_LOG_ODDS * strengths, 1)
