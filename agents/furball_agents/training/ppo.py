"""The network in training, and PPO with masks."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear

from furball_agents.encoding.layout import Climb
from furball_agents.envs.spaces import HEAD_SIZES, HEADS, OBSERVATION_SIZE, Floats
from furball_agents.pilots.neural.tensor_file import Tensors
from furball_agents.pilots.neural.policy_file import CHOICES
from furball_agents.pilots.neural.network import MAX_WEIGHT, Layer
from furball_agents.training.rollout import Experience, Judge

WIDTHS = (OBSERVATION_SIZE, 256, 256, CHOICES + 1)  # the last output is the value
SHAPES = [shape for inputs, outputs in pairwise(WIDTHS) for shape in ((outputs, inputs), (outputs,))]
WEIGHT_COUNT = sum(map(math.prod, SHAPES))
ADAM_MOMENTS = ("exp_avg", "exp_avg_sq")
STATE_LENGTHS = {"updates": 1, **dict.fromkeys(("weights", *ADAM_MOMENTS), WEIGHT_COUNT)}

MINIBATCH = 2048
# These three fall to nothing over the run.
ADAM_RATE = 1e-3
MUON_RATE = 0.02
ENTROPY_BONUS = 0.01
CLIP = 0.3
VALUE_WEIGHT = 0.5
MAX_GRADIENT = 1.0
MOMENTUM = 0.9
WEIGHT_DECAY = 0.02
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # Muon's polynomial, which draws singular values towards 1
SHARPNESS = 4.0  # a saved policy need not explore, and keeps only enough chance not to be read
MAX_LOGIT = 30.0  # keeps a sum of exponentials within float32

# A new network leans to each of these heads' default, so that it meets an enemy with its guns live.
PLAIN_HEADS = ("target", "guns", "aim", "defence", "maneuver", "bail_out")
LEANING = 2.0

HEAD_OF_CHOICE = torch.eye(len(HEAD_SIZES)).repeat_interleave(torch.tensor(HEAD_SIZES), dim=0)
FIRST_CHOICES = torch.tensor(HEAD_SIZES.cumsum() - HEAD_SIZES)

# Over twice as fast where the processor has it, and far slower where it is emulated.
PRECISION = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


class Learner:
    """All the weights are one vector, so a past self or a checkpoint is a plain array."""

    def __init__(self, rng: np.random.Generator) -> None:
        torch.set_num_threads(1)  # the weights then do not depend on the number of cores
        self._weights = torch.tensor(_first_weights(rng), requires_grad=True)
        self._optimizer = torch.optim.Adam([self._weights], ADAM_RATE, eps=1e-6, fused=True)

    def weights(self) -> Floats:
        return np.array(self._weights.detach().numpy())

    def layers(self) -> list[Layer]:
        """As it is to be flown: sharpened, and without the value, which only training needs."""
        *hidden, last = _layers(torch.from_numpy(self.weights()))
        weights, biases = ((part[:CHOICES] * SHARPNESS).clamp(-MAX_WEIGHT, MAX_WEIGHT) for part in last)
        return [(weights.numpy(), biases.numpy()) for weights, biases in (*hidden, (weights, biases))]

    def state(self) -> Tensors:
        """A row of each of `STATE_LENGTHS`."""
        adam = self._optimizer.state[self._weights]
        state = {"weights": self._weights, "updates": adam["step"]} | {
            name: adam[name] for name in ADAM_MOMENTS
        }
        return {name: tensor.detach().numpy().reshape(1, -1) for name, tensor in state.items()}

    def restore(self, state: Tensors) -> None:
        self._weights.data = torch.tensor(state["weights"][0])
        moments = {name: torch.tensor(state[name][0]) for name in ADAM_MOMENTS}
        self._optimizer.state[self._weights] = {"step": torch.tensor(state["updates"][0, 0]), **moments}

    def learn(self, experience: Experience, left: float, rng: np.random.Generator) -> dict[str, float]:
        """`left` is the share of the run still to come. Returns the means of what it measured."""
        observations, masks, actions, logits, values, advantages = map(torch.from_numpy, experience)
        masks, chosen = masks.float(), actions + FIRST_CHOICES
        before = _log_chances(logits, masks).gather(1, chosen).sum(1)
        standard = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-6)
        columns = (observations.to(PRECISION), masks, chosen, before, standard, values + advantages)
        self._optimizer.param_groups[0]["lr"] = ADAM_RATE * left
        order = torch.from_numpy(rng.permutation(len(actions)))
        whole = len(order) // MINIBATCH * MINIBATCH or len(order)
        measures = [
            self._update([column.index_select(0, rows) for column in columns], left)
            for rows in torch.split(order[:whole], MINIBATCH)
        ]
        means = torch.stack(measures).mean(0).tolist()
        return dict(zip(("policy_loss", "value_loss", "entropy", "kl"), means, strict=True))

    def _update(self, minibatch: Sequence[Tensor], left: float) -> Tensor:
        observations, masks, chosen, before, advantages, returns = minibatch
        logits, values = _forward(_layers(self._weights.to(PRECISION)), observations)
        log_chances = _log_chances(logits, masks)
        change = log_chances.gather(1, chosen).sum(1) - before
        ratio = change.exp()
        policy_loss = -torch.minimum(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages).mean()
        value_loss = (values - returns).square().mean()
        entropy = -(log_chances.exp() * log_chances).sum() / len(masks)
        self._optimizer.zero_grad()
        torch.autograd.backward(policy_loss + VALUE_WEIGHT * value_loss - ENTROPY_BONUS * left * entropy)
        torch.nn.utils.clip_grad_norm_(self._weights, MAX_GRADIENT)
        self._optimizer.step()
        self._muon_step(MUON_RATE * left)
        self._weights.data.clamp_(-MAX_WEIGHT, MAX_WEIGHT)
        return torch.stack([policy_loss, value_loss, entropy, (ratio - 1 - change).mean()]).detach()

    def _muon_step(self, rate: float) -> None:
        """A second step for the hidden layers, along Adam's momentum made orthogonal.

        The observation's numbers differ widely in spread, and Adam alone is slow to use the quiet ones.
        """
        ahead = self._optimizer.state[self._weights]["exp_avg"].lerp(self._weights.grad, 1 - MOMENTUM)
        for (weights, _), (momentum, _) in zip(
            _layers(self._weights.data)[:-1], _layers(ahead), strict=False
        ):
            weights.mul_(1 - WEIGHT_DECAY * rate).sub_(_orthogonal(momentum), alpha=rate)


def _orthogonal(matrix: Tensor) -> Tensor:
    first, third, fifth = NEWTON_SCHULZ
    matrix = (matrix / (matrix.square().sum().sqrt() + 1e-9)).to(PRECISION)
    for _ in range(5):
        gram = matrix.T @ matrix
        matrix = torch.addmm(
            matrix, matrix, torch.addmm(gram, gram, gram, beta=third, alpha=fifth), beta=first
        )
    return matrix


def judge_by(weights: Floats) -> Judge:
    return partial(_judge, _layers(torch.tensor(weights, dtype=PRECISION)))


def _judge(layers: Sequence[tuple[Tensor, Tensor]], observations: Floats) -> tuple[Floats, Floats]:
    # oneDNN compiles a kernel for each new shape, so batches come in few sizes.
    count = len(observations)
    padded = torch.zeros(count + -count % 32, OBSERVATION_SIZE, dtype=PRECISION)
    padded[:count] = torch.from_numpy(observations)
    logits, values = _forward(layers, padded)
    return logits.numpy()[:count], values.numpy()[:count]


def _first_weights(rng: np.random.Generator) -> Floats:
    """He's scale, but a last layer near zero, so that only the leanings tell choices apart."""
    parts = [
        rng.normal(0, math.sqrt(2 / shape[-1]), shape) if shape[1:] else np.zeros(shape) for shape in SHAPES
    ]
    *_, last_weights, last_biases = parts
    last_weights *= 0.01
    firsts = dict(zip(HEADS, FIRST_CHOICES.tolist(), strict=True))
    last_biases[[*(firsts[head] for head in PLAIN_HEADS), firsts["climb"] + Climb.TO_TARGET]] = LEANING
    return np.concatenate(parts, axis=None, dtype=np.float32)


def _layers(weights: Tensor) -> list[tuple[Tensor, Tensor]]:
    pieces = torch.split(weights, [math.prod(shape) for shape in SHAPES])
    parts = [piece.view(shape) for piece, shape in zip(pieces, SHAPES, strict=True)]
    return list(zip(parts[::2], parts[1::2], strict=True))


def _forward(layers: Sequence[tuple[Tensor, Tensor]], signal: Tensor) -> tuple[Tensor, Tensor]:
    for weights, biases in layers[:-1]:
        signal = linear(signal, weights, biases).relu_()
    outputs = linear(signal, *layers[-1]).float()
    return outputs[:, :CHOICES], outputs[:, CHOICES]


def _log_chances(logits: Tensor, masks: Tensor) -> Tensor:
    """A log-softmax over the open choices of every head at once. A closed choice gets 0."""
    logits = logits.clamp(-MAX_LOGIT, MAX_LOGIT)
    sums = (logits.exp() * masks) @ HEAD_OF_CHOICE
    return (logits - sums.log() @ HEAD_OF_CHOICE.T) * masks
