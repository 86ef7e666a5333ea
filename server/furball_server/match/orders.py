"""Clients' orders and previews."""

import msgspec

from furball import Order
from furball.protocol import Accepted, ErrorCode, Previewed, PreviewOrder, Refusal, SubmitOrder
from furball_server.match import referee
from furball_server.match.machine import Match
from furball_server.match.room import State
from furball_server.match.seating import Seat
from furball_server.outbox import Outbox, Peer
from furball_server.rows import SaveOrder


def submit(match: Match, peer: Peer, request: SubmitOrder, now: float, out: Outbox) -> None:
    seat, turn = _awaited_seat(match, peer, request.seat, request.turn), match.turn
    if match.terms.rated and referee.faults_order(match, seat, peer, request, now, out):
        return
    order = Order.from_data(request.order)
    match.game._hold(seat.id, order)
    first, back = seat.id not in turn.orders, seat.taken_over
    turn.orders[seat.id] = order
    turn.thinking.pop(seat.id, None)
    if first and seat.bank_seconds and (late_seconds := turn.late_seconds(now)) > 0:
        seat.bank_seconds, match.changed = max(0, seat.bank_seconds - late_seconds), True
    out.send(peer, Accepted(id=request.id, match=match.id, seat=seat.id, turn=turn.number))
    if back:
        match.hand_back(seat, now)
        match.send_roster(now, out)
    if turn.paused_at is None and not turn.owing():
        return  # the turn resolves now, and its entry holds the order
    out.rows.append(SaveOrder(match.id, turn.number, seat.id, msgspec.msgpack.encode(order), now))
    if first and not back:
        _tell_who_has_ordered(match, now, out)


def preview(match: Match, peer: Peer, request: PreviewOrder, out: Outbox) -> None:
    turn = match.turn.number
    seat = _awaited_seat(match, peer, request.seat, turn)
    path = match.game.preview(seat.id, Order.from_data(request.order))
    out.send(peer, Previewed(id=request.id, match=match.id, seat=seat.id, turn=turn, preview=path))


def _awaited_seat(match: Match, peer: Peer, seat_id: str, number: int) -> Seat:
    seat, turn = match.seating.flown_by(peer, seat_id), match.turn
    if match.state is State.WAITING:
        raise Refusal(ErrorCode.NOT_STARTED, "the match has not started")
    if number != turn.number:
        raise Refusal(ErrorCode.WRONG_TURN, f"the order is for turn {number}, but turn {turn.number} is open")
    if seat_id not in turn.awaited:
        raise Refusal(ErrorCode.NOT_AWAITED, f"{seat_id} cannot take an order in turn {turn.number}")
    return seat


def _tell_who_has_ordered(match: Match, now: float, out: Outbox) -> None:
    for peer in {peer: None for peer, _ in match.seating.listeners() if peer.wants_ordered}:
        out.send(peer, match.roster(peer, now))
