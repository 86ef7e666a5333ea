"""Who meets whom, and on which side. A pairing's cost is in rating points."""

from furball_server.ladder.book import Book
from furball_server.ladder.record import Player

REPEAT_COST = 200  # for each meeting among the last few games
ANCHOR_COST = 300  # so that those who have queued meet each other, unless they are ill matched
MOST_SIDE_LEAD = 2


def anchor_for(book: Book, name: str) -> str:
    return min(book.anchors, key=lambda anchor: _cost(book, name, Player(anchor, anchor=True)))


def is_due_first_side(book: Book, name: str) -> bool:
    """No dice, so that leaving the queue and coming back changes nothing."""
    return book.record(name).first_side_lead <= 0


def rival_for(book: Book, name: str, waiting: list[str]) -> str | None:
    """The best of those who wait, longest first, unless both would be better off with an anchor."""
    costs = {rival: _cost(book, name, Player(rival)) for rival in waiting if _sides_suit(book, name, rival)}
    own = _cost_of_waiting(book, name)
    worthy = [rival for rival, cost in costs.items() if cost <= max(own, _cost_of_waiting(book, rival))]
    return min(worthy, key=costs.__getitem__, default=None)


def _cost(book: Book, name: str, opponent: Player) -> float:
    gap = abs(book.rating(Player(name)) - book.rating(opponent))
    return gap + REPEAT_COST * book.record(name).recent.count(opponent)


def _cost_of_waiting(book: Book, name: str) -> float:
    return ANCHOR_COST + _cost(book, name, Player(anchor_for(book, name), anchor=True))


def _sides_suit(book: Book, name: str, rival: str) -> bool:
    """The rival already sits on the side that it is due."""
    lead = book.record(name).first_side_lead + (-1 if is_due_first_side(book, rival) else 1)
    return abs(lead) <= MOST_SIDE_LEAD
