"""The difficulty that is suggested to a player after a match against AI pilots."""

from furball import Result
from furball_agents.pilots.registry import BUILT_IN_PILOTS, DIFFICULTIES
from furball_server.match.seats import Seating, SeatState


def next_difficulty(seating: Seating, own: SeatState, result: Result) -> str | None:
    """Return the nearest difficulty above the enemy's pilot after a win, and below it after a loss.

    There is none after a draw, with other players, or unless one built-in pilot flew every enemy.
    """
    if result.winner is None or len(seating.held()) > 1:
        return None
    enemies = {seat.pilot for seat in seating.seats.values() if seat.team != own.team}
    if len(enemies) != 1 or not (enemy := BUILT_IN_PILOTS.get(enemies.pop())):
        return None
    if result.winner == own.team:
        return next((name for name in DIFFICULTIES if BUILT_IN_PILOTS[name].rating > enemy.rating), None)
    return next(
        (name for name in reversed(DIFFICULTIES) if BUILT_IN_PILOTS[name].rating < enemy.rating), None
    )
