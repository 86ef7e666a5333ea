"""The batch of matches under every environment: it resets by itself, and calls Python pilots."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from furball import Game, Order
from furball.convert.from_scenario import load_start
from furball.convert.orders import order_record, racks_of
from furball.convert.record_bytes import memory_of, secret_records
from furball.convert.scratch import SCRATCH
from furball.dice_secret import secret_from_seed
from furball.game import game_of
from furball_agents.envs.lineup import Lineup
from furball_agents.envs.spaces import weight_array
from furball_agents.pilots.driver import MatchPilots
from furball_agents.sim.batch import MatchBatch

PythonOrders = dict[tuple[int, str], Order]  # by turn and seat


class EnvBatch(MatchBatch):
    """`count` matches of one lineup. A match that is not `running` starts anew on its next step."""

    def __init__(self, lineup: Lineup, count: int, weights: Mapping[str, float] | None = None) -> None:
        self.lineup, self.count, self._weights = lineup, count, weights
        self._units = load_start(lineup.scenario)[1]
        self._python_factories = lineup.python_pilots()
        super().__init__(
            [lineup.scenario],
            np.zeros(count, np.int64),
            np.tile(np.array(lineup.scripts(), np.int64), (count, 1)),
            python_seats=[self._units.seat_index(seat) for seat in self._python_factories],
            reward_weights=weight_array(weights),
            observe_all=True,
        )
        self._memory = memory_of(self.battles)
        self._python_pilots: dict[int, MatchPilots] = {}  # by match
        self._logs = [b""] * count
        self.python_orders: list[PythonOrders] = [{} for _ in range(count)]
        unguessable = b"".join(secret_from_seed(None) for _ in range(count))
        self.entries["next_secret"] = secret_records(unguessable)

    def __reduce__(self) -> tuple[Any, ...]:
        """The arrays share memory, which pickling would lose, so a copy builds its own and fills them."""
        saved = self.kernel_arrays, self._python_pilots, self._logs, self.python_orders
        return type(self), (self.lineup, self.count, self._weights), saved

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        arrays, self._python_pilots, self._logs, self.python_orders = saved
        for own, other in zip(self.kernel_arrays, arrays, strict=True):
            own[...] = other

    def seed(self, seeds: Sequence[int | None]) -> None:
        """Give each next match the dice of `Game(scenario, seed)`. None leaves them as they would be."""
        if given := {index: secret_from_seed(seed) for index, seed in enumerate(seeds) if seed is not None}:
            self.entries["next_secret"][list(given)] = secret_records(b"".join(given.values()))

    def reset(self) -> None:
        """Start a new match everywhere."""
        self.running[:] = False
        self.step(0, self.count)

    def step(self, first: int, last: int) -> None:
        """Play the actions in `arrays`, in the matches from `first` up to `last`, until a learner owes more.

        Threads may step ranges that do not overlap.
        """
        if self._python_factories:
            for index in range(first, last):
                self._step_with_python_pilots(index)
        elif self.count == 1:
            self._advance_logged(first)
        else:
            self.advance(first, last, True)

    def game(self, index: int) -> Game:
        """A copy of one match. It has the last turn's events in a batch of one, or with Python pilots."""
        return game_of(self.lineup.scenario, self._units, self._memory_of(index), self._logs[index])

    def awaiting(self, index: int) -> list[str]:
        """The seats of one match that owe an order."""
        return self._units.seats_in(int(self.battles["awaiting"][index]))

    def _memory_of(self, index: int) -> memoryview:
        size = self.battles.itemsize
        return self._memory[index * size : (index + 1) * size]

    def _advance_logged(self, index: int) -> None:
        self.advance(index, index + 1, True, SCRATCH.log)
        self._logs[index] = bytes(SCRATCH.copy_log(self.battles["event_count"].item(index)))

    def _step_with_python_pilots(self, index: int) -> None:
        if not self.running[index]:
            self._advance_logged(index)
            self.python_orders[index] = {}
            self._python_pilots[index] = MatchPilots(self._python_factories, self.game(index))
            return
        game = self.game(index)
        while True:
            self._write_python_orders(index, game)
            self._advance_logged(index)
            game = self.game(index)
            if not self.running[index] or not set(game.awaiting).isdisjoint(self.lineup.learners):
                break
        if game.result:
            self._python_pilots[index].finish(game.result)

    def _write_python_orders(self, index: int, game: Game) -> None:
        for seat in game.awaiting:
            if seat in self._python_factories:
                # A copy, since the pilot may change its order after the check.
                order = Order.from_data(self._python_pilots[index].order(game, seat).to_data())
                self.python_orders[index][game.turn, seat] = order
                number = self._units.seat_index(seat)
                racks = racks_of(self.battles, number, self._units)
                record = order_record(order, self._units, racks)
                self.orders[index, number] = np.frombuffer(record, self.orders.dtype)[0]
