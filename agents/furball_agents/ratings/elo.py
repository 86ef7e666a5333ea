"""Ratings on the Elo scale, for a tournament's pairs or a ladder's single games."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

import numpy as np
from msgspec import Struct

from furball_agents.ratings.bootstrap import best_strengths, resampled_strengths
from furball_agents.ratings.bradley_terry import Flags, Floats, even_strength
from furball_agents.ratings.counts import Games, Pairs
from furball_agents.ratings.symmetry import Ints, canonical_order

Player = TypeVar("Player", bound=Hashable)

EVEN_RATING = 1500.0
ELO_PER_LOG_ODDS = 400 / math.log(10)
RESAMPLES = 1_000
TAILS = 0.025, 0.975


class Rating(Struct, frozen=True):
    """Both are to a tenth of a point. The 95% interval is None if there were no resamples."""

    rating: float
    interval: tuple[float, float] | None


def rate(
    results: Mapping[tuple[Player, Player], Pairs] | Mapping[tuple[Player, Player], Games],
    *,
    players: Iterable[Player] = (),
    anchors: Mapping[Player, float] | None = None,
    resamples: int = RESAMPLES,
) -> dict[Player, Rating]:
    """Rates everyone in `results`, `players` and `anchors`.

    `results[a, b]` is from a's side; it adds to `results[b, a]`, and `results[a, a]` says nothing. `anchors`
    keep their ratings. Without any, 1500 is the rating that would score 50% against the field.
    With `resamples=0` there are no intervals, and it is quick enough for live standings.
    """
    anchors = anchors or {}
    everyone = list(dict.fromkeys([*players, *anchors, *(player for met in results for player in met)]))
    if not everyone:
        return {}
    counts = _counts(results, everyone)
    free = np.array([player not in anchors for player in everyone])
    start = (
        np.array([anchors.get(player, EVEN_RATING) for player in everyone]) - EVEN_RATING
    ) / ELO_PER_LOG_ODDS
    best = best_strengths(counts, start, free)
    intervals: list[tuple[float, float] | None] = [None] * len(everyone)
    if resamples:
        intervals = [
            (low, high) for low, high in _on_scale(_intervals(counts, best, free, resamples)).tolist()
        ]
    return dict(zip(everyone, map(Rating, _on_scale(best).tolist(), intervals), strict=True))


def elo_from_score(score: float) -> float:
    return ELO_PER_LOG_ODDS * math.log(score / (1 - score))


def score_from_elo(lead: float) -> float:
    return 1 / (1 + math.exp(-lead / ELO_PER_LOG_ODDS))


def _counts(results: Mapping[tuple[Player, Player], Pairs | Games], everyone: list[Player]) -> Ints:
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
        samples[:, played] -= even_strength(samples[:, played])
    intervals = np.empty((len(order), len(TAILS)))
    for alike in classes == np.unique(classes)[:, None]:
        intervals[order[alike]] = np.quantile(samples[:, alike], TAILS)
    return intervals


def _on_scale(strengths: Floats) -> Floats:
    return np.round(EVEN_RATING + ELO_PER_LOG_ODDS * strengths, 1)
