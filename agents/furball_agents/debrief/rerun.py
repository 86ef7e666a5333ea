"""Asking another pilot for one order of a replay, and grading it beside the order that was flown."""

from typing import NamedTuple

from furball import Replay, ReplayError
from furball.debrief import Grade
from furball.replay.resimulate import replayed_games
from furball_agents.debrief.grades import grade_order
from furball_agents.pilots.driver import MatchPilots
from furball_agents.pilots.registry import PilotFactory


class Rerun(NamedTuple):
    """Both orders are scored on the same guesses and dice, and compared with the same best order."""

    old: Grade
    new: Grade


def rerun_order(replay: Replay, turn: int, seat: str, factory: PilotFactory) -> Rerun:
    """Give a pilot the seat's view of a turn, and grade its order and the recorded one.

    A pilot may have a memory, so it starts with the seat's seed and is first shown each earlier view.
    """
    recorded, games = replay.orders(turn), replayed_games(replay)
    game = next(games)
    game.team_of(seat)  # which refuses an unknown seat
    if seat not in recorded:
        turns = [entry.turn for entry in replay.entries if seat in entry.orders]
        nearest = min(turns, key=lambda other: abs(other - turn), default=None)
        advice = f": the nearest turn in which it gave one is {nearest}" if nearest else ""
        raise ReplayError(f"{seat} owed no order in turn {turn}{advice}")
    pilots = MatchPilots({seat: factory}, game)
    while game.turn < turn:
        pilots.orders(game)
        game = next(games)
    order, view = pilots.order(game, seat), game.view(seat)
    pilots.finish(replay.result)
    return Rerun(grade_order(view, recorded[seat]), grade_order(view, order))
