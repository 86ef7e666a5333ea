"""A policy whose choices the learner copies in one scenario (policy distillation)."""

import numpy as np

from furball_agents.encoding.arrays import CHOICE_COUNT, Flags
from furball_agents.pilots.in_process import policy_path
from furball_agents.pilots.neural.policy_file import load_policy, network_of
from furball_agents.training.rollout import Experience


class Teacher:
    """Labels the learner's steps with what a policy file, or a built-in policy, would have chosen."""

    def __init__(self, spec: str) -> None:
        metadata, layers = load_policy(policy_path(spec))
        self._network, self._logit_scale = network_of(metadata, layers), metadata.logit_scale

    def label(self, experience: Experience) -> Experience:
        """Put the teacher's logits, and the score that it expects, in place of the learner's own.

        A teacher without the radio leaves alone the steps that have a command, since it would not obey.
        """
        inputs = self._network.as_inputs(experience.observations)
        outputs = self._network.outputs(inputs)
        logits, results = np.split(outputs.astype(np.float32), [CHOICE_COUNT], axis=1)
        is_taught: Flags = np.count_nonzero(experience.observations[:, inputs.shape[1] :], axis=1) == 0
        labelled = experience._replace(
            logits=np.where(is_taught[:, None], logits / self._logit_scale, experience.logits),
            is_taught=is_taught,
        )
        if not results.size:
            return labelled
        expected_scores = (1 + np.tanh(results[:, 0] / 2)) / 2
        return labelled._replace(
            scores=np.where(is_taught, expected_scores, experience.scores),
            is_even=is_taught | experience.is_even,
        )
