"""Chooses opponents and sides. A pairing's cost is in rating points, and the cheapest is best."""

from furball_server.ladder.leaderboard import LadderPlayer
from furball_server.ladder.results import LadderResults

REPEAT_COST = 200  # for each meeting among the last few games
ANCHOR_COST = 300  # so that those who have queued meet each other, unless they are ill matched
MAX_SIDE_LEAD = 2


def choose_anchor(ladder: LadderResults, name: str) -> str:
    """Return the cheapest built-in pilot for a name."""
    return min(ladder.anchors, key=lambda anchor: _cost(ladder, name, LadderPlayer(anchor, anchor=True)))


def is_due_first_side(ladder: LadderResults, name: str) -> bool:
    """Whether a name flies the first team next. It uses no dice, so queueing again changes nothing."""
    return ladder.record(name).first_side_lead <= 0


def choose_rival(ladder: LadderResults, name: str, waiting: list[str]) -> str | None:
    """Return the cheapest of those who wait, unless both would be better off with a built-in pilot.

    A tie goes to the earliest in `waiting`.
    """
    rivals = [rival for rival in waiting if _keeps_sides_even(ladder, name, rival)]
    costs = {rival: _cost(ladder, name, LadderPlayer(rival)) for rival in rivals}
    own = _anchor_cost(ladder, name)
    acceptable = [rival for rival, cost in costs.items() if cost <= max(own, _anchor_cost(ladder, rival))]
    return min(acceptable, key=lambda rival: costs[rival], default=None)


def _cost(ladder: LadderResults, name: str, opponent: LadderPlayer) -> float:
    gap = abs(ladder.rating(LadderPlayer(name)) - ladder.rating(opponent))
    return gap + REPEAT_COST * ladder.record(name).recent.count(opponent)


def _anchor_cost(ladder: LadderResults, name: str) -> float:
    return ANCHOR_COST + _cost(ladder, name, LadderPlayer(choose_anchor(ladder, name), anchor=True))


def _keeps_sides_even(ladder: LadderResults, name: str, rival: str) -> bool:
    """Whether a name may take the side that is left. The rival already sits on the one that it is due."""
    lead = ladder.record(name).first_side_lead + (-1 if is_due_first_side(ladder, rival) else 1)
    return abs(lead) <= MAX_SIDE_LEAD
