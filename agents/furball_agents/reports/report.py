"""A summary, rated: what the table, the page and the files all show. As JSON it is the stored report."""

import hashlib
from collections import Counter, defaultdict

import msgspec
from msgspec import Struct

from furball import RULES_VERSION, Scenario
from furball_agents.ratings import Games, Pairs, rate
from furball_agents.ratings.elo import RESAMPLES
from furball_agents.reports.summary import Broken, Pairing, SampleGame, Summary

REPORT_FORMAT = 1
RULES_REASONS = "elimination", "objective", "zone", "turn-limit"
DIGEST_DIGITS = 16

Meetings = dict[tuple[int, int], Pairs]


class ScenarioVersion(Struct, frozen=True):
    name: str
    digest: str  # of the whole scenario, with its cards

    @classmethod
    def of(cls, scenario: Scenario) -> "ScenarioVersion":
        encoded = msgspec.json.encode(scenario, order="sorted")
        return cls(scenario.name, hashlib.sha256(encoded).hexdigest()[:DIGEST_DIGITS])


class Standing(Struct, kw_only=True):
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


class Meeting(Struct, kw_only=True):
    """Two entrants, by name, in one scenario. The counts are from the side of `first`, the better placed."""

    first: str
    second: str
    scenario: int  # an index into the report's scenarios
    wins: int
    draws: int
    losses: int
    pairs: Pairs
    reasons: dict[str, int]


class Incident(Struct, kw_only=True):
    name: str
    faults: list[str]
    stderr: str


class ListedGame(Struct, kw_only=True):
    id: str
    scenario: int
    sides: list[str]
    winner: str | None
    reason: str
    turns: int
    incidents: list[Incident]


class Report(Struct, kw_only=True):
    format: int
    rules_version: int
    scenarios: list[ScenarioVersion]
    seed: str
    games: int
    games_planned: int
    standings: list[Standing]  # best first
    connected: bool  # whether a chain of games joins every two entrants
    reasons: dict[str, int]
    pairings: list[Meeting]
    broken: list[Broken]
    samples: list[ListedGame]
    replay_command: str


def make_report(summary: Summary) -> Report:
    table = standings(summary)
    place = {standing.name: index for index, standing in enumerate(table)}
    names = [contender.name for contender in summary.contenders]
    meetings = [_meeting(pairing, names, place) for pairing in summary.pairings if pairing.pairs.total]
    reasons = Counter(dict.fromkeys(RULES_REASONS, 0))
    for meeting in meetings:
        reasons.update(meeting.reasons)
    games = sum(meeting.pairs.games.total for meeting in meetings)
    return Report(
        format=REPORT_FORMAT,
        rules_version=RULES_VERSION,
        scenarios=[ScenarioVersion.of(scenario) for scenario in summary.scenarios],
        seed=summary.seed,
        games=games,
        games_planned=max(games, summary.games_planned),
        standings=table,
        connected=_is_connected(names, meetings),
        reasons=dict(sorted(reasons.items())),
        pairings=sorted(meetings, key=lambda each: (place[each.first], place[each.second], each.scenario)),
        broken=summary.broken,
        samples=[_listed(game, names) for game in summary.samples],
        replay_command=summary.replay_command,
    )


def standings(summary: Summary, *, intervals: bool = True) -> list[Standing]:
    """Best first. Without intervals it is quick enough to show live."""
    met: Meetings = {}
    for pairing in summary.pairings:
        key = pairing.first, pairing.second
        met[key] = met[key] + pairing.pairs if key in met else pairing.pairs
    records: defaultdict[int, Games] = defaultdict(Games)
    for (first, second), pairs in met.items():
        games = pairs.games
        records[first] += games
        records[second] += games.reversed()
    ratings = rate(met, players=range(len(summary.contenders)), resamples=RESAMPLES if intervals else 0)
    table = [
        Standing(
            rank=1 + sum(other.rating > ratings[index].rating for other in ratings.values()),
            pilot=contender.pilot,
            name=contender.name,
            rating=ratings[index].rating,
            interval=ratings[index].interval,
            games=records[index].total,
            wins=records[index].wins,
            draws=records[index].draws,
            losses=records[index].losses,
            score=records[index].score,
            faults=dict(sorted(contender.faults.items())),
            forfeits=contender.forfeits,
            digest=contender.digest,
        )
        for index, contender in enumerate(summary.contenders)
    ]
    return sorted(table, key=lambda each: (each.rank, -each.wins, each.losses, each.name))


def _meeting(pairing: Pairing, names: list[str], place: dict[str, int]) -> Meeting:
    first, second, pairs = names[pairing.first], names[pairing.second], pairing.pairs
    if place[first] > place[second]:
        first, second, pairs = second, first, pairs.reversed()
    games = pairs.games
    return Meeting(
        first=first,
        second=second,
        scenario=pairing.scenario,
        wins=games.wins,
        draws=games.draws,
        losses=games.losses,
        pairs=pairs,
        reasons=dict(sorted(pairing.reasons.items())),
    )


def _listed(game: SampleGame, names: list[str]) -> ListedGame:
    return ListedGame(
        id=game.id,
        scenario=game.scenario,
        sides=[names[side] for side in game.sides],
        winner=None if game.winner is None else names[game.winner],
        reason=game.reason,
        turns=game.turns,
        incidents=[
            Incident(name=names[each.contender], faults=each.faults, stderr=each.stderr)
            for each in game.troubles
        ],
    )


def _is_connected(names: list[str], meetings: list[Meeting]) -> bool:
    groups = {name: {name} for name in names}
    for meeting in meetings:
        if groups[meeting.first] is not groups[meeting.second]:
            joined = groups[meeting.first] | groups[meeting.second]
            groups.update(dict.fromkeys(joined, joined))
    return all(len(group) == len(names) for group in groups.values())
