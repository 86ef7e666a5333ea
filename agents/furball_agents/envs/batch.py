"""The batch of matches under every environment: it seeds them, calls Python pilots, and can be copied."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from furball import Game, Order
from furball.convert.from_scenario import load_start
from furball.convert.orders import order_record, racks_of
from furball.convert.record_bytes import memory_of, secret_records
from furball.convert.scratch import SCRATCH
from furball.dice_secret import secret_from_seed
from furball.game import game_of
from furball_agents.bots.pilot import BotPilotFactory
from furball_agents.envs.spaces import CommandWeights, command_weights, weight_array
from furball_agents.pilots.driver import MatchPilots
from furball_agents.pilots.in_process import PilotModules
from furball_agents.sim.batch import MatchBatch
from furball_agents.sim.kernel import LASTING_FLAGS, LEARNERS_ACT, OBSERVE_ALL, RESTART, RESTART_AT_ONCE
from furball_agents.sim.lineups import Lineup, LineupPool, SeatPilot

PythonOrders = dict[tuple[int, str], Order]  # by turn and seat


class EnvBatch(MatchBatch):
    """`count` matches with learners. With `observe_all`, a learner that owes no order is observed too."""

    def __init__(
        self,
        pools: Sequence[LineupPool],
        count: int,
        weights: Mapping[str, float] | None = None,
        commands: CommandWeights | None = None,
        observe_all: bool = True,
        width: int = 0,
    ) -> None:
        self._weights, self._commands, self._flags = weights, commands, OBSERVE_ALL if observe_all else 0
        width = width or max(len(pool.learners) for pool in pools)
        paid = weight_array(weights, radio=commands is not None)
        super().__init__(pools, count, width=width, reward_weights=paid, commands=command_weights(commands))
        self._memory = memory_of(self.battles)
        self._python_pilots: dict[int, MatchPilots] = {}  # by match
        self._logs = [b""] * count
        self.python_orders: dict[int, PythonOrders] = {}  # by match
        self.finished_orders: dict[int, PythonOrders] = {}  # the same, for the matches that have ended
        self._is_seeded = np.zeros(count, np.bool_)
        self.seed([None] * count)

    def __reduce__(self) -> tuple[Any, ...]:
        """The arrays share memory, which pickling would lose, so a copy builds its own and fills them."""
        modules = PilotModules(pilot.factory for pilot in self.table.pilots)
        arguments = self.pools, self.count, self._weights, self._commands, bool(self._flags), self.width
        names = ("table", "_python_pilots", "_logs", "python_orders", "finished_orders", "_is_seeded")
        return (
            _rebuild,
            (modules, *arguments),
            (self.state_arrays(), {name: vars(self)[name] for name in names}),
        )

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        arrays, attributes = saved
        vars(self).update(attributes)
        for own, other in zip(self.state_arrays(), arrays, strict=True):
            own[...] = other
        self.set_pools(self.pools)
        self.seed([None] * self.count)

    def set_pools(self, pools: Sequence[LineupPool]) -> list[SeatPilot]:
        _stop_bots(dropped := super().set_pools(pools))
        self._units = [load_start(scenario)[1] for scenario in self.table.scenarios]
        self._needs_python = any(pilot.needs_python for pilot in self.table.pilots)
        if dropped and not self._needs_python:
            self._python_pilots, self.python_orders, self.finished_orders = {}, {}, {}
        return dropped

    def seed(self, seeds: Sequence[int | None], chosen: ArrayLike = True) -> None:
        """Give each `chosen` next match the dice of `Game(scenario, seed)`.

        None leaves them to follow from an earlier seed. With none, they are new, so that copies differ.
        """
        is_given = np.array([seed is not None for seed in seeds])
        if indices := np.flatnonzero((is_given | ~self._is_seeded) & np.asarray(chosen)).tolist():
            secrets = b"".join([secret_from_seed(seeds[index]) for index in indices])
            self.slots["next_secret"][indices] = secret_records(secrets)
            self._is_seeded |= is_given

    def play(self, first: int, last: int, flags: int) -> None:
        """Advance the matches from `first` up to `last` until each has ended or a learner owes an order.

        `flags` are the kernel's. Threads may play ranges that do not overlap.
        """
        if self._needs_python:
            for index in range(first, last):
                self._play_with_python_pilots(index, flags & ~RESTART_AT_ONCE)
                if flags & LEARNERS_ACT and self.results.ended[index]:
                    self.finished_orders[index] = self.python_orders.get(index, {})
                    if flags & RESTART_AT_ONCE:
                        self._play_with_python_pilots(index, RESTART)
        elif self.count == 1:
            while self._advance_logged(0, flags):
                flags &= LASTING_FLAGS
        else:
            while self.advance(first, last, flags | self._flags):
                flags &= LASTING_FLAGS

    def game(self, index: int) -> Game:
        """A copy of one match. It has the last turn's events in a batch of one, or with Python pilots."""
        opening, size = self.slots["opening"].item(index), self.battles.itemsize
        memory = self._memory[index * size : (index + 1) * size]
        return game_of(self.table.scenarios[opening], self._units[opening], memory, self._logs[index])

    def lineup(self, index: int) -> Lineup:
        return self.table.lineup_of(self.slots[index])

    def stop_bots(self) -> None:
        _stop_bots(self.table.pilots)

    def _advance_logged(self, index: int, flags: int) -> int:
        """Advance one match, and keep its last turn's events."""
        waiting = self.advance(index, index + 1, flags | self._flags, SCRATCH.log)
        self._logs[index] = bytes(SCRATCH.copy_log(self.battles["event_count"].item(index)))
        return waiting

    def _play_with_python_pilots(self, index: int, flags: int) -> None:
        slot = self.slots[index]
        is_new = slot["is_due"] or (flags & RESTART and not slot["running"])
        if not is_new and not (slot["running"] and flags & LEARNERS_ACT):
            self.advance(index, index + 1, flags | self._flags)  # it plays nothing, but may write the rows
            return
        if not is_new:
            self._write_python_orders(index)
        waiting = self._advance_logged(index, flags)
        if is_new:
            factories = self.lineup(index).factories(python=True)
            self._python_pilots[index], self.python_orders[index] = (
                MatchPilots(factories, self.game(index)),
                {},
            )
        while waiting:
            self._write_python_orders(index)
            waiting = self._advance_logged(index, flags & LASTING_FLAGS)
        if not slot["running"] and index in self._python_pilots and (result := self.game(index).result):
            self._python_pilots.pop(index).finish(result)

    def _write_python_orders(self, index: int) -> None:
        if (pilots := self._python_pilots.get(index)) is None:
            return  # the match began before the pools had any
        game, units = self.game(index), self._units[self.slots["opening"].item(index)]
        for seat, given in pilots.orders(game).items():
            order = Order.from_data(given.to_data())  # a copy, since the pilot may change its own
            self.python_orders[index][game.turn, seat] = order
            number = units.seat_index(seat)
            record = order_record(order, units, racks_of(self.battles[index:], number, units))
            self.orders[index, number] = np.frombuffer(record, self.orders.dtype)[0]


def _rebuild(_: PilotModules, *arguments: Any) -> EnvBatch:
    """Make a batch again. Its pilots' modules come first, so they are imported before they are needed."""
    return EnvBatch(*arguments)


def _stop_bots(pilots: Iterable[SeatPilot]) -> None:
    for pilot in pilots:
        if isinstance(pilot.factory, BotPilotFactory):
            pilot.factory.close()
