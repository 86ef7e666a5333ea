"""Each name's record of rated games, and the leaderboard that is fitted to the records."""

from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from furball.protocol import StandingInfo
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_agents.ratings import GameCounts, Rating, rate
from furball_agents.ratings.elo import RESAMPLES

# The built-in pilots' fixed ratings give the ladder its scale.
ANCHORS = {name: pilot.rating for name, pilot in BUILT_IN_PILOTS.items()}
RECENT_GAMES = 5
MAX_COUNTED_GAMES = 20  # between two names, or a name and a built-in pilot
MAX_GAMES = 10**9
LARGE_LADDER_NAMES = 100  # past it, intervals come from fewer resamples
LARGE_LADDER_RESAMPLES = 200


class LadderPlayer(NamedTuple):
    """An access token's name, or a built-in pilot.

    A token may have a pilot's name and still be someone else.
    """

    name: str
    anchor: bool = False


Leaderboard = dict[LadderPlayer, StandingInfo]  # best first


class WinLossRecord(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One name's games in one scenario, stored as JSON. It grows with its opponents, not with its games.

    It is frozen, so the thread that fits the ratings can read it.
    """

    name: str
    people: dict[str, GameCounts] = {}  # by opponent, from this name's side; bots with access tokens too
    anchors: dict[str, GameCounts] = {}
    faults: int = 0
    first_side_lead: int = 0  # games on the scenario's first team, less those on its second
    recent: tuple[LadderPlayer, ...] = ()  # opponents, oldest first

    def with_game(
        self, opponent: LadderPlayer, game: GameCounts, faults: int, *, first_side: bool
    ) -> "WinLossRecord":
        """Return the record after one more game."""
        before = self.anchors if opponent.anchor else self.people
        after = before | {opponent.name: before.get(opponent.name, GameCounts()) + game}
        return replace(
            self,
            people=self.people if opponent.anchor else after,
            anchors=after if opponent.anchor else self.anchors,
            faults=self.faults + faults,
            first_side_lead=self.first_side_lead + (1 if first_side else -1),
            recent=(*self.recent, opponent)[-RECENT_GAMES:],
        )


def decode_record(name: str, stored: str) -> WinLossRecord:
    """Decode a name's stored record. Raise ValueError if it is damaged."""
    record = msgspec.json.decode(stored, type=WinLossRecord)
    if record.name != name:
        raise ValueError(f"it is the record of {record.name!r}")
    for games in (*record.people.values(), *record.anchors.values()):
        if not (games.total and all(0 <= count <= MAX_GAMES for count in games.by_points)):
            raise ValueError("it has an impossible number of games")
    return record


def fit_leaderboard(records: list[WinLossRecord]) -> Leaderboard:
    """Rate everyone, with the built-in pilots held fixed. It is slow, so call it off the event loop."""
    results = _results_by_pair(records)
    resamples = RESAMPLES if len(records) <= LARGE_LADDER_NAMES else LARGE_LADDER_RESAMPLES
    ratings = rate(
        {pair: counted(games) for pair, games in results.items()},
        anchors={LadderPlayer(name, anchor=True): rating for name, rating in ANCHORS.items()},
        resamples=resamples if records else 0,
    )
    totals = defaultdict[LadderPlayer, GameCounts](GameCounts)
    for (one, other), games in results.items():
        totals[one] += games
        totals[other] += games.reversed()
    faults = {LadderPlayer(record.name): record.faults for record in records}
    ranked = sorted(ratings, key=lambda player: (-ratings[player].rating, player))
    return {
        player: _standing(player, ratings[player], totals[player], faults.get(player, 0)) for player in ranked
    }


def counted(games: GameCounts) -> GameCounts:
    """Scale a pair's games down to `MAX_COUNTED_GAMES`. It keeps their score, to the nearest whole games."""
    if games.total <= MAX_COUNTED_GAMES:
        return games
    # Wins and losses are rounded alike, so the result is the same from either side.
    wins, losses = (
        round(Fraction(count * MAX_COUNTED_GAMES, games.total)) for count in (games.wins, games.losses)
    )
    return GameCounts(wins, MAX_COUNTED_GAMES - wins - losses, losses)


def _results_by_pair(records: list[WinLossRecord]) -> dict[tuple[LadderPlayer, LadderPlayer], GameCounts]:
    results: dict[tuple[LadderPlayer, LadderPlayer], GameCounts] = {}
    for record in sorted(records, key=lambda record: record.name):
        player = LadderPlayer(record.name)
        for name, games in record.anchors.items():
            results[player, LadderPlayer(name, anchor=True)] = games
        for name, games in record.people.items():
            # The games are in both their records, and count once. One may have lost its record to damage.
            rival = LadderPlayer(name)
            pair, ours = ((player, rival), games) if player < rival else ((rival, player), games.reversed())
            if ours.total > results.get(pair, GameCounts()).total:
                results[pair] = ours
    return results


def _standing(player: LadderPlayer, rating: Rating, games: GameCounts, faults: int) -> StandingInfo:
    return StandingInfo(
        name=player.name,
        anchor=player.anchor,
        rating=rating.rating,
        interval=None if player.anchor else rating.interval,
        games=games.total,
        wins=games.wins,
        draws=games.draws,
        losses=games.losses,
        faults=faults,
    )
