"""Gives a contest's workers their chunks: the final's while it has any, and otherwise the season's."""

import time
from collections import Counter, deque
from collections.abc import Collection
from pathlib import Path
from sqlite3 import Connection

from furball_agents.contest.database import SEASON, snapshot
from furball_agents.contest.field import Field, read_field, read_pair_counts, read_pair_seconds, read_results
from furball_agents.contest.matchmaking import CHUNK_PAIRS, Matchmaker
from furball_agents.tournament.schedule import Chunk, Pairing, pairings

FINAL_CHUNK_PAIRS = 64
REFIT_SHARE = 0.1  # of the time, at most, goes to fitting the field again
IDLE_SECONDS = 20.0  # with no game to play, after which the workers are stopped


class ContestSchedule:
    """The `ChunkSource` of one run of the workers. It gives each pair number once, so no dice are used again.

    All that it knows comes from the store, so a chunk that is lost with a run is simply chosen again.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._next_pair = 0
        self._under_way: dict[int, tuple[Chunk, int]] = {}  # by its first pair, with its final's number
        self._workers: dict[object, Chunk] = {}  # the last chunk of each
        self._field: Field | None = None
        self._ready: frozenset[int] = frozenset()
        self._matchmaker: Matchmaker | None = None
        self._refit_at: float | None = None  # set once there are results that the matchmaker lacks
        self._fit_seconds = 0.0
        self._final_queue = deque[tuple[Pairing, int, int]]()  # with a scenario and a number of pairs
        self._turns = Counter[int]()  # each version's chunks, which take the scenarios in turn
        self._busy_at = -IDLE_SECONDS

    @property
    def versions_under_way(self) -> set[int]:
        return {version for chunk, _ in self._under_way.values() for version in chunk.pairing}

    def refresh(self, ready: Collection[int]) -> None:
        """Follow the store. `ready` are the versions that are built."""
        with snapshot(self._folder) as database:
            field, started = read_field(database), time.monotonic()
            new_field, new_builds = field != self._field, frozenset(ready) != self._ready
            self._field, self._ready = field, frozenset(ready)
            if new_field or new_builds:
                self._final_queue = self._unplayed_final(database, field)
            if new_field or (self._refit_at is not None and started >= self._refit_at):
                self._refit(database, field)
                self._fit_seconds = time.monotonic() - started
        if self._under_way or self._final_queue or self._choose(self._ready):
            self._busy_at = time.monotonic()

    def take(self, worker: object) -> Chunk | None:
        assert self._field
        if self._final_queue:
            return self._begin(worker, *self._final_queue.popleft(), self._field.final)
        if not (chosen := self._choose(self._available_to(worker))):
            return None
        assert self._matchmaker
        pairing = min(chosen), max(chosen)
        self._matchmaker.expect(pairing, CHUNK_PAIRS)
        self._turns[chosen[0]] += 1
        return self._begin(
            worker, pairing, self._turns[chosen[0]] % self._field.scenario_count, CHUNK_PAIRS, SEASON
        )

    def record_time(self, chunk: Chunk, seconds: float) -> None:
        """Nothing: times are stored with the results, and a worker ends a chunk that takes long."""

    def is_empty(self) -> bool:
        return time.monotonic() - self._busy_at >= IDLE_SECONDS

    def finish(self, played: Chunk) -> int:
        """Note that a chunk has been played, in whole or in part. Returns its final's number, or SEASON."""
        assert self._field
        chunk, final = self._under_way.pop(played.pairs.start)
        left = len(chunk.pairs) - len(played.pairs)
        if final == SEASON:
            self._refit_at = self._refit_at or time.monotonic() + self._fit_seconds / REFIT_SHARE * (not left)
        elif left and final == self._field.final and set(chunk.pairing) <= set(self._field.bots):
            self._final_queue.appendleft((chunk.pairing, chunk.scenario, left))
        return final

    def _begin(self, worker: object, pairing: Pairing, scenario: int, pairs: int, final: int) -> Chunk:
        chunk = self._workers[worker] = Chunk(
            pairing, scenario, range(self._next_pair, self._next_pair + pairs)
        )
        self._next_pair = chunk.pairs.stop
        self._under_way[chunk.pairs.start] = chunk, final
        return chunk

    def _choose(self, available: Collection[int]) -> tuple[int, int] | None:
        return self._matchmaker.choose(available) if self._matchmaker else None

    def _available_to(self, worker: object) -> frozenset[int]:
        """The ready versions. While quick ones need games, slow ones get at most half of the busy workers.

        One that has not been timed may hang, so it gets one worker.
        """
        if not self._matchmaker:
            return frozenset()
        ready, slow = (
            self._ready - (self._matchmaker.untimed & self.versions_under_way),
            self._matchmaker.slow,
        )
        others = [chunk for chunk, _ in self._under_way.values() if chunk != self._workers.get(worker)]
        with_slow = sum(not slow.isdisjoint(chunk.pairing) for chunk in others)
        crowded = with_slow > 0 and 2 * (with_slow + 1) > len(others) + 1
        return ready - slow if crowded and self._choose(ready - slow) else ready

    def _refit(self, database: Connection, field: Field) -> None:
        self._matchmaker, self._refit_at = None, None
        if field.bots:
            results, seconds = read_results(database, SEASON), read_pair_seconds(database, SEASON)
            self._matchmaker = Matchmaker(field, results, seconds)
            for chunk, final in self._under_way.values():
                if final == SEASON:
                    self._matchmaker.expect(chunk.pairing, len(chunk.pairs))

    def _unplayed_final(self, database: Connection, field: Field) -> deque[tuple[Pairing, int, int]]:
        if not field.final or field.published:
            return deque()
        taken = Counter(read_pair_counts(database, field.final))
        for chunk, final in self._under_way.values():
            taken[chunk.pairing, chunk.scenario] += len(chunk.pairs) if final == field.final else 0
        return deque(
            (pairing, scenario, min(FINAL_CHUNK_PAIRS, field.final_pairs - start))
            for pairing in pairings(self._ready.intersection(field.bots))
            for scenario in range(field.scenario_count)
            for start in range(taken[pairing, scenario], field.final_pairs, FINAL_CHUNK_PAIRS)
        )
