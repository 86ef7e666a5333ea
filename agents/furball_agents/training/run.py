"""A training run: rounds of league matches, each learnt from and then forgotten."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from torch.utils.tensorboard import SummaryWriter

from furball.convert.words import words
from furball.files import check_writable
from furball_agents.pilots.neural.tensor_file import write_tensors
from furball_agents.pilots.neural.policy_file import Pedigree, save_policy
from furball_agents.training.checkpoint import Progress, load_checkpoint
from furball_agents.training.league import Fixtures, Flier, draw_fixtures
from furball_agents.training.ppo import STATE_LENGTHS, WEIGHT_COUNT, Learner, judge_by
from furball_agents.training.config import Plan, TrainingError, options_for
from furball_agents.training.rollout import Round, play_round

ROUND_STEPS = 11_000  # five minibatches, and some to spare
FIRST_STEPS_PER_SEAT = 8.0  # a guess, which each round corrects
PAST_SELVES = 12
ROUNDS_PER_PAST_SELF = 50
CHECKPOINT_SECONDS = 30.0


@dataclass(frozen=True)
class Report:
    """After a round. `scores` has its matches against each opponent, and a draw is a half."""

    share_done: float
    steps: int
    seconds: float
    scores: dict[str, NDArray[np.float64]]


class Run:
    def __init__(self, plan: Plan, *, resume: bool, clock: Callable[[], float] = time.monotonic) -> None:
        self.plan, self._clock = plan, clock
        guesses = [FIRST_STEPS_PER_SEAT * len(scenario.seats) for scenario in plan.scenarios]
        self.progress = Progress(scenarios=plan.names, seed=plan.seed, steps_per_match=guesses)
        self._learner = Learner(np.random.default_rng(plan.seed))
        self._past_selves = [self._learner.weights()]
        if resume:
            self._resume()
        try:
            plan.folder.mkdir(exist_ok=True)
        except OSError as error:
            raise TrainingError(f"cannot make {plan.folder}: {(error.strerror or '').lower()}") from error
        check_writable(plan.checkpoint)
        self._play([1] * len(plan.scenarios), np.random.default_rng(0))  # compiles, off the clock

    @property
    def share_done(self) -> float:
        return self.plan.share_done(self.progress.steps, self.progress.seconds)

    def rounds(self, stopping: Callable[[], bool]) -> Iterator[Report]:
        """Train until the budget is spent or `stopping()`, and save."""
        progress = self.progress
        began, saved = self._clock() - progress.seconds, progress.seconds
        with closing(
            SummaryWriter(str(self.plan.folder), purge_step=progress.steps + 1, flush_secs=10)
        ) as log:
            while self.share_done < 1 and not stopping():
                scores, measures = self._train_round()
                progress.seconds = self._clock() - began
                for name, value in measures.items():
                    log.add_scalar(name, value, progress.steps)
                if progress.seconds - saved >= CHECKPOINT_SECONDS:
                    saved = progress.seconds
                    self._save()
                yield Report(self.share_done, progress.steps, progress.seconds, scores)
        if progress.rounds:
            self._save()

    def _train_round(self) -> tuple[dict[str, NDArray[np.float64]], dict[str, float]]:
        progress = self.progress
        rng = np.random.default_rng([progress.seed, 1 + progress.rounds])
        share = ROUND_STEPS / len(progress.scenarios)
        counts = [max(1, round(share / steps)) for steps in progress.steps_per_match]
        fixtures, played = self._play(counts, rng)
        losses = self._learner.learn(played.experience, 1 - self.share_done, rng)
        lately = np.bincount(fixtures.scenario_of, played.steps) / counts
        progress.steps_per_match = ((lately + progress.steps_per_match) / 2).clip(1).tolist()
        progress.rounds, progress.steps = progress.rounds + 1, progress.steps + int(played.steps.sum())
        if progress.rounds % ROUNDS_PER_PAST_SELF == 0:
            self._past_selves = [*self._past_selves, self._learner.weights()][-PAST_SELVES:]
        scores = {word: played.scores[fixtures.opponent == code] for code, word in words(Flier).items()}
        names = np.array(progress.scenarios)[fixtures.scenario_of]
        groups = {f"against/{word}": found for word, found in scores.items()}
        groups |= {f"scenario/{name}": played.scores[names == name] for name in progress.scenarios}
        measures = {name: float(found.mean()) for name, found in groups.items() if len(found)}
        return scores, measures | {f"ppo/{name}": value for name, value in losses.items()}

    def _play(self, counts: list[int], rng: np.random.Generator) -> tuple[Fixtures, Round]:
        fixtures = draw_fixtures(self.plan.scenarios, counts, rng)
        past_self = self._past_selves[rng.integers(len(self._past_selves))]
        judges = judge_by(self._learner.weights()), judge_by(past_self)
        return fixtures, play_round(self.plan.scenarios, fixtures, *judges)

    def _save(self) -> None:
        plan, tensors = self.plan, self._learner.state() | {"past_selves": np.stack(self._past_selves)}
        write_tensors(plan.checkpoint, self.progress, tensors)
        names = list(dict.fromkeys(plan.names))
        pedigree = Pedigree(command=plan.command, scenarios=names, seed=plan.seed, steps=self.progress.steps)
        save_policy(plan.out, pedigree, self._learner.layers())

    def _resume(self) -> None:
        progress, tensors = load_checkpoint(
            self.plan.checkpoint, STATE_LENGTHS | {"past_selves": WEIGHT_COUNT}
        )
        if (progress.scenarios, progress.seed) != (self.plan.names, self.plan.seed):
            options = options_for(progress.scenarios, progress.seed)
            raise TrainingError(
                f"the run in {self.plan.folder} began with {options}: resume it with the same"
            )
        self.progress, self._past_selves = progress, list(tensors["past_selves"])
        self._learner.restore(tensors)
