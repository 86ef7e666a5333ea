"""Chat: who hears each line, and the recent lines that are kept for those who reconnect."""

from furball.protocol import Chat, Done, ErrorCode, Refusal, Said
from furball_server.effects import Effects, Peer
from furball_server.match.base import HostedMatch, MatchState
from furball_server.match.seats import SeatState
from furball_server.match.stored import ChatLine

KEPT_LINES = 10  # for each audience, so that one cannot crowd out another


def say(match: HostedMatch, peer: Peer, request: Chat, now: float, effects: Effects) -> None:
    """Send a line to its audience and keep it, unless it repeats the key of a line that is kept."""
    line = _new_line(match, peer, request)
    effects.send(peer, Done(id=request.id, match=match.id))
    if line.key is not None and any(_is_repeat(line, old) for old in match.chat):
        return
    same_audience = [old for old in match.chat if (old.to, old.team) == (line.to, line.team)]
    if len(same_audience) >= KEPT_LINES:
        match.chat.remove(same_audience[0])
    match.chat.append(line)
    match.changed = True
    for hearer in {hearer: None for hearer, seat in match.seating.followers() if _hears(seat, line)}:
        effects.send(hearer, _said(match, line))


def send_recent(match: HostedMatch, peer: Peer, seat: SeatState | None, effects: Effects) -> None:
    """Send the kept lines that this seat, or a watcher, may hear."""
    for line in match.chat:
        if _hears(seat, line):
            effects.send(peer, _said(match, line))


def _new_line(match: HostedMatch, peer: Peer, request: Chat) -> ChatLine:
    to: str = request.to
    if request.seat is not None:
        seat = match.seating.flown_by(peer, request.seat)
        name, verified, team = seat.name or peer.name, seat.verified, seat.team if to == "team" else None
    elif peer not in match.seating.watchers:
        raise Refusal(ErrorCode.WRONG_SEAT, "to chat, name a seat of this connection or watch the match")
    elif to == "team":
        raise Refusal(ErrorCode.NOT_ALLOWED, "a watcher has no team")
    else:
        name, verified, team = peer.name, peer.verified, None
        to = "watchers" if match.state is MatchState.PLAYING else to
    number = match.lines_said + 1
    return ChatLine(
        number=number,
        speaker=request.seat,
        name=name,
        verified=verified,
        to=to,
        team=team,
        text=request.text,
        key=request.key,
    )


def _is_repeat(line: ChatLine, old: ChatLine) -> bool:
    return (line.key, line.speaker, line.name, line.verified) == (
        old.key,
        old.speaker,
        old.name,
        old.verified,
    )


def _hears(seat: SeatState | None, line: ChatLine) -> bool:
    if line.team is not None:
        return seat is not None and seat.team == line.team and line.number > seat.lines_before
    return line.to == "all" or seat is None


def _said(match: HostedMatch, line: ChatLine) -> Said:
    return Said(
        match=match.id,
        number=line.number,
        speaker=line.speaker,
        name=line.name,
        verified=line.verified,
        to=line.to,
        text=line.text,
    )
