"""Splitting the change that one turn made to each team's chance. This part does use hindsight."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from furball import Game, Order
from furball.convert.censored_battle import CensoredBattle
from furball.debrief import Swing
from furball_agents.debrief.chances import Positions, rounded, rounded_chances
from furball_agents.debrief.playouts import FUTURE, Playouts, awaited_seats, likely_orders, seed_of
from furball_agents.encoding.arrays import Doubles
from furball_agents.pilots.matrix_search.search import CROWD, order_records
from furball_agents.pilots.neural.saved_policy import CHAMPION

DICE_SETS, CROWD_DICE_SETS = 32, 16


class TurnLuck(NamedTuple):
    """Each of these is by team."""

    chances: Doubles  # after the turn
    guess: Doubles
    dice: Doubles


def measure_luck(game: Game, orders: Mapping[str, Order]) -> TurnLuck:
    """Play a game's open turn with these accepted orders, on its own dice and on others, leaving it as it is.

    The guess is what the teams' orders are worth together, less what each is worth against likely orders.
    """
    units = game.censored(game.seats[0]).units
    whole = CensoredBattle(game.uncensored(), units, 0, game.turn)
    count = DICE_SETS if len(game.seats) < CROWD else CROWD_DICE_SETS
    # Other dice for each match, or the errors of their means would add up over many matches.
    seed = seed_of(game.secret.hex(), game.turn)
    likely = likely_orders(CHAMPION.network, whole, awaited_seats(whole), seed, count)
    real, one_real = likely.copy(), {game.team_of(seat): likely.copy() for seat in orders}
    for seat, order in orders.items():
        index = units.seat_indices[seat]
        record = order_records(whole._replace(seat=index), [order])
        real[:, index] = one_real[game.team_of(seat)][:, index] = record

    trials = [real, likely, *one_real.values()]
    playouts, positions = Playouts(whole.seen), Positions(1 + len(trials) * count, len(game.teams))
    playouts.play(real[0], None)
    positions.add(playouts.battles, FUTURE)
    for trial in trials:
        for number, records in enumerate(trial):
            playouts.play(records, (seed, number))
            positions.add(playouts.battles, FUTURE)
    chances = positions.chances()
    of_real, of_likely, *of_one_real = chances[1:].reshape(len(trials), count, -1).mean(axis=1)
    guess = of_real - of_likely - sum(mean - of_likely for mean in of_one_real)
    return TurnLuck(chances[0], guess, chances[0] - of_real)


def split_swings(before: Doubles, luck: TurnLuck, errors: Doubles) -> list[Swing]:
    """Return each team's swing, from its chance before the turn and the sum of its seats' errors.

    What a team gives up goes to the others in proportion to their chances.
    """
    others = before * (1 - np.eye(len(before))) + np.finfo(float).tiny
    np.fill_diagonal(others, 0)
    gains = errors @ (others / others.sum(axis=1, keepdims=True))
    totals = rounded_chances(luck.chances) - rounded_chances(before)
    return [_swing(*parts) for parts in zip(totals, -errors, gains, luck.guess, luck.dice, strict=True)]


def sum_swings(swings: Iterable[Swing]) -> Swing:
    parts = [(one.total, one.own_error, one.enemy_error, one.guess, one.dice) for one in swings]
    return _swing(*np.reshape(parts, (-1, 5)).sum(axis=0))


def _swing(*parts: float) -> Swing:
    """Make a swing from its total and its four measured parts. The reassessment is what they leave."""
    total, own_error, enemy_error, guess, dice = map(rounded, parts)
    rest = rounded(total - own_error - enemy_error - guess - dice)
    return Swing(
        total=total, own_error=own_error, enemy_error=enemy_error, guess=guess, dice=dice, reassessment=rest
    )
