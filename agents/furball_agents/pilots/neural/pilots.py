"""A policy from any library as a pilot."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from furball import Order, PilotError, Result, View
from furball.pilot import finish_pilot, start_pilot
from furball_agents.encoding.view_adapter import Interpreter
from furball_agents.envs.spaces import Floats

Policy = Callable[[Floats, NDArray[np.bool_]], ArrayLike]


class PolicyPilot:
    """Flies by `policy(observation, mask) -> action`, on what `Furball-v0` would show that seat.

    A policy with a memory or dice may have `start(seat, seed)` and `finish(result)`, as a pilot may.
    For a `file.py:Class` spec, subclass this and pass a policy from an `__init__` with no arguments.
    """

    def __init__(self, policy: Policy) -> None:
        if not callable(policy):
            raise PilotError(f"a policy is called as policy(observation, mask): got {type(policy).__name__}")
        self.policy: Any = policy
        self._interpreter = Interpreter()

    def start(self, seat: str, seed: int) -> None:
        start_pilot(self.policy, seat, seed)

    def order(self, view: View) -> Order:
        observation, mask = self._interpreter.observe(view)
        return self._interpreter.order(self.policy(observation, mask))

    def finish(self, result: Result) -> None:
        finish_pilot(self.policy, result)
