"""Turns a tournament's totals into its report, which the terminal, the web page and the files all show.

The report's field names are those of report.json, so they cannot change.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from furball import RULES_VERSION, Scenario
from furball_agents.ratings import GameCounts, GamePairCounts, rate
from furball_agents.ratings.elo import RESAMPLES
from furball_agents.tournament.records import BrokenEntrant

REPORT_FORMAT = 1
ALWAYS_LISTED_REASONS = "elimination", "objective", "zone", "turn-limit"
DIGEST_DIGITS = 16


class EntrantTotals(Struct, kw_only=True):
    """One entrant, with its faults and forfeits over all its games."""

    pilot: str  # its spec, as it was typed
    name: str  # unique in the tournament
    digest: str = ""  # of its files
    faults: dict[str, int] = {}  # a count for each kind
    forfeits: int = 0


class PairingTotals(Struct, kw_only=True):
    """The games between two entrants in one scenario. All three are indices into TournamentTotals' lists."""

    first: int
    second: int
    scenario: int
    pairs: GamePairCounts  # from the side of `first`
    reasons: dict[str, int] = {}  # a count of games for each way of ending


class TournamentTotals(Struct, kw_only=True):
    """A tournament's results before they are rated."""

    scenarios: list[Scenario]
    entrants: list[EntrantTotals]
    pairings: list[PairingTotals]
    broken: list[BrokenEntrant] = []
    seed: str = ""  # text, since JavaScript rounds large integers
    earlier_seeds: list[str] = []
    games_planned: int = 0  # more than were played, if the tournament is unfinished


class ScenarioVersion(Struct, frozen=True):
    """A scenario's name, and a digest that tells it from an edited one of that name."""

    name: str
    digest: str  # of the whole scenario, with its cards

    @classmethod
    def of(cls, scenario: Scenario) -> "ScenarioVersion":
        encoded = msgspec.json.encode(scenario, order="sorted")
        return cls(scenario.name, hashlib.sha256(encoded).hexdigest()[:DIGEST_DIGITS])


class StandingsRow(Struct, kw_only=True):
    """One entrant's rank, rating and record."""

    rank: int  # equal ratings share one
    pilot: str
    name: str
    rating: float
    interval: tuple[float, float] | None
    games: int
    wins: int
    draws: int
    losses: int
    score: float | None
    faults: dict[str, int]
    forfeits: int
    digest: str


class PairingRow(Struct, kw_only=True):
    """The games between two entrants in one scenario, from the side of `first`, which is ranked higher."""

    first: str
    second: str
    scenario: int  # an index into the report's scenarios
    wins: int
    draws: int
    losses: int
    pairs: GamePairCounts
    reasons: dict[str, int]


class SampleFaults(Struct, kw_only=True):
    """One entrant's faults in a sample game, in words, with its standard error."""

    name: str
    faults: list[str]
    stderr: str


class SampleGame(Struct, kw_only=True):
    """One of the games that the report lists."""

    id: str  # what the user types to get its replay
    scenario: int
    sides: list[str]  # the entrants' names
    winner: str | None
    reason: str
    turns: int
    incidents: list[SampleFaults]


class TournamentReport(Struct, kw_only=True, omit_defaults=True):
    """The organiser's report, which `--json` prints. report.json is this, less what is private."""

    format: int
    rules_version: int
    scenarios: list[ScenarioVersion]
    seed: str
    earlier_seeds: list[str] = []  # of the games from before the last time that more were added
    games: int
    games_planned: int
    standings: list[StandingsRow]  # best first
    connected: bool  # whether a chain of games joins every two entrants
    reasons: dict[str, int]
    pairings: list[PairingRow]
    broken: list[BrokenEntrant]
    samples: list[SampleGame]  # a few hundred at most
    replay_command: str  # such as "furball tournament replay results GAME"


def make_report(
    totals: TournamentTotals, samples: Sequence[SampleGame] = (), replay_command: str = ""
) -> TournamentReport:
    """Rate the totals. The order of their entrants and pairings makes no difference."""
    table = standings(totals)
    position = {row.name: index for index, row in enumerate(table)}
    names = [entrant.name for entrant in totals.entrants]
    pairings = [_pairing_row(pairing, names, position) for pairing in totals.pairings if pairing.pairs.total]
    reasons = Counter(dict.fromkeys(ALWAYS_LISTED_REASONS, 0))
    for pairing in pairings:
        reasons.update(pairing.reasons)
    games = sum(pairing.pairs.games.total for pairing in pairings)
    return TournamentReport(
        format=REPORT_FORMAT,
        rules_version=RULES_VERSION,
        scenarios=[ScenarioVersion.of(scenario) for scenario in totals.scenarios],
        seed=totals.seed,
        earlier_seeds=totals.earlier_seeds,
        games=games,
        games_planned=max(games, totals.games_planned),
        standings=table,
        connected=_is_connected(names, pairings),
        reasons=dict(sorted(reasons.items())),
        pairings=sorted(pairings, key=lambda row: (position[row.first], position[row.second], row.scenario)),
        broken=totals.broken,
        samples=list(samples),
        replay_command=replay_command,
    )


def standings(totals: TournamentTotals, *, intervals: bool = True) -> list[StandingsRow]:
    """Rate and rank the entrants, best first. Without `intervals` it is quick enough to show live."""
    pooled: defaultdict[tuple[int, int], GamePairCounts] = defaultdict(GamePairCounts)
    for pairing in totals.pairings:
        pooled[pairing.first, pairing.second] += pairing.pairs
    records: defaultdict[int, GameCounts] = defaultdict(GameCounts)
    for (first, second), pairs in pooled.items():
        games = pairs.games
        records[first] += games
        records[second] += games.reversed()
    ratings = rate(pooled, players=range(len(totals.entrants)), resamples=RESAMPLES if intervals else 0)
    table = [
        StandingsRow(
            rank=1 + sum(other.rating > ratings[index].rating for other in ratings.values()),
            pilot=entrant.pilot,
            name=entrant.name,
            rating=ratings[index].rating,
            interval=ratings[index].interval,
            games=records[index].total,
            wins=records[index].wins,
            draws=records[index].draws,
            losses=records[index].losses,
            score=records[index].score,
            faults=dict(sorted(entrant.faults.items())),
            forfeits=entrant.forfeits,
            digest=entrant.digest,
        )
        for index, entrant in enumerate(totals.entrants)
    ]
    return sorted(table, key=lambda row: (row.rank, -row.wins, row.losses, row.name))


def _pairing_row(pairing: PairingTotals, names: list[str], position: dict[str, int]) -> PairingRow:
    first, second, pairs = names[pairing.first], names[pairing.second], pairing.pairs
    if position[first] > position[second]:
        first, second, pairs = second, first, pairs.reversed()
    games = pairs.games
    return PairingRow(
        first=first,
        second=second,
        scenario=pairing.scenario,
        wins=games.wins,
        draws=games.draws,
        losses=games.losses,
        pairs=pairs,
        reasons=dict(sorted(pairing.reasons.items())),
    )


def _is_connected(names: list[str], pairings: list[PairingRow]) -> bool:
    groups = {name: {name} for name in names}
    for pairing in pairings:
        if groups[pairing.first] is not groups[pairing.second]:
            joined = groups[pairing.first] | groups[pairing.second]
            groups.update(dict.fromkeys(joined, joined))
    return all(len(group) == len(names) for group in groups.values())
