"""Handles `order` and `preview`."""

from furball import Order
from furball.protocol import Accepted, ErrorCode, Previewed, PreviewOrder, Refusal, SubmitOrder
from furball_server.effects import Effects, Peer
from furball_server.match import rated
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatState


def submit(match: LiveMatch, peer: Peer, request: SubmitOrder, now: float, effects: Effects) -> None:
    """Check an order and keep it for the open turn, in place of any that the seat gave before."""
    seat, turn = awaited_seat(match, request.seat, request.turn), match.turn
    if match.options.rated and rated.fault_if_illegal(match, seat, peer, request, now, effects):
        return
    order = Order.from_data(request.order)
    match.game.accept(seat.id, order)
    is_first = seat.id not in turn.orders
    is_back = seat.taken_over or seat.first_missed_turn is not None
    turn.orders[seat.id] = order
    turn.pilot_deadlines.pop(seat.id, None)
    if is_first and seat.bank_seconds and (late_seconds := turn.late_seconds(now)) > 0:
        seat.bank_seconds, match.changed = max(0, seat.bank_seconds - late_seconds), True
    effects.send(peer, Accepted(id=request.id, match=match.id, seat=seat.id, turn=turn.number))
    if is_back:
        seat.first_missed_turn, match.changed = None, True
        match.hand_back(seat, now)
        match.send_roster(now, effects)
    if turn.paused_at is None and not turn.owing():
        return  # the turn resolves now, and its replay entry stores the order
    effects.rows.append(match.order_row(seat, now))
    if is_first and not is_back:
        _send_who_has_ordered(match, now, effects)


def preview(match: LiveMatch, peer: Peer, request: PreviewOrder, now: float, effects: Effects) -> None:
    """Answer with the path that an order would fly."""
    turn = match.turn.number
    seat = awaited_seat(match, request.seat, turn)
    path = match.game.preview(seat.id, Order.from_data(request.order), held_fire=peer.wants_held_fire)
    effects.send(peer, Previewed(id=request.id, match=match.id, seat=seat.id, turn=turn, preview=path))


def awaited_seat(match: LiveMatch, seat_id: str, number: int) -> SeatState:
    """Return a seat, or raise `Refusal` unless this turn is open and takes an order from it."""
    turn = match.turn
    if number != turn.number:
        raise Refusal(ErrorCode.WRONG_TURN, f"the order is for turn {number}, but turn {turn.number} is open")
    if seat_id not in turn.awaited:
        raise Refusal(ErrorCode.NOT_AWAITED, f"{seat_id} cannot take an order in turn {turn.number}")
    return match.seating.seats[seat_id]


def _send_who_has_ordered(match: LiveMatch, now: float, effects: Effects) -> None:
    for peer in {peer: None for peer, _ in match.seating.followers() if peer.wants_ordered}:
        effects.send(peer, match.roster(peer, now))
