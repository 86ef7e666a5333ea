"""Joining, resuming, watching and leaving a match."""

from furball.protocol import ErrorCode, Join, Leave, Left, Move, Peek, Refusal, RequestId, Resume, Watch
from furball_server.auth.hashing import digest, new_token
from furball_server.effects import Effects, Peer
from furball_server.match import broadcast, chat, rated, turns
from furball_server.match.base import HostedMatch, MatchState
from furball_server.match.finished_match import FinishedMatch
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatState


def join(match: HostedMatch, peer: Peer, request: Join, now: float, effects: Effects) -> None:
    """Seat a peer. A repeat with the same token gets the same seat, and needs no password."""
    seat = match.seating.find_by_token(request.token, request.seat)
    if seat is None:
        match.check_password(request.password)
        seat = match.free_seat(request.seat)
    take_seat(match, peer, seat, request.token or new_token(), request.id, now, effects)


def take_seat(
    match: HostedMatch,
    peer: Peer,
    seat: SeatState,
    token: str,
    request_id: RequestId | None,
    now: float,
    effects: Effects,
) -> None:
    """Give a peer a free seat, or again the one that its token holds. Start the match if that fills it."""
    was_reserved = seat.reserved
    if not seat.held:
        _assign(match, seat, peer.name, peer.verified, digest(token), to_creator=peer is match.creator)
        effects.log("seat taken", match=match.id, seat=seat.id, name=peer.name)
    _connect(match, peer, seat, token, now, effects)
    effects.send(peer, match.seated(seat, request_id))
    if isinstance(match, LiveMatch) and match.state is MatchState.WAITING and _is_ready(match, was_reserved):
        turns.start(match, now, effects)
        chat.send_recent(match, peer, seat, effects)
    else:
        match.send_roster(now, effects, except_to=peer)
        _catch_up(match, peer, seat, None, now, effects)


def move(match: LiveMatch, peer: Peer, request: Move, now: float, effects: Effects) -> None:
    """Move a peer to a free seat, with the token that it has."""
    old = match.seating.seats[request.seat]
    seat = old if request.to == old.id else match.free_seat(request.to)
    if seat is not old:
        _assign(match, seat, old.name, old.verified, old.token_digest, to_creator=old.held_by_creator)
        seat.peer, seat.token = peer, old.token
        old.vacate()
    effects.send(peer, match.seated(seat, request.id))
    match.send_roster(now, effects)


def resume(match: HostedMatch, peer: Peer, request: Resume, now: float, effects: Effects) -> None:
    """Move a held seat to this peer's connection."""
    seat = match.seating.unlock(request.token, request.seat)
    _connect(match, peer, seat, request.token, now, effects)
    effects.log("seat resumed", match=match.id, seat=seat.id)
    match.send_roster(now, effects, except_to=peer)
    _catch_up(match, peer, seat, request.id, now, effects)


def peek(match: HostedMatch, peer: Peer, request: Peek, now: float, effects: Effects) -> None:
    """Tell a seat's holder whether it owes an order, and leave the seat where it is."""
    effects.send(peer, match.peek(match.seating.unlock(request.token, request.seat), request.id, now))


def watch(match: HostedMatch, peer: Peer, request: Watch, now: float, effects: Effects) -> None:
    match.check_password(request.password)
    if request.all_seeing and not match.options.reveal_after_turns and match.state is not MatchState.OVER:
        raise Refusal(ErrorCode.NOT_ALLOWED, "this match has no all-seeing watchers")
    match.seating.watchers[peer] = request.all_seeing
    peer.matches.add(match.id)
    _catch_up(match, peer, None, request.id, now, effects)


def leave(match: HostedMatch, peer: Peer, request: Leave, now: float, effects: Effects) -> None:
    """Give up one seat, or all of a peer's seats and its watching."""
    if request.seat is None:
        seats = match.seating.seats_of(peer)
        _stop_following(match, peer)
    elif match.state is MatchState.OVER:
        seats = [seat for seat in match.seating.seats_of(peer) if seat.id == request.seat]
    else:
        seats = [match.seating.flown_by(peer, request.seat)]
    for seat in seats:
        _give_up(match, seat, effects)
    detach_if_unused(match, peer)
    effects.send(peer, Left(id=request.id, match=match.id, seat=request.seat))
    if seats and match.state is not MatchState.OVER:
        match.send_roster(now, effects)


