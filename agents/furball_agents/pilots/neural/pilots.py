"""Policies as pilots: any function of an observation and a mask, and Furball's own networks."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from furball import Order, PilotError, Result, View
from furball.pilot import finish_pilot, start_pilot
from furball_agents.encoding.arrays import Flags, Floats, sample_actions
from furball_agents.encoding.view_encoder import ViewEncoder
from furball_agents.pilots.neural.network import Network

Policy = Callable[[Floats, Flags], ArrayLike]


class PolicyPilot:
    """Flies by `policy(observation, mask) -> action`, on what `Furball-v0` would show that seat.

    A policy that has a memory or is random may have `start(seat, seed)` and `finish(result)`, as a pilot may.
    For a `file.py:Class` spec, subclass this and pass a policy from an `__init__` with no arguments.
    """

    def __init__(self, policy: Policy) -> None:
        if not callable(policy):
            raise PilotError(f"a policy is called as policy(observation, mask): got {type(policy).__name__}")
        self.policy: Any = policy
        self._encoder = ViewEncoder()

    def start(self, seat: str, seed: int) -> None:
        start_pilot(self.policy, seat, seed)

    def order(self, view: View) -> Order:
        observation, mask = self._encoder.observe(view)
        return self._encoder.order(self.policy(observation, mask))

    def finish(self, result: Result) -> None:
        finish_pilot(self.policy, result)


class NeuralPilot(PolicyPilot):
    """Flies by sampling a network's logits. The same view and seed give the same order as in a batch."""

    instant = True  # quick enough to call on an event loop

    def __init__(self, network: Network) -> None:
        super().__init__(self._sample)
        self._network = network
        self._seed = self._turn = 0

    def start(self, seat: str, seed: int) -> None:
        self._seed = seed

    def order(self, view: View) -> Order:
        self._turn = view.turn
        return super().order(view)

    def _sample(self, observation: Floats, mask: Flags) -> ArrayLike:
        logits = self._network(observation[np.newaxis])
        return sample_actions(logits, mask[np.newaxis], [self._seed], [self._turn]).ravel()
