"""The pairs of one pairing, in order and unstored, for a test that may stop at any of them."""

import math
import secrets
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice

from furball_agents.bots.entrants import load_entrant
from furball_agents.bots.limits import BotLimits
from furball_agents.tournament.dispatch import play_chunks
from furball_agents.tournament.entering import make_ready
from furball_agents.tournament.pairs import PlayedPair, load_scenarios
from furball_agents.tournament.records import REASONS, Commission, GameId, Played
from furball_agents.tournament.schedule import Chunk
from furball_agents.tournament.settings import SEED_BITS, Settings

PAIRING = (0, 1)


@contextmanager
def pairs_in_order(
    first: str,
    second: str,
    *,
    scenarios: Sequence[str],
    most_pairs: int,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    limits: BotLimits | None = None,
) -> Iterator[Iterator[PlayedPair]]:
    """The scenarios take turns. These are the games that a tournament with that seed would play."""
    Settings(scenarios=list(scenarios), seed=seed, workers=workers)  # for its checks
    loaded, limits = load_scenarios(scenarios), limits or BotLimits()
    named = [load_entrant(first), load_entrant(second)]
    entrants = {number: make_ready(entrant, loaded, limits) for number, entrant in enumerate(named)}
    commission = Commission(secrets.randbits(SEED_BITS) if seed is None else seed, loaded, entrants, limits)
    numbers = range(math.ceil(most_pairs / len(loaded)))
    unplayed = [Chunk(PAIRING, scenario, numbers) for scenario in range(len(loaded)) if numbers]
    with closing(play_chunks(commission, unplayed, workers, cluster)) as chunks:
        yield islice(_in_order(chunks, len(loaded)), most_pairs)


def _in_order(chunks: Iterator[Played], scenarios: int) -> Iterator[PlayedPair]:
    early: dict[int, PlayedPair] = {}
    due = 0
    for played in chunks:
        for number, legs in zip(played.chunk.numbers, played.endings.tolist(), strict=True):
            half_points, (reason, swapped_reason), _ = zip(*legs, strict=True)
            reasons = REASONS[reason], REASONS[swapped_reason]
            pair = PlayedPair(half_points, reasons, _faults(played, number))
            early[number * scenarios + played.chunk.scenario] = pair
        while due in early:
            yield early.pop(due)
            due += 1


def _faults(played: Played, number: int) -> tuple[int, int]:
    counts = [0, 0]
    for leg in range(2 if played.traces else 0):
        game = GameId.of(played.chunk, number, leg)
        for entrant, conduct in zip(game.sides, played.traces[game].conduct, strict=True):
            counts[entrant] += len(conduct.faults)
    first, second = counts
    return first, second
