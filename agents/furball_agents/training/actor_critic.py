"""The network in training. Its weights are one vector, so a past self is a plain array."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import chain, pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear

from furball_agents.encoding.arrays import CHOICE_COUNT, FIRST_CHOICES, HEADS, Floats, observation_size
from furball_agents.encoding.layout import ClimbChoice
from furball_agents.errors import TrainingError
from furball_agents.pilots.neural.network import MAX_WEIGHT, Layer
from furball_agents.training.rollout import ActorCritic

# A new network favours the default of each of these heads, so that it meets an enemy ready to fire.
BIASED_HEADS = ("target", "guns", "aim", "defence", "maneuver", "bail_out")
INITIAL_BIAS = 2.0
ROWS_PER_SHAPE = 32  # oneDNN compiles a kernel for each new shape, so batches are padded to few sizes

Layers = Sequence[tuple[Tensor, Tensor]]


class Architecture:
    """The shapes of a network's layers, and where it runs.

    Its outputs are the logits, then any result head, and last the value.
    """

    def __init__(
        self, hidden: Sequence[int], device: str, radio: bool = False, result_head: bool = False
    ) -> None:
        widths = (observation_size(radio), *hidden, CHOICE_COUNT + result_head + 1)
        self._shapes = [
            shape for inputs, outputs in pairwise(widths) for shape in ((outputs, inputs), (outputs,))
        ]
        self.weight_count = sum(map(math.prod, self._shapes))
        self.device = _checked_device(device)
        self.precision = torch.bfloat16 if _has_bfloat16(self.device) else torch.float32

    def new_weights(self, rng: np.random.Generator) -> Floats:
        """He initialisation, with the last layer near zero, so at first only the biases favour a choice."""
        parts = [
            rng.normal(0, math.sqrt(2 / shape[-1]), shape) if shape[1:] else np.zeros(shape)
            for shape in self._shapes
        ]
        *_, last_weights, last_biases = parts
        last_weights *= 0.01
        firsts = dict(zip(HEADS, FIRST_CHOICES.tolist(), strict=True))
        last_biases[[firsts[head] for head in BIASED_HEADS]] = INITIAL_BIAS
        last_biases[firsts["climb"] + ClimbChoice.TO_TARGET] = INITIAL_BIAS
        return np.concatenate(parts, axis=None, dtype=np.float32)

    def layers(self, weights: Tensor) -> list[tuple[Tensor, Tensor]]:
        """Split the weight vector into views of each layer's weights and biases."""
        pieces = torch.split(weights, [math.prod(shape) for shape in self._shapes])
        parts = [piece.view(shape) for piece, shape in zip(pieces, self._shapes, strict=True)]
        return list(zip(parts[::2], parts[1::2], strict=True))

    def policy_layers(self, weights: Floats, logit_scale: float) -> list[Layer]:
        """Return the layers to save as a policy: with scaled logits, and without the value output."""
        *hidden, last = self.layers(torch.from_numpy(weights))
        scaled = [part[:-1].clone() for part in last]
        for part in scaled:
            part[:CHOICE_COUNT].mul_(logit_scale).clamp_(-MAX_WEIGHT, MAX_WEIGHT)
        return [(weights.numpy(), biases.numpy()) for weights, biases in (*hidden, scaled)]

    def weights_of_policy(self, layers: Sequence[Layer], logit_scale: float) -> Floats:
        """Undo `policy_layers`. The weights of the inputs and outputs that the policy lacks start at zero."""
        weights = np.zeros(self.weight_count, np.float32)
        own_layers = self.layers(torch.from_numpy(weights))
        for own, given in zip(chain(*own_layers), chain(*layers), strict=True):
            own.numpy()[tuple(map(slice, given.shape))] = given
        for part in own_layers[-1]:
            part[:CHOICE_COUNT] /= logit_scale
        return weights

    def frozen(self, weights: Floats) -> ActorCritic:
        """Return a function that runs the network with a copy of these weights."""
        return partial(_infer, self.layers(torch.tensor(weights, dtype=self.precision, device=self.device)))


def forward(layers: Layers, activations: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return the logits, the values, and the result head's logits, which have no column if there is none."""
    for weights, biases in layers[:-1]:
        activations = linear(activations, weights, biases).relu_()
    outputs = linear(activations, *layers[-1]).float()
    return outputs[:, :CHOICE_COUNT], outputs[:, -1], outputs[:, CHOICE_COUNT:-1]


def _infer(layers: Layers, observations: Floats) -> tuple[Floats, Floats]:
    count, like = len(observations), layers[0][0]
    padded = like.new_empty(count + -count % ROWS_PER_SHAPE, observations.shape[1])
    padded[:count], padded[count:] = torch.from_numpy(observations), 0
    logits, values, _ = forward(layers, padded)
    return logits.cpu().numpy()[:count], values.cpu().numpy()[:count]


def _checked_device(name: str) -> torch.device:
    try:
        return torch.ones(1, device=name).cpu().to(name).device
    except (
        RuntimeError,
        AssertionError,
        ImportError,
    ) as error:  # torch raises each for a device that it lacks
        raise TrainingError(
            f"torch cannot use --device {name!r}: {str(error).splitlines()[0]:.200}"
        ) from error


def _has_bfloat16(device: torch.device) -> bool:
    """bfloat16 is over twice as fast where the hardware has it, and far slower where it is emulated."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
