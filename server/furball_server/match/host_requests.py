"""The requests that only the host may make."""

from collections.abc import Callable

from furball.protocol import Done, ErrorCode, Fill, Kick, Pause, Refusal, Start, Started
from furball_server.auth.hashing import token_matches
from furball_server.effects import Effects, Peer
from furball_server.match import admission, leaving, succession, turns
from furball_server.match.base import HostedMatch, MatchState
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatState

HostRequest = Start | Fill | Kick | Pause


def check_sender(match: HostedMatch, peer: Peer, request: HostRequest) -> None:
    """Refuse a request that is neither the host's nor the creator's. A token that is sent must be right."""
    if _is_from_creator(match, peer, request):
        return
    if request.token is not None:
        problem = "that takes the creator's token, from `created`, which ends when the creator leaves"
        raise Refusal(ErrorCode.WRONG_TOKEN, problem)
    if not match.host.includes(peer, match.seating):
        raise Refusal(ErrorCode.WRONG_TOKEN, "only the host can do that")


def start(match: HostedMatch, peer: Peer, request: Start, now: float, effects: Effects) -> None:
    """Start the match. It is no error if it has started: the last `join` may come just before the `start`."""
    effects.send(peer, Started(id=request.id, match=match.id))
    if isinstance(match, LiveMatch):
        _attend(match, peer, request, now, effects)
        if match.state is MatchState.WAITING:
            turns.start(match, now, effects)


def fill(
    check_pilot: Callable[[str], None],
    match: LiveMatch,
    peer: Peer,
    request: Fill,
    now: float,
    effects: Effects,
) -> None:
    """Change the pilot that flies a seat when it is empty or late, whoever its teammates are."""
    check_pilot(request.pilot)
    seat = match.seating.get(request.seat)
    seat.pilot, seat.wingman, match.changed = request.pilot, None, True
    effects.send(peer, Done(id=request.id, match=match.id))
    _attend(match, peer, request, now, effects)
    match.send_roster(now, effects)


def kick(match: LiveMatch, peer: Peer, request: Kick, now: float, effects: Effects) -> None:
    """Remove a seat's player and keep them out. A reserved seat, or the host's own, is only freed."""
    seat = match.seating.get(request.seat)
    if seat.belongs_to(match.host.creator) and not _is_from_creator(match, peer, request):
        raise Refusal(ErrorCode.NOT_ALLOWED, "the match's creator cannot be kicked")
    effects.send(peer, Done(id=request.id, match=match.id))
    _attend(match, peer, request, now, effects)
    if seat.holder is None:
        return
    effects.log("seat kicked", match=match.id, seat=seat.id)
    if seat.reserved or match.host.holds(seat):
        leaving.remove(match, seat, "kicked", effects)
    else:
        _remove_player(match, seat, effects)
    match.send_roster(now, effects)


def pause(match: LiveMatch, peer: Peer, request: Pause, now: float, effects: Effects) -> None:
    effects.send(peer, Done(id=request.id, match=match.id))
    _attend(match, peer, request, now, effects)
    turns.set_paused(match, request.paused, now, effects)


def _remove_player(match: LiveMatch, kicked: SeatState, effects: Effects) -> None:
    seating = match.seating
    for seat in [seat for seat in seating.seats.values() if seat.belongs_to(kicked.holder)]:
        admission.keep_out(match, seat)
        leaving.remove(match, seat, "kicked", effects)
    for watcher in list(seating.watchers):
        if admission.is_kept_out(match, watcher) and not seating.has_seat(watcher):
            leaving.remove_watcher(match, watcher, "kicked", effects)


def _is_from_creator(match: HostedMatch, peer: Peer, request: HostRequest) -> bool:
    if request.token is None:
        return match.seating.acts_for(peer, match.host.creator)
    return match.host.creator is not None and token_matches(request.token, match.options.creator_digest)


def _attend(match: LiveMatch, peer: Peer, request: HostRequest, now: float, effects: Effects) -> None:
    if succession.attend(match, peer, as_creator=_is_from_creator(match, peer, request)):
        match.send_roster(now, effects)
