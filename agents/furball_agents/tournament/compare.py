"""Plays a new pilot against an old one until a sequential test says which is better. Nothing is stored."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from furball import RULES_VERSION
from furball.files import readable_name
from furball_agents.bots.entrant import load_entrant
from furball_agents.ratings import Hypotheses, SequentialTest
from furball_agents.tournament.config import TournamentConfig, random_seed
from furball_agents.tournament.entrant_copies import EntrantCopies
from furball_agents.tournament.records import ChunkResult, GameId
from furball_agents.tournament.report.comparison import Comparison, EloLead
from furball_agents.tournament.report.model import ScenarioVersion
from furball_agents.tournament.schedule import Chunk
from furball_agents.tournament.workers.dispatch import play_chunks
from furball_agents.tournament.workers.process import WorkerConfig

# The test is fed this share of the pairs so far at a time. That keeps it cheap, and wastes few games.
BATCH_SHARE = 0.02


class GamePairResult(NamedTuple):
    """The result of one pair of games between two pilots."""

    half_points: tuple[int, int]  # the first pilot's, in each game
    faults: tuple[int, int]  # each pilot's, over both games


def compare_pilots(
    new: str,
    old: str,
    hypotheses: Hypotheses,
    config: TournamentConfig,
    on_progress: Callable[[SequentialTest], object],
) -> Comparison:
    """Play until the test has a verdict, or `config.games` have been played."""
    if config.seed is None:
        config = replace(config, seed=random_seed())
    scenarios = [ScenarioVersion.of(scenario) for scenario in config.load_scenarios()]
    test = SequentialTest(hypotheses)
    with play_pairs(new, old, config) as pairs:
        faults = _run_test(test, pairs, on_progress)
    games = test.pairs.games
    return Comparison(
        rules_version=RULES_VERSION,
        scenarios=scenarios,
        seed=str(config.seed),
        new=readable_name(new),
        old=readable_name(old),
        question=hypotheses,
        verdict=test.verdict,
        llr=test.llr,
        bounds=hypotheses.bounds,
        lead=EloLead.of(test.pairs),
        games=games.total,
        wins=games.wins,
        draws=games.draws,
        losses=games.losses,
        pairs=test.pairs,
        faults=faults,
    )


def _run_test(
    test: SequentialTest, pairs: Iterator[GamePairResult], on_progress: Callable[[SequentialTest], object]
) -> dict[str, int]:
    """Feed pairs to the test until it has a verdict. Returns each pilot's faults in the pairs it used."""
    faults = {"new": 0, "old": 0}
    while test.verdict == "undecided":
        before = test.pairs.total
        if not (batch := list(islice(pairs, 1 + int(before * BATCH_SHARE)))):
            break
        test.add([pair.half_points for pair in batch])
        for pair in batch[: test.pairs.total - before]:
            for pilot, count in zip(faults, pair.faults, strict=True):
                faults[pilot] += count
        on_progress(test)
    return faults


@contextmanager
def play_pairs(first: str, second: str, config: TournamentConfig) -> Iterator[Iterator[GamePairResult]]:
    """Play up to `config.games` between two pilots, and give the pairs in order, the scenarios taking turns.

    They are the games that a tournament with the same seed would play. Leaving the block stops the workers.
    """
    scenarios, limits, total = config.load_scenarios(), config.limits, math.ceil(config.games / 2)
    cluster = config.cluster_address()
    loaded = [load_entrant(first), load_entrant(second)]
    seed = random_seed() if config.seed is None else config.seed
    pairs = range(math.ceil(total / len(scenarios)))
    chunks = [Chunk((0, 1), scenario, pairs) for scenario in range(len(scenarios))]
    with EntrantCopies(config) as copies:
        worker_config = WorkerConfig(seed, scenarios, dict(enumerate(map(copies.add, loaded))), limits)
        with closing(play_chunks(worker_config, chunks, config.workers, cluster)) as results:
            yield islice(_in_order(results, len(scenarios)), total)


def _in_order(results: Iterator[ChunkResult], scenario_count: int) -> Iterator[GamePairResult]:
    """Put in order the pairs of chunks that finish in any order."""
    pending: dict[int, GamePairResult] = {}
    position = 0
    for result in results:
        chunk = result.chunk
        for pair, half_points in zip(chunk.pairs, result.packed["half_points"].tolist(), strict=True):
            pair_result = GamePairResult(tuple(half_points), _count_faults(result, pair))
            pending[pair * scenario_count + chunk.scenario] = pair_result
        while position in pending:
            yield pending.pop(position)
            position += 1


def _count_faults(result: ChunkResult, pair: int) -> tuple[int, int]:
    counts = [0, 0]
    for index_in_pair in range(2 if result.traces else 0):
        game_id = GameId.of(result.chunk, pair, index_in_pair)
        for entrant, log in zip(game_id.sides, result.traces[game_id].fault_logs, strict=True):
            counts[entrant] += len(log.faults)
    return counts[0], counts[1]
