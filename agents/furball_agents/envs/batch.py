"""Many battles of one scenario, stepped together. Every environment is a face on this."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from furball import Game, Order, Pilot
from furball.convert.events import copy_log
from furball.convert.from_scenario import load_opening
from furball.convert.orders import order_row, racks_of
from furball.convert.rows import memory_of
from furball.convert.scratch import NO_LOG, SCRATCH
from furball.game import game_of, secret_records
from furball.pilot import finish_pilot, start_pilot
from furball.rules import state
from furball.rules.record import new_records
from furball.secret import secret_from_seed
from furball_agents.encoding.layout import RewardTerms
from furball_agents.sim.kernel import Episode, step_battles
from furball_agents.envs.lineup import Lineup
from furball_agents.envs.spaces import Floats, Rows, flatten, weigh_terms
from furball_agents.pilots.scripted.scripts import Script
from furball_agents.sim.run_match import blamed_on


class Batch:
    """Learner `place` of battle `index` has row `index * len(learners) + place` of each output.

    Outputs are overwritten by the next step. A battle that is not `running` starts anew on its next step.
    """

    def __init__(self, lineup: Lineup, count: int, weights: Mapping[str, float] | None = None) -> None:
        self.lineup, self.count, self._weights = lineup, count, weights
        _, self._roster, opening = load_opening(lineup.scenario)
        seats, rows = self._roster.seats, count * len(lineup.learners)
        self._battles, self._episodes = new_records(state.Battle, count), new_records(Episode, count)
        self._memory = memory_of(self._battles)
        self._orders = new_records(state.Order, (count, len(seats)))
        self._python_seats = [seat for seat in lineup.pilots if lineup.script_of(seat) == Script.UNSCRIPTED]
        self._pilots: list[dict[str, Pilot]] = [{} for _ in range(count)]
        self._logs = [b""] * count
        self.python_orders: list[dict[tuple[int, str], Order]] = [{} for _ in range(count)]  # by turn, seat
        totals = new_records(RewardTerms, rows)
        total_values = flatten(totals, np.float32)
        self.rows, self.rewards, self.running = Rows(rows), np.zeros(rows), self._episodes["running"]
        self.terms: Floats = np.zeros_like(total_values)
        learners = np.array([self._roster.seat_index(seat) for seat in lineup.learners], np.int64)
        scripts = np.array([[lineup.script_of(seat) for seat in seats]] * count, np.int64)
        self._arguments: tuple[Any, ...] = (
            *(opening, learners, weigh_terms(weights)),
            *(self._battles, self._episodes, scripts, np.zeros_like(scripts), self._orders),
            *self.rows.records,
            *(totals, total_values, np.zeros_like(total_values), self.terms, self.rewards),
        )
        unguessable = b"".join(secret_from_seed(None) for _ in range(count))
        self._episodes["next_secret"] = secret_records(unguessable)

    def __reduce__(self) -> tuple[Any, ...]:
        """The arrays share memory, so a copy builds its own and then fills them."""
        saved = self._arguments, self._pilots, self._logs, self.python_orders
        return type(self), (self.lineup, self.count, self._weights), saved

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        arguments, self._pilots, self._logs, self.python_orders = saved
        for own, other in zip(self._arguments, arguments, strict=True):
            own[...] = other

    def seed(self, seeds: Sequence[int | None]) -> None:
        """Each battle's next match will have the dice of `Game(scenario, seed)`; None follows on."""
        if given := {index: secret_from_seed(seed) for index, seed in enumerate(seeds) if seed is not None}:
            self._episodes["next_secret"][list(given)] = secret_records(b"".join(given.values()))

    def reset(self) -> None:
        self.running[:] = False
        self.step(0, self.count)

    def step(self, first: int, last: int) -> None:
        """Step these battles with the actions in `rows`. Threads may step ranges that do not overlap."""
        if self._python_seats:
            for index in range(first, last):
                self._step_with_pilots(index)
        elif self.count == 1:
            self._step_logged(first)
        else:
            step_battles(first, last, SCRATCH.seen, NO_LOG, *self._arguments)

    def game(self, index: int) -> Game:
        """A copy of one battle. It has last turn's events in a batch of one, or with Python pilots."""
        return game_of(self.lineup.scenario, self._roster, self._memory_of(index), self._logs[index])

    def awaiting(self, index: int) -> list[str]:
        return self._roster.seats_in(int(self._battles["awaiting"][index]))

    def _memory_of(self, index: int) -> memoryview:
        size = self._battles.itemsize
        return self._memory[index * size : (index + 1) * size]

    def _step_logged(self, index: int) -> None:
        step_battles(index, index + 1, SCRATCH.seen, SCRATCH.log, *self._arguments)
        self._logs[index] = copy_log(SCRATCH.log_memory, self._memory_of(index))

    def _step_with_pilots(self, index: int) -> None:
        if not self.running[index]:
            self._step_logged(index)
            self._start_pilots(index)
            return
        game = self.game(index)
        while True:
            self._take_orders(index, game)
            self._step_logged(index)
            game = self.game(index)
            if not self.running[index] or not set(game.awaiting).isdisjoint(self.lineup.learners):
                break
        if result := game.result:
            for seat, pilot in self._pilots[index].items():
                with blamed_on(seat, "at the finish"):
                    finish_pilot(pilot, result)

    def _start_pilots(self, index: int) -> None:
        game, self.python_orders[index] = self.game(index), {}
        for seat in self._python_seats:
            with blamed_on(seat, "at the start"):
                pilot = self._pilots[index][seat] = self.lineup.pilots[seat]()
                start_pilot(pilot, seat, game.pilot_seed(seat))

    def _take_orders(self, index: int, game: Game) -> None:
        for seat in game.awaiting:
            if seat in self._python_seats:
                with blamed_on(seat, f"on turn {game.turn}"):
                    order = self._pilots[index][seat].order(game.view(seat))
                    game.check(seat, order)
                number = self._roster.seat_index(seat)
                racks = racks_of(self._battles, number, self._roster)
                order = self.python_orders[index][game.turn, seat] = Order.from_data(order.to_data())
                self._orders[index, number] = order_row(order, self._roster, racks)
