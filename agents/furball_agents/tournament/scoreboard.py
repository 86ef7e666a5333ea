"""Keeps the running totals of a tournament."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from furball_agents.ratings import GamePairCounts
from furball_agents.tournament.records import END_REASONS, ChunkResult, GameId, OrdersAndFaults, StoredConfig
from furball_agents.tournament.report.model import EntrantTotals, PairingTotals, TournamentTotals
from furball_agents.tournament.schedule import Chunk, Pairing, gaps, pairings
from furball_agents.tournament.store import ResultStore


class Scoreboard:
    """Counts results and faults, and knows which games are left. Its size does not grow with the games."""

    def __init__(self, config: StoredConfig) -> None:
        self.config = config
        challengers = [number for number, entrant in config.entrants.items() if entrant.challenger]
        self.pairings = pairings(config.entrants, challengers if config.gauntlet else None)
        self.games, self.games_planned = 0, 2 * config.pairs * len(config.scenarios) * len(self.pairings)
        # By pairing and scenario:
        self._pairs: defaultdict[tuple[Pairing, int], GamePairCounts] = defaultdict(GamePairCounts)
        self._reasons: defaultdict[tuple[Pairing, int], Counter[str]] = defaultdict(Counter)
        self._played: defaultdict[tuple[Pairing, int], list[range]] = defaultdict(list)
        # By entrant:
        self._faults: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._forfeits: Counter[int] = Counter()

    @classmethod
    def load(cls, store: ResultStore, config: StoredConfig) -> "Scoreboard":
        """Count every game in a store."""
        scoreboard = cls(config)
        for result in store.chunks():
            scoreboard.add(result)
        scoreboard._count_faults(store.traces_with_faults())
        return scoreboard

    @property
    def finished(self) -> bool:
        return self.games == self.games_planned

    def add(self, result: ChunkResult) -> None:
        pairing, scenario, pairs = result.chunk
        reasons = np.bincount(result.packed["reason"].ravel()).tolist()
        self._pairs[pairing, scenario] += GamePairCounts.of(result.packed["half_points"])
        self._reasons[pairing, scenario] += Counter(dict(zip(END_REASONS, reasons, strict=False)))
        self._count_faults(result.traces.items())
        self.games += result.packed.size
        ranges = self._played[pairing, scenario]
        adjoins = ranges and ranges[-1].stop == pairs.start
        ranges.append(range(ranges.pop().start, pairs.stop) if adjoins else pairs)

    def _count_faults(self, traces: Iterable[tuple[GameId, OrdersAndFaults]]) -> None:
        for game_id, trace in traces:
            for entrant, log in zip(game_id.sides, trace.fault_logs, strict=True):
                self._faults[entrant].update(fault.kind.value for fault in log.faults)
                self._forfeits[entrant] += bool(log.forfeited)

    def unplayed(self) -> list[Chunk]:
        return [
            Chunk(pairing, scenario, pairs)
            for pairing in self.pairings
            for scenario in range(len(self.config.scenarios))
            for pairs in gaps(self._played.get((pairing, scenario), []), self.config.pairs)
        ]

    def totals(self) -> TournamentTotals:
        """The totals so far, to be rated and reported. They leave out the seed until the last game."""
        index_of = {number: index for index, number in enumerate(self.config.entrants)}
        entrants = [
            EntrantTotals(
                pilot=entrant.pilot,
                name=entrant.name,
                digest=entrant.digest,
                faults=dict(self._faults[number]),
                forfeits=self._forfeits[number],
            )
            for number, entrant in self.config.entrants.items()
        ]
        pairing_totals = [
            PairingTotals(
                first=index_of[first],
                second=index_of[second],
                scenario=scenario,
                pairs=pairs,
                reasons=dict(self._reasons[(first, second), scenario]),
            )
            for ((first, second), scenario), pairs in self._pairs.items()
        ]
        return TournamentTotals(
            scenarios=self.config.scenarios,
            entrants=entrants,
            pairings=pairing_totals,
            broken=self.config.broken,
            seed=self.config.seed if self.finished else "",
            earlier_seeds=self.config.earlier_seeds if self.finished else [],
            games_planned=self.games_planned,
        )
