"""Handles `hint`. The hints take too long for the event loop, so the seat asks until they are ready."""

from furball.protocol import AskHint, ErrorCode, Hinted, Refusal
from furball_server.effects import Effects, HintRequest, Peer
from furball_server.match.live_match import LiveMatch
from furball_server.match.orders import awaited_seat

RETRY_MS = 100
WAIT_SECONDS = 8.0
NOT_READY = "the server is busy, or is still compiling the code that finds hints: ask again in a moment"


def ask(match: LiveMatch, peer: Peer, request: AskHint, now: float, effects: Effects) -> None:
    """Answer with the open turn's hints, or with when to ask again. They are worked out once a turn."""
    if problem := match.why_no_hints():
        raise Refusal(ErrorCode.NOT_ALLOWED, problem)
    turn = match.turn
    seat = awaited_seat(match, request.seat, turn.number).id
    if turn.hint is None or turn.hint.seat != seat:
        turn.hint = HintRequest(match.id, seat, turn.number, match.game)
        effects.hint_requests.append((peer, turn.hint))
    if isinstance(answer := turn.hint.answer, Refusal):
        turn.hint = None  # so that the next request tries again
        raise answer
    if answer is None:
        _limit_wait(turn.hint, now)
    retry_ms = RETRY_MS if answer is None else None
    hinted = Hinted(
        id=request.id, match=match.id, seat=seat, turn=turn.number, hints=answer or [], retry_ms=retry_ms
    )
    effects.send(peer, hinted)


def _limit_wait(request: HintRequest, now: float) -> None:
    """Refuse a seat that has waited too long. The work goes on, and its next request begins a new wait."""
    if request.asked_at is None:
        request.asked_at = now
    elif now - request.asked_at > WAIT_SECONDS:
        request.asked_at = None
        raise Refusal(ErrorCode.NOT_READY, NOT_READY)
