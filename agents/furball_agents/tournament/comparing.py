"""Plays a new pilot against an old one until a sequential test has its answer."""

import math
import secrets
from collections.abc import Callable, Iterator
from itertools import islice

from furball import RULES_VERSION
from furball_agents.ratings import Question, SequentialTest
from furball_agents.reports.comparison import Comparison, Lead
from furball_agents.reports.report import ScenarioVersion
from furball_agents.tournament.pairs import PlayedPair, load_scenarios
from furball_agents.tournament.settings import SEED_BITS, Settings
from furball_agents.tournament.stream import pairs_in_order

BATCH_SHARE = 0.02  # of the pairs so far: batches keep the test cheap, and few pairs are played in vain

Watcher = Callable[[SequentialTest], object]


def compare(new: str, old: str, question: Question, settings: Settings, watcher: Watcher) -> Comparison:
    """`settings.games` is the cap."""
    seed = secrets.randbits(SEED_BITS) if settings.seed is None else settings.seed
    scenarios = [ScenarioVersion.of(scenario) for scenario in load_scenarios(settings.scenarios)]
    test = SequentialTest(question)
    with pairs_in_order(
        new,
        old,
        scenarios=settings.scenarios,
        most_pairs=math.ceil(settings.games / 2),
        seed=seed,
        workers=settings.workers,
        cluster=settings.cluster,
        limits=settings.limits,
    ) as pairs:
        faults = _feed(test, pairs, watcher)
    games = test.pairs.games
    return Comparison(
        rules_version=RULES_VERSION,
        scenarios=scenarios,
        seed=str(seed),
        new=new,
        old=old,
        question=question,
        verdict=test.verdict,
        llr=test.llr,
        bounds=question.bounds,
        lead=Lead.of(test.pairs),
        games=games.total,
        wins=games.wins,
        draws=games.draws,
        losses=games.losses,
        pairs=test.pairs,
        faults=faults,
    )


def _feed(test: SequentialTest, pairs: Iterator[PlayedPair], watcher: Watcher) -> dict[str, int]:
    """Returns the faults in the pairs that the test took."""
    faults = {"new": 0, "old": 0}
    while test.verdict == "undecided":
        before = test.pairs.total
        if not (batch := list(islice(pairs, 1 + int(before * BATCH_SHARE)))):
            break
        test.add([pair.half_points for pair in batch])
        for pair in batch[: test.pairs.total - before]:
            for pilot, count in zip(faults, pair.faults, strict=True):
                faults[pilot] += count
        watcher(test)
    return faults
