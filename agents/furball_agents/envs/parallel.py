"""A match with several learners, as a PettingZoo parallel environment."""

from collections.abc import Mapping
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray
from pettingzoo import ParallelEnv  # type: ignore[import-untyped]

from furball import Event, Game, Replay, Scenario, View
from furball_agents.encoding.arrays import HEAD_SIZES, HEADS, Floats, check_actions
from furball_agents.envs import spaces
from furball_agents.envs.episode import EpisodeRunner
from furball_agents.envs.infos import HeadMasks, LastAgentInfo
from furball_agents.envs.pools import PilotChoice, Pools
from furball_agents.envs.rendering import RENDER_METADATA, check_render_mode, render_view
from furball_agents.envs.spaces import CommandWeights, Info, split_mask
from furball_agents.errors import EnvError

IDLE_ACTION = np.zeros(len(HEADS), np.int64)
IDLE_MASK = np.concatenate([np.arange(size) == 0 for size in HEAD_SIZES])

Observations = dict[str, Floats]
AgentFlags = dict[str, bool]


class FurballParallelEnv(ParallelEnv[str, Floats, Any]):  # type: ignore[misc]
    """One match in which every seat without a pilot is an agent.

    The agent of a lost aircraft stays to the end of the match, so that it can be paid its team's result.
    """

    metadata = RENDER_METADATA | {"name": "furball_v0", "is_parallelizable": True}

    def __init__(
        self,
        scenario: Scenario | str | Path = "duel",
        pilots: Mapping[str, PilotChoice] | None = None,
        reward_weights: Mapping[str, float] | None = None,
        render_mode: str | None = None,
        commands: CommandWeights | None = None,
    ) -> None:
        # One scenario and no pool of them, so that the agents are fixed.
        pools = Pools().load(scenario=[(scenario, 1)], pilots={} if pilots is None else pilots)
        self.render_mode = check_render_mode(render_mode)
        self._episode = EpisodeRunner(pools, reward_weights, commands)
        lineup = self._episode.batch.pools[0]
        self.possible_agents = list(lineup.learners)
        self.agents: list[str] = []
        self.observation_spaces = {
            agent: spaces.observation_space(commands is not None) for agent in lineup.learners
        }
        self.action_spaces = {agent: spaces.action_space() for agent in lineup.learners}
        self.state_space = Box(-1.0, 1.0, (self._episode.batch.observations.size,), np.float32)

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observations, dict[str, Info]]:
        """Begin a match. `options` are ignored, as PettingZoo's checker requires."""
        self._episode.reset(spaces.check_seed(seed))
        self.agents = list(self.possible_agents)
        return self._observations(), self._infos()

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[Observations, dict[str, float], AgentFlags, AgentFlags, dict[str, Info]]:
        """Play the actions. An agent that owes no order may be left out, and its action is ignored."""
        episode, agents = self._episode, self.possible_agents
        episode.check_running()
        episode.step(self._action_rows(actions), (len(agents), len(HEADS)))
        ended = not episode.batch.running[0]
        self.agents = [] if ended else self.agents
        rewards = dict(zip(agents, episode.batch.rewards.tolist(), strict=True))
        terminations, truncations = dict.fromkeys(agents, ended), dict.fromkeys(agents, False)
        return self._observations(), rewards, terminations, truncations, self._infos()

    def action_masks(self) -> dict[str, NDArray[np.bool_]]:
        """Each agent's flat mask. One that owes no order has only choice 0, which gives no gradient."""
        awaiting, masks = self._awaiting(), self._episode.masks()
        return {
            agent: mask if agent in awaiting else IDLE_MASK.copy()
            for agent, mask in zip(self.possible_agents, masks, strict=True)
        }

    def state(self) -> Floats:
        """Every agent's observation end to end, for a centralised critic."""
        return self._episode.batch.observations.flatten()

    def game(self) -> Game:
        """A copy of the whole match, hidden facts and dice included."""
        return self._episode.game()

    def view(self, agent: str) -> View:
        """What that seat may know, with the last turn's events."""
        return self.game().view(agent)

    def events(self, agent: str) -> list[Event]:
        """Every event that the agent's seat heard during the last step, which may span several turns."""
        return self._episode.events(agent)

    def replay(self) -> Replay:
        """The replay of the episode that has just ended."""
        return self._episode.replay()

    def render(self) -> Any:
        """Draw the first agent's view."""
        return render_view(self.view(self.possible_agents[0]), self.render_mode) if self.render_mode else None

    def close(self) -> None:
        """Stop the processes of any bots."""
        self._episode.batch.stop_bots()

    def _awaiting(self) -> list[str]:
        return list(compress(self.possible_agents, self._episode.batch.learners["owes_order"].tolist()))

    def _action_rows(self, actions: Mapping[str, ArrayLike]) -> list[NDArray[Any]]:
        agents, awaiting = self.possible_agents, self._awaiting()
        if not isinstance(actions, Mapping):
            raise EnvError(f"expected a dict of actions by agent, got {type(actions).__name__}")
        if unknown := [agent for agent in actions if agent not in agents]:
            raise EnvError(f"unknown agent {unknown[0]!r}: the agents are {', '.join(agents)}")
        if missing := [agent for agent in agents if agent in awaiting and agent not in actions]:
            raise EnvError(f"no action for {', '.join(missing)}")
        return [
            check_actions(actions[agent], (len(HEADS),), f" for {agent}")
            if agent in awaiting
            else IDLE_ACTION
            for agent in agents
        ]

    def _observations(self) -> Observations:
        return dict(zip(self.possible_agents, self._episode.batch.observations.copy(), strict=True))

    def _infos(self) -> dict[str, Info]:
        awaiting, infos = self._awaiting(), {}
        for row, agent in enumerate(self.possible_agents):
            info = self._episode.info(row) | {"owes_order": agent in awaiting}
            if agent not in awaiting:
                info["action_mask"] = HeadMasks(split_mask(IDLE_MASK))
            infos[agent] = LastAgentInfo(info) if "result" in info else info
        return infos


parallel_env = FurballParallelEnv  # PettingZoo's customary name
