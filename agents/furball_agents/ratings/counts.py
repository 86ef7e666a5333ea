"""Counts of wins, draws and losses. Ratings use only these, so the order of games does not matter."""

from enum import IntEnum
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple
from numpy.typing import ArrayLike


class HalfPoints(IntEnum):
    """What one player scored in one game."""

    LOSS = 0
    DRAW = 1
    WIN = 2


class GameCounts(Struct, frozen=True):
    """One player's wins, draws and losses."""

    wins: int = 0
    draws: int = 0
    losses: int = 0

    def __add__(self, other: Self) -> Self:
        return type(self)(self.wins + other.wins, self.draws + other.draws, self.losses + other.losses)

    def reversed(self) -> Self:
        """The same games from the opponent's side."""
        return type(self)(self.losses, self.draws, self.wins)

    @property
    def total(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def score(self) -> float | None:
        """The share of the points, where a draw is worth a half."""
        return (self.wins + self.draws / 2) / self.total if self.total else None

    @property
    def by_points(self) -> tuple[int, ...]:
        """The number of games that scored 0, ½ and 1."""
        return self.losses, self.draws, self.wins


class GamePairCounts(Struct, frozen=True):
    """One player's results in pairs of games. A pair has one seed, and the sides swapped."""

    two_wins: int = 0
    win_and_draw: int = 0
    win_and_loss: int = 0
    two_draws: int = 0
    draw_and_loss: int = 0
    two_losses: int = 0

    @classmethod
    def of(cls, outcomes: ArrayLike) -> Self:
        """Count pairs, given as rows of two `HalfPoints`."""
        rows = np.asarray(outcomes, dtype=np.int64).reshape(-1, 2)
        two_losses, draw_and_loss, even, win_and_draw, two_wins = np.bincount(rows.sum(axis=1), minlength=5)
        two_draws = (rows == HalfPoints.DRAW).all(axis=1).sum()
        counts = two_wins, win_and_draw, even - two_draws, two_draws, draw_and_loss, two_losses
        return cls(*map(int, counts))

    def __add__(self, other: Self) -> Self:
        return type(self)(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def reversed(self) -> Self:
        """The same pairs from the opponent's side."""
        return type(self)(
            two_wins=self.two_losses,
            win_and_draw=self.draw_and_loss,
            win_and_loss=self.win_and_loss,
            two_draws=self.two_draws,
            draw_and_loss=self.win_and_draw,
            two_losses=self.two_wins,
        )

    @property
    def total(self) -> int:
        return sum(self.by_points)

    @property
    def games(self) -> GameCounts:
        return GameCounts(
            wins=2 * self.two_wins + self.win_and_draw + self.win_and_loss,
            draws=2 * self.two_draws + self.win_and_draw + self.draw_and_loss,
            losses=2 * self.two_losses + self.draw_and_loss + self.win_and_loss,
        )

    @property
    def by_points(self) -> tuple[int, ...]:
        """The number of pairs that scored 0, ½, 1, 1½ and 2: the pentanomial counts."""
        even = self.win_and_loss + self.two_draws
        return self.two_losses, self.draw_and_loss, even, self.win_and_draw, self.two_wins
