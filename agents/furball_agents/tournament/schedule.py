"""Which pairs a worker plays next. It decides speed alone: no result depends on it."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

CHUNK_SECONDS = 0.4  # about the most work that a kill loses
MAX_CHUNK_PAIRS = 4_096
GROWTH = 4  # of chunks, and of rounds
FIRST_ROUND_PAIRS = 50

Pairing = tuple[int, int]  # the numbers of two entrants, the lower first


class Chunk(NamedTuple):
    """Consecutive pairs of one pairing in one scenario."""

    pairing: Pairing
    scenario: int
    numbers: range


Block = list[Chunk]  # what is left of one pairing in one round


def pairings(entrants: Iterable[int], challengers: Iterable[int] | None = None) -> list[Pairing]:
    """Everyone meets everyone; or in a gauntlet, each challenger meets everyone who is not one."""
    everyone = combinations(sorted(entrants), 2)
    if challengers is None:
        return list(everyone)
    running = set(challengers)
    return [(first, second) for first, second in everyone if (first in running) != (second in running)]


def gaps(played: Iterable[range], pairs: int) -> Iterator[range]:
    """The numbers below `pairs` that are in none of the `played` ranges."""
    start = 0
    for numbers in [*sorted(played, key=lambda numbers: numbers.start), range(pairs, pairs)]:
        if gap := range(start, min(numbers.start, pairs)):
            yield gap
        start = max(start, numbers.stop)


class Schedule:
    """Pairings advance in rounds of growing length, so that early standings mean something.

    A worker keeps to its pairing for a round, since each change of pairing starts the bots again.
    """

    def __init__(self, unplayed: Sequence[Chunk]) -> None:
        self._waiting = deque(_blocks(unplayed))
        self._held: dict[object, Block] = {}
        self._chunk_pairs: dict[tuple[Pairing, int], int] = {}

    def take(self, worker: object) -> Chunk | None:
        """With no block left to begin, a worker helps with the longest one under way."""
        if not self._held.get(worker):
            self._held[worker] = (
                self._waiting.popleft()
                if self._waiting
                else max(self._held.values(), key=pairs_in, default=[])
            )
        if not (block := self._held[worker]):
            return None
        whole = min(block, key=lambda chunk: chunk.numbers.start)
        size = self._chunk_pairs.get((whole.pairing, whole.scenario), 1)
        block.remove(whole)
        if rest := whole.numbers[size:]:
            block.append(whole._replace(numbers=rest))
        return whole._replace(numbers=whole.numbers[:size])

    def is_empty(self) -> bool:
        return not self._waiting and not any(self._held.values())

    def note_pace(self, chunk: Chunk, seconds: float) -> None:
        key, pairs = (chunk.pairing, chunk.scenario), len(chunk.numbers)
        fitting = int(pairs * CHUNK_SECONDS / max(seconds, 1e-6))
        most = min(GROWTH * max(pairs, self._chunk_pairs.get(key, 1)), MAX_CHUNK_PAIRS)
        self._chunk_pairs[key] = max(1, min(fitting, most))


def pairs_in(chunks: Iterable[Chunk]) -> int:
    return sum(len(chunk.numbers) for chunk in chunks)


def _blocks(unplayed: Sequence[Chunk]) -> Iterator[Block]:
    by_pairing: dict[Pairing, Block] = {}
    for chunk in unplayed:
        by_pairing.setdefault(chunk.pairing, []).append(chunk)
    if len(by_pairing) == 1:
        yield from by_pairing.values()
        return
    start, stop = 0, FIRST_ROUND_PAIRS
    while any(chunk.numbers.stop > start for chunk in unplayed):
        yield from _round(by_pairing, start, stop)
        start, stop = stop, stop * GROWTH


def _round(by_pairing: Mapping[Pairing, Block], start: int, stop: int) -> Iterator[Block]:
    for chunks in by_pairing.values():
        shares = (range(max(chunk.numbers.start, start), min(chunk.numbers.stop, stop)) for chunk in chunks)
        if block := [
            chunk._replace(numbers=share) for chunk, share in zip(chunks, shares, strict=True) if share
        ]:
            yield block
