"""What is different in a rated match: no pilot stands in, faults are counted, and it can be forfeited."""

from math import inf
from typing import TYPE_CHECKING

import msgspec

from furball import IllegalOrder, Order
from furball.game import straight_on
from furball.protocol import Error, ErrorCode, Refusal, SubmitOrder
from furball_agents.bots.limits import FAULTS_TO_FORFEIT
from furball_server.match.room import State
from furball_server.match.seating import Seat
from furball_server.outbox import Outbox, Peer
from furball_server.rows import SaveOrder

if TYPE_CHECKING:
    from furball_server.match.machine import Match


def check_holder(seat: Seat, peer: Peer) -> None:
    """A seat's token is not enough, or a revoked name could play on."""
    if seat.held and not (peer.verified and peer.name == seat.name):
        raise Refusal(ErrorCode.NEEDS_TOKEN, "a rated seat takes the access token that it queued with")


def faults_order(
    match: "Match", seat: Seat, peer: Peer, request: SubmitOrder, now: float, out: Outbox
) -> bool:
    """Whether the order is a fault, and so is answered. One that would replace a legal order never is."""
    if seat.fault_turn == match.turn.number:
        raise Refusal(
            ErrorCode.WRONG_TURN, f"after its fault, {seat.id} flies straight in turn {seat.fault_turn}"
        )
    if seat.id in match.turn.orders:
        return False
    try:
        match.game.check(seat.id, Order.from_data(request.order))
    except IllegalOrder as error:
        code, rule = ErrorCode.ILLEGAL_ORDER, error.rule or None
        out.send(
            peer, Error(id=request.id, code=code, message=str(error), match=match.id, seat=seat.id, rule=rule)
        )
        fault(match, seat, "illegal order", now, out)
        return True
    return False


def fault(match: "Match", seat: Seat, why: str, now: float, out: Outbox) -> None:
    """The straight flight is stored as the seat's own order, so a restart neither forgets nor repeats it."""
    turn = match.turn
    seat.faults, seat.fault_turn, match.changed = seat.faults + 1, turn.number, True
    seat.bank_seconds = max(0, seat.bank_seconds - max(0, turn.late_seconds(now)))
    order = turn.orders[seat.id] = straight_on(match.game.view(seat.id))
    turn.next_due = -inf
    out.rows.append(SaveOrder(match.id, turn.number, seat.id, msgspec.msgpack.encode(order), now))
    out.note("fault", match=match.id, seat=seat.id, turn=turn.number, why=why)
    match.send_roster(now, out)


def forfeiting_teams(match: "Match") -> list[str]:
    seats = match.seating.seats.values()
    return [seat.team for seat in seats if seat.resigned or seat.faults >= FAULTS_TO_FORFEIT]


def advance(match: "Match", now: float, out: Outbox) -> None:
    """The turn of a third fault is not flown."""
    if match.state is State.WAITING:
        _wait_while_away(match, now, out)
    if not forfeiting_teams(match):
        match.advance(now, out)


def _wait_while_away(match: "Match", now: float, out: Outbox) -> None:
    """Nobody starts a rated match while cut off. The wait begins again on their return."""
    if not any(seat.peer for seat in match.seating.seats.values()):
        match.goes_on_at = inf
    elif match.goes_on_at == inf:
        match.goes_on_at = now + (match.terms.gather_seconds or 0)
        match.send_roster(now, out)
