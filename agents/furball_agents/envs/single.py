"""`Furball-v0` or `Furball-v1` as one Gymnasium environment."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from furball import Event, Game, Replay, View
from furball_agents.encoding.arrays import HEADS, Floats
from furball_agents.envs import spaces
from furball_agents.envs.episode import EpisodeRunner
from furball_agents.envs.pools import DEFAULT_ENV_PILOT, PilotChoice, Pools, ScenarioChoice
from furball_agents.envs.rendering import RENDER_METADATA, check_render_mode, render_view
from furball_agents.envs.spaces import CommandWeights, Info


class FurballEnv(gymnasium.Env[Floats, Any]):
    """One seat of one match. A step is one of that seat's orders, and an episode is the whole match."""

    metadata = RENDER_METADATA.copy()  # Gymnasium's vector environments write into it

    def __init__(
        self,
        scenario: ScenarioChoice = "duel",
        opponent: PilotChoice = DEFAULT_ENV_PILOT,
        teammate: PilotChoice = DEFAULT_ENV_PILOT,
        seat: str | None = None,
        reward_weights: Mapping[str, float] | None = None,
        render_mode: str | None = None,
        commands: CommandWeights | None = None,
    ) -> None:
        self.render_mode = check_render_mode(render_mode)
        pools = Pools().load(scenario=scenario, seat=seat, opponent=opponent, teammate=teammate)
        self._episode = EpisodeRunner(pools, reward_weights, commands)
        self.seat = self._episode.batch.pools[0].learners[0]  # in the present match
        self.observation_space, self.action_space = (
            spaces.observation_space(commands is not None),
            spaces.action_space(),
        )

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        seed = spaces.check_seed(seed)
        spaces.check_options(options)
        super().reset(seed=seed)
        self._episode.reset(seed)
        if len(self._episode.batch.pools) > 1:
            self.seat = self._episode.batch.lineup(0).learners[0]
        return self._episode.batch.observations[0].copy(), self._episode.info(0)

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, Info]:
        """Play one action. The turn limit is a rule that gives a result, so no episode is truncated."""
        self._episode.step(action, (len(HEADS),))
        batch, info = self._episode.batch, self._episode.info(0)
        return batch.observations[0].copy(), batch.rewards.item(0), "result" in info, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The flat mask, with every head's end to end, as MaskablePPO takes it."""
        mask: NDArray[np.bool_] = self._episode.masks()[0]
        return mask

    def game(self) -> Game:
        """A copy of the whole match, hidden facts and dice included."""
        return self._episode.game()

    def view(self) -> View:
        """What the learner's seat may know, with the last turn's events."""
        return self.game().view(self.seat)

    def events(self) -> list[Event]:
        """Every event that the learner's seat heard during the last step, which may span several turns."""
        return self._episode.events(self.seat)

    def replay(self) -> Replay:
        """The replay of the episode that has just ended."""
        return self._episode.replay()

    def render(self) -> Any:
        return render_view(self.view(), self.render_mode) if self.render_mode else None

    def close(self) -> None:
        """Stop the processes of any bots."""
        self._episode.batch.stop_bots()
