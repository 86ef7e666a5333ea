"""`Furball-v0` as a native Gymnasium vector environment."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from furball import Game, Scenario, View
from furball_agents.encoding.arrays import HEADS, REWARD_TERMS, Flags, Floats
from furball_agents.envs import spaces
from furball_agents.envs.batch import EnvBatch
from furball_agents.envs.lineup import DEFAULT_ENV_PILOT, PilotChoice, lineup_for_one_learner
from furball_agents.envs.rendering import RENDER_METADATA, check_render_mode, render_view
from furball_agents.envs.spaces import Info, check_seed
from furball_agents.errors import EnvError


class FurballVectorEnv(VectorEnv[Floats, Any, Any]):
    """Many matches in one batch. Environment n plays those of a single one seeded with `seed + n`."""

    metadata = RENDER_METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        scenario: Scenario | str | Path = "duel",
        opponent: PilotChoice = DEFAULT_ENV_PILOT,
        teammate: PilotChoice = DEFAULT_ENV_PILOT,
        seat: str | None = None,
        reward_weights: Mapping[str, float] | None = None,
        threads: int = 1,
        render_mode: str | None = None,
        max_episode_steps: None = None,
    ) -> None:
        for name, count in (("num_envs", num_envs), ("threads", threads)):
            if not isinstance(count, Integral) or count < 1:
                raise EnvError(f"{name} is a whole number from 1, not {count!r}")
        self.render_mode = check_render_mode(render_mode)
        if max_episode_steps is not None:
            raise EnvError("max_episode_steps is not supported: set the scenario's turn_limit")
        self._batch = EnvBatch(
            lineup_for_one_learner(scenario, seat, opponent, teammate), num_envs, reward_weights
        )
        self._started = False
        threads = min(threads, num_envs)
        self._ranges = [(num_envs * n // threads, num_envs * (n + 1) // threads) for n in range(threads)]
        self._pool = ThreadPoolExecutor(threads)  # which starts no thread until it is used
        self.num_envs = num_envs
        self.single_observation_space = spaces.observation_space()
        self.single_action_space = spaces.action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pool": None}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved, _pool=ThreadPoolExecutor(len(saved["_ranges"])))

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Floats, Info]:
        if options and "reset_mask" in options:
            return self._reset_some(np.asarray(options["reset_mask"]), seed)
        if seed is not None:
            seeds = self._seeds_from(seed)
            super().reset(seed=seeds[0])
            self._batch.seed(seeds)
        with self._stepping():
            self._batch.reset()
        return self._batch.arrays.observations.copy(), self._info()

    def step(self, actions: ArrayLike) -> tuple[Floats, NDArray[np.float64], Flags, Flags, Info]:
        self._check_started()
        batch = self._batch
        batch.arrays.load_actions(actions, (self.num_envs, len(HEADS)))
        observations = np.empty_like(batch.arrays.observations)
        with self._stepping():
            self._step_ranges(observations)
        truncated = np.zeros(self.num_envs, np.bool_)
        return observations, batch.rewards.copy(), ~batch.running, truncated, self._info()

    def action_masks(self) -> Flags:
        """A row for each environment, with every head's mask end to end."""
        self._check_started()
        return self._batch.arrays.masks.copy()

    def game(self, index: int) -> Game:
        """A copy of one environment's whole match, hidden facts and dice included."""
        self._check_started()
        if not isinstance(index, Integral) or index not in range(self.num_envs):
            raise EnvError(f"there is no environment {index!r}: they are 0 to {self.num_envs - 1}")
        return self._batch.game(index)

    def view(self, index: int) -> View:
        """What one environment's learner may know. For speed, a batch keeps no events."""
        return replace(self.game(index).view(self._batch.lineup.learners[0]), events=[])

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        return tuple(render_view(self.view(index), self.render_mode) for index in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._pool.shutdown()
        self._batch.lineup.stop_bots()

    def _seeds_from(self, seed: object) -> Sequence[int | None]:
        given = np.array(seed, object).tolist()
        if not isinstance(given, list):
            first = check_seed(given) or 0
            return range(first, first + self.num_envs)
        if len(given) != self.num_envs:
            raise EnvError(f"{len(given)} seeds given for {self.num_envs} environments")
        return [check_seed(one) for one in given]

    def _check_started(self) -> None:
        if not self._started:
            raise EnvError("no match has begun: call reset()")

    @contextmanager
    def _stepping(self) -> Iterator[None]:
        """Require a reset if the block fails, since a failed pilot leaves only some matches stepped."""
        self._started = False
        yield
        self._started = True

    def _step_ranges(self, observations: Floats) -> None:
        others = [self._pool.submit(self._step_range, *matches, observations) for matches in self._ranges[1:]]
        try:
            self._step_range(*self._ranges[0], observations)
            for other in others:
                other.result()
        except BaseException:
            wait(others)  # or they would still be writing during the next reset
            raise

    def _step_range(self, first: int, last: int, observations: Floats) -> None:
        """Step one thread's matches, and copy out their observations while they are still in its cache."""
        self._batch.step(first, last)
        observations[first:last] = self._batch.arrays.observations[first:last]

    def _reset_some(self, chosen: Flags, seed: object) -> tuple[Floats, Info]:
        """Reset the chosen environments. For those that have just ended, it replaces their reset step."""
        if not self._started or seed is not None:
            raise EnvError("reset_mask comes after a whole reset(), and takes no seed")
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise EnvError(f"reset_mask needs {self.num_envs} booleans, not {chosen.dtype} of {chosen.shape}")
        self._batch.running[chosen] = False
        with self._stepping():
            for index in np.flatnonzero(chosen).tolist():
                self._batch.step(index, index + 1)
        return self._batch.arrays.observations.copy(), self._info()

    def _info(self) -> Info:
        """Build `infos`. Gymnasium pairs each key with `_key`, which says which environments have it."""
        everyone = np.ones(self.num_envs, np.bool_)
        terms = dict(zip(REWARD_TERMS, self._batch.terms.T.copy(), strict=True))
        return {
            "reward_terms": terms | {f"_{term}": everyone for term in REWARD_TERMS},
            "_reward_terms": everyone,
        }
