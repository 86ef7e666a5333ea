"""When the server's pilot is asked for an empty or late seat's order, and what is done with its answer."""

from math import inf

from furball import IllegalOrder
from furball.game import straight_on
from furball_server.effects import Effects, OrderRequest, PilotAnswer
from furball_server.match import rated
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatState

REPEATEDLY_LATE_SECONDS = 10.0  # of each turn, for a connected client that keeps missing its deadlines


def ask_due_pilots(match: LiveMatch, owing: list[str], now: float, effects: Effects) -> None:
    """Ask the pilot of each owing seat whose time is up, and set `turn.next_due` for the others."""
    turn, any_taken_over = match.turn, False
    turn.next_due = inf if owing else -inf
    for seat_id in owing:
        if seat_id in turn.pilot_deadlines:
            continue
        seat = match.seating.seats[seat_id]
        if (due := _due_time(match, seat)) > now:
            turn.next_due = min(turn.next_due, due)
            continue
        if seat.held and match.options.rated:
            rated.add_fault(match, seat, "deadline missed", now, effects)
            continue
        if seat.held and not seat.taken_over:
            effects.log("deadline missed", match=match.id, seat=seat.id, turn=turn.number)
            seat.taken_over, seat.bank_seconds, seat.missed_turn = True, 0, turn.number
            seat.first_missed_turn = seat.first_missed_turn or turn.number
            any_taken_over = match.changed = True
        turn.pilot_deadlines[seat.id] = inf  # until `set_clock`
        seed, revision = match.pilot_seed(seat), turn.revisions.get(seat.id, 0)
        pilot = match.seating.pilot_of(seat)
        effects.order_requests.append(
            OrderRequest(match.id, seat.id, pilot, seed, turn.number, match.game, revision)
        )
    if any_taken_over:
        match.send_roster(now, effects)


def ask_again(match: LiveMatch, seat: str) -> None:
    """Discard what a seat's pilot has ordered or is thinking of, so that `ask_due_pilots` asks it again."""
    turn = match.turn
    turn.pilot_orders.pop(seat, None)
    turn.pilot_deadlines.pop(seat, None)
    turn.revisions[seat] = turn.revisions.get(seat, 0) + 1


def set_clock(match: LiveMatch, request: OrderRequest, thinking: bool, now: float) -> None:
    """Start or stop the count toward a pilot's time limit, which leaves out its waits for the server."""
    deadlines, seat = match.turn.pilot_deadlines, request.seat
    if _is_latest(match, request) and deadlines.get(seat, now) > now:
        seconds = match.pilot_timeouts.seconds(request.pilot, match.options.turn_seconds)
        deadlines[seat] = min(deadlines[seat], now + seconds) if thinking else inf


def take_answer(match: LiveMatch, request: OrderRequest, answer: PilotAnswer, effects: Effects) -> None:
    """Keep a pilot's order, or fly straight if it raised or broke a rule. Drop an answer that is stale."""
    if not _is_latest(match, request) or request.seat not in match.turn.pilot_deadlines:
        return
    if isinstance(answer, Exception):
        _fly_straight(match, request.seat, f"{type(answer).__name__}: {answer}", effects)
        return
    try:
        match.game.accept(request.seat, answer)
    except IllegalOrder as error:
        _fly_straight(match, request.seat, f"illegal order: {error}", effects)
        return
    del match.turn.pilot_deadlines[request.seat]
    match.turn.pilot_orders[request.seat] = answer


def time_out_pilots(match: LiveMatch, now: float, effects: Effects) -> None:
    """Fly straight for each pilot that has run out of time."""
    for seat in [seat for seat, deadline in match.turn.pilot_deadlines.items() if deadline <= now]:
        _fly_straight(match, seat, "out of time", effects)


def _is_latest(match: LiveMatch, request: OrderRequest) -> bool:
    return request.turn == match.turn.number and request.revision == match.turn.revisions.get(request.seat, 0)


def _due_time(match: LiveMatch, seat: SeatState) -> float:
    """Return when a seat's pilot is to be asked."""
    deadline = match.turn.deadline
    if seat.held:
        others_wait = seat.taken_over and _any_client_playing(match)
        return _taken_over_due_time(match, seat) if others_wait else deadline + seat.bank_seconds
    # With only pilots flying, the match would be over before anyone could join it late.
    waits_for_joiners = match.options.late_join and deadline < inf and not _any_client_playing(match)
    return deadline if waits_for_joiners else -inf


def _taken_over_due_time(match: LiveMatch, seat: SeatState) -> float:
    """Others need not wait for a client that has gone, but one that is connected gets time to come back."""
    if seat.peer is None:
        return match.turn.grace_ends
    if match.turn.number <= seat.missed_turn + 1:
        return match.turn.deadline
    return match.turn.deadline - max(match.options.turn_seconds - REPEATEDLY_LATE_SECONDS, 0)


def _any_client_playing(match: LiveMatch) -> bool:
    return any(
        seat.held and not seat.taken_over and (seat.peer or seat.id in match.turn.awaited)
        for seat in match.seating.seats.values()
    )


def _fly_straight(match: LiveMatch, seat: str, why: str, effects: Effects) -> None:
    del match.turn.pilot_deadlines[seat]
    match.turn.pilot_orders[seat] = straight_on(match.game.view(seat))
    effects.log("pilot failed", match=match.id, seat=seat, turn=match.turn.number, why=why)
