"""The ways into and out of a match. Like the match itself, they do no I/O."""

from furball.protocol import (
    ErrorCode,
    Join,
    Leave,
    Left,
    Refusal,
    RequestId,
    Resume,
    Seated,
    Start,
    Started,
    Watch,
)
from furball_server.credentials import digest, fits, new_token
from furball_server.match import Match, State
from furball_server.outbox import Outbox, Peer
from furball_server.seating import Seat


def join(match: Match, peer: Peer, request: Join, now: float, out: Outbox) -> None:
    token = request.token or new_token()
    seat = match.seating.held_with(request.token, request.seat)
    if seat is None:
        _check_password(match, request.password)
        _check_waiting(match)
        seat = match.seating.free(request.seat)
        seat.name, seat.token_digest = peer.name, digest(token)
        out.note("seat taken", match=match.id, seat=seat.id, name=peer.name)
    _connect(match, peer, seat, out)
    seed = match.seed_of(seat)
    out.send(
        peer,
        Seated(
            id=request.id, match=match.id, seat=seat.id, token=token, seed=seed, commitment=match.commitment
        ),
    )
    if match.state is State.WAITING and not match.seating.open_seats():
        match.begin(now, out)
    else:
        match.send_roster(out, but=peer)
        _show(match, peer, seat, None, now, out)


def start(match: Match, peer: Peer, request: Start, now: float, out: Outbox) -> None:
    """Safe to repeat, since the last join may start the match just before its creator does."""
    if not fits(request.token, match.terms.creator_digest):
        raise Refusal(ErrorCode.WRONG_TOKEN, "only the token from `created` starts a match")
    out.send(peer, Started(id=request.id, match=match.id))
    if match.state is State.WAITING:
        match.begin(now, out)


def resume(match: Match, peer: Peer, request: Resume, now: float, out: Outbox) -> None:
    seat = match.seating.held_with(request.token, request.seat)
    if seat is None:
        raise Refusal(ErrorCode.WRONG_TOKEN, f"that is not the token of {request.seat}")
    _connect(match, peer, seat, out)
    out.note("seat resumed", match=match.id, seat=seat.id)
    match.send_roster(out, but=peer)
    _show(match, peer, seat, request.id, now, out)


def watch(match: Match, peer: Peer, request: Watch, now: float, out: Outbox) -> None:
    _check_password(match, request.password)
    match.seating.watchers[peer] = None
    peer.matches.add(match.id)
    _show(match, peer, None, request.id, now, out)


def leave(match: Match, peer: Peer, request: Leave, out: Outbox) -> None:
    if request.seat is None:
        seats = match.seating.seats_of(peer)
        match.seating.watchers.pop(peer, None)
    else:
        seats = [match.seating.flown_by(peer, request.seat)]
    for seat in seats:
        seat.vacate()
        out.note("seat left", match=match.id, seat=seat.id)
    _release(match, peer)
    out.send(peer, Left(id=request.id, match=match.id, seat=request.seat))
    if seats:
        match.send_roster(out)


def disconnect(match: Match, peer: Peer, out: Outbox) -> None:
    """The peer's seats stay its own, to be resumed."""
    seats = match.seating.seats_of(peer)
    for seat in seats:
        seat.peer = None
        out.note("seat disconnected", match=match.id, seat=seat.id)
    match.seating.watchers.pop(peer, None)
    _release(match, peer)
    if seats:
        match.send_roster(out)


def close(match: Match, reason: str, out: Outbox) -> None:
    """The match is being forgotten. Whoever has no result yet is told why."""
    for peer, seat in match.seating.listeners():
        peer.matches.discard(match.id)
        if match.state is not State.OVER:
            out.send(peer, Left(match=match.id, seat=seat.id if seat else None, reason=reason))


def _check_password(match: Match, password: str | None) -> None:
    if match.terms.password_digest and not fits(password, match.terms.password_digest):
        raise Refusal(
            ErrorCode.WRONG_PASSWORD, "wrong password" if password else "the match needs a password"
        )


def _check_waiting(match: Match) -> None:
    if match.state is State.PLAYING:
        raise Refusal(ErrorCode.ALREADY_STARTED, "the match has started: watch it, or resume your seat")
    if match.state is State.OVER:
        raise Refusal(ErrorCode.MATCH_OVER, "the match is over")


def _connect(match: Match, peer: Peer, seat: Seat, out: Outbox) -> None:
    previous, seat.peer = seat.peer, peer
    peer.matches.add(match.id)
    if previous and previous is not peer:
        out.send(previous, Left(match=match.id, seat=seat.id, reason="replaced"))
        _release(match, previous)


def _release(match: Match, peer: Peer) -> None:
    if peer not in match.seating.watchers and not match.seating.seats_of(peer):
        peer.matches.discard(match.id)


def _show(
    match: Match, peer: Peer, seat: Seat | None, request_id: RequestId | None, now: float, out: Outbox
) -> None:
    if match.state is State.WAITING:
        out.send(peer, match.roster(peer, request_id))
    else:
        out.send(peer, match.roster(peer))
        match.catch_up(peer, seat, request_id, now, out)
