"""The requests that take the creator's token, and what happens when the creator has gone."""

from collections.abc import Callable
from math import inf

from furball.protocol import Done, Fill, Kick, Left, Pause, Start, Started
from furball_server.effects import Effects, Peer
from furball_server.match import membership, turns
from furball_server.match.base import HostedMatch, MatchState
from furball_server.match.live_match import LiveMatch

ABSENCE_SECONDS = 300.0  # or a turn, if that is longer


def start(match: HostedMatch, peer: Peer, request: Start, now: float, effects: Effects) -> None:
    """Start the match. It is no error if it has started: the last `join` may come just before the `start`."""
    effects.send(peer, Started(id=request.id, match=match.id))
    if isinstance(match, LiveMatch) and match.state is MatchState.WAITING:
        turns.start(match, now, effects)
    membership.set_creator(match, peer)


def fill(
    check_pilot: Callable[[str], None],
    match: LiveMatch,
    peer: Peer,
    request: Fill,
    now: float,
    effects: Effects,
) -> None:
    """Change the pilot that flies a seat when it is empty or late."""
    check_pilot(request.pilot)
    match.seating.get(request.seat).pilot = request.pilot
    match.changed = True
    effects.send(peer, Done(id=request.id, match=match.id))
    match.send_roster(now, effects)
    membership.set_creator(match, peer)


def kick(match: LiveMatch, peer: Peer, request: Kick, now: float, effects: Effects) -> None:
    """Empty a seat that is held or reserved."""
    seat = match.seating.get(request.seat)
    effects.send(peer, Done(id=request.id, match=match.id))
    if seat.held or seat.reserved:
        kicked = seat.peer
        seat.vacate()
        match.changed = True
        effects.log("seat kicked", match=match.id, seat=seat.id)
        if kicked:
            effects.send(kicked, Left(match=match.id, seat=seat.id, reason="kicked"))
            membership.detach_if_unused(match, kicked)
        match.send_roster(now, effects)
    membership.set_creator(match, peer)


def pause(match: LiveMatch, peer: Peer, request: Pause, now: float, effects: Effects) -> None:
    effects.send(peer, Done(id=request.id, match=match.id))
    turns.set_paused(match, request.paused, now, effects)
    membership.set_creator(match, peer)


def auto_start_if_absent(match: LiveMatch, now: float, effects: Effects) -> None:
    """Set the match to start or unpause by itself while guests wait for a creator who is not connected."""
    waiting = match.state is MatchState.WAITING
    if waiting and match.options.auto_start_seconds is not None:
        return
    has_guests = any(seat.held and not seat.held_by_creator for seat in match.seating.seats.values())
    stranded = match.creator is None and has_guests and (waiting or match.turn.paused)
    if stranded != (match.auto_start_at < inf):
        match.auto_start_at = now + max(ABSENCE_SECONDS, match.options.turn_seconds) if stranded else inf
        match.send_roster(now, effects)