def disconnect(match: LiveMatch, peer: Peer, now: float, effects: Effects) -> None:
    """Detach a peer whose connection has closed. Its seats stay held, to be resumed."""
    seats = match.seating.seats_of(peer)
    for seat in seats:
        seat.peer, seat.token = None, ""
        effects.log("seat disconnected", match=match.id, seat=seat.id)
    _stop_following(match, peer)
    detach_if_unused(match, peer)
    if seats:
        match.send_roster(now, effects)


def remove_everyone(match: LiveMatch, reason: str, effects: Effects) -> None:
    """Send `left` to every seat and watcher of a match that cannot go on, and detach them."""
    for peer, seat in match.seating.followers():
        peer.matches.discard(match.id)
        effects.send(peer, Left(match=match.id, seat=seat.id if seat else None, reason=reason))
        if seat:
            seat.peer = None
    match.seating.watchers.clear()


def set_creator(match: HostedMatch, peer: Peer) -> None:
    """Note that the match's creator is on this peer's connection."""
    previous, match.creator = match.creator, peer
    peer.matches.add(match.id)
    if previous and previous is not peer:
        detach_if_unused(match, previous)


def detach_if_unused(match: HostedMatch, peer: Peer) -> None:
    """Take the match out of `peer.matches`, unless the peer still flies it, watches it or is its creator."""
    if peer is not match.creator and peer not in match.seating.watchers and not match.seating.seats_of(peer):
        peer.matches.discard(match.id)


def _assign(
    match: HostedMatch,
    seat: SeatState,
    name: str | None,
    verified: bool,
    token_digest: bytes | None,
    *,
    to_creator: bool,
) -> None:
    seat.name, seat.verified, seat.token_digest = name, verified, token_digest
    seat.held_by_creator, seat.reserved, seat.lines_before = to_creator, False, match.lines_said
    match.changed = True


def _give_up(match: HostedMatch, seat: SeatState, effects: Effects) -> None:
    if match.state is MatchState.OVER:
        seat.peer = None  # its token stays good, for `resume` and `rematch`
        return
    if match.options.rated and match.state is MatchState.PLAYING:
        seat.peer, seat.resigned = None, True
    else:
        seat.vacate()
    match.changed = True
    effects.log("seat left", match=match.id, seat=seat.id)


def _is_ready(match: LiveMatch, took_reserved_seat: bool) -> bool:
    """Whether every seat is held. A rematch waits only for those who flew before."""
    seats = match.seating.seats.values()
    if took_reserved_seat:
        return not any(seat.reserved for seat in seats)
    return all(seat.held for seat in seats)


def _connect(
    match: HostedMatch, peer: Peer, seat: SeatState, token: str, now: float, effects: Effects
) -> None:
    if isinstance(match, LiveMatch):
        if match.options.rated:
            rated.check_holder(seat, peer)
        match.hand_back(seat, now)
    previous, seat.peer, seat.token = seat.peer, peer, token
    peer.matches.add(match.id)
    if seat.held_by_creator:
        set_creator(match, peer)
    if previous and previous is not peer:
        effects.send(previous, Left(match=match.id, seat=seat.id, reason="replaced"))
        detach_if_unused(match, previous)


def _stop_following(match: HostedMatch, peer: Peer) -> None:
    match.seating.watchers.pop(peer, None)
    if match.creator is peer:
        match.creator = None


def _catch_up(
    match: HostedMatch,
    peer: Peer,
    seat: SeatState | None,
    request_id: RequestId | None,
    now: float,
    effects: Effects,
) -> None:
    """Send a roster, a snapshot and recent chat. Before the start, the roster answers the request."""
    started = match.state is not MatchState.WAITING
    effects.send(peer, match.roster(peer, now, None if started else request_id))
    if isinstance(match, FinishedMatch):
        match.send_ending(peer, seat, request_id, effects)
    elif isinstance(match, LiveMatch) and started:
        effects.send(peer, broadcast.snapshot(match, peer, seat, request_id, now))
    chat.send_recent(match, peer, seat, effects)
