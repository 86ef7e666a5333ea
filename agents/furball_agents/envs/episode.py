"""A batch of one battle that remembers its actions: what the single and parallel environments share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from furball import Event, Game, MatchOver, PilotError, Replay, ReplayError
from furball_agents.envs.batch import Batch
from furball_agents.errors import EnvError
from furball_agents.envs.lineup import Lineup
from furball_agents.envs.retrace import Retrace, Steps
from furball_agents.envs.spaces import REWARD_TERMS, split_mask

Info = dict[str, Any]


class OneMatch:
    """Events and replays are retraced from the actions on request, so they cost nothing until then."""

    def __init__(self, lineup: Lineup, weights: Mapping[str, float] | None) -> None:
        self.batch = Batch(lineup, 1, weights)
        self._started = False
        self._steps: Steps = []
        self._retrace: Retrace | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_retrace": None}

    def reset(self, seed: int | None) -> None:
        self.batch.seed([seed])
        self._started, self._steps, self._retrace = True, [], None
        self.batch.running[0] = False
        self._advance()

    def step(self, actions: ArrayLike, shape: tuple[int, ...]) -> None:
        self.check_running()
        rows = self.batch.rows.load_actions(actions, shape)
        self._advance()
        self._steps.append(rows)

    def check_running(self) -> None:
        if not self.batch.running[0]:
            raise MatchOver("no match is under way: call reset()")

    def info(self, row: int) -> Info:
        batch = self.batch
        info: Info = {
            "action_mask": split_mask(batch.rows.masks[row]),
            "reward_terms": dict(zip(REWARD_TERMS, batch.terms[row].tolist(), strict=True)),
        }
        if not batch.running[0]:
            info["result"] = self.game().result
        return info

    def masks(self) -> NDArray[np.bool_]:
        self._check_started()
        return self.batch.rows.masks.copy()

    def game(self) -> Game:
        self._check_started()
        return self.batch.game(0)

    def events(self, seat: str) -> list[Event]:
        self._retrace = self._retrace or Retrace(self.batch.lineup, self.game().secret)
        return self._retrace.events(seat, self._steps, self.batch.python_orders[0])

    def replay(self) -> Replay:
        game = self.game()
        if game.result is None:
            raise ReplayError("there is no replay until the episode ends: ask before the next reset()")
        return Retrace(self.batch.lineup, game.secret).replay(self._steps, self.batch.python_orders[0])

    def _check_started(self) -> None:
        if not self._started:
            raise EnvError("no match has begun: call reset()")

    def _advance(self) -> None:
        try:
            self.batch.step(0, 1)
        except PilotError:
            self.batch.running[0] = self._started = False  # it may have stopped between a step's turns
            raise
