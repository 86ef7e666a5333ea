"""Taking a seat in a match, coming back to it, and watching."""

from msgspec.structs import replace

from furball.protocol import Join, Left, Move, Peek, RequestId, Resume, Watch
from furball_server.auth.hashing import new_token
from furball_server.effects import Effects, Peer
from furball_server.match import admission, broadcast, chat, plans, rated, succession, turns
from furball_server.match.base import HostedMatch, MatchState, check_password
from furball_server.match.finished_match import FinishedMatch
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatState


def join(match: HostedMatch, peer: Peer, request: Join, now: float, effects: Effects) -> None:
    """Seat a peer. A seat that is its own already, by its token or as its player, needs no password."""
    seat = match.seating.find_by_token(request.token, request.seat)
    if seat is None:
        own = match.seating.owned_by(peer, request.seat)
        seat = next((seat for seat in own if request.rejoin or seat.reserved), None)
    if seat is None:
        check_password(match.options, request.password)
        seat = admission.free_seat(match, peer, request.seat)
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
    """Give a peer a seat that is free or its own, with this token. Start the match if that makes it ready."""
    was_held, was_reserved = seat.held, seat.reserved
    _connect(match, peer, seat, token, now, effects)
    match.changed |= seat.add_token(token)
    effects.send(peer, match.seated(seat, request_id))
    if isinstance(match, LiveMatch) and not was_held and _is_ready(match, was_reserved):
        turns.start(match, now, effects)
        chat.send_recent(match, peer, seat, effects)
    else:
        match.send_roster(now, effects, except_to=peer)
        _catch_up(match, peer, seat, None, now, effects)


def move(match: LiveMatch, peer: Peer, request: Move, now: float, effects: Effects) -> None:
    """Move a peer to a free seat, with the tokens that it has. If it is there already, nothing changes."""
    seat = match.seating.get(request.to)
    old = match.seating.get(request.seat)
    if old.peer is peer and old is not seat:
        [seat] = match.free_seats(request.to)
        admission.check_move(match, old, seat)
        seat.take_over_from(old)
        seat.lines_before = old.lines_before if seat.team == old.team else match.lines_said
        admission.vacate(match, old)
    effects.send(peer, match.seated(seat, request.id))
    match.send_roster(now, effects)


def resume(match: HostedMatch, peer: Peer, request: Resume, now: float, effects: Effects) -> None:
    """Move a seat to this peer's connection."""
    seat = match.seating.unlock(peer, request.token, request.seat)
    was_reserved = seat.reserved
    _connect(match, peer, seat, request.token or "", now, effects)
    effects.log("seat resumed", match=match.id, seat=seat.id)
    if request.seat is None:
        effects.send(peer, match.seated(seat, None))
    match.send_roster(now, effects, except_to=peer)
    _catch_up(match, peer, seat, request.id, now, effects)
    if isinstance(match, LiveMatch):
        turns.set_reading(match, seat.id, request.reading, now, effects)
    if isinstance(match, LiveMatch) and was_reserved and _is_ready(match, was_reserved):
        turns.start(match, now, effects)


def peek(match: HostedMatch, peer: Peer, request: Peek, now: float, effects: Effects) -> None:
    """Tell a seat's holder whether it owes an order, and leave the seat where it is."""
    effects.send(peer, match.peek(match.seating.unlock(peer, request.token, request.seat), request.id, now))


def watch(match: HostedMatch, peer: Peer, request: Watch, now: float, effects: Effects) -> None:
    check_password(match.options, request.password)
    if isinstance(match, LiveMatch):
        admission.check_watcher(match, peer, request.all_seeing)
        admission.remember_all_seeing(match, [peer.identity] if request.all_seeing else [])
    match.seating.add_watcher(peer, request.all_seeing)
    peer.matches.add(match.id)
    if succession.welcome_back(match, peer):
        match.send_roster(now, effects, except_to=peer)
    _catch_up(match, peer, None, request.id, now, effects)


def _is_ready(match: LiveMatch, took_reserved_seat: bool) -> bool:
    """Whether a waiting match is to start, now that a seat has been taken.

    A rematch waits only for those who flew before. A host gets to see who the unknown guests are.
    """
    if match.state is not MatchState.WAITING:
        return False
    seats = match.seating.seats.values()
    if took_reserved_seat:
        return not any(seat.reserved for seat in seats)
    if match.options.quick:
        return all(seat.peer for seat in seats)
    return all(seat.held for seat in seats) and not admission.has_unknown_guests(match)


def _connect(
    match: HostedMatch, peer: Peer, seat: SeatState, token: str, now: float, effects: Effects
) -> None:
    if isinstance(match, LiveMatch):
        if match.options.rated:
            rated.check_holder(seat, peer)
        admission.check_token_bearer(match, peer, seat)
        turns.restart_clock(match, now, effects)
        match.hand_back(seat, now)
        _assign(match, seat, peer, effects)
    previous, seat.peer, seat.token = seat.peer, peer, token
    peer.matches.add(match.id)
    succession.welcome_back(match, peer)
    succession.fill_vacancy(match, effects)
    if previous and previous is not peer:
        effects.send(previous, Left(match=match.id, seat=seat.id, reason="replaced"))
        match.detach_if_unused(previous)


def _assign(match: LiveMatch, seat: SeatState, peer: Peer, effects: Effects) -> None:
    """Make a free or reserved seat a peer's, or note that the peer flies a seat that is held."""
    host, identity = match.host, peer.identity
    if not seat.held:
        if peer is host.peer and host.identity and not host.identity.lasting:
            # A host with no key is known by its creator's token, and is a new player on each connection.
            seat.holder = seat.holder or replace(identity, player=host.identity.player)
        seat.holder, seat.name, seat.verified = seat.holder or identity, peer.name, peer.verified
        seat.reserved, seat.lines_before, match.changed = False, match.lines_said, True
        effects.log("seat taken", match=match.id, seat=seat.id, name=peer.name)
    for flyer in peer.identities():
        match.changed |= seat.add_flyer(flyer)
    if seat.holder and not seat.holder.lasting and identity.lasting:
        # Nobody could ever come back as the old holder, so the seat goes to the player who has its token.
        if seat.belongs_to(host.creator):
            host.creator = identity
        if host.holds(seat):
            host.identity = identity
        former, seat.holder, match.changed = seat.holder, identity, True
        seat.add_flyer(former)


def _catch_up(
    match: HostedMatch,
    peer: Peer,
    seat: SeatState | None,
    request_id: RequestId | None,
    now: float,
    effects: Effects,
) -> None:
    """Send a roster, a snapshot, plans and recent chat. Before the start, the roster answers the request."""
    started = match.state is not MatchState.WAITING
    effects.send(peer, match.roster(peer, now, None if started else request_id))
    if isinstance(match, FinishedMatch):
        match.send_ending(peer, seat, request_id, effects)
    elif isinstance(match, LiveMatch) and started:
        effects.send(peer, broadcast.snapshot(match, peer, seat, request_id, now))
        if seat:
            plans.send_current(match, seat, effects)
    chat.send_recent(match, peer, seat, effects)
