"""Tells each team, and nobody else, how the server's pilots plan to fly its seats in the open turn."""

from furball import Order
from furball.protocol import Plan, Plans
from furball_server.effects import Effects
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatState


def send_changed(match: LiveMatch, effects: Effects) -> None:
    """Send `plans` to the seats that asked for them, if those of their team have changed."""
    turn, seats = match.turn, match.seating.seats
    if not (turn.pilot_orders or turn.planned):
        return
    before, turn.planned = turn.planned, _pilots_orders(match)
    listeners = [seat for seat in seats.values() if seat.peer and seat.peer.wants_plans]
    if not listeners:
        return
    changed_teams = {seat.team for seat in seats.values() if before.get(seat.id) != turn.planned.get(seat.id)}
    for team in dict.fromkeys(seat.team for seat in listeners):
        if team in changed_teams:
            _send(match, _plans_of(match, team), [seat for seat in listeners if seat.team == team], effects)


def send_current(match: LiveMatch, seat: SeatState, effects: Effects) -> None:
    """Send `plans` after a seat's snapshot, if it asked for them and its team has any."""
    if seat.peer and seat.peer.wants_plans and (plans := _plans_of(match, seat.team)):
        _send(match, plans, [seat], effects)


def _pilots_orders(match: LiveMatch) -> dict[str, Order]:
    """Return the pilots' orders that no client has replaced with its own."""
    return {seat: order for seat, order in match.turn.pilot_orders.items() if seat not in match.turn.orders}


def _plans_of(match: LiveMatch, team: str) -> dict[str, Plan]:
    return {
        seat: Plan(
            path=match.game.preview(seat, order).path,
            target=order.strafe or order.target,
            defensive=order.defensive,
        )
        for seat, order in _pilots_orders(match).items()
        if match.seating.seats[seat].team == team
    }


def _send(match: LiveMatch, plans: dict[str, Plan], listeners: list[SeatState], effects: Effects) -> None:
    for seat in listeners:
        assert seat.peer
        effects.send(seat.peer, Plans(match=match.id, seat=seat.id, turn=match.turn.number, plans=plans))
