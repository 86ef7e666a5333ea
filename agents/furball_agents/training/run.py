"""A training run: it plays rounds of league matches, learns from each once, and saves checkpoints."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np
from torch.utils.tensorboard import SummaryWriter

from furball.files import check_writable
from furball.rules.enums import words
from furball_agents.encoding.arrays import Doubles
from furball_agents.errors import TrainingError
from furball_agents.pilots.neural.policy_file import PolicyMetadata, save_policy
from furball_agents.pilots.neural.tensor_file import write_tensors
from furball_agents.training.checkpoint import TrainingProgress, load_checkpoint
from furball_agents.training.config import TrainingConfig, options_for
from furball_agents.training.league import Matchups, SeatController, draw_matchups
from furball_agents.training.ppo import PPO, STATE_LENGTHS, WEIGHT_COUNT, frozen_actor_critic
from furball_agents.training.rollout import Rollout, collect_rollout

ROUND_STEPS = 11_000  # five minibatches, and some to spare
INITIAL_STEPS_PER_SEAT = 8.0  # a guess, which each round corrects
PAST_SELVES = 12
ROUNDS_PER_PAST_SELF = 50
CHECKPOINT_SECONDS = 30.0


@dataclass(frozen=True)
class RoundReport:
    """Progress after a round. `scores` has the score of each of its matches, by opponent."""

    share_done: float
    steps: int
    seconds: float
    scores: dict[str, Doubles]


class TrainingRun:
    """One run of `furball train`, new or resumed."""

    def __init__(
        self, config: TrainingConfig, *, resume: bool, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.config, self._clock = config, clock
        guesses = [INITIAL_STEPS_PER_SEAT * len(scenario.seats) for scenario in config.scenarios]
        self.progress = TrainingProgress(scenarios=config.names, seed=config.seed, steps_per_match=guesses)
        self._ppo = PPO(np.random.default_rng(config.seed))
        self._past_selves = [self._ppo.weights()]
        if resume:
            self._resume()
        try:
            config.folder.mkdir(exist_ok=True)
        except OSError as error:
            raise TrainingError(f"cannot make {config.folder}: {(error.strerror or '').lower()}") from error
        check_writable(config.checkpoint)
        # A throwaway round, so that compiling is over before the clock starts.
        self._collect([1] * len(config.scenarios), np.random.default_rng(0))

    @property
    def share_done(self) -> float:
        return self.config.share_done(self.progress.steps, self.progress.seconds)

    def rounds(self, stopping: Callable[[], bool]) -> Iterator[RoundReport]:
        """Yield after each round until the budget is spent or `stopping()` is true, and then save."""
        progress = self.progress
        began, saved = self._clock() - progress.seconds, progress.seconds
        log = SummaryWriter(str(self.config.folder), purge_step=progress.steps + 1, flush_secs=10)
        with closing(log):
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

    def _train_round(self) -> tuple[dict[str, Doubles], dict[str, float]]:
        """Play a round and learn from it. Return its scores by opponent, and the metrics to log."""
        progress = self.progress
        rng = np.random.default_rng([progress.seed, 1 + progress.rounds])
        share = ROUND_STEPS / len(progress.scenarios)
        counts = [max(1, round(share / steps)) for steps in progress.steps_per_match]
        matchups, rollout = self._collect(counts, rng)
        losses = self._ppo.learn(rollout.experience, 1 - self.share_done, rng)
        steps_per_match = np.bincount(matchups.scenario_of, rollout.steps) / counts
        progress.steps_per_match = ((steps_per_match + progress.steps_per_match) / 2).clip(1).tolist()
        progress.rounds, progress.steps = progress.rounds + 1, progress.steps + int(rollout.steps.sum())
        if progress.rounds % ROUNDS_PER_PAST_SELF == 0:
            self._past_selves = [*self._past_selves, self._ppo.weights()][-PAST_SELVES:]
        scores = {
            word: rollout.scores[matchups.opponent == code] for code, word in words(SeatController).items()
        }
        names = np.array(progress.scenarios)[matchups.scenario_of]
        groups = {f"against/{word}": values for word, values in scores.items()}
        groups |= {f"scenario/{name}": rollout.scores[names == name] for name in progress.scenarios}
        metrics = {name: float(values.mean()) for name, values in groups.items() if len(values)}
        return scores, metrics | {f"ppo/{name}": value for name, value in losses.items()}

    def _collect(self, counts: list[int], rng: np.random.Generator) -> tuple[Matchups, Rollout]:
        """Play `counts[n]` matches of scenario n, with one past self drawn for all of them."""
        matchups = draw_matchups(self.config.scenarios, counts, rng)
        past_self = self._past_selves[rng.integers(len(self._past_selves))]
        networks = frozen_actor_critic(self._ppo.weights()), frozen_actor_critic(past_self)
        return matchups, collect_rollout(self.config.scenarios, matchups, *networks)

    def _save(self) -> None:
        config, tensors = self.config, self._ppo.state() | {"past_selves": np.stack(self._past_selves)}
        write_tensors(config.checkpoint, self.progress, tensors)
        names = list(dict.fromkeys(config.names))
        metadata = PolicyMetadata(
            command=config.command, scenarios=names, seed=config.seed, steps=self.progress.steps
        )
        save_policy(config.out, metadata, self._ppo.layers())

    def _resume(self) -> None:
        lengths = STATE_LENGTHS | {"past_selves": WEIGHT_COUNT}
        progress, tensors = load_checkpoint(self.config.checkpoint, lengths)
        if (progress.scenarios, progress.seed) != (self.config.names, self.config.seed):
            options = options_for(progress.scenarios, progress.seed)
            raise TrainingError(
                f"the run in {self.config.folder} began with {options}: resume it with the same"
            )
        self.progress, self._past_selves = progress, list(tensors["past_selves"])
        self._ppo.restore(tensors)
