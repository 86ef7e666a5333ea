"""The ways out of a match: leaving it, losing the connection, and being removed."""

from furball.protocol import Leave, Left
from furball_server.effects import Effects, Peer
from furball_server.match import admission, succession
from furball_server.match.base import HostedMatch, MatchState
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatState


def leave(match: HostedMatch, peer: Peer, request: Leave, now: float, effects: Effects) -> None:
    """Give up one seat, or all of a peer's seats and its watching. A host who is then gone steps down."""
    seating, host = match.seating, match.host
    if request.watching:
        seating.remove_watcher(peer)
        match.detach_if_unused(peer)
        effects.send(peer, Left(id=request.id, match=match.id))
        return
    seats = seating.seats_of(peer) if request.seat is None else _seats_to_leave(match, peer, request.seat)
    was_host, was_watching = host.includes(peer, seating), peer in seating.watchers
    if request.seat is None:
        _stop_following(match, peer)
    for seat in seats:
        if seat.peer and seat.peer is not peer:
            effects.send(seat.peer, Left(match=match.id, seat=seat.id, reason="replaced"))
        give_up(match, seat, effects)
    effects.send(peer, Left(id=request.id, match=match.id, seat=request.seat))
    if isinstance(match, LiveMatch):
        # One who only stops watching, or stays to watch, has not left.
        has_left = peer not in seating.watchers and bool(seats or (request.seat is None and not was_watching))
        steps_down = was_host and has_left and not any(map(host.holds, seating.held()))
        if steps_down:
            succession.step_down(match, effects, may_return=request.seat is not None)
        if seats or steps_down:
            match.send_roster(now, effects)
    match.detach_if_unused(peer)


def give_up(match: HostedMatch, seat: SeatState, effects: Effects) -> None:
    """Take a seat from its player. In a rated match that is under way, that is a resignation."""
    peer, seat.peer = seat.peer, None
    if match.state is not MatchState.OVER:  # or else it stays the player's, for `resume` and `rematch`
        if match.options.rated and match.state is MatchState.PLAYING:
            seat.resigned = True
        else:
            admission.vacate(match, seat)
        effects.log("seat left", match=match.id, seat=seat.id)
    if peer:
        match.detach_if_unused(peer)


def remove(match: LiveMatch, seat: SeatState, reason: str, effects: Effects) -> None:
    """Take a seat from a player who did not ask for that, and tell them why."""
    if seat.peer:
        effects.send(seat.peer, Left(match=match.id, seat=seat.id, reason=reason))
    give_up(match, seat, effects)


def remove_watcher(match: LiveMatch, peer: Peer, reason: str, effects: Effects) -> None:
    match.seating.remove_watcher(peer)
    match.detach_if_unused(peer)
    effects.send(peer, Left(match=match.id, reason=reason))


def remove_everyone(match: LiveMatch, reason: str, effects: Effects) -> None:
    """Send `left` to every seat and watcher of a match that cannot go on, and detach them."""
    for peer, seat in match.seating.followers():
        peer.matches.discard(match.id)
        effects.send(peer, Left(match=match.id, seat=seat.id if seat else None, reason=reason))
        if seat:
            seat.peer = None
        else:
            match.seating.remove_watcher(peer)


def disconnect(match: LiveMatch, peer: Peer, now: float, effects: Effects) -> None:
    """Detach a peer whose connection has closed. Its seats stay held, to be resumed."""
    seats = match.seating.seats_of(peer)
    for seat in seats:
        seat.peer, seat.token = None, ""
        effects.log("seat disconnected", match=match.id, seat=seat.id)
    _stop_following(match, peer)
    match.detach_if_unused(peer)
    if seats:
        match.send_roster(now, effects)


def _seats_to_leave(match: HostedMatch, peer: Peer, seat_id: str) -> list[SeatState]:
    """Return the named seat if it is the peer's to give up, and nothing if it has been given up already."""
    if match.state is MatchState.OVER:
        return [seat for seat in match.seating.seats_of(peer) if seat.id == seat_id]
    seat = match.seating.get(seat_id)
    if seat.is_owned_by(peer):
        return [seat]
    return [match.seating.flown_by(peer, seat_id)] if seat.held else []


def _stop_following(match: HostedMatch, peer: Peer) -> None:
    match.seating.remove_watcher(peer)
    if match.host.peer is peer:
        match.host.peer = None
