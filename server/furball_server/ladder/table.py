"""The standings that follow from the records. It is slow, so a server calls it off its event loop."""

from collections import defaultdict

from furball.protocol import StandingInfo
from furball_agents.ratings import Games, Rating, rate
from furball_agents.ratings.elo import RESAMPLES
from furball_server.ladder.record import Player, Record

Table = dict[Player, StandingInfo]  # best first

CROWD = 100  # players; past it, intervals come from fewer resamples
CROWD_RESAMPLES = 200


def make_table(records: list[Record], anchors: dict[str, float]) -> Table:
    results = _results(records)
    ratings = rate(
        results,
        anchors={Player(name, anchor=True): rating for name, rating in anchors.items()},
        resamples=0 if not records else RESAMPLES if len(records) <= CROWD else CROWD_RESAMPLES,
    )
    totals = defaultdict[Player, Games](Games)
    for (one, other), games in results.items():
        totals[one] += games
        totals[other] += games.reversed()
    faults = {Player(record.name): record.faults for record in records}
    ranked = sorted(ratings, key=lambda player: (-ratings[player].rating, player))
    return {
        player: _info(player, ratings[player], totals[player], faults.get(player, 0)) for player in ranked
    }


def _results(records: list[Record]) -> dict[tuple[Player, Player], Games]:
    """A game between two names is in both their records, and counts once."""
    results = {}
    for record in sorted(records, key=lambda record: record.name):
        player = Player(record.name)
        for name, games in record.anchors.items():
            results[player, Player(name, anchor=True)] = games
        for name, games in record.people.items():
            if record.name < name:
                results[player, Player(name)] = games
    return results


def _info(player: Player, rating: Rating, games: Games, faults: int) -> StandingInfo:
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
