"""A user's torch module, function or Stable-Baselines3 model, as a function from observations to logits."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from furball import PilotError
from furball_agents.encoding.arrays import CHOICE_COUNT, HEAD_SIZES
from furball_agents.envs.spaces import action_space
from furball_agents.pilots.driver import describe_failure


def is_sb3_model(network: object) -> bool:
    return hasattr(network, "get_vec_normalize_env")


@contextmanager
def evaluating(network: Any) -> Iterator[Callable[[Tensor], Tensor]]:
    """Yield the network's function, with dropout off and gradients on. Its modes are restored afterwards."""
    if is_sb3_model(network):
        network = network.policy
    if not callable(network):
        raise PilotError(f"it is a {type(network).__name__}, not a torch module, a function or an SB3 model")
    owner = getattr(network, "__self__", network)  # of a method, such as `agent.get_logits`
    modules = list(owner.modules()) if isinstance(owner, nn.Module) else []
    for module in modules:
        if isinstance(module, nn.RNNBase | nn.RNNCellBase):
            raise PilotError(f"it uses {type(module).__name__}, and a policy file has no memory")
        if isinstance(module, torch.jit.ScriptModule):
            raise PilotError("TorchScript hides its layers: give the module that it was made from")
    like = next((weights for module in modules for weights in module.parameters()), torch.zeros(1))
    if hasattr(network, "get_distribution") and hasattr(network, "action_space"):
        if network.action_space != action_space():
            raise PilotError(f"its action space is {network.action_space}, not {action_space()}")
        network = partial(_sb3_heads, network)
    modes = [module.training for module in modules]
    try:
        if modules:
            owner.eval()
        with torch.inference_mode(False), torch.enable_grad():
            yield lambda observations: _logits(network, observations.to(like))
    finally:
        for module, training in zip(modules, modes, strict=True):
            module.training = training


def _sb3_heads(policy: Any, observations: Tensor) -> Any:
    heads = policy.get_distribution(observations)
    return heads.distributions if hasattr(heads, "distributions") else heads.distribution  # maskable, or not


def _logits(network: Callable[[Tensor], object], observations: Tensor) -> Tensor:
    """Run the network, and pick out its logits: one tensor, or one for each head. A value is left out."""
    try:
        tensors = list(_tensors_in(network(observations)))
    except (RuntimeError, TypeError, ValueError, IndexError) as error:
        raise PilotError(
            f"it fails on observations of {observations.shape[1]} numbers: {describe_failure(error)}"
        ) from error
    shapes = [tuple(tensor.shape) for tensor in tensors]
    for widths in ([CHOICE_COUNT], HEAD_SIZES.tolist()):
        wanted = [(len(observations), width) for width in widths]
        starts = [start for start in range(len(shapes)) if shapes[start : start + len(wanted)] == wanted]
        if len(starts) == 1:
            return torch.cat(tensors[starts[0] : starts[0] + len(wanted)], dim=1)
    raise PilotError(
        f"for each observation it gives the shapes {[shape[1:] for shape in shapes]}, and not one set of "
        f"{CHOICE_COUNT} logits: give a function that returns just those"
    )


def _tensors_in(output: object) -> Iterator[Tensor]:
    if isinstance(output, Tensor):
        yield output
    elif isinstance(output, Categorical):
        yield output.logits
    elif isinstance(output, Mapping | tuple | list):
        for part in output.values() if isinstance(output, Mapping) else output:
            yield from _tensors_in(part)
