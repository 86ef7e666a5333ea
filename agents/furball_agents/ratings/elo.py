"""Ratings on the Elo scale, for a tournament's pairs or a ladder's single games."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

import numpy as np
from msgspec import Struct

from furball_agents.ratings.bootstrap import best_strengths, canonical_order, resampled_strengths
from furball_agents.ratings.bradley_terry import Flags, Floats, Ints, break_even_strength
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
    everyone = list(
        dict.fromkeys([*players, *anchors, *(player for pairing in results for player in pairing)])
    )
    if not everyone:
        return {}
    counts = _counts(results, everyone)
    free = np.array([player not in anchors for player in everyone])
    start_ratings = np.array([anchors.get(player, EVEN_RATING) for player in everyone])
    best = best_strengths(counts, (start_ratings - EVEN_RATING) / ELO_PER_LOG_ODDS, free)
    intervals: list[tuple[float, float] | None] = [None] * len(everyone)
    if resamples:
        intervals = [(low, high) for low, high in _to_elo(_intervals(counts, best, free, resamples)).tolist()]
    return dict(zip(everyone, map(Rating, _to_elo(best).tolist(), intervals), strict=True))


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


def _intervals(counts: Ints, best: Floats, free: Flags, resamples: int) -> Floats:
    order, classes = canonical_order(counts, np.where(free, np.inf, best))
    counts, best, free = counts[np.ix_(order, order)], best[order], free[order]
    samples = resampled_strengths(counts, best, free, resamples)
    played = counts.any(axis=(1, 2))
    if free.all() and played.any():
        samples[:, played] -= break_even_strength(samples[:, played])
    intervals = np.empty((len(order), len(TAILS)))
    for in_class in classes == np.unique(classes)[:, None]:
        intervals[order[in_class]] = np.quantile(samples[:, in_class], TAILS)
    return intervals


def _to_elo(strengths: Floats) -> Floats:
    return np.round(EVEN_RATING + ELO_PER_LOG_ODDS * strengths, 1)
