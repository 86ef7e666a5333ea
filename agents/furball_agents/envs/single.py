"""`Furball-v0` as one Gymnasium environment."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from furball import Game, MatchOver, Scenario, View
from furball_agents.envs import spaces
from furball_agents.envs.batch import Batch
from furball_agents.envs.errors import EnvError
from furball_agents.envs.lineup import ENV_PILOT, one_learner
from furball_agents.envs.spaces import HEADS, REWARD_TERMS, Floats, split_mask

Info = dict[str, Any]


class FurballEnv(gymnasium.Env[Floats, Any]):
    """One seat of one match. A step is one of that seat's orders, and an episode is the whole match."""

    metadata = {"render_modes": ["ansi"], "render_fps": 2}

    def __init__(
        self,
        scenario: Scenario | str | Path = "duel",
        opponent: str = ENV_PILOT,
        teammate: str = ENV_PILOT,
        seat: str | None = None,
        reward_weights: Mapping[str, float] | None = None,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise EnvError(f"unknown render mode {render_mode!r}: the only one is 'ansi'")
        self._batch = Batch(one_learner(scenario, seat, opponent, teammate), 1, reward_weights)
        self._started = False
        self.seat, self.render_mode = self._batch.lineup.learners[0], render_mode
        self.observation_space, self.action_space = spaces.observation_space(), spaces.action_space()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        if seed is not None:
            self._batch.seed([seed])
        self._batch.reset()
        self._started = True
        return self._batch.rows.observations[0].copy(), self._info()

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, Info]:
        """The turn limit is a rule of the game and gives a result, so no episode is truncated."""
        batch = self._batch
        if not batch.running[0]:
            raise MatchOver("no match is under way: call reset()")
        batch.rows.load_actions(action, (len(HEADS),))
        batch.step(0, 1)
        info, ended = self._info(), not batch.running[0]
        if ended:
            info["result"] = self.game().result
        return batch.rows.observations[0].copy(), batch.rewards.item(0), ended, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Every head's mask end to end, as MaskablePPO takes it."""
        mask: NDArray[np.bool_] = self._batch.rows.masks[0].copy()
        return mask

    def game(self) -> Game:
        """A copy of the whole match, hidden facts and dice included."""
        if not self._started:
            raise EnvError("no match has begun: call reset()")
        return self._batch.game(0)

    def view(self) -> View:
        """What the learner's seat may know, with the last turn's events."""
        return self.game().view(self.seat)

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        from furball.drawing import draw_text  # training need not load Rich

        return draw_text(self.view())

    def _info(self) -> Info:
        return {
            "action_mask": split_mask(self._batch.rows.masks[0]),
            "reward_terms": dict(zip(REWARD_TERMS, self._batch.terms[0].tolist(), strict=True)),
        }
