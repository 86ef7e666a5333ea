"""Drawing a policy's orders for any seats, from one seat's censored battle."""

from typing import Any

import numpy as np

from furball.convert.censored_battle import CensoredBattle
from furball.limits import MAX_AIRCRAFT
from furball.rules import state
from furball.rules.entry_points import censor_first
from furball.rules.record import new_records
from furball_agents.encoding.arrays import FIRST_CHOICES, Doubles, LearnerArrays, sample_actions
from furball_agents.pilots.neural.network import Network


def draw_orders(
    network: Network, battle: CensoredBattle, seats: list[int], seed: int, temperatures: Doubles
) -> tuple[Any, Doubles]:
    """Draw an order for each of these seats at each temperature, which divides the logits.

    Returns the order records, by draw and seat, and for each draw the sum of the logits that it chose.
    """
    arrays, censored = LearnerArrays(len(seats)), new_records(state.Battle, 1)
    for row, seat in enumerate(seats):
        censor_first(censored, battle.seen, int(battle.seen["aircraft"]["team"][0, seat]))
        arrays.observe(row, battle._replace(seen=censored, seat=seat), network.has_radio)
    logits, draws = network(arrays.observed(network.has_radio)), len(temperatures)
    count = draws * len(seats)
    actions = sample_actions(
        (logits / temperatures[:, None, None]).reshape(count, -1),
        np.tile(arrays.masks, (draws, 1)),
        seed ^ np.arange(count),
        np.full(count, battle.turn),
    ).reshape(draws, len(seats), -1)
    orders = new_records(state.Order, (draws, MAX_AIRCRAFT))
    for draw in range(draws):
        arrays.actions[:] = actions[draw]
        for row, seat in enumerate(seats):
            orders[draw, seat] = arrays.order_record(row, battle._replace(seat=seat))
    chosen = np.take_along_axis(logits[None], FIRST_CHOICES + actions, axis=2)
    return orders, chosen.sum(axis=(1, 2))
