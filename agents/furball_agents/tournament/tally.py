"""A tournament's results as counts, which take the same room however many games there are."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from furball_agents.ratings import Pairs
from furball_agents.reports import Contender, Summary
from furball_agents.reports import Pairing as Meeting
from furball_agents.tournament.records import REASONS, GameId, Played, Terms, Trace
from furball_agents.tournament.schedule import Chunk, Pairing, gaps, pairings
from furball_agents.tournament.store import Store


class Tally:
    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        challengers = [number for number, entrant in terms.entrants.items() if entrant.challenger]
        self.pairings = pairings(terms.entrants, challengers if terms.gauntlet else None)
        self.games, self.games_planned = 0, 2 * terms.pairs * len(terms.scenarios) * len(self.pairings)
        self._pairs: defaultdict[tuple[Pairing, int], Pairs] = defaultdict(Pairs)
        self._reasons: defaultdict[tuple[Pairing, int], Counter[str]] = defaultdict(Counter)
        self._played: defaultdict[tuple[Pairing, int], list[range]] = defaultdict(list)
        self._faults: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._forfeits: Counter[int] = Counter()

    @classmethod
    def of(cls, store: Store, terms: Terms) -> "Tally":
        tally = cls(terms)
        for played in store.chunks():
            tally.add(played)
        tally._count_faults(store.faulty_games())
        return tally

    def add(self, played: Played) -> None:
        pairing, scenario, numbers = played.chunk
        reasons = np.bincount(played.endings["reason"].ravel()).tolist()
        self._pairs[pairing, scenario] += Pairs.of(played.endings["half_points"])
        self._reasons[pairing, scenario] += Counter(dict(zip(REASONS, reasons, strict=False)))
        self._count_faults(played.traces.items())
        self.games += played.endings.size
        ranges = self._played[pairing, scenario]
        joins = ranges and ranges[-1].stop == numbers.start
        ranges.append(range(ranges.pop().start, numbers.stop) if joins else numbers)

    def _count_faults(self, games: Iterable[tuple[GameId, Trace]]) -> None:
        for game, trace in games:
            for entrant, conduct in zip(game.sides, trace.conduct, strict=True):
                self._faults[entrant].update(fault.kind.value for fault in conduct.faults)
                self._forfeits[entrant] += bool(conduct.forfeited)

    def unplayed(self) -> list[Chunk]:
        return [
            Chunk(pairing, scenario, numbers)
            for pairing in self.pairings
            for scenario in range(len(self.terms.scenarios))
            for numbers in gaps(self._played.get((pairing, scenario), []), self.terms.pairs)
        ]

    def summary(self) -> Summary:
        """Its contenders are in the order of `terms.entrants`. Until the end, it keeps the seed back."""
        place = {number: index for index, number in enumerate(self.terms.entrants)}
        contenders = [
            Contender(
                pilot=entrant.pilot,
                name=entrant.name,
                digest=entrant.digest,
                faults=dict(self._faults[number]),
                forfeits=self._forfeits[number],
            )
            for number, entrant in self.terms.entrants.items()
        ]
        meetings = [
            Meeting(
                first=place[first],
                second=place[second],
                scenario=scenario,
                pairs=pairs,
                reasons=dict(self._reasons[(first, second), scenario]),
            )
            for ((first, second), scenario), pairs in self._pairs.items()
        ]
        return Summary(
            scenarios=self.terms.scenarios,
            contenders=contenders,
            pairings=meetings,
            broken=self.terms.broken,
            seed=self.terms.seed if self.games == self.games_planned else "",
            games_planned=self.games_planned,
        )
