"""Proximal policy optimisation (PPO) with action masks."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from furball_agents.encoding.arrays import FIRST_CHOICES, HEAD_SIZES, Floats
from furball_agents.pilots.neural.network import MAX_WEIGHT
from furball_agents.pilots.neural.tensor_file import Tensors
from furball_agents.training.actor_critic import Architecture, forward
from furball_agents.training.rollout import Experience
from furball_agents.training.settings import PpoSettings

ADAM_MOMENTS = ("exp_avg", "exp_avg_sq")
MOMENTUM = 0.9
RESULT_WEIGHT = 1.0  # of the result head's loss
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # Muon's polynomial, which draws singular values towards 1
MAX_LOGIT = 30.0  # keeps a sum of exponentials within float32
METRICS = ("policy_loss", "teacher_loss", "value_loss", "entropy", "kl")


class Columns(NamedTuple):
    """What an update needs of each step. `Experience` explains those that it shares."""

    observations: Tensor
    masks: Tensor
    chosen: Tensor  # for each head, an index into the logits
    old_log_probs: Tensor
    advantages: Tensor  # normalized
    returns: Tensor
    scores: Tensor
    is_even: Tensor
    team_sizes: Tensor
    follows_rewards: Tensor  # it has no teacher
    teacher_probs: Tensor  # of each choice; zeros if it has none


class PPO:
    """A network's weights and their optimiser."""

    def __init__(self, architecture: Architecture, weights: Floats, settings: PpoSettings) -> None:
        self._architecture, self._settings, device = architecture, settings, architecture.device
        self._weights = torch.tensor(weights, device=device, requires_grad=True)
        self._optimizer = torch.optim.Adam([self._weights], settings.learning_rate, eps=1e-6, fused=True)
        heads = np.eye(len(HEAD_SIZES), dtype=np.float32).repeat(HEAD_SIZES, axis=0)
        self._head_of_choice = torch.tensor(heads, device=device)

    def weights(self) -> Floats:
        """A copy of the weight vector."""
        return np.array(self._weights.detach().cpu().numpy())

    def state_lengths(self) -> dict[str, int]:
        return {"updates": 1, **dict.fromkeys(("weights", *ADAM_MOMENTS), len(self._weights))}

    def state(self) -> Tensors:
        """The weights and the optimiser's state, as one row for each key of `state_lengths`."""
        adam = self._optimizer.state[self._weights]
        state = {
            "weights": self._weights,
            "updates": adam["step"],
            **{name: adam[name] for name in ADAM_MOMENTS},
        }
        return {name: tensor.detach().cpu().numpy().reshape(1, -1) for name, tensor in state.items()}

    def restore(self, state: Tensors) -> None:
        """Go on from what `state` returned."""
        rows = {
            name: torch.tensor(state[name][0], device=self._weights.device) for name in self.state_lengths()
        }
        self._weights.data = rows["weights"]
        moments = {name: rows[name] for name in ADAM_MOMENTS}
        self._optimizer.state[self._weights] = {"step": rows["updates"][0], **moments}

    def learn(
        self, experience: Experience, remaining: float, rate: float, rng: np.random.Generator
    ) -> dict[str, float]:
        """Learn from the experience in shuffled minibatches, and return the mean of each metric.

        `remaining` is the share of the run still to come, and `rate` scales the learning rates.
        """
        settings, device = self._settings, self._architecture.device
        columns = self._columns(experience._replace(actions=experience.actions + FIRST_CHOICES))
        self._optimizer.param_groups[0]["lr"] = settings.learning_rate * rate
        entropy_weight = settings.final_entropy + (settings.entropy - settings.final_entropy) * remaining
        count, metrics = len(experience.actions), []
        for _ in range(settings.epochs):
            order = torch.from_numpy(rng.permutation(count)).to(device)
            for rows in torch.split(
                order[: count // settings.minibatch * settings.minibatch or count], settings.minibatch
            ):
                minibatch = Columns._make(column.index_select(0, rows) for column in columns)
                metrics.append(self._update(minibatch, entropy_weight))
                self._muon_step(settings.muon_rate * rate)
                self._weights.data.clamp_(-MAX_WEIGHT, MAX_WEIGHT)
        return dict(zip(METRICS, torch.stack(metrics).mean(0).tolist(), strict=True))

    def _columns(self, experience: Experience) -> Columns:
        """Return what `_update` takes. The experience's actions are indices into a row of logits."""
        architecture = self._architecture
        observations, masks, chosen, logits, values, advantages, scores, is_even, team_sizes, is_taught = (
            torch.from_numpy(column).to(architecture.device) for column in experience
        )
        masks = masks.float()
        log_probs = self._masked_log_softmax(logits, masks)
        return Columns(
            observations=observations.to(architecture.precision),
            masks=masks,
            chosen=chosen,
            old_log_probs=log_probs.gather(1, chosen).sum(1),
            advantages=(advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-6),
            returns=values + advantages,
            scores=scores,
            is_even=is_even,
            team_sizes=team_sizes,
            follows_rewards=~is_taught,
            teacher_probs=log_probs.exp() * masks * is_taught[:, None],
        )

    def _update(self, batch: Columns, entropy_weight: float) -> Tensor:
        """Take one step of Adam on the clipped objective, or toward a teacher. Return the `METRICS`."""
        architecture, settings = self._architecture, self._settings
        layers = architecture.layers(self._weights.to(architecture.precision))
        logits, values, results = forward(layers, batch.observations)
        log_probs = self._masked_log_softmax(logits, batch.masks)
        log_ratio = (log_probs.gather(1, batch.chosen).sum(1) - batch.old_log_probs) * batch.follows_rewards
        ratio = log_ratio.exp()
        clipped_ratio = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        policy_loss = -torch.minimum(ratio * batch.advantages, clipped_ratio * batch.advantages).mean()
        teacher_loss = -(batch.teacher_probs * log_probs).sum() / len(logits)
        value_loss = (values - batch.returns).square().mean()
        cross_entropies = (softplus(results) - results * batch.scores[:, None]).sum(1)
        result_loss = (cross_entropies * batch.is_even).mean()
        entropies = -(log_probs.exp() * log_probs).sum(1)
        # In a larger team one order decides less, so the same bonus would drown what there is to learn.
        entropy_bonus = entropy_weight * (entropies * batch.follows_rewards / batch.team_sizes).mean()
        self._optimizer.zero_grad()
        critic_loss = settings.value_weight * value_loss + RESULT_WEIGHT * result_loss
        torch.autograd.backward(policy_loss + teacher_loss + critic_loss - entropy_bonus)
        torch.nn.utils.clip_grad_norm_(self._weights, settings.max_gradient_norm)
        self._optimizer.step()
        approximate_kl = (ratio - 1 - log_ratio).mean()
        return torch.stack([policy_loss, teacher_loss, value_loss, entropies.mean(), approximate_kl]).detach()

    def _muon_step(self, rate: float) -> None:
        """Take a Muon step on the hidden layers: along Adam's momentum, made orthogonal.

        The observation's numbers differ widely in variance, and Adam alone is slow to use those with little.
        """
        architecture = self._architecture
        lookahead = self._optimizer.state[self._weights]["exp_avg"].lerp(self._weights.grad, 1 - MOMENTUM)
        hidden_layers = architecture.layers(self._weights.data)[:-1] if rate else []
        for (weights, _), (momentum, _) in zip(hidden_layers, architecture.layers(lookahead), strict=False):
            step = _orthogonalize(momentum, architecture.precision)
            weights.mul_(1 - self._settings.weight_decay * rate).sub_(step, alpha=rate)

    def _masked_log_softmax(self, logits: Tensor, masks: Tensor) -> Tensor:
        """A log-softmax over the allowed choices of every head at once. A masked choice gets 0."""
        logits = logits.clamp(-MAX_LOGIT, MAX_LOGIT)
        sums = (logits.exp() * masks) @ self._head_of_choice
        return (logits - sums.log() @ self._head_of_choice.T) * masks


def _orthogonalize(matrix: Tensor, precision: torch.dtype) -> Tensor:
    """Approximate the nearest orthogonal matrix, by Newton-Schulz iteration."""
    first, third, fifth = NEWTON_SCHULZ
    matrix = (matrix / (matrix.square().sum().sqrt() + 1e-9)).to(precision)
    for _ in range(5):
        gram = matrix.T @ matrix
        polynomial = torch.addmm(gram, gram, gram, beta=third, alpha=fifth)
        matrix = torch.addmm(matrix, matrix, polynomial, beta=first)
    return matrix
