"""Decides who meets whom, and which pairs of games each worker plays next.

The order of play affects only speed. No result depends on it.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple, Protocol

CHUNK_SECONDS = 0.4  # the time that a chunk should take, and so about the most work that a kill loses
MAX_CHUNK_PAIRS = 4_096
GROWTH = 4  # from one chunk to the next at most, and from one round to the next
FIRST_ROUND_PAIRS = 50

Pairing = tuple[int, int]  # the numbers of two entrants, the lower first


class Chunk(NamedTuple):
    """A worker's unit of work: consecutive pairs of games, of one pairing in one scenario."""

    pairing: Pairing
    scenario: int
    pairs: range


Block = list[Chunk]  # what is left to play of one pairing in one round


def pairings(entrants: Iterable[int], challengers: Iterable[int] | None = None) -> list[Pairing]:
    """A round robin, or with `challengers` a gauntlet, in which each of them meets each other entrant."""
    round_robin = combinations(sorted(entrants), 2)
    if challengers is None:
        return list(round_robin)
    chosen = set(challengers)
    return [(first, second) for first, second in round_robin if (first in chosen) != (second in chosen)]


def gaps(played: Iterable[range], total: int) -> Iterator[range]:
    """The ranges of numbers below `total` that are in none of the `played` ranges."""
    start = 0
    for pairs in [*sorted(played, key=lambda pairs: pairs.start), range(total, total)]:
        if gap := range(start, min(pairs.start, total)):
            yield gap
        start = max(start, pairs.stop)


class ChunkSource(Protocol):
    """Decides which chunk each worker plays next."""

    def take(self, worker: object) -> Chunk | None:
        """An idle worker's next chunk. After None, it asks again within a second."""

    def take_for_spare(self) -> Chunk | None:
        """A chunk that should not wait for a busy worker, for one more process on this machine."""

    def record_time(self, chunk: Chunk, seconds: float) -> None: ...

    def is_empty(self) -> bool:
        """Whether the workers may stop, once the chunks under way are played."""


class Schedule:
    """Hands out the unplayed games in chunks, each sized to take about `CHUNK_SECONDS`.

    All pairings advance together, in rounds of growing length, so that early standings mean something. A
    worker keeps to one pairing for a round, since each change of pairing starts the bots again.
    """

    def __init__(self, unplayed: Sequence[Chunk]) -> None:
        self._waiting = deque(_blocks(unplayed))
        self._block_of: dict[object, Block] = {}  # by worker
        self._chunk_size: dict[tuple[Pairing, int], int] = {}  # by pairing and scenario

    def take(self, worker: object) -> Chunk | None:
        """The worker's next chunk. When no block is left to begin, it helps with the longest one."""
        if not self._block_of.get(worker):
            self._block_of[worker] = (
                self._waiting.popleft()
                if self._waiting
                else max(self._block_of.values(), key=_pair_count, default=[])
            )
        if not (block := self._block_of[worker]):
            return None
        earliest = min(block, key=lambda chunk: chunk.pairs.start)
        size = self._chunk_size.get((earliest.pairing, earliest.scenario), 1)
        block.remove(earliest)
        if rest := earliest.pairs[size:]:
            block.append(earliest._replace(pairs=rest))
        return earliest._replace(pairs=earliest.pairs[:size])

    def take_for_spare(self) -> None:
        """Nothing: no game of a tournament is more urgent than another."""

    def is_empty(self) -> bool:
        return not self._waiting and not any(self._block_of.values())

    def record_time(self, chunk: Chunk, seconds: float) -> None:
        """Size later chunks of this pairing and scenario by how long this one took."""
        key, count = (chunk.pairing, chunk.scenario), len(chunk.pairs)
        ideal = int(count * CHUNK_SECONDS / max(seconds, 1e-6))
        largest = min(GROWTH * max(count, self._chunk_size.get(key, 1)), MAX_CHUNK_PAIRS)
        self._chunk_size[key] = max(1, min(ideal, largest))


def _pair_count(block: Block) -> int:
    return sum(len(chunk.pairs) for chunk in block)


def _blocks(unplayed: Sequence[Chunk]) -> Iterator[Block]:
    by_pairing: dict[Pairing, Block] = {}
    for chunk in unplayed:
        by_pairing.setdefault(chunk.pairing, []).append(chunk)
    if len(by_pairing) == 1:
        yield from by_pairing.values()
        return
    start, stop = 0, FIRST_ROUND_PAIRS
    while any(chunk.pairs.stop > start for chunk in unplayed):
        yield from _round(by_pairing, start, stop)
        start, stop = stop, stop * GROWTH


def _round(by_pairing: Mapping[Pairing, Block], start: int, stop: int) -> Iterator[Block]:
    """For each pairing, a block of its pairs from `start` to `stop`."""
    for chunks in by_pairing.values():
        clipped = (
            chunk._replace(pairs=range(max(chunk.pairs.start, start), min(chunk.pairs.stop, stop)))
            for chunk in chunks
        )
        if block := [chunk for chunk in clipped if chunk.pairs]:
            yield block
