"""Finding and scoring one seat's orders, from its view alone.

The best of many noisy scores is too high. So orders are sifted in rounds, each with its own guesses and dice,
and the last round only scores what the others chose.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from furball import Order, View
from furball.convert.censored_battle import CensoredBattle
from furball_agents.debrief.cached_network import CachedNetwork
from furball_agents.debrief.playouts import awaited_seats, likely_orders, seed_of
from furball_agents.encoding.arrays import Doubles
from furball_agents.pilots.matrix_search.search import CROWD, SCORE_PER_LOGIT, draw_candidates, play_payoffs
from furball_agents.pilots.neural.saved_policy import CHAMPION

TEMPERATURE_STEP = 0.25  # from one draw to the next, since a policy repeats its favourite orders


class Round(NamedTuple):
    guesses: int
    dice_sets: int  # for each guess; even, since every other one is scored from the enemy's side


class Effort(NamedTuple):
    candidates: int
    finalists: int
    sift: Round
    choose: Round
    score: Round


GRADE_EFFORT = Effort(16, 4, Round(8, 2), Round(12, 2), Round(24, 4))
CROWD_EFFORT = Effort(10, 3, Round(4, 2), Round(8, 2), Round(16, 2))
HINT_EFFORT = Effort(32, 8, Round(12, 2), Round(24, 2), Round(24, 4))


def grade_effort(view: View) -> Effort:
    """Return the effort of a grade. It depends on the scenario alone, so later turns change no grade."""
    return GRADE_EFFORT if sum(team.aircraft_count for team in view.teams.values()) < CROWD else CROWD_EFFORT


def is_under_command(view: View) -> bool:
    command = view.me.command
    return command is not None and command.kind != "engage" and command.unable is None


class OrderSearch:
    """The search of one seat's turn. `battle` is its view as a record, and must not change meanwhile."""

    def __init__(self, view: View, battle: CensoredBattle, effort: Effort) -> None:
        self.view, self.battle, self._effort = view, battle, effort
        self.network = CachedNetwork(CHAMPION.network)
        self._others = [seat for seat in awaited_seats(battle) if seat != battle.seat]

    def ranked_orders(self) -> list[Order]:
        """Return good orders, the best first. Under a command they are only those that `champion` gives."""
        effort = self._effort
        step = 0.0 if is_under_command(self.view) else TEMPERATURE_STEP
        temperatures = 1 + step * np.arange(2 * effort.candidates)
        seed = self.seed("candidates")
        orders, logits = draw_candidates(self.network, self.battle, seed, temperatures, effort.candidates)
        bonuses = SCORE_PER_LOGIT * logits  # an odd order's high score is more often the estimate's own error
        ranks = np.argsort(-self._play(orders, "sift", effort.sift) - bonuses, kind="stable")
        finalists = ranks[: effort.finalists]
        scores = self._play([orders[index] for index in finalists], "choose", effort.choose)
        finalists[:] = finalists[np.argsort(-scores - bonuses[finalists], kind="stable")]
        return [orders[index] for index in ranks]

    def scores(self, orders: Sequence[Order]) -> Doubles:
        """Return the team's chance after each legal order. One order's does not depend on the others."""
        return self._play(orders, "score", self._effort.score)

    def guesses(self, purpose: str, count: int) -> Any:
        return likely_orders(self.network, self.battle, self._others, self.seed(purpose), count)

    def seed(self, purpose: str) -> int:
        """Return a seed that varies with the position, and owes nothing to the match's secret."""
        return seed_of(purpose, self.view.seat, self.view.turn, self.view.me.x_m, self.view.me.y_m)

    def _play(self, orders: Sequence[Order], purpose: str, size: Round) -> Doubles:
        guesses, seed = self.guesses(purpose, size.guesses), self.seed(purpose)
        payoffs = play_payoffs(self.network, self.battle, seed, list(orders), guesses, size.dice_sets)
        means: Doubles = payoffs.mean(axis=1)
        return means
