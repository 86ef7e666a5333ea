"""Ratings and the sequential test, in plain numpy. docs/reference/ratings.md gives the method."""

from furball_agents.ratings.counts import GameCounts, GamePairCounts, HalfPoints
from furball_agents.ratings.elo import Rating, RatingFit, rate
from furball_agents.ratings.sequential import Hypotheses, SequentialTest

__all__ = [
    "GameCounts",
    "GamePairCounts",
    "HalfPoints",
    "Hypotheses",
    "Rating",
    "RatingFit",
    "SequentialTest",
    "rate",
]
