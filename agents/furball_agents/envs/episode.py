"""One match at a time, with its events and replay: what the single and parallel environments share."""

from collections.abc import Iterator, Mapping

import msgspec
from numpy.typing import ArrayLike

from furball import Event, Game, MatchOver, Order, PilotError, Recorder, Replay, ReplayError
from furball_agents.encoding.arrays import REWARD_TERMS, Flags, Integers
from furball_agents.encoding.view_encoder import ViewEncoder
from furball_agents.envs.batch import EnvBatch, PythonOrders
from furball_agents.envs.lineup import Lineup
from furball_agents.envs.spaces import Info, split_mask
from furball_agents.errors import EnvError
from furball_agents.pilots.driver import MatchPilots

LEARNER_NAME = "learner"  # in replays


class EpisodeRunner:
    """A batch of one match that remembers its actions.

    Events and replays are rebuilt from the actions on request, so they cost nothing until then.
    """

    def __init__(self, lineup: Lineup, weights: Mapping[str, float] | None) -> None:
        self.batch = EnvBatch(lineup, 1, weights)
        self._started = False
        self._steps: list[Integers] = []  # for each step, a row of actions for each learner
        self._replayer: EpisodeReplayer | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_replayer": None}

    def reset(self, seed: int | None) -> None:
        self.batch.seed([seed])
        self._started, self._steps, self._replayer = True, [], None
        self.batch.running[0] = False
        self._advance()

    def step(self, actions: ArrayLike, shape: tuple[int, ...]) -> None:
        """Play the learners' actions, which must have this shape."""
        self.check_running()
        rows = self.batch.arrays.load_actions(actions, shape)
        self._advance()
        self._steps.append(rows)

    def check_running(self) -> None:
        if not self.batch.running[0]:
            raise MatchOver("no match is under way: call reset()")

    def info(self, row: int) -> Info:
        """One learner's `info` for the last step."""
        batch = self.batch
        info: Info = {
            "action_mask": split_mask(batch.arrays.masks[row]),
            "reward_terms": dict(zip(REWARD_TERMS, batch.terms[row].tolist(), strict=True)),
        }
        if not batch.running[0]:
            info["result"] = self.game().result
        return info

    def masks(self) -> Flags:
        """A copy of each learner's flat mask."""
        self._check_started()
        return self.batch.arrays.masks.copy()

    def game(self) -> Game:
        """A copy of the match."""
        self._check_started()
        return self.batch.game(0)

    def events(self, seat: str) -> list[Event]:
        """The events that a seat heard in all the turns of the last step."""
        self._replayer = self._replayer or EpisodeReplayer(self.batch.lineup, self.game().secret)
        return self._replayer.events(seat, self._steps, self.batch.python_orders[0])

    def replay(self) -> Replay:
        """The replay of the match, which must have ended."""
        game = self.game()
        if game.result is None:
            raise ReplayError("there is no replay until the episode ends: ask before the next reset()")
        replayer = EpisodeReplayer(self.batch.lineup, game.secret)
        return replayer.replay(self._steps, self.batch.python_orders[0])

    def _check_started(self) -> None:
        if not self._started:
            raise EnvError("no match has begun: call reset()")

    def _advance(self) -> None:
        try:
            self.batch.step(0, 1)
        except PilotError:
            self.batch.running[0] = self._started = False  # it may have stopped between a step's turns
            raise


class EpisodeReplayer:
    """Plays an episode again in a `Game`, to see each of the turns that one step of the kernel passes over.

    Scripts are asked again, since they always answer alike. Python pilots' stored orders are used instead.
    """

    def __init__(self, lineup: Lineup, secret: bytes) -> None:
        self._lineup, self._game = lineup, Game(lineup.scenario, secret=secret)
        self._encoder = ViewEncoder()
        python_seats = lineup.python_pilots()
        scripted = {seat: factory for seat, factory in lineup.pilots.items() if seat not in python_seats}
        self._scripted_pilots = MatchPilots(scripted, self._game)
        self._steps_played = 0
        self._last_step = [self._game.copy()]  # the game after each of its turns

    def events(self, seat: str, steps: list[Integers], python_orders: PythonOrders) -> list[Event]:
        """What a seat heard in the last of `steps`. Steps that an earlier call played are skipped."""
        for actions in steps[self._steps_played :]:
            self._last_step = [self._game.copy() for _ in self._play_step(actions, python_orders)]
        self._steps_played = len(steps)
        team = self._game.team_of(seat)
        heard = [event for game in self._last_step for event in game.event_data(team)]
        return msgspec.convert(heard, list[Event])

    def replay(self, steps: list[Integers], python_orders: PythonOrders) -> Replay:
        """Record a whole match. This object must not have played any of it yet."""
        names = dict.fromkeys(self._lineup.learners, LEARNER_NAME) | self._lineup.names
        recorder = Recorder(self._game, names)
        for actions in steps:
            for orders in self._play_step(actions, python_orders):
                recorder.record(orders)
        return Replay(recorder.to_bytes())

    def _play_step(self, actions: Integers, python_orders: PythonOrders) -> Iterator[dict[str, Order]]:
        """Play turns until a learner owes another order, and yield each turn's orders once it is played."""
        game = self._game
        action_of = dict(zip(self._lineup.learners, actions, strict=True))
        while True:
            orders = {seat: self._order(seat, action_of, python_orders) for seat in game.awaiting}
            game.step(orders)
            yield orders
            if game.result or not action_of.keys().isdisjoint(game.awaiting):
                return

    def _order(self, seat: str, action_of: Mapping[str, Integers], python_orders: PythonOrders) -> Order:
        if seat in action_of:
            self._encoder.observe(self._game.view(seat))
            return self._encoder.order(action_of[seat])
        return python_orders.get((self._game.turn, seat)) or self._scripted_pilots.order(self._game, seat)
