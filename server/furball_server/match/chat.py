"""Who hears each line of chat, and the few that are kept for whoever comes back."""

from furball.protocol import Chat, Done, ErrorCode, Refusal, Said
from furball_server.match.room import Room, State
from furball_server.match.seating import Seat
from furball_server.match.standing import Line
from furball_server.outbox import Outbox, Peer

KEPT_LINES = 10  # for each audience, so that one cannot crowd out another


def say(room: Room, peer: Peer, request: Chat, out: Outbox) -> None:
    line = _line(room, peer, request)
    out.send(peer, Done(id=request.id, match=room.id))
    if line.key is not None and any(_is_repeat(line, old) for old in room.chat):
        return
    alike = [old for old in room.chat if (old.to, old.team) == (line.to, line.team)]
    if len(alike) >= KEPT_LINES:
        room.chat.remove(alike[0])
    room.chat.append(line)
    room.changed = True
    for hearer in {hearer: None for hearer, seat in room.seating.listeners() if _hears(seat, line)}:
        out.send(hearer, _said(room, line))


def send_recent(room: Room, peer: Peer, seat: Seat | None, out: Outbox) -> None:
    for line in room.chat:
        if _hears(seat, line):
            out.send(peer, _said(room, line))


def _line(room: Room, peer: Peer, request: Chat) -> Line:
    to: str = request.to
    if request.seat is not None:
        seat = room.seating.flown_by(peer, request.seat)
        name, team = seat.name or peer.name, seat.team if to == "team" else None
    elif peer not in room.seating.watchers:
        raise Refusal(ErrorCode.WRONG_SEAT, "to chat, name a seat of this connection or watch the match")
    elif to == "team":
        raise Refusal(ErrorCode.NOT_ALLOWED, "a watcher has no team")
    else:
        name, team, to = peer.name, None, "watchers" if room.state is State.PLAYING else to
    number = room.lines_said + 1
    return Line(
        number=number, speaker=request.seat, name=name, to=to, team=team, text=request.text, key=request.key
    )


def _is_repeat(line: Line, old: Line) -> bool:
    return (line.key, line.speaker, line.name) == (old.key, old.speaker, old.name)


def _hears(seat: Seat | None, line: Line) -> bool:
    if line.team is not None:
        return seat is not None and seat.team == line.team and line.number > seat.lines_before
    return line.to == "all" or seat is None


def _said(room: Room, line: Line) -> Said:
    return Said(
        match=room.id, number=line.number, speaker=line.speaker, name=line.name, to=line.to, text=line.text
    )
