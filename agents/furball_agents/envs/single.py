"""`Furball-v0` as one Gymnasium environment."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from furball import Event, Game, Replay, Scenario, View
from furball_agents.envs import spaces
from furball_agents.envs.lineup import ENV_PILOT, PilotChoice, one_learner
from furball_agents.envs.episode import Info, OneMatch
from furball_agents.envs.rendering import RENDERING, check_render_mode, render_view
from furball_agents.envs.spaces import HEADS, Floats


class FurballEnv(gymnasium.Env[Floats, Any]):
    """One seat of one match. A step is one of that seat's orders, and an episode is the whole match."""

    metadata = RENDERING.copy()  # Gymnasium's vector environments write into it

    def __init__(
        self,
        scenario: Scenario | str | Path = "duel",
        opponent: PilotChoice = ENV_PILOT,
        teammate: PilotChoice = ENV_PILOT,
        seat: str | None = None,
        reward_weights: Mapping[str, float] | None = None,
        render_mode: str | None = None,
    ) -> None:
        lineup = one_learner(scenario, seat, opponent, teammate)
        self.seat, self.render_mode = lineup.learners[0], check_render_mode(render_mode)
        self._match = OneMatch(lineup, reward_weights)
        self.observation_space, self.action_space = spaces.observation_space(), spaces.action_space()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        seed = spaces.check_seed(seed)
        super().reset(seed=seed)
        self._match.reset(seed)
        return self._match.batch.rows.observations[0].copy(), self._match.info(0)

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, Info]:
        """The turn limit is a rule of the game and gives a result, so no episode is truncated."""
        self._match.step(action, (len(HEADS),))
        batch, info = self._match.batch, self._match.info(0)
        return batch.rows.observations[0].copy(), batch.rewards.item(0), "result" in info, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Every head's mask end to end, as MaskablePPO takes it."""
        mask: NDArray[np.bool_] = self._match.masks()[0]
        return mask

    def game(self) -> Game:
        """A copy of the whole match, hidden facts and dice included."""
        return self._match.game()

    def view(self) -> View:
        """What the learner's seat may know, with the last turn's events."""
        return self.game().view(self.seat)

    def events(self) -> list[Event]:
        """All that the learner's seat heard during the last step, which may span several turns."""
        return self._match.events(self.seat)

    def replay(self) -> Replay:
        """The episode that has just ended."""
        return self._match.replay()

    def render(self) -> Any:
        return render_view(self.view(), self.render_mode) if self.render_mode else None
