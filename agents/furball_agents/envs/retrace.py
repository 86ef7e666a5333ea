"""An environment's match flown again in a `Game`, for the turns that one compiled step passes over."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from numpy.typing import NDArray

from furball import Event, Game, Order, Recorder, Replay
from furball.pilot import start_pilot
from furball_agents.encoding.view_adapter import Interpreter
from furball_agents.envs.lineup import Lineup
from furball_agents.pilots.scripted.scripts import Script

LEARNER_NAME = "learner"

Steps = list[NDArray[Any]]  # for each step, the learners' actions
PythonOrders = Mapping[tuple[int, str], Order]  # by turn and seat


class Retrace:
    """Scripts decide again, as they always decide alike. Python pilots are never asked twice."""

    def __init__(self, lineup: Lineup, secret: bytes) -> None:
        self._lineup, self._game = lineup, Game(lineup.scenario, secret=secret)
        self._interpreter = Interpreter()
        self._scripts = {
            seat: factory()
            for seat, factory in lineup.pilots.items()
            if lineup.script_of(seat) != Script.UNSCRIPTED
        }
        for seat, pilot in self._scripts.items():
            start_pilot(pilot, seat, self._game.pilot_seed(seat))
        self._steps_flown = 0
        self._last_step = [self._game.copy()]  # the game after each of its turns

    def events(self, seat: str, steps: Steps, python_orders: PythonOrders) -> list[Event]:
        """What that seat heard in the last of `steps`. Only the steps new to this object are flown."""
        for actions in steps[self._steps_flown :]:
            self._last_step = [self._game.copy() for _ in self._fly_step(actions, python_orders)]
        self._steps_flown = len(steps)
        team = self._game.team_of(seat)
        heard = [event for game in self._last_step for event in game.event_data(team)]
        return msgspec.convert(heard, list[Event])

    def replay(self, steps: Steps, python_orders: PythonOrders) -> Replay:
        """For a whole match, of which this object has flown nothing yet."""
        names = dict.fromkeys(self._lineup.learners, LEARNER_NAME) | self._lineup.names
        recorder = Recorder(self._game, names)
        for actions in steps:
            for orders in self._fly_step(actions, python_orders):
                recorder.record(orders)
        return Replay(recorder.to_bytes())

    def _fly_step(self, actions: NDArray[Any], python_orders: PythonOrders) -> Iterator[dict[str, Order]]:
        """Yield each turn's orders once it is played, until a learner owes another."""
        game, learners = self._game, self._lineup.learners
        chosen = dict(zip(learners, actions.reshape(len(learners), -1), strict=True))
        while True:
            orders = {seat: self._order(seat, chosen, python_orders) for seat in game.awaiting}
            game.step(orders)
            yield orders
            if game.result or not chosen.keys().isdisjoint(game.awaiting):
                return

    def _order(self, seat: str, chosen: Mapping[str, NDArray[Any]], python_orders: PythonOrders) -> Order:
        if seat in chosen:
            self._interpreter.observe(self._game.view(seat))
            return self._interpreter.order(chosen[seat])
        if seat in self._scripts:
            return self._scripts[seat].order(self._game.view(seat))
        return python_orders[self._game.turn, seat]
