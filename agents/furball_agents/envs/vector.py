"""`Furball-v0` or `Furball-v1` as a native Gymnasium vector environment."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from furball import View
from furball_agents.encoding.arrays import HEADS, Doubles, Flags, Floats
from furball_agents.envs import spaces
from furball_agents.envs.pools import DEFAULT_ENV_PILOT, PilotChoice, Pools, ScenarioChoice
from furball_agents.envs.rendering import RENDER_METADATA, check_render_mode, render_view
from furball_agents.envs.spaces import CommandWeights, Info
from furball_agents.envs.vector_runner import Seeds, VectorMethods, VectorRunner
from furball_agents.errors import EnvError


class FurballVectorEnv(VectorMethods, VectorEnv[Floats, Any, Any]):
    """Many matches in one batch. Environment n plays those of a single one seeded with `seed + n`."""

    metadata = RENDER_METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        scenario: ScenarioChoice = "duel",
        opponent: PilotChoice = DEFAULT_ENV_PILOT,
        teammate: PilotChoice = DEFAULT_ENV_PILOT,
        seat: str | None = None,
        reward_weights: Mapping[str, float] | None = None,
        threads: int = 1,
        render_mode: str | None = None,
        max_episode_steps: None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
        commands: CommandWeights | None = None,
    ) -> None:
        self.render_mode = check_render_mode(render_mode)
        if max_episode_steps is not None:
            raise EnvError("max_episode_steps is not supported: set the scenario's turn_limit")
        pools = Pools().load(scenario=scenario, seat=seat, opponent=opponent, teammate=teammate)
        self._runner = VectorRunner(
            pools,
            num_envs,
            reward_weights,
            threads,
            autoreset_mode,
            commands=commands,
            copy=copy,
            observe_all=True,
        )
        self.metadata = RENDER_METADATA | {"autoreset_mode": self._runner.mode}
        self.num_envs, self._everyone = num_envs, np.ones(num_envs, np.bool_)
        self.single_observation_space = spaces.observation_space(commands is not None)
        self.single_action_space = spaces.action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: Seeds = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=self._runner.reset(seed, options))
        terms = {
            term: np.zeros_like(values)
            for term, values in self._runner.reward_terms((self.num_envs,)).items()
        }
        everyone = self._everyone.copy()
        infos = _info("action_mask", self.action_masks(), everyone) | _info("reward_terms", terms, everyone)
        return self._runner.observations, infos

    def step(self, actions: ArrayLike) -> tuple[Floats, Doubles, Flags, Flags, Info]:
        runner, shape = self._runner, (self.num_envs,)
        ended, everyone = runner.step(actions, (*shape, len(HEADS))), self._everyone.copy()
        infos = _info("reward_terms", runner.reward_terms(shape), everyone)
        infos |= _info("result", runner.results(shape), ended.copy())
        if runner.mode == AutoresetMode.SAME_STEP and ended.any():
            final = np.zeros_like(runner.observations)
            final[ended] = runner.observations[ended]
            infos |= {"final_obs": final, "final_info": infos.copy()}
            infos["_final_obs"] = infos["_final_info"] = infos["_result"]
            runner.restart()
        infos |= _info("action_mask", runner.masks(), everyone)
        return runner.observations, runner.rewards(), ended, np.zeros(shape, np.bool_), infos

    def set_pools(
        self,
        *,
        scenario: ScenarioChoice | None = None,
        opponent: PilotChoice | None = None,
        teammate: PilotChoice | None = None,
    ) -> None:
        """Draw the matches that begin from now on from these pools. Those under way play on."""
        self._runner.set_pools(scenario=scenario, opponent=opponent, teammate=teammate)

    def action_masks(self) -> Flags:
        """A row for each environment, with every head's mask end to end."""
        return self._runner.masks()

    def view(self, index: int) -> View:
        """What one environment's learner may know. For speed, a batch keeps no events."""
        self.game(index)
        return self._runner.view(index, self._runner.batch.lineup(index).learners[0])

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        return tuple(render_view(self.view(index), self.render_mode) for index in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._runner.close()


def _info(key: str, value: Any, present: Flags) -> Info:
    """Pair a key, and those of a dict under it, with `_key`, which in Gymnasium says who has it."""
    if type(value) is dict:
        value |= dict.fromkeys(_presence_keys(*value), present)
    return {key: value, f"_{key}": present}


@cache
def _presence_keys(*keys: str) -> list[str]:
    return [f"_{key}" for key in keys]
