"""Who may take which seat, or watch: not a kicked player, and among strangers nobody who sees two teams.

A match is open to strangers if it is listed and has no password. There, one person may see two teams only
while no stranger holds a seat. Since a guest can make any number of keys, all guests at one address count as
one person. So a class behind one address plays on both sides, and then nobody from elsewhere can join.
"""

from collections.abc import Iterable

from furball.protocol import ErrorCode, Refusal
from furball_server.auth.identity import LOOPBACK, Identity
from furball_server.effects import Peer
from furball_server.match.base import HostedMatch, MatchState, match_over
from furball_server.match.live_match import LiveMatch
from furball_server.match.seats import SeatState
from furball_server.match.stored import TeamAccess

MAX_REMEMBERED = 128  # in each of a match's lists, which are stored with it
PLAY_AMONG_FRIENDS = "friends can do that in a private match, or one with a password"
SEEN_ANOTHER_TEAM = (
    "you, or a guest at your address, may know another team's view or chat, and there are strangers in this "
    f"match: {PLAY_AMONG_FRIENDS}"
)
OTHERS_SEE_TWO_TEAMS = (
    f"one player or address in this match sees two teams, so nobody else may join: {PLAY_AMONG_FRIENDS}"
)


def free_seat(match: HostedMatch, peer: Peer, seat_id: str | None) -> SeatState:
    """Return the free seat that a peer asks for, or the best one that it may have, or raise `Refusal`."""
    if not isinstance(match, LiveMatch):
        raise match_over()
    _check_not_kicked(match, peer)
    seats = match.free_seats(seat_id)
    if match.open_to_strangers and len(match.past_access) >= MAX_REMEMBERED:
        raise Refusal(
            ErrorCode.NOT_ALLOWED, "too many have seen this match from the inside: it takes nobody new"
        )
    problems: dict[str, str | None] = {}  # by team
    for seat in seats:
        if seat.team not in problems:
            found = (_problem(match, [TeamAccess(identity, seat.team)]) for identity in peer.identities())
            problems[seat.team] = next(filter(None, found), None)
        if problems[seat.team] is None:
            return seat
    raise Refusal(ErrorCode.NOT_ALLOWED, problems[seats[0].team] or "")


def check_move(match: LiveMatch, old: SeatState, new: SeatState) -> None:
    """Refuse a move to another team by someone who stays on the first, or has heard its chat."""
    if new.team != old.team:
        moving = [TeamAccess(identity, new.team) for identity in old.identities()]
        _check(match, moving, leaving=None if _knows_secrets(match, old) else old)


def check_token_bearer(match: LiveMatch, peer: Peer, seat: SeatState) -> None:
    """Refuse another player's seat token from a peer who is kicked, or would know two teams among strangers.

    A holder with no key is known by the token alone, so whoever shows it is that player.
    """
    holder = seat.holder
    if holder is None or seat.is_owned_by(peer):
        return
    if any(peer.is_player(kicked) for kicked in match.kicked):
        raise _kicked()
    is_new = holder.lasting and not any(known.covers(peer.identity) for known in seat.identities())
    if is_new and match.open_to_strangers:
        seated, known = _seated_and_known(match)
        strangers = {access.identity for access in seated if not access.identity.may_be(holder)}
        if _exposes([TeamAccess(peer.identity, seat.team)], known, strangers):
            raise Refusal(ErrorCode.NOT_ALLOWED, SEEN_ANOTHER_TEAM)


def check_watcher(match: LiveMatch, peer: Peer, all_seeing: bool) -> None:
    if not match.seating.has_seat(peer):
        _check_not_kicked(match, peer)
    if all_seeing:
        if not match.options.reveal_after_turns:
            raise Refusal(ErrorCode.NOT_ALLOWED, "this match has no all-seeing watchers")
        for identity in peer.identities():
            _check(match, [TeamAccess(identity, None)])


def is_kept_out(match: HostedMatch, peer: Peer) -> bool:
    """Whether a peer is a kicked player, or a guest at the address of one."""
    if match.host.includes(peer, match.seating) or peer.is_player(match.host.creator):
        return False
    by_address = not peer.identity.verified and peer.address != LOOPBACK
    return any(peer.is_player(it) or (by_address and it.address == peer.address) for it in match.kicked)


