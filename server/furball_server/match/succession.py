"""Passes the host's powers on when the host leaves or stays away, so that nobody is stranded."""

from math import inf

from furball_server.effects import Effects, Peer
from furball_server.match.base import HostedMatch, MatchState
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatState

ABSENCE_SECONDS = 300.0  # or a turn, if that is longer


def attend(match: HostedMatch, peer: Peer, *, as_creator: bool) -> bool:
    """Note that the host is on this peer's connection. Return whether a creator has got the powers back."""
    host = match.host
    if as_creator and host.creator and not host.creator.lasting and peer.identity.lasting:
        host.creator = peer.identity  # nobody could ever come back as the old one
    returns = as_creator and host.identity != host.creator
    previous, host.peer = host.peer, peer
    peer.matches.add(match.id)
    if previous and previous is not peer:
        match.detach_if_unused(previous)
    if host.inherited:
        host.inherited, match.changed = False, True
    if returns:
        host.identity, host.name, match.changed = host.creator, peer.name, True
    return returns


def welcome_back(match: HostedMatch, peer: Peer) -> bool:
    """Give the powers back to a creator who has taken a seat or begun to watch. Return whether it was so."""
    host = match.host
    is_back = host.identity != host.creator and match.seating.acts_for(peer, host.creator)
    return is_back and attend(match, peer, as_creator=True)


def step_down(match: HostedMatch, effects: Effects, *, may_return: bool = False) -> None:
    """Pass the powers on for good. With `may_return`, a creator from whom nobody takes them can come back."""
    host = match.host
    heir = next(iter(_heirs(match)), None)
    if host.identity == host.creator and (heir or not may_return):
        host.creator = None
    _pass_to(match, heir, effects)


def fill_vacancy(match: HostedMatch, effects: Effects) -> None:
    """Give the powers of a match that has lost its host to one of its players."""
    if match.host.identity is None and match.options.creator_digest and (heirs := _heirs(match)):
        _pass_to(match, heirs[0], effects)


def pass_on_if_due(match: LiveMatch, now: float, effects: Effects) -> None:
    if now >= match.host.passes_at and _is_missed(match) and (heir := _connected_heir(match)):
        _pass_to(match, heir, effects)
        match.send_roster(now, effects)


def set_timers(match: LiveMatch, now: float, effects: Effects) -> None:
    """Set when an absent host's powers pass on, and when the start or the end of a pause comes by itself."""
    host, missed = match.host, _is_missed(match)
    host.away_since = min(host.away_since, now) if missed else inf
    host.passes_at = host.away_since + _wait_seconds(match) if missed and _connected_heir(match) else inf
    if _waits_for_host(match):
        # An heir's client may be one that knows nothing of powers that are passed on.
        stranded = (missed and bool(_heirs(match))) or host.inherited
        stranded |= host.identity is None and match.turn.paused
        if stranded != (match.auto_start_at < inf):
            match.auto_start_at = now + _wait_seconds(match) if stranded else inf
            match.send_roster(now, effects)


def _wait_seconds(match: LiveMatch) -> float:
    return max(ABSENCE_SECONDS, match.options.turn_seconds)


def _waits_for_host(match: LiveMatch) -> bool:
    if match.state is MatchState.WAITING:
        return match.options.auto_start_seconds is None
    return match.turn.paused


def _is_missed(match: LiveMatch) -> bool:
    """Whether the host is away from a match that waits for them, or whose pilots fly all their seats.

    Being disconnected is not enough: in a slow match everyone is, most of the time.
    """
    host = match.host
    if host.peer or host.identity is None:
        return False
    if not _waits_for_host(match):
        seats = [seat for seat in match.seating.seats.values() if host.holds(seat)]
        if not seats or not all(seat.taken_over or seat.reserved for seat in seats):
            return False
    return not host.is_present(match.seating)


def _heirs(match: HostedMatch) -> list[SeatState]:
    """Return the seats of those who could be the next host: connected ones first, then token holders."""
    others = [seat for seat in match.seating.held() if not match.host.holds(seat)]
    return sorted(others, key=lambda seat: (seat.peer is None, not seat.verified))


def _connected_heir(match: HostedMatch) -> SeatState | None:
    return next((seat for seat in _heirs(match) if seat.peer), None)


def _pass_to(match: HostedMatch, heir: SeatState | None, effects: Effects) -> None:
    host = match.host
    host.identity, host.name = (heir.holder, heir.name) if heir else (None, None)
    host.inherited, host.away_since, host.passes_at, match.changed = heir is not None, inf, inf, True
    previous, host.peer = host.peer, None
    if previous:
        match.detach_if_unused(previous)
    if heir:
        effects.log("host changed", match=match.id, seat=heir.id, name=heir.name)
