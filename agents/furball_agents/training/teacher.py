"""The policies whose choices the learner copies (policy distillation)."""

import numpy as np

from furball.rules.enums import CommandKind
from furball_agents.encoding.arrays import CHOICE_COUNT, OBSERVATION_SIZE, Flags, Floats
from furball_agents.errors import TrainingError
from furball_agents.pilots.in_process import policy_path
from furball_agents.pilots.neural.policy_file import load_policy, network_of
from furball_agents.training.rollout import Experience
from furball_agents.training.settings import TrainingSettings

# The observation's flags for the commands that ask for something. Under engage a pilot flies as with none.
DEMANDING_COMMANDS = [
    OBSERVATION_SIZE + kind - 1
    for kind in CommandKind
    if kind not in (CommandKind.NO_COMMAND, CommandKind.ENGAGE)
]


class Teacher:
    """Labels the learner's steps with what a policy file, or a built-in policy, would have chosen."""

    def __init__(self, spec: str) -> None:
        metadata, layers = load_policy(policy_path(spec))
        self._network, self._logit_scale = network_of(metadata, layers), metadata.logit_scale
        self.has_radio = self._network.has_radio

    def label(self, experience: Experience, steps: Flags, observations: Floats) -> None:
        """For these steps, replace the learner's logits and score with the teacher's on `observations`."""
        outputs = self._network.outputs(self._network.as_inputs(observations[steps]))
        logits, results = np.split(outputs, [CHOICE_COUNT], axis=1)
        experience.logits[steps], experience.is_taught[steps] = logits / self._logit_scale, True
        if results.size:
            experience.scores[steps], experience.is_even[steps] = (1 + np.tanh(results[:, 0] / 2)) / 2, True


class Teachers:
    """A run's teachers: by scenario, one for flying with no command, and one for obeying."""

    def __init__(self, settings: TrainingSettings) -> None:
        self._teachers = {name: Teacher(spec) for name, spec in settings.teachers.items()}
        self._command_teachers = {name: Teacher(spec) for name, spec in settings.command_teachers.items()}
        for name, spec in settings.command_teachers.items():
            if not self._command_teachers[name].has_radio:
                raise TrainingError(f"{spec!r} has no radio, so it cannot teach commands")

    def label(self, scenario: str, experience: Experience) -> None:
        """Label the steps that have a teacher.

        Only a command teacher is shown a command: a policy that trained without any forgets how to obey.
        """
        observations = experience.observations
        has_radio = observations.shape[1] > OBSERVATION_SIZE
        is_commanded: Flags = observations[:, DEMANDING_COMMANDS if has_radio else []].sum(axis=1) > 0
        if teacher := self._teachers.get(scenario):
            teacher.label(experience, ~is_commanded, observations[:, :OBSERVATION_SIZE])
        if teacher := self._command_teachers.get(scenario):
            teacher.label(experience, is_commanded, observations)
