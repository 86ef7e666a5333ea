"""Ratings and the sequential test, in plain numpy. docs/reference/ratings.md gives the method."""

from furball_agents.ratings.counts import GameCounts, HalfPoints, PairCounts
from furball_agents.ratings.elo import Rating, rate
from furball_agents.ratings.sequential import Hypotheses, SequentialTest

__all__ = ["GameCounts", "HalfPoints", "Hypotheses", "PairCounts", "Rating", "SequentialTest", "rate"]
