"""Finding the dense layers that a torch function computes, however its modules are arranged.

The function is run once, with each activation's output replaced by zeros. What lies between two activations
must then be linear, so its value is a layer's biases and its gradient is the layer's weights.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from furball import PilotError
from furball_agents.pilots.neural.network import MAX_WIDTH, Layer

ACTIVATION_OF = {
    **dict.fromkeys((functional.relu, torch.relu, torch.relu_, Tensor.relu, Tensor.relu_), "relu"),
    **dict.fromkeys((torch.tanh, torch.tanh_, Tensor.tanh, Tensor.tanh_), "tanh"),
}
# By autograd's names. The last two shift all of a head's logits alike, which changes no probability.
LINEAR_OPERATIONS = re.compile(
    r"Addmm|Mm|Bmm|Linear|Add|Sub|Rsub|Mul|Div|Neg|Sum|Mean|\w*BatchNorm\w*|Cat|Stack|Slice|Select|Index|Split\w*"
    r"|Unbind|View|UnsafeView|Reshape\w*|Expand|Squeeze|Unsqueeze|T|Transpose|Permute|Alias|Clone|ToCopy"
    r"|LogSoftmax|Logsumexp"
)
ALLOWED = "a policy file holds one chain of linear layers, with either ReLU or tanh between them"


class Activation(NamedTuple):
    name: str
    inputs: Tensor
    outputs: Tensor  # the zeros that stand for them


class ReplacingActivations(TorchFunctionMode):  # type: ignore[misc]
    """While it is entered, each ReLU and tanh is recorded, and gives zeros."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[Activation] = []

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        if func not in ACTIVATION_OF or not args:
            return func(*args, **kwargs or {})
        zeros = torch.zeros_like(args[0], requires_grad=True)
        self.found.append(Activation(ACTIVATION_OF[func], args[0], zeros))
        return zeros.clone()  # which the function may change in place


def find_layers(logits_of: Callable[[Tensor], Tensor], inputs: int) -> tuple[list[Layer], str]:
    """Return the layers from observations to logits, and their activation, or raise PilotError."""
    # A row for each output of the widest layer, so that one backward pass gives all its weights.
    observations = torch.zeros(MAX_WIDTH, inputs, requires_grad=True)
    with ReplacingActivations() as activations:
        outputs = logits_of(observations.clone())
    layers: list[Layer] = []
    names = set()
    while True:
        source = _only_source(outputs, [Activation("", observations, observations), *activations.found])
        layers.insert(0, _layer(source.outputs, outputs))
        if source.outputs is observations:
            break
        names.add(source.name)
        outputs = source.inputs
    if len(names) > 1:
        raise PilotError(f"it has both ReLU and tanh, and {ALLOWED}")
    return layers, names.pop() if names else "relu"


def _only_source(outputs: Tensor, sources: Sequence[Activation]) -> Activation:
    """Return the source of which `outputs` is a linear function."""
    by_node = {torch.autograd.graph.get_gradient_edge(source.outputs).node: source for source in sources}
    reached, operations = [], set[str]()

    @cache
    def leads_to_source(node: Any) -> bool:
        if node in by_node:
            reached.append(by_node[node])
            return True
        leads = [leads_to_source(earlier) for earlier, _ in node.next_functions if earlier]
        if any(leads):
            operations.add(re.sub(r"^Native|Backward\d*$", "", node.name()))
        return any(leads)

    if not (outputs.grad_fn and leads_to_source(outputs.grad_fn)):
        raise PilotError(
            "its logits have no gradient by the observation: leave out no_grad, detach and numpy"
        )
    if others := sorted(name for name in operations if not LINEAR_OPERATIONS.fullmatch(name)):
        raise PilotError(f"it uses {' and '.join(others)}, and {ALLOWED}")
    if len(reached) > 1:
        raise PilotError(f"it has a skip connection or parallel branches, and {ALLOWED}")
    return reached[0]


def _layer(inputs: Tensor, outputs: Tensor) -> Layer:
    if outputs.shape[0] != MAX_WIDTH:
        raise PilotError(f"a layer does not have a row for each observation, and {ALLOWED}")
    outputs = outputs.reshape(MAX_WIDTH, -1)
    if (width := outputs.shape[1]) > MAX_WIDTH:
        raise PilotError(f"a layer has {width:,} units, and a policy file's have at most {MAX_WIDTH:,}")
    (gradients,) = torch.autograd.grad(outputs.diagonal().sum(), inputs, retain_graph=True)
    weights, biases = gradients.reshape(MAX_WIDTH, -1)[:width], outputs[0].detach()
    return weights.float().cpu().numpy(), biases.float().cpu().numpy()
