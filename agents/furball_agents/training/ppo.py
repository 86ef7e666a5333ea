"""Proximal policy optimisation (PPO) with action masks, and the actor-critic network that it trains."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear

from furball_agents.encoding.arrays import CHOICE_COUNT, HEAD_SIZES, HEADS, OBSERVATION_SIZE, Floats
from furball_agents.encoding.layout import ClimbChoice
from furball_agents.pilots.neural.network import MAX_WEIGHT, Layer
from furball_agents.pilots.neural.tensor_file import Tensors
from furball_agents.training.rollout import ActorCritic, Experience

WIDTHS = (OBSERVATION_SIZE, 256, 256, CHOICE_COUNT + 1)  # the last output is the value
SHAPES = [shape for inputs, outputs in pairwise(WIDTHS) for shape in ((outputs, inputs), (outputs,))]
WEIGHT_COUNT = sum(map(math.prod, SHAPES))
ADAM_MOMENTS = ("exp_avg", "exp_avg_sq")
STATE_LENGTHS = {"updates": 1, **dict.fromkeys(("weights", *ADAM_MOMENTS), WEIGHT_COUNT)}

MINIBATCH_SIZE = 2048
# These three fall linearly to zero over the run.
ADAM_LEARNING_RATE = 1e-3
MUON_LEARNING_RATE = 0.02
ENTROPY_COEFFICIENT = 0.01

CLIP_RANGE = 0.3
VALUE_COEFFICIENT = 0.5
MAX_GRADIENT_NORM = 1.0
MOMENTUM = 0.9
WEIGHT_DECAY = 0.02
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # Muon's polynomial, which draws singular values towards 1
SAVED_LOGIT_SCALE = 4.0  # a saved policy need not explore, only stay hard to predict
MAX_LOGIT = 30.0  # keeps a sum of exponentials within float32

# A new network favours the default of each of these heads, so that it meets an enemy ready to fire.
BIASED_HEADS = ("target", "guns", "aim", "defence", "maneuver", "bail_out")
INITIAL_BIAS = 2.0

HEAD_OF_CHOICE = torch.eye(len(HEAD_SIZES)).repeat_interleave(torch.tensor(HEAD_SIZES), dim=0)
FIRST_CHOICES = torch.tensor(HEAD_SIZES.cumsum() - HEAD_SIZES)

# bfloat16 is over twice as fast where the processor has it, and far slower where it is emulated.
PRECISION = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


class PPO:
    """The network and its optimiser. The weights are one vector, so a past self is a plain array."""

    def __init__(self, rng: np.random.Generator) -> None:
        torch.set_num_threads(1)  # the weights then do not depend on the number of cores
        self._weights = torch.tensor(_initial_weights(rng), requires_grad=True)
        self._optimizer = torch.optim.Adam([self._weights], ADAM_LEARNING_RATE, eps=1e-6, fused=True)

    def weights(self) -> Floats:
        """A copy of the weight vector."""
        return np.array(self._weights.detach().numpy())

    def layers(self) -> list[Layer]:
        """The layers to save as a policy: with scaled logits, and without the value output."""
        *hidden, last = _layers(torch.from_numpy(self.weights()))
        scaled = (part[:CHOICE_COUNT] * SAVED_LOGIT_SCALE for part in last)
        weights, biases = (part.clamp(-MAX_WEIGHT, MAX_WEIGHT) for part in scaled)
        return [(weights.numpy(), biases.numpy()) for weights, biases in (*hidden, (weights, biases))]

    def state(self) -> Tensors:
        """The weights and the optimiser's state, as one row for each key of `STATE_LENGTHS`."""
        adam = self._optimizer.state[self._weights]
        moments = {name: adam[name] for name in ADAM_MOMENTS}
        state = {"weights": self._weights, "updates": adam["step"], **moments}
        return {name: tensor.detach().numpy().reshape(1, -1) for name, tensor in state.items()}

    def restore(self, state: Tensors) -> None:
        """Go on from what `state` returned."""
        self._weights.data = torch.tensor(state["weights"][0])
        moments = {name: torch.tensor(state[name][0]) for name in ADAM_MOMENTS}
        self._optimizer.state[self._weights] = {"step": torch.tensor(state["updates"][0, 0]), **moments}

    def learn(self, experience: Experience, remaining: float, rng: np.random.Generator) -> dict[str, float]:
        """Make one pass over the experience in shuffled minibatches, and return the mean of each metric.

        `remaining` is the share of the run still to come, which scales the learning rates.
        """
        observations, masks, actions, logits, values, advantages = map(torch.from_numpy, experience)
        masks, chosen = masks.float(), actions + FIRST_CHOICES
        old_log_probs = _masked_log_softmax(logits, masks).gather(1, chosen).sum(1)
        normalized = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-6)
        returns = values + advantages
        columns = (observations.to(PRECISION), masks, chosen, old_log_probs, normalized, returns)
        self._optimizer.param_groups[0]["lr"] = ADAM_LEARNING_RATE * remaining
        order = torch.from_numpy(rng.permutation(len(actions)))
        whole = len(order) // MINIBATCH_SIZE * MINIBATCH_SIZE or len(order)
        metrics = [
            self._update([column.index_select(0, rows) for column in columns], remaining)
            for rows in torch.split(order[:whole], MINIBATCH_SIZE)
        ]
        means = torch.stack(metrics).mean(0).tolist()
        return dict(zip(("policy_loss", "value_loss", "entropy", "kl"), means, strict=True))

    def _update(self, minibatch: Sequence[Tensor], remaining: float) -> Tensor:
        """Take one gradient step on the clipped objective. Return the two losses, the entropy and the KL."""
        observations, masks, chosen, old_log_probs, advantages, returns = minibatch
        logits, values = _forward(_layers(self._weights.to(PRECISION)), observations)
        log_probs = _masked_log_softmax(logits, masks)
        log_ratio = log_probs.gather(1, chosen).sum(1) - old_log_probs
        ratio = log_ratio.exp()
        clipped_ratio = ratio.clamp(1 - CLIP_RANGE, 1 + CLIP_RANGE)
        policy_loss = -torch.minimum(ratio * advantages, clipped_ratio * advantages).mean()
        value_loss = (values - returns).square().mean()
        entropy = -(log_probs.exp() * log_probs).sum() / len(masks)
        self._optimizer.zero_grad()
        loss = policy_loss + VALUE_COEFFICIENT * value_loss - ENTROPY_COEFFICIENT * remaining * entropy
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self._weights, MAX_GRADIENT_NORM)
        self._optimizer.step()
        self._muon_step(MUON_LEARNING_RATE * remaining)
        self._weights.data.clamp_(-MAX_WEIGHT, MAX_WEIGHT)
        approximate_kl = (ratio - 1 - log_ratio).mean()
        return torch.stack([policy_loss, value_loss, entropy, approximate_kl]).detach()

    def _muon_step(self, rate: float) -> None:
        """Take a Muon step on the hidden layers: along Adam's momentum, made orthogonal.

        The observation's numbers differ widely in variance, and Adam alone is slow to use those with little.
        """
        lookahead = self._optimizer.state[self._weights]["exp_avg"].lerp(self._weights.grad, 1 - MOMENTUM)
        hidden_layers = _layers(self._weights.data)[:-1]
        for (weights, _), (momentum, _) in zip(hidden_layers, _layers(lookahead), strict=False):
            weights.mul_(1 - WEIGHT_DECAY * rate).sub_(_orthogonalize(momentum), alpha=rate)


