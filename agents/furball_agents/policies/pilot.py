"""A network as an ordinary pilot."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from furball import Order, View
from furball.rules.record import new_records
from furball_agents.envs.policy_pilot import PolicyPilot
from furball_agents.envs.spaces import HEAD_SIZES, Floats
from furball_agents.policies.compiled.choosing import Call, choose_actions
from furball_agents.policies.network import Network


class NetworkPilot(PolicyPilot):
    """The same view and seed give the same order here as in a batch."""

    instant = True

    def __init__(self, network: Network) -> None:
        super().__init__(self._choose)
        self._network = network
        self._calls = new_records(Call, 1)
        self._seeds: Any = np.zeros((1, 1), np.int64)

    def start(self, seat: str, seed: int) -> None:
        self._seeds[:] = seed

    def order(self, view: View) -> Order:
        self._calls["turn"] = view.turn
        return super().order(view)

    def _choose(self, observation: Floats, mask: NDArray[np.bool_]) -> NDArray[np.int32]:
        actions: Any = np.zeros((1, len(HEAD_SIZES)), np.int32)
        logits: Any = self._network(observation[None])
        choose_actions(self._calls, self._seeds, HEAD_SIZES, logits, mask[None], actions)
        return np.ravel(actions)