def keep_out(match: HostedMatch, seat: SeatState) -> None:
    """Keep out everyone who has flown a seat, and new guests from their addresses."""
    host = match.host.identity
    for identity in seat.identities():
        if host and identity.lasting and identity.address == host.address:
            identity = Identity(identity.player)  # or the rest of the host's class could not join
        if identity not in match.kicked:
            match.kicked.append(identity)
    del match.kicked[:-MAX_REMEMBERED]


def vacate(match: HostedMatch, seat: SeatState) -> None:
    """Empty a seat, and remember who has had its team's view or chat."""
    if seat.held and _knows_secrets(match, seat):
        remember(match, [TeamAccess(identity, seat.team) for identity in seat.identities()])
    seat.vacate()
    match.changed = True


def remember(match: HostedMatch, accesses: Iterable[TeamAccess]) -> None:
    """Store who has seen which team, in a match where that matters."""
    if not match.open_to_strangers:
        return
    past = match.past_access
    for new in accesses:
        is_known = any(old.team == new.team and old.identity.covers(new.identity) for old in past)
        if not (is_known or new.identity.local_guest or len(past) >= MAX_REMEMBERED):
            past.append(new)
            match.changed = True


def remember_all_seeing(match: LiveMatch, identities: Iterable[Identity]) -> None:
    """Store who has begun to see everything, if a seat can still be taken."""
    if match.state is MatchState.PLAYING and match.options.late_join:
        remember(match, [TeamAccess(identity, None) for identity in identities])


def has_unknown_guests(match: HostedMatch) -> bool:
    """Whether a match that is open to strangers has a guest from another address than the host's."""
    host = match.host.identity
    if host is None or not match.open_to_strangers:
        return False
    holders = [seat.holder for seat in match.seating.held() if seat.holder]
    return any(not (holder.verified or holder.local_guest or holder.may_be(host)) for holder in holders)


def _check_not_kicked(match: HostedMatch, peer: Peer) -> None:
    if match.kicked and is_kept_out(match, peer):
        raise _kicked()


def _kicked() -> Refusal:
    return Refusal(ErrorCode.KICKED, "the host has removed you, or a guest at your address, from this match")


def _knows_secrets(match: HostedMatch, seat: SeatState) -> bool:
    """Whether a seat has been sent its team's view, or any of its chat."""
    started = match.state is not MatchState.WAITING
    return started or any(line.team == seat.team and line.number > seat.lines_before for line in match.chat)


def _check(match: LiveMatch, new: list[TeamAccess], leaving: SeatState | None = None) -> None:
    if problem := _problem(match, new, leaving):
        raise Refusal(ErrorCode.NOT_ALLOWED, problem)


def _problem(match: LiveMatch, new: list[TeamAccess], leaving: SeatState | None = None) -> str | None:
    """Return why giving this access would have someone play against a stranger while they know two teams."""
    if not match.open_to_strangers:
        return None
    seated, known = _seated_and_known(match, leaving)
    arriving = [access for access in new if access.team is not None]
    players = {access.identity for access in (*seated, *arriving)}
    if _exposes(arriving, known, players) or _exposes(seated, new, players):
        return SEEN_ANOTHER_TEAM
    newcomers = {access.identity for access in arriving} - {access.identity for access in seated}
    return OTHERS_SEE_TWO_TEAMS if _exposes(seated, known, newcomers) else None


def _seated_and_known(
    match: LiveMatch, leaving: SeatState | None = None
) -> tuple[set[TeamAccess], set[TeamAccess]]:
    """Return who is on which team now, and who knows which team, now or from before."""
    seats = [seat for seat in match.seating.seats.values() if seat is not leaving]
    seated = {TeamAccess(identity, seat.team) for seat in seats for identity in seat.identities()}
    watching = {TeamAccess(identity, None) for identity in match.seating.all_seeing.values()}
    return seated, {*seated, *watching, *match.past_access}


def _exposes(seated: Iterable[TeamAccess], known: Iterable[TeamAccess], players: set[Identity]) -> bool:
    """Whether one of the seated may be someone who knows another team, and a stranger to one of `players`."""
    return any(
        any(not player.may_be(one.identity) and not player.may_be(other.identity) for player in players)
        for one in seated
        if not one.identity.local_guest
        for other in known
        if other.team != one.team and one.identity.may_be(other.identity) and not other.identity.local_guest
    )
