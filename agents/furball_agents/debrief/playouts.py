"""Playing one turn many times over, with other dice and with the orders that seats are likely to give."""

from typing import Any
from zlib import crc32

import numpy as np

from furball.convert.censored_battle import CensoredBattle
from furball.convert.record_bytes import memory_of
from furball.convert.scratch import NO_LOG
from furball.limits import MAX_AIRCRAFT
from furball.rules import state
from furball.rules.entry_points import copy_first
from furball.rules.record import new_records
from furball.rules.turn import resolve_turn
from furball_agents.pilots.matrix_search.likely_orders import draw_orders
from furball_agents.pilots.neural.network import Network

FUTURE = 1  # a playout's place in `Playouts.battles`, after the battle that it starts from
# `champion` nearly always gives its favourite order. Other pilots do not, so guesses are spread wider.
GUESS_TEMPERATURES = (1.0, 2.0, 3.0, 4.0)


class Playouts:
    """Plays the open turn of a copy of a battle. Each playout overwrites the last, at `battles[FUTURE]`."""

    def __init__(self, battle: Any) -> None:
        self.battles = new_records(state.Battle, 2)
        size = self.battles.itemsize
        memory_of(self.battles)[:size] = memory_of(battle)[:size]
        self._secrets = self.battles["secret"]

    def play(self, orders: Any, dice: tuple[int, int] | None, log: Any = NO_LOG) -> None:
        """Play an order record for each seat. `dice` is a seed and a number, or None for the battle's own."""
        copy_first(self.battles, FUTURE)
        if dice:
            self._secrets[FUTURE] = dice
        resolve_turn(self.battles, FUTURE, orders, log)


def awaited_seats(battle: CensoredBattle) -> list[int]:
    return [
        battle.units.seat_indices[seat] for seat in battle.units.seats_in(int(battle.seen["awaiting"][0]))
    ]


def likely_orders(network: Network, battle: CensoredBattle, seats: list[int], seed: int, count: int) -> Any:
    """Return order records by draw and seat: what the network might do in each of these seats."""
    if not seats:
        return new_records(state.Order, (count, MAX_AIRCRAFT))
    return draw_orders(network, battle, seats, seed, np.resize(GUESS_TEMPERATURES, count))[0]


def seed_of(*parts: object) -> int:
    """Return a 32-bit seed that is the same on every machine."""
    return crc32(" ".join(map(str, parts)).encode())
