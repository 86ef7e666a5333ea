"""Either vector environment as a Stable-Baselines3 `VecEnv`."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from furball_agents.encoding.arrays import Flags, Floats
from furball_agents.envs.parallel_vector import FurballParallelVectorEnv
from furball_agents.envs.spaces import Info
from furball_agents.envs.vector import FurballVectorEnv
from furball_agents.errors import EnvError

MATCH_METHODS = ("game", "replay", "seats", "view")  # their first argument is the index of a match


class SB3VecEnv(VecEnv):  # type: ignore[misc]
    """Each learner of each match is one of SB3's environments, in the order of matches and then of seats."""

    def __init__(self, envs: FurballVectorEnv | FurballParallelVectorEnv) -> None:
        if not isinstance(envs, FurballVectorEnv | FurballParallelVectorEnv):
            raise EnvError(
                f"SB3VecEnv takes what make_vec or parallel_vector_env returns, not {type(envs).__name__}: "
                "use the native batch with no wrappers, and put SB3's own around the adapter"
            )
        self.envs, self._next_reset = envs, dict[str, Any]()
        self._seats = envs.num_seats if isinstance(envs, FurballParallelVectorEnv) else 1
        super().__init__(envs.num_envs * self._seats, envs.single_observation_space, envs.single_action_space)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """At the next `reset`, seed match n with `seed + n`. Return each learner's match's seed."""
        first = super().seed(seed)[0]
        self._next_reset["seed"] = first
        return [first + row // self._seats for row in range(self.num_envs)]

    def set_options(self, options: list[Info] | Info | None = None) -> None:
        """Give the batch options at the next `reset`. Of a list, it takes the first that is not empty."""
        listed = options if isinstance(options, list) else [options]
        self._next_reset["options"] = next(filter(None, listed), None)

    def reset(self) -> Floats:
        arguments, self._next_reset = self._next_reset, {}
        observations, _ = self.envs.reset(**arguments)
        return self._by_learner(observations).copy()

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, Flags, list[Info]]:
        """Play the actions. Whatever the autoreset mode, a match that ends is replaced in the same step."""
        envs, actions = self.envs, np.asarray(self._actions)
        if actions.shape == (self.num_envs, *self.action_space.shape):  # or else `step` names the fault
            actions = actions.reshape(envs.action_space.shape or ())
        observations, rewards, ended, _, infos = envs.step(actions)
        dones = np.repeat(ended, self._seats)
        last_infos = infos.get("final_info", infos)
        terms = self._dicts(last_infos["reward_terms"], np.arange(self.num_envs))
        learner_infos: list[Info] = [{"reward_terms": one, "TimeLimit.truncated": False} for one in terms]
        if ended.any():
            rows = np.flatnonzero(dones)
            results = self._dicts(last_infos["result"], rows)
            last = self._by_learner(self._last_observations(observations, infos))[rows]
            for row, result, observation in zip(rows, results, last, strict=True):
                learner_infos[row] |= {"result": result, "terminal_observation": observation}
            if envs.metadata["autoreset_mode"] != AutoresetMode.SAME_STEP:
                observations, _ = envs.reset(options={"reset_mask": ended})
        # SB3 holds the observations through the next step, which overwrites them if `copy` is false.
        return self._by_learner(observations).copy(), rewards.ravel().astype(np.float32), dones, learner_infos

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        """Give each learner its own mask, or its match's answer. Any other method is called once for all."""
        method, rows = getattr(self.envs, method_name), self._rows_of(indices)
        if method_name in MATCH_METHODS:
            return [method(row // self._seats, *arguments, **keywords) for row in rows]
        if method_name == "action_masks":
            return list(self._by_learner(method())[rows])
        if method_name in ("render", "state") and (answers := method()) is not None:
            return [answers[row // self._seats] for row in rows]
        self._check_all(indices, f"{method_name}()")
        return [method(*arguments, **keywords)] * len(rows)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        owner = self if attr_name in ("observation_space", "action_space") else self.envs
        return [getattr(owner, attr_name) for _ in self._rows_of(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._check_all(indices, attr_name)
        setattr(self.envs, attr_name, value)

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._rows_of(indices)]

    def get_images(self) -> list[Any]:
        return self.env_method("render")

    def close(self) -> None:
        self.envs.close()

    def _by_learner(self, array: NDArray[Any]) -> NDArray[Any]:
        return array.reshape(self.num_envs, -1)

    def _dicts(self, arrays: Info, rows: Any) -> list[Info]:
        """Return a dict of numbers for each of these learners, from arrays by match or by learner."""
        columns = {
            name: array.ravel()[rows if array.size == self.num_envs else rows // self._seats].tolist()
            for name, array in arrays.items()
            if not name.startswith("_")
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _last_observations(self, observations: Floats, infos: Info) -> Any:
        """In `parallel_vector_env` they are zeros, since no seat owes an order once its match has ended."""
        if isinstance(self.envs, FurballParallelVectorEnv):
            return np.zeros_like(observations)
        return infos.get("final_obs", observations)

    def _rows_of(self, indices: VecEnvIndices) -> list[int]:
        if indices is None:
            return list(range(self.num_envs))
        return [indices] if isinstance(indices, int) else list(indices)

    def _check_all(self, indices: VecEnvIndices, name: str) -> None:
        if set(self._rows_of(indices)) != set(range(self.num_envs)):
            raise EnvError(f"{name} is shared by every environment of a batch: leave out indices")
