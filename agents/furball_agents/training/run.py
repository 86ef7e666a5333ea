"""A training run: it plays rounds of league matches, learns from each, and saves checkpoints."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from msgspec import UNSET
from torch.utils.tensorboard import SummaryWriter

from furball import load_scenario
from furball_agents.encoding.arrays import Doubles, Floats
from furball_agents.errors import TrainingError
from furball_agents.pilots.in_process import policy_path
from furball_agents.pilots.neural.network import Layer
from furball_agents.pilots.neural.policy_file import PolicyMetadata, load_policy, save_policy
from furball_agents.pilots.neural.tensor_file import file_error, write_tensors
from furball_agents.training.actor_critic import Architecture
from furball_agents.training.checkpoint import TrainingProgress, check_lengths, load_checkpoint
from furball_agents.training.league import League
from furball_agents.training.ppo import PPO
from furball_agents.training.rollout import Rollout, join_experience
from furball_agents.training.run_files import RunFiles
from furball_agents.training.settings import DEFAULT_HIDDEN, TrainingSettings
from furball_agents.training.teacher import Teachers

INITIAL_STEPS_PER_SEAT = 8.0  # a guess, which each round corrects
PAST_SELVES = 12
ROUNDS_PER_PAST_SELF = 50
WARM_UP_ROUNDS = 10  # with --init: the value output is new, and its first errors would undo the policy
CHECKPOINT_SECONDS = 30.0


@dataclass(frozen=True)
class RoundReport:
    """Progress after a round. `scores` has the score of each of its matches, by opponent."""

    share_done: float
    steps: int
    seconds: float
    scores: dict[str, Doubles]


def load_initial_policy(spec: str) -> tuple[PolicyMetadata, list[Layer]]:
    """Read the policy that `--init` names. Raise PilotError unless it is of the kind that is trained here."""
    metadata, layers = load_policy(path := policy_path(spec))
    differences = {
        f"{metadata.activation} layers": metadata.activation,
        "normalized observations": metadata.normalization,
        "no hidden layer": len(layers) == 1,
    }
    if found := [words for words, differs in differences.items() if differs]:
        needs = "training starts only from hidden ReLU layers on plain observations"
        raise file_error(path, f"has {' and '.join(found)}, and {needs}")
    return metadata, layers


def _by_file_name(scores: dict[str, Doubles]) -> dict[str, Doubles]:
    """Drop the folders from the keys, and join the scores of files that have one name."""
    joined: dict[str, Doubles] = {}
    for path, values in scores.items():
        joined[Path(path).name] = np.append(joined.get(Path(path).name, []), values)
    return joined


class TrainingRun:
    """One run of `furball train`, new or resumed."""

    def __init__(
        self,
        settings: TrainingSettings,
        files: RunFiles,
        *,
        resume: bool = False,
        threads: int = 1,
        device: str = "cpu",
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.settings, self.files, self._threads, self._clock = settings, files, threads, clock
        self._recorded = settings.without_folders()
        self._scenarios = {name: load_scenario(name) for name in settings.scenarios}
        self._teachers = Teachers(settings)
        self._past_selves = list[Floats]()
        (self._resume if resume else self._begin)(device)
        self._league = League(settings, self._scenarios, self.progress.radio, threads)
        files.make_folder()
        # A throwaway round, so that compiling is over before the clock starts.
        self._collect(dict.fromkeys(settings.scenarios, 1), np.random.default_rng(0))

    @property
    def share_done(self) -> float:
        return self.settings.share_done(self.progress.steps, self.progress.seconds)

    def rounds(self, stopping: Callable[[], bool]) -> Iterator[RoundReport]:
        """Yield after each round until the budget is spent or `stopping()` is true, and then save."""
        progress = self.progress
        began, saved = self._clock() - progress.seconds, progress.seconds
        log = SummaryWriter(str(self.files.folder), purge_step=progress.steps + 1, flush_secs=10)
        with closing(log), closing(self):
            while self.share_done < 1 and not stopping():
                scores, metrics = self._train_round()
                progress.seconds = self._clock() - began
                for name, value in metrics.items():
                    log.add_scalar(name, value, progress.steps)
                if progress.seconds - saved >= CHECKPOINT_SECONDS:
                    saved = progress.seconds
                    self._save()
                yield RoundReport(self.share_done, progress.steps, progress.seconds, scores)
        if progress.rounds:
            self._save()

    def close(self) -> None:
        self._league.close()

    def _train_round(self) -> tuple[dict[str, Doubles], dict[str, float]]:
        """Play a round and learn from it. Return its scores by opponent, and the metrics to log."""
        progress, names = self.progress, self.settings.scenarios
        rng = np.random.default_rng([progress.seed, 1 + progress.rounds])
        expected = dict(zip(names, progress.steps_per_match, strict=True))
        counts = {name: round(self.settings.round_steps_of(name) / expected[name]) for name in names}
        rollouts = self._collect(counts, rng)
        for name, rollout in rollouts.items():
            self._teachers.label(name, rollout.experience)
        experience = join_experience([rollout.experience for rollout in rollouts.values()])
        remaining = 1 - self.share_done
        warmth = min(1, (1 + progress.rounds) / WARM_UP_ROUNDS) if self.settings.init else 1
        torch.set_num_threads(self._threads)
        losses = self._ppo.learn(experience, remaining, remaining * warmth, rng)
        found = {name: len(one.experience.actions) / len(one.scores) for name, one in rollouts.items()}
        progress.steps_per_match = [max(1.0, (expected[name] + found[name]) / 2) for name in names]
        progress.rounds, progress.steps = progress.rounds + 1, progress.steps + len(experience.actions)
        if progress.rounds % ROUNDS_PER_PAST_SELF == 0:
            self._past_selves = [*self._past_selves, self._ppo.weights()][-PAST_SELVES:]
        scores, metrics = self._summarise(rollouts)
        return scores, metrics | {f"ppo/{name}": value for name, value in losses.items()}

    def _summarise(self, rollouts: dict[str, Rollout]) -> tuple[dict[str, Doubles], dict[str, float]]:
        scores = np.concatenate([rollout.scores for rollout in rollouts.values()])
        opponents = np.concatenate([rollout.opponents for rollout in rollouts.values()])
        by_opponent = _by_file_name(
            {name: scores[opponents == name] for name in np.unique(opponents).tolist() if name}
        )
        by_scenario = _by_file_name({name: rollout.scores for name, rollout in rollouts.items()})
        groups = {f"against/{name}": values for name, values in by_opponent.items()}
        groups |= {f"scenario/{name}": values for name, values in by_scenario.items()}
        return by_opponent, {name: float(values.mean()) for name, values in groups.items()}

    def _collect(self, counts: dict[str, int], rng: np.random.Generator) -> dict[str, Rollout]:
        """Play so many matches of each scenario, with one past self drawn for all of them."""
        torch.set_num_threads(1)  # or torch's threads would spin while the league's want the cores
        frozen = self._architecture.frozen
        past_self = frozen(self._past_selves[rng.integers(len(self._past_selves))])
        return self._league.play(counts, frozen(self._ppo.weights()), past_self, rng)

    def _begin(self, device: str) -> None:
        settings, scenarios = self.settings, self._scenarios
        progress = self.progress = TrainingProgress(
            scenarios=self._recorded.scenarios,
            seed=settings.seed,
            steps_per_match=[
                INITIAL_STEPS_PER_SEAT * len(scenarios[name].seats) for name in settings.scenarios
            ],
            hidden=settings.hidden or DEFAULT_HIDDEN,
            radio=settings.commands is not None,
            result_head=settings.result_head,
            settings=self._recorded.without_budget(),
        )
        if settings.init:
            metadata, layers = load_initial_policy(settings.init)
            progress.hidden = [len(biases) for _, biases in layers[:-1]]
            progress.radio |= bool(metadata.radio)
            progress.result_head |= bool(metadata.result_head)
        self._architecture = Architecture(progress.hidden, device, progress.radio, progress.result_head)
        if settings.init:
            weights = self._architecture.weights_of_policy(layers, metadata.logit_scale)
        else:
            weights = self._architecture.new_weights(np.random.default_rng(settings.seed))
        self._ppo, self._past_selves = PPO(self._architecture, weights, settings.ppo), [weights]

    def _resume(self, device: str) -> None:
        self.progress, tensors = load_checkpoint(self.files.checkpoint)
        if (began_with := self.progress.full_settings()) != self._recorded.without_budget():
            raise TrainingError(
                f"the run in {self.files.folder} began with {began_with.options()}: resume it with the same"
            )
        progress = self.progress
        self._architecture = Architecture(progress.hidden, device, progress.radio, progress.result_head)
        length = self._architecture.weight_count
        self._ppo = PPO(self._architecture, np.zeros(length, np.float32), self.settings.ppo)
        check_lengths(self.files.checkpoint, tensors, self._ppo.state_lengths() | {"past_selves": length})
        self._ppo.restore(tensors)
        self._past_selves = list(tensors["past_selves"])

    def _save(self) -> None:
        recorded, tensors = self._recorded, self._ppo.state() | {"past_selves": np.stack(self._past_selves)}
        write_tensors(self.files.checkpoint, self.progress, tensors)
        metadata = PolicyMetadata(
            command=f"furball train {recorded.options()}",
            scenarios=list(dict.fromkeys(recorded.scenarios)),
            seed=recorded.seed,
            steps=self.progress.steps,
            settings=recorded.spelt_out(self.progress.hidden, self.progress.radio),
            logit_scale=recorded.ppo.logit_scale,
            radio=self.progress.radio or UNSET,
            result_head=self.progress.result_head or UNSET,
        )
        save_policy(
            self.files.policy,
            metadata,
            self._architecture.policy_layers(self._ppo.weights(), metadata.logit_scale),
        )
