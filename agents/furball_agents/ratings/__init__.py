"""Ratings and the sequential test, in plain numpy. docs/reference/ratings.md gives the method."""

from furball_agents.ratings.counts import Games, Outcome, Pairs
from furball_agents.ratings.elo import Rating, rate
from furball_agents.ratings.sequential import Question, SequentialTest

__all__ = ["Games", "Outcome", "Pairs", "Question", "Rating", "SequentialTest", "rate"]
