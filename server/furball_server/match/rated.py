"""What is different in a rated match: no pilot takes over, faults are counted, and it can be forfeited."""

from math import inf

from furball import IllegalOrder, Order
from furball.game import straight_on
from furball.protocol import ErrorCode, Refusal, SubmitOrder
from furball_agents.bots.limits import FAULTS_TO_FORFEIT
from furball_server.effects import Effects, Peer
from furball_server.match.base import MatchState
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatState


def check_holder(seat: SeatState, peer: Peer) -> None:
    """Refuse a peer without the holder's access token.

    With the seat's token alone, a revoked name could play.
    """
    if seat.held and not (peer.verified and peer.name == seat.name):
        raise Refusal(ErrorCode.NEEDS_TOKEN, "a rated seat takes the access token that it queued with")


def fault_if_illegal(
    match: LiveMatch, seat: SeatState, peer: Peer, request: SubmitOrder, now: float, effects: Effects
) -> bool:
    """Count and answer an illegal order, and return True.

    One that would replace a legal order is no fault.
    """
    if seat.fault_turn == match.turn.number:
        problem = f"after its fault, {seat.id} flies straight in turn {seat.fault_turn}"
        raise Refusal(ErrorCode.WRONG_TURN, problem)
    if seat.id in match.turn.orders:
        return False
    try:
        match.game.check(seat.id, Order.from_data(request.order))
    except IllegalOrder as error:
        effects.send(peer, Refusal.from_illegal_order(error).reply_to(request))
        add_fault(match, seat, "illegal order", now, effects)
        return True
    return False


def add_fault(match: LiveMatch, seat: SeatState, why: str, now: float, effects: Effects) -> None:
    """Count a fault, and fly the seat straight for this turn.

    The straight flight is stored as the seat's own order, so a restart neither forgets nor repeats the fault.
    """
    turn = match.turn
    seat.faults, seat.fault_turn, match.changed = seat.faults + 1, turn.number, True
    seat.bank_seconds = max(0, seat.bank_seconds - max(0, turn.late_seconds(now)))
    turn.orders[seat.id] = straight_on(match.game.view(seat.id))
    turn.next_due = -inf
    effects.rows.append(match.order_row(seat, now))
    effects.log("fault", match=match.id, seat=seat.id, turn=turn.number, why=why)
    match.send_roster(now, effects)


def forfeiting_teams(match: LiveMatch) -> list[str]:
    seats = match.seating.seats.values()
    return [seat.team for seat in seats if seat.resigned or seat.faults >= FAULTS_TO_FORFEIT]


def delay_start_while_disconnected(match: LiveMatch, now: float, effects: Effects) -> None:
    """Keep a waiting match from starting while its player is disconnected. Their return restarts the wait."""
    if match.state is not MatchState.WAITING:
        return
    if not any(seat.peer for seat in match.seating.seats.values()):
        match.auto_start_at = inf
    elif match.auto_start_at == inf:
        match.auto_start_at = now + (match.options.auto_start_seconds or 0)
        match.send_roster(now, effects)
