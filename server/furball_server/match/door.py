"""The ways into and out of a match."""

from furball.protocol import ErrorCode, Join, Leave, Left, Move, Refusal, RequestId, Resume, Watch
from furball_server.credentials import digest, new_token
from furball_server.match import chat, referee
from furball_server.match.machine import Match
from furball_server.match.room import Room, State
from furball_server.match.seating import Seat
from furball_server.outbox import Outbox, Peer


def join(room: Room, peer: Peer, request: Join, now: float, out: Outbox) -> None:
    seat = room.seating.held_with(request.token, request.seat)
    if seat is None:
        room.check_password(request.password)
        seat = room.free_seat(request.seat)
    sit(room, peer, seat, request.token or new_token(), request.id, now, out)


def sit(
    room: Room, peer: Peer, seat: Seat, token: str, request_id: RequestId | None, now: float, out: Outbox
) -> None:
    """Take a free seat, or again the one that the token holds."""
    expected = seat.reserved
    if not seat.held:
        _take(room, seat, peer.name, peer.verified, digest(token), creators=peer is room.creator)
        out.note("seat taken", match=room.id, seat=seat.id, name=peer.name)
    _connect(room, peer, seat, token, now, out)
    out.send(peer, room.seated(seat, request_id))
    if isinstance(room, Match) and room.state is State.WAITING and _all_here(room, expected):
        room.begin(now, out)
        chat.send_recent(room, peer, seat, out)
    else:
        room.send_roster(now, out, but=peer)
        _show(room, peer, seat, None, now, out)


def move(match: Match, peer: Peer, request: Move, now: float, out: Outbox) -> None:
    old = match.seating.flown_by(peer, request.seat)
    if match.state is not State.WAITING:
        raise Refusal(ErrorCode.ALREADY_STARTED, "seats change only before the start")
    seat = old if request.to == old.id else match.free_seat(request.to)
    if seat is not old:
        _take(match, seat, old.name, old.verified, old.token_digest, creators=old.creators)
        seat.peer, seat.token = peer, old.token
        old.vacate()
    out.send(peer, match.seated(seat, request.id))
    match.send_roster(now, out)


def resume(room: Room, peer: Peer, request: Resume, now: float, out: Outbox) -> None:
    seat = room.seating.unlocked_by(request.token, request.seat)
    _connect(room, peer, seat, request.token, now, out)
    out.note("seat resumed", match=room.id, seat=seat.id)
    room.send_roster(now, out, but=peer)
    _show(room, peer, seat, request.id, now, out)


def watch(room: Room, peer: Peer, request: Watch, now: float, out: Outbox) -> None:
    room.check_password(request.password)
    if request.all_seeing and not room.terms.reveal_after_turns and room.state is not State.OVER:
        raise Refusal(ErrorCode.NOT_ALLOWED, "this match has no all-seeing watchers")
    room.seating.watchers[peer] = request.all_seeing
    peer.matches.add(room.id)
    _show(room, peer, None, request.id, now, out)


def leave(match: Match, peer: Peer, request: Leave, now: float, out: Outbox) -> None:
    if request.seat is None:
        seats = match.seating.seats_of(peer)
        _stop_following(match, peer)
    else:
        seats = [match.seating.flown_by(peer, request.seat)]
    for seat in seats:
        if match.terms.rated and match.state is State.PLAYING:
            seat.peer, seat.resigned = None, True
        else:
            seat.vacate()
        match.changed = True
        out.note("seat left", match=match.id, seat=seat.id)
    release(match, peer)
    out.send(peer, Left(id=request.id, match=match.id, seat=request.seat))
    if seats:
        match.send_roster(now, out)


def disconnect(match: Match, peer: Peer, now: float, out: Outbox) -> None:
    """The peer's seats stay its own, to be resumed."""
    seats = match.seating.seats_of(peer)
    for seat in seats:
        seat.peer, seat.token = None, ""
        out.note("seat disconnected", match=match.id, seat=seat.id)
    _stop_following(match, peer)
    release(match, peer)
    if seats:
        match.send_roster(now, out)


def dismiss(match: Match, reason: str, out: Outbox) -> None:
    """Everyone is shown out of a match that cannot go on."""
    for peer, seat in match.seating.listeners():
        peer.matches.discard(match.id)
        out.send(peer, Left(match=match.id, seat=seat.id if seat else None, reason=reason))
        if seat:
            seat.peer = None
    match.seating.watchers.clear()


def greet_creator(room: Room, peer: Peer) -> None:
    previous, room.creator = room.creator, peer
    peer.matches.add(room.id)
    if previous and previous is not peer:
        release(room, previous)


def release(room: Room, peer: Peer) -> None:
    if peer is not room.creator and peer not in room.seating.watchers and not room.seating.seats_of(peer):
        peer.matches.discard(room.id)


def _take(
    room: Room, seat: Seat, name: str | None, verified: bool, token_digest: bytes | None, *, creators: bool
) -> None:
    seat.name, seat.verified, seat.token_digest = name, verified, token_digest
    seat.creators, seat.reserved, seat.lines_before = creators, False, room.lines_said
    room.changed = True


def _all_here(match: Match, expected: bool) -> bool:
    """A rematch waits only for those who flew before."""
    seats = match.seating.seats.values()
    return not any(seat.reserved for seat in seats) if expected else all(seat.held for seat in seats)


def _connect(room: Room, peer: Peer, seat: Seat, token: str, now: float, out: Outbox) -> None:
    if room.terms.rated and room.state is not State.OVER:
        referee.check_holder(seat, peer)
    previous, seat.peer, seat.token = seat.peer, peer, token
    peer.matches.add(room.id)
    room.hand_back(seat, now)
    if seat.creators:
        greet_creator(room, peer)
    if previous and previous is not peer:
        out.send(previous, Left(match=room.id, seat=seat.id, reason="replaced"))
        release(room, previous)


def _stop_following(match: Match, peer: Peer) -> None:
    match.seating.watchers.pop(peer, None)
    if match.creator is peer:
        match.creator = None


def _show(
    room: Room, peer: Peer, seat: Seat | None, request_id: RequestId | None, now: float, out: Outbox
) -> None:
    if room.state is State.WAITING:
        out.send(peer, room.roster(peer, now, request_id))
    else:
        out.send(peer, room.roster(peer, now))
        room.catch_up(peer, seat, request_id, now, out)
    chat.send_recent(room, peer, seat, out)
