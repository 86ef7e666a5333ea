"""Tells a seat or a watcher the events of an earlier turn, from the match's replay."""

import msgspec

from furball import ReplayError
from furball.protocol import ErrorCode, Recall, Recalled, Refusal
from furball.replay.entries import EventsWithAudience
from furball.replay.file_format import read_line
from furball_server.effects import Effects, Peer
from furball_server.journal.rows import ArchiveReader
from furball_server.match.base import HostedMatch
from furball_server.match.finished_match import FinishedMatch
from furball_server.match.live_match import LiveMatch

EVERYTHING = 0  # as the bit mask of the teams that must have heard an event


class _Heard(msgspec.Struct):
    """What is needed of a replay's header or turn."""

    events: EventsWithAudience


def recall(
    archive: ArchiveReader, match: HostedMatch, peer: Peer, request: Recall, now: float, effects: Effects
) -> None:
    """Send the events of a turn that has been flown, as far as the asker may see them now."""
    audience = _audience(match, peer, request)
    if request.turn >= match.info().turn:
        raise Refusal(ErrorCode.WRONG_TURN, f"turn {request.turn} has not been flown")
    heard = msgspec.json.decode(_line(archive, match, request.turn), type=_Heard).events
    events = [event for teams, event in heard if teams & audience == audience]
    effects.send(
        peer, Recalled(id=request.id, match=match.id, seat=request.seat, turn=request.turn, events=events)
    )


def _audience(match: HostedMatch, peer: Peer, request: Recall) -> int:
    """Return the bit mask of the teams that must have heard an event, or raise `Refusal`."""
    if request.seat is not None:
        return 1 << _team_index(match, match.seating.flown_by(peer, request.seat).team)
    if peer not in match.seating.watchers:
        raise Refusal(ErrorCode.WRONG_SEAT, "name a seat of this connection, or watch the match")
    if not isinstance(match, LiveMatch):
        return EVERYTHING
    delayed = match.views.delayed
    if match.seating.watchers[peer] and delayed and delayed.begun and request.turn < delayed.turn:
        return EVERYTHING
    return (1 << len(match.game.teams)) - 1


def _team_index(match: HostedMatch, team: str) -> int:
    """Return a team's place in the scenario. The seats do not tell it, since a team may have none."""
    if isinstance(match, LiveMatch):
        return match.game.teams.index(team)
    assert isinstance(match, FinishedMatch)
    return int(match.final.views[team]["teams"][team]["index"])


def _line(archive: ArchiveReader, match: HostedMatch, turn: int) -> bytes:
    if isinstance(match, LiveMatch):
        return match.views.recorder.line_of(turn)
    try:
        return read_line(archive.replay(match.id) or b"", turn)
    except ReplayError as error:
        raise Refusal(ErrorCode.UNKNOWN_MATCH, "the match's replay is damaged") from error
