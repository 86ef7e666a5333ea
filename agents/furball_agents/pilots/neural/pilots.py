"""Policies as pilots: any function of an observation and a mask, and Furball's own networks."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from furball import Order, PilotError, Result, View
from furball.convert.censored_battle import CensoredBattle
from furball.pilot import finish_pilot, start_pilot
from furball_agents.encoding.arrays import Flags, Floats
from furball_agents.encoding.view_encoder import ViewEncoder
from furball_agents.pilots.compiled_pilot import CompiledPilot
from furball_agents.pilots.neural.forward_batch import ForwardBatch
from furball_agents.pilots.neural.network import Logits

Policy = Callable[[Floats, Flags], ArrayLike]


class PolicyPilot:
    """Flies by `policy(observation, mask) -> action`, on what `Furball-v0` would show that seat.

    With `radio`, it flies on what `Furball-v1` would show, and counts as obeying commands.
    A policy that has a memory or is random may have `start(seat, seed)` and `finish(result)`, as a pilot may.
    For a `file.py:Class` spec, subclass this and pass a policy from an `__init__` with no arguments.
    """

    def __init__(self, policy: Policy, radio: bool = False) -> None:
        if not callable(policy):
            raise PilotError(f"a policy is called as policy(observation, mask): got {type(policy).__name__}")
        self.policy: Any = policy
        self.obeys_commands, self._encoder = radio, ViewEncoder(radio)

    def start(self, seat: str, seed: int) -> None:
        start_pilot(self.policy, seat, seed)

    def order(self, view: View) -> Order:
        observation, mask = self._encoder.observe(view)
        return self._encoder.order(self.policy(observation, mask))

    def finish(self, result: Result) -> None:
        finish_pilot(self.policy, result)


class NeuralPilot(CompiledPilot):
    """Flies by sampling a network's logits."""

    def __init__(self, network: Logits) -> None:
        super().__init__()
        self.obeys_commands = network.has_radio
        self._batch = ForwardBatch(network, 1)

    def decide(self, battle: CensoredBattle) -> Any:
        self._batch.observe(0, battle, self.seed)
        self._batch.sample(1)
        return self._batch.decide(0, battle)
