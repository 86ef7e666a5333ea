"""One match at a time, with its events and replay: what the single and parallel environments share."""

from collections.abc import Mapping

from numpy.typing import ArrayLike

from furball import Event, Game, MatchOver, PilotError, Replay, ReplayError
from furball_agents.encoding.arrays import Actions, Flags
from furball_agents.envs.batch import EnvBatch
from furball_agents.envs.infos import HeadMasks, TermValues
from furball_agents.envs.pools import Pools
from furball_agents.envs.replayer import EpisodeReplayer
from furball_agents.envs.spaces import CommandWeights, Info, split_mask
from furball_agents.errors import EnvError
from furball_agents.sim.kernel import LEARNERS_ACT


class EpisodeRunner:
    """A batch of one match that remembers its actions.

    Events and replays are rebuilt from the actions on request, so they cost nothing until then.
    """

    def __init__(
        self, pools: Pools, weights: Mapping[str, float] | None, commands: CommandWeights | None
    ) -> None:
        self.batch = EnvBatch(pools.lineups(), 1, weights, commands)
        self._started = False
        self._steps: list[Actions] = []  # for each step, a row of actions for each learner
        self._replayer: EpisodeReplayer | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_replayer": None}

    def reset(self, seed: int | None) -> None:
        self.batch.seed([seed])
        self._started, self._steps, self._replayer = True, [], None
        self.batch.slots["is_due"], self.batch.terms[:] = True, 0
        self._advance(0)

    def step(self, actions: ArrayLike, shape: tuple[int, ...]) -> None:
        """Play the learners' actions, which must have this shape."""
        self.check_running()
        rows = self.batch.arrays.load_actions(actions, shape)
        self._advance(LEARNERS_ACT)
        self._steps.append(rows)

    def check_running(self) -> None:
        if not self.batch.running[0]:
            raise MatchOver("no match is under way: call reset()")

    def info(self, row: int) -> Info:
        """One learner's `info` for the last step."""
        batch = self.batch
        info: Info = {
            "action_mask": HeadMasks(split_mask(batch.arrays.masks[row])),
            "reward_terms": TermValues(zip(batch.term_names, batch.terms[:, row].tolist(), strict=True)),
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
        self._check_started()
        self._replayer = self._replayer or self._new_replayer()
        return self._replayer.events(seat, self._steps, self.batch.python_orders.get(0, {}))

    def replay(self) -> Replay:
        """The replay of the match, which must have ended."""
        if self.game().result is None:
            raise ReplayError("there is no replay until the episode ends: ask before the next reset()")
        return self._new_replayer().replay(self._steps, self.batch.python_orders.get(0, {}))

    def _new_replayer(self) -> EpisodeReplayer:
        return EpisodeReplayer(self.batch.lineup(0), self.game().secret, self.batch.command_limits)

    def _check_started(self) -> None:
        if not self._started:
            raise EnvError("no match has begun: call reset()")

    def _advance(self, flags: int) -> None:
        try:
            self.batch.play(0, 1, flags)
        except PilotError:
            self.batch.running[0] = self._started = False  # it may have stopped between a step's turns
            raise
