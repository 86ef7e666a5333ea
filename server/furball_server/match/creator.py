"""What a match's creator may do, and what happens when the creator has gone."""

from math import inf

from furball.protocol import Done, ErrorCode, Fill, Kick, Left, Pause, Refusal, Start, Started
from furball.protocol.requests import CreatorRequest
from furball_server.catalogue import Catalogue
from furball_server.credentials import fits
from furball_server.match import door
from furball_server.match.machine import Match
from furball_server.match.room import Room, State
from furball_server.outbox import Outbox, Peer

ABSENCE_SECONDS = 300.0  # or a turn, if that is longer


def check_token(room: Room, request: CreatorRequest) -> None:
    if not fits(request.token, room.terms.creator_digest):
        raise Refusal(ErrorCode.WRONG_TOKEN, "that takes the creator's token, from `created`")


def obey(
    match: Match, peer: Peer, request: CreatorRequest, catalogue: Catalogue, now: float, out: Outbox
) -> None:
    """Each is safe to repeat. The last join may start a match just before its creator does."""
    check_token(match, request)
    match request:
        case Start():
            out.send(peer, Started(id=request.id, match=match.id))
            if match.state is State.WAITING:
                match.begin(now, out)
        case Fill():
            match.seating.named(request.seat).pilot = catalogue.pilot(request.pilot)
            match.changed = True
            out.send(peer, Done(id=request.id, match=match.id))
            match.send_roster(now, out)
        case Kick():
            _kick(match, peer, request, now, out)
        case Pause():
            if match.state is State.WAITING:
                raise Refusal(ErrorCode.NOT_STARTED, "the match has not started")
            out.send(peer, Done(id=request.id, match=match.id))
            match.set_paused(request.paused, now, out)
    door.greet_creator(match, peer)


def mind_absence(match: Match, now: float, out: Outbox) -> None:
    """Those who wait for an absent creator to start the match, or to end its pause, do not wait for ever."""
    waiting = match.state is State.WAITING
    if waiting and match.terms.gather_seconds is not None:
        return
    guests = any(seat.held and not seat.creators for seat in match.seating.seats.values())
    stranded = match.creator is None and guests and (waiting or match.turn.paused)
    if stranded != (match.goes_on_at < inf):
        match.goes_on_at = now + max(ABSENCE_SECONDS, match.terms.turn_seconds) if stranded else inf
        match.send_roster(now, out)


def _kick(match: Match, peer: Peer, request: Kick, now: float, out: Outbox) -> None:
    seat = match.seating.named(request.seat)
    out.send(peer, Done(id=request.id, match=match.id))
    if not seat.held and not seat.reserved:
        return
    kicked = seat.peer
    seat.vacate()
    match.changed = True
    out.note("seat kicked", match=match.id, seat=seat.id)
    if kicked:
        out.send(kicked, Left(match=match.id, seat=seat.id, reason="kicked"))
        door.release(match, kicked)
    match.send_roster(now, out)