def _orthogonalize(matrix: Tensor) -> Tensor:
    """Approximate the nearest orthogonal matrix, by Newton-Schulz iteration."""
    first, third, fifth = NEWTON_SCHULZ
    matrix = (matrix / (matrix.square().sum().sqrt() + 1e-9)).to(PRECISION)
    for _ in range(5):
        gram = matrix.T @ matrix
        polynomial = torch.addmm(gram, gram, gram, beta=third, alpha=fifth)
        matrix = torch.addmm(matrix, matrix, polynomial, beta=first)
    return matrix


def frozen_actor_critic(weights: Floats) -> ActorCritic:
    """Return a function that runs the network with a copy of these weights."""
    return partial(_infer, _layers(torch.tensor(weights, dtype=PRECISION)))


def _infer(layers: Sequence[tuple[Tensor, Tensor]], observations: Floats) -> tuple[Floats, Floats]:
    # oneDNN compiles a kernel for each new shape, so batches are padded to few sizes.
    count = len(observations)
    padded = torch.zeros(count + -count % 32, OBSERVATION_SIZE, dtype=PRECISION)
    padded[:count] = torch.from_numpy(observations)
    logits, values = _forward(layers, padded)
    return logits.numpy()[:count], values.numpy()[:count]


def _initial_weights(rng: np.random.Generator) -> Floats:
    """He initialisation, with the last layer near zero, so that at first only the biases favour a choice."""
    parts = [
        rng.normal(0, math.sqrt(2 / shape[-1]), shape) if shape[1:] else np.zeros(shape) for shape in SHAPES
    ]
    *_, last_weights, last_biases = parts
    last_weights *= 0.01
    firsts = dict(zip(HEADS, FIRST_CHOICES.tolist(), strict=True))
    last_biases[[firsts[head] for head in BIASED_HEADS]] = INITIAL_BIAS
    last_biases[firsts["climb"] + ClimbChoice.TO_TARGET] = INITIAL_BIAS
    return np.concatenate(parts, axis=None, dtype=np.float32)


def _layers(weights: Tensor) -> list[tuple[Tensor, Tensor]]:
    """Split the weight vector into views of each layer's weights and biases."""
    pieces = torch.split(weights, [math.prod(shape) for shape in SHAPES])
    parts = [piece.view(shape) for piece, shape in zip(pieces, SHAPES, strict=True)]
    return list(zip(parts[::2], parts[1::2], strict=True))


def _forward(layers: Sequence[tuple[Tensor, Tensor]], activations: Tensor) -> tuple[Tensor, Tensor]:
    """Return the logits and the values."""
    for weights, biases in layers[:-1]:
        activations = linear(activations, weights, biases).relu_()
    outputs = linear(activations, *layers[-1]).float()
    return outputs[:, :CHOICE_COUNT], outputs[:, CHOICE_COUNT]


def _masked_log_softmax(logits: Tensor, masks: Tensor) -> Tensor:
    """A log-softmax over the allowed choices of every head at once. A masked choice gets 0."""
    logits = logits.clamp(-MAX_LOGIT, MAX_LOGIT)
    sums = (logits.exp() * masks) @ HEAD_OF_CHOICE
    return (logits - sums.log() @ HEAD_OF_CHOICE.T) * masks
