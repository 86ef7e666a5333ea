"""Many matches in one batch, each with any number of learners."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from furball import View
from furball_agents.encoding.arrays import HEADS, Doubles, Flags, Floats
from furball_agents.encoding.critic_state import StateLayout
from furball_agents.envs import spaces
from furball_agents.envs.pools import ANY_SEAT, PilotChoice, Pools, ScenarioChoice
from furball_agents.envs.spaces import CommandWeights, Info
from furball_agents.envs.vector_runner import Seeds, VectorMethods, VectorRunner
from furball_agents.errors import EnvError


class FurballParallelVectorEnv(VectorMethods, VectorEnv[Floats, Any, Any]):
    """Arrays are shaped (matches, seats, ...). Match n is that of a `parallel_env` seeded with `seed + n`.

    Every seat that `pilots` leaves free is a learner's. With `opponent` or `teammate` in its place, one
    learner takes a random seat in each match, and those two fly the rest.
    """

    def __init__(
        self,
        num_envs: int = 1,
        scenario: ScenarioChoice = "duel",
        pilots: Mapping[str, PilotChoice] | None = None,
        threads: int = 1,
        *,
        opponent: PilotChoice | None = None,
        teammate: PilotChoice | None = None,
        reward_weights: Mapping[str, float] | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        copy: bool = True,
        commands: CommandWeights | None = None,
    ) -> None:
        roles = {
            name: given
            for name, given in (("opponent", opponent), ("teammate", teammate))
            if given is not None
        }
        self._has_roles = bool(roles)
        self._check_arguments(pilots, opponent, teammate)
        seating = {"seat": ANY_SEAT, **roles} if roles else {"pilots": {} if pilots is None else pilots}
        pools = Pools(many_learners=True).load(scenario=scenario, **seating)
        self._runner = VectorRunner(
            pools,
            num_envs,
            reward_weights,
            threads,
            autoreset_mode,
            commands=commands,
            copy=copy,
            observe_all=False,
        )
        self.metadata = {"autoreset_mode": self._runner.mode}
        self.num_envs, self.num_seats = num_envs, self._runner.batch.width
        self._shape = num_envs, self.num_seats
        self._state_layout = StateLayout.fitting(self._runner.batch.table.scenarios)
        self.single_observation_space, self.single_action_space = (
            spaces.observation_space(commands is not None),
            spaces.action_space(),
        )
        self.single_state_space = Box(-1.0, 1.0, (self._state_layout.size,), np.float32)
        self.action_space = batch_space(batch_space(self.single_action_space, self.num_seats), num_envs)

    @cached_property
    def observation_space(self) -> Any:  # type: ignore[override]
        """Made on request, since its bounds take more memory than the observations do."""
        return batch_space(batch_space(self.single_observation_space, self.num_seats), self.num_envs)

    def reset(self, *, seed: Seeds = None, options: Info | None = None) -> tuple[Floats, Info]:
        self._runner.reset(seed, options)
        return self._observations(), self._next_step_infos()

    def step(self, actions: ArrayLike) -> tuple[Floats, Doubles, Flags, Flags, Info]:
        """Play the actions of the seats that owe an order. Terminations have one flag for each match."""
        runner, shape = self._runner, self._shape
        ended = runner.step(actions, (*shape, len(HEADS)), runner.mode == AutoresetMode.SAME_STEP)
        infos = {"reward_terms": runner.reward_terms(shape), "result": runner.results(shape)}
        rewards, truncations = runner.rewards().reshape(shape), np.zeros(self.num_envs, np.bool_)
        return self._observations(), rewards, ended, truncations, infos | self._next_step_infos()

    def set_pools(
        self,
        *,
        scenario: ScenarioChoice | None = None,
        pilots: Mapping[str, PilotChoice] | None = None,
        opponent: PilotChoice | None = None,
        teammate: PilotChoice | None = None,
    ) -> None:
        """Draw the matches that begin from now on from these pools. Those under way play on."""
        self._check_arguments(pilots, opponent, teammate)
        self._runner.set_pools(scenario=scenario, pilots=pilots, opponent=opponent, teammate=teammate)

    def action_masks(self) -> Flags:
        """Each seat's flat mask. One that owes no order has only choice 0, which gives no gradient."""
        return self._runner.masks().reshape(*self._shape, -1)

    def state(self) -> Floats:
        """A row for each match with every unit as it really is, hidden or not, for a centralised critic."""
        self._runner.check_started()
        return self._state_layout.describe(self._runner.batch.battles)

    def seats(self, index: int) -> list[str]:
        """The learners' seats in one match, in the order of their columns."""
        self.game(index)
        return self._runner.batch.lineup(index).learners

    def view(self, index: int, seat: str) -> View:
        """What a seat of one match may know. For speed, a batch keeps no events."""
        return self._runner.view(index, seat)

    def render(self) -> None:
        """Draw nothing, as any environment does that has no `render_mode`."""

    def close_extras(self, **kwargs: Any) -> None:
        """Stop the threads, and the processes of any bots."""
        self._runner.close()

    def _observations(self) -> Floats:
        return self._runner.observations.reshape(*self._shape, -1)

    def _next_step_infos(self) -> Info:
        learners = self._runner.batch.learners.reshape(self._shape)
        infos = {name: learners[name].copy() for name in ("owes_order", "seat", "team")}
        return infos | {"action_mask": self.action_masks()}

    def _check_arguments(self, pilots: Any, opponent: Any, teammate: Any) -> None:
        if pilots is not None if self._has_roles else (opponent is not None or teammate is not None):
            raise EnvError("an environment takes either pilots, or opponent and teammate, from first to last")


parallel_vector_env = FurballParallelVectorEnv
