"""Gives a contest's workers their chunks: the final's while it has any, and otherwise the season's."""

import time
from collections import Counter, deque
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from furball_agents.contest.database import SEASON, snapshot
from furball_agents.contest.field import Field, read_field, read_pair_counts
from furball_agents.contest.fitter import Fitter
from furball_agents.contest.matchmaking import CHUNK_PAIRS, Matchmaker, load_matchmaker
from furball_agents.tournament.schedule import Chunk, Pairing, pairings

FINAL_CHUNK_PAIRS = 64
MAX_CHUNK_SECONDS = 8.0  # after this a chunk is overdue, and its worker stops at the end of the pair
REFIT_SHARE = 0.1  # of the time, at most, goes to fitting the field again
IDLE_SECONDS = 20.0  # with no game to play, after which the workers are stopped
SPARE = "the spare worker"


class _UnderWay(NamedTuple):
    chunk: Chunk
    final: int  # its number, or SEASON
    started: float


class ContestSchedule:
    """The `ChunkSource` of one run of the workers. It gives each pair number once, so no dice are used again.

    All that it knows comes from the store, so a chunk that is lost with a run is simply chosen again.
    """

    def __init__(self, folder: Path, fitter: Fitter, clock: Callable[[], float] = time.monotonic) -> None:
        self._folder, self._fitter, self._clock = folder, fitter, clock
        self._next_pair = 0
        self._under_way: dict[int, _UnderWay] = {}  # by its first pair
        self._workers: dict[object, Chunk | None] = {}  # the last chunk of each
        self._field: Field | None = None
        self._ready: frozenset[int] = frozenset()
        self._matchmaker: Matchmaker | None = None
        self._refit_at: float | None = None  # set once there are results that the matchmaker lacks
        self._fit_seconds = 0.0
        self._final_queue = deque[tuple[Pairing, int, int]]()  # with a scenario and a number of pairs
        self._listed = self._ready  # the versions that were built when the queue was made
        self._chunks_given = Counter[int]()  # by version; its chunks cycle through the scenarios
        self._busy_at = -IDLE_SECONDS

    @property
    def versions_under_way(self) -> set[int]:
        return {version for one in self._under_way.values() for version in one.chunk.pairing}

    def refresh(self, ready: Collection[int]) -> None:
        """Follow the store. `ready` are the versions that are built."""
        with snapshot(self._folder) as database:
            field = read_field(database)
            new_field, self._field, self._ready = field != self._field, field, frozenset(ready)
            # Listing a large final takes long, so new builds join it only when its queue runs out.
            if new_field or (self._ready != self._listed and not self._final_queue):
                self._final_queue, self._listed = self._unplayed_final(database, field), self._ready
        if new_field or (self._refit_at is not None and self._clock() >= self._refit_at):
            self._refit(field)
        if self._under_way or self._final_queue or self._choose(self._ready):
            self._busy_at = self._clock()

    def take(self, worker: object) -> Chunk | None:
        assert self._field
        if self._final_queue:
            self._workers[worker] = self._begin(*self._final_queue.popleft(), self._field.final)
        else:
            self._workers[worker] = self._begin_in_season(self._available_to(worker))
        return self._workers[worker]

    def take_for_spare(self) -> Chunk | None:
        """A chunk with no slow version in it, if every chunk under way is overdue, as when their bots hang.

        There is none in a final, whose bots must not lose time to it.
        """
        assert self._field
        newest = max((one.started for one in self._under_way_besides(SPARE)), default=self._clock())
        if self._clock() - newest <= MAX_CHUNK_SECONDS or self._field.final or not self._matchmaker:
            return None
        available = self._ready - self._matchmaker.slow - self._being_timed()
        self._workers[SPARE] = self._begin_in_season(available)
        return self._workers[SPARE]

    def record_time(self, chunk: Chunk, seconds: float) -> None:
        """Nothing: times are stored with the results, and a worker ends a chunk that takes long."""

    def is_empty(self) -> bool:
        return self._clock() - self._busy_at >= IDLE_SECONDS

    def finish(self, played: Chunk) -> int:
        """Note that a chunk has been played, in whole or in part. Returns its final's number, or SEASON."""
        assert self._field
        chunk, final, _ = self._under_way.pop(played.pairs.start)
        left = len(chunk.pairs) - len(played.pairs)
        if final == SEASON:
            if left:  # a slow version must be known as one before it is given another chunk
                self._refit_at = self._clock()
            elif self._refit_at is None:
                self._refit_at = self._clock() + self._fit_seconds / REFIT_SHARE
        elif left and final == self._field.final and set(chunk.pairing) <= set(self._field.bots):
            self._final_queue.appendleft((chunk.pairing, chunk.scenario, left))
        return final

    def _begin_in_season(self, available: Collection[int]) -> Chunk | None:
        if not (chosen := self._choose(available)):
            return None
        assert self._field and self._matchmaker
        pairing = min(chosen), max(chosen)
        self._matchmaker.expect(pairing, CHUNK_PAIRS)
        self._chunks_given[chosen[0]] += 1
        scenario = self._chunks_given[chosen[0]] % self._field.scenario_count
        return self._begin(pairing, scenario, CHUNK_PAIRS, SEASON)

    def _begin(self, pairing: Pairing, scenario: int, pairs: int, final: int) -> Chunk:
        chunk = Chunk(pairing, scenario, range(self._next_pair, self._next_pair + pairs))
        self._next_pair = chunk.pairs.stop
        self._under_way[chunk.pairs.start] = _UnderWay(chunk, final, self._clock())
        return chunk

    def _choose(self, available: Collection[int]) -> tuple[int, int] | None:
        return self._matchmaker.choose(available) if self._matchmaker else None

    def _under_way_besides(self, worker: object) -> list[_UnderWay]:
        """The other workers' chunks. An idle worker's own last chunk may not be stored yet."""
        return [one for one in self._under_way.values() if one.chunk != self._workers.get(worker)]

    def _being_timed(self) -> set[int]:
        """The versions that are in their first chunk. They may hang, so they get no second worker."""
        return self._matchmaker.untimed & self.versions_under_way if self._matchmaker else set()

    def _available_to(self, worker: object) -> frozenset[int]:
        """The ready versions. While quick ones need games, slow ones get at most half of the busy workers."""
        if not self._matchmaker:
            return frozenset()
        ready, slow = self._ready - self._being_timed(), self._matchmaker.slow
        others = self._under_way_besides(worker)
        with_slow = sum(not slow.isdisjoint(one.chunk.pairing) for one in others)
        crowded = with_slow > 0 and 2 * (with_slow + 1) > len(others) + 1
        return ready - slow if crowded and self._choose(ready - slow) else ready

    def _refit(self, field: Field) -> None:
        self._refit_at = started = self._clock()  # so that a fit that fails is tried again
        self._matchmaker = self._fitter.run(partial(load_matchmaker, self._folder), len(field.bots))
        self._refit_at, self._fit_seconds = None, self._clock() - started
        for chunk, final, _ in self._under_way.values():
            if final == SEASON and self._matchmaker:
                self._matchmaker.expect(chunk.pairing, len(chunk.pairs))

    def _unplayed_final(self, database: Connection, field: Field) -> deque[tuple[Pairing, int, int]]:
        if not field.final or field.published:
            return deque()
        taken = Counter(read_pair_counts(database, field.final))
        for chunk, final, _ in self._under_way.values():
            taken[chunk.pairing, chunk.scenario] += len(chunk.pairs) if final == field.final else 0
        return deque(
            (pairing, scenario, min(FINAL_CHUNK_PAIRS, field.final_pairs - start))
            for pairing in pairings(self._ready.intersection(field.bots))
            for scenario in range(field.scenario_count)
            for start in range(taken[pairing, scenario], field.final_pairs, FINAL_CHUNK_PAIRS)
        )
