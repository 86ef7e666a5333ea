"""Plays an episode again from its learners' actions, to give its events or its replay."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

import msgspec

from furball import Event, Game, Order, Recorder, Replay
from furball.command import Kind
from furball.convert.commands import unit_id
from furball.convert.record_bytes import secret_records
from furball.rules.enums import NONE, CommandKind, words
from furball_agents.encoding.arrays import Actions, Integers
from furball_agents.encoding.view_encoder import ViewEncoder
from furball_agents.envs.batch import PythonOrders
from furball_agents.pilots.driver import MatchPilots
from furball_agents.sim.lineups import Lineup
from furball_agents.sim.scripted_leader import command_due


class EpisodeReplayer:
    """Plays an episode again in a `Game`, to see each of the turns that one step of the kernel passes over.

    Scripts and policies are asked again, since they answer alike. Python pilots' stored orders are used.
    """

    def __init__(self, lineup: Lineup, secret: bytes, command_limits: Integers) -> None:
        self._lineup, self._game = lineup, Game(lineup.scenario, secret=secret)
        self._command_limits, self._encoder = command_limits, ViewEncoder(radio=len(command_limits) > 0)
        self._pilots = MatchPilots(lineup.factories(python=False), self._game)
        self._steps_played = 0
        self._last_step = [self._game.copy()]  # the game after each of its turns

    def events(self, seat: str, steps: Sequence[Actions], python_orders: PythonOrders) -> list[Event]:
        """What a seat heard in the last of `steps`. Steps that an earlier call played are skipped."""
        for actions in steps[self._steps_played :]:
            self._last_step = [self._game.copy() for _ in self._play_step(actions, python_orders)]
        self._steps_played = len(steps)
        team = self._game.team_of(seat)
        heard = [event for game in self._last_step for event in game.event_data(team)]
        return msgspec.convert(heard, list[Event])

    def replay(self, steps: Sequence[Actions], python_orders: PythonOrders) -> Replay:
        """Record a whole match. This object must not have played any of it yet."""
        names = {seat: pilot.name for seat, pilot in self._lineup.pilots.items()}
        recorder = Recorder(self._game, names)
        for actions in steps:
            for orders in self._play_step(actions, python_orders):
                recorder.record(orders)
        return Replay(recorder.to_bytes())

    def _play_step(self, actions: Actions, python_orders: PythonOrders) -> Iterator[dict[str, Order]]:
        """Play turns until a learner owes another order, and yield each turn's orders once it is played."""
        game = self._game
        action_of = dict(zip(self._lineup.learners, actions, strict=False))
        while True:
            self._give_commands()
            orders = {seat: self._order(seat, action_of, python_orders) for seat in game.awaiting}
            game.step(orders)
            yield orders
            if game.result or not action_of.keys().isdisjoint(game.awaiting):
                return

    def _give_commands(self) -> None:
        game, limits = self._game, cast(Any, self._command_limits)
        for seat in self._lineup.learners if len(limits) else ():
            battle = game.censored(seat)
            leader, kind, target = command_due(battle.seen, secret_records(game.secret), battle.seat, limits)
            if kind:
                named = None if target == NONE else unit_id(target, battle.units)
                game.command(game.seats[leader], cast(Kind, words(CommandKind)[kind]), seat, named)

    def _order(self, seat: str, action_of: Mapping[str, Actions], python_orders: PythonOrders) -> Order:
        if seat in action_of:
            self._encoder.observe(self._game.view(seat))
            return self._encoder.order(action_of[seat])
        return python_orders.get((self._game.turn, seat)) or self._pilots.order(self._game, seat)
