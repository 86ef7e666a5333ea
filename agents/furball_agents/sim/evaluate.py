"""Scoring one pilot against another, flying each seed from every side so that luck cancels out."""

import math
from collections import Counter
from collections.abc import Callable
from statistics import NormalDist

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from furball import Scenario
from furball.dice_secret import secret_from_seed
from furball.rules.enums import NONE, EndReason, words
from furball_agents.pilot_loader import load_team
from furball_agents.pilots.registry import PilotFactory
from furball_agents.pilots.spec import assign_seats
from furball_agents.sim.run_match import BATCH_MATCHES, play_matches

Z_95 = NormalDist().inv_cdf(0.975)
FIRST_BATCH_SEEDS = 8  # few, so that progress shows at once with a slow pilot; later batches grow


class Evaluation(Struct):
    """The pilot's results. A draw scores a half."""

    matches: int
    score: float
    interval: tuple[float, float]  # 95%
    wins: int
    draws: int
    losses: int
    score_as: dict[str, float]  # by the team that the pilot flew
    reasons: dict[str, int]
    median_turns: float


def evaluate(
    scenario: Scenario,
    pilot: str,
    opponent: str,
    matches: int,
    seed: int,
    on_progress: Callable[[float], object] = lambda share: None,
) -> Evaluation:
    """Play `pilot` against `opponent`, both specs, with seeds from `seed` up.

    The pilot flies each seed once on every team that has aircraft, so `matches` is rounded up.
    """
    lineups = lineups_by_team(scenario, pilot, opponent)
    seeds, batches = math.ceil(matches / len(lineups)), []
    done = 0
    while done < seeds:
        count = min(seeds - done, FIRST_BATCH_SEEDS + done // 4, BATCH_MATCHES)
        secrets = [secret_from_seed(seed + done + index) for index in range(count)]
        batches.append(np.column_stack([play_matches(scenario, each, secrets) for each in lineups.values()]))
        done += count
        on_progress(done / seeds)
    endings = np.concatenate(batches)
    won, drawn = endings["winner"] == list(lineups), endings["winner"] == NONE
    scores, reasons = won + drawn / 2, Counter(endings["reason"].ravel().tolist())
    teams = [scenario.teams[team].name for team in lineups]
    return Evaluation(
        matches=scores.size,
        score=float(scores.mean()),
        interval=score_interval(scores),
        wins=int(won.sum()),
        draws=int(drawn.sum()),
        losses=int((~won & ~drawn).sum()),
        score_as=dict(zip(teams, scores.mean(axis=0).tolist(), strict=True)),
        reasons={
            word: reasons[code] for code, word in words(EndReason).items() if code != EndReason.UNDECIDED
        },
        median_turns=float(np.median(endings["turns"])),
    )


def score_interval(scores: NDArray[np.float64]) -> tuple[float, float]:
    """Return Wilson's 95% interval for the mean of `scores`, which has a row for each seed.

    Matches on one seed share their dice. Where that makes them end alike, they count as fewer trials.
    """
    score, trials = float(scores.mean()), float(scores.size)
    if variance := float(scores.mean(axis=1).var()):
        trials = min(trials, len(scores) * score * (1 - score) / variance)
    return wilson_interval(score, trials)


def wilson_interval(score: float, trials: float) -> tuple[float, float]:
    """Return the 95% interval for a share that was seen in so many independent trials."""
    prior = Z_95**2 / trials
    half_width = math.sqrt(prior * score * (1 - score) + prior**2 / 4)
    low, high = ((score + prior / 2 + side * half_width) / (1 + prior) for side in (-1, 1))
    return max(0.0, min(low, score)), min(1.0, max(high, score))


def lineups_by_team(scenario: Scenario, pilot: str, opponent: str) -> dict[int, dict[str, PilotFactory]]:
    """For each team that the pilot can fly, return every seat's factory. Each spec is loaded once."""
    teams = {index: team.seats for index, team in enumerate(scenario.teams) if team.seats}
    largest = max(teams.values(), key=len)
    own, others = (list(load_team(spec, largest).values()) for spec in (pilot, opponent))
    lineups: dict[int, dict[str, PilotFactory]] = {flown: {} for flown in teams}
    for flown, lineup in lineups.items():
        for team, seats in teams.items():
            lineup |= assign_seats(own if team == flown else others, seats)
    return lineups
