"""The handler table: for each type of request, what answers it and when it is allowed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from furball import protocol as wire
from furball.protocol import ErrorCode, Refusal
from furball_server.effects import Peer
from furball_server.journal.rows import ArchiveReader
from furball_server.lobby.catalogue import Catalogue
from furball_server.lobby.fly_again import FlyAgainMaker
from furball_server.lobby.matchmaker import Matchmaker
from furball_server.lobby.quick import QuickMatches
from furball_server.lobby.ranked_queue import RankedQueue
from furball_server.lobby.server_info import ServerInfo
from furball_server.match import chat, hints, host_requests, leaving, membership, orders, past_turns, radio
from furball_server.match.base import HostedMatch, MatchState, match_over
from furball_server.match.live_match import LiveMatch

WAITING = (MatchState.WAITING,)
PLAYING = (MatchState.PLAYING,)
OVER = (MatchState.OVER,)
OPEN = WAITING + PLAYING
ANY = OPEN + OVER


@dataclass(frozen=True, slots=True)
class Handler:
    """How one type of request is handled.

    With `states`, the request names a match, and the call is `handle(match, peer, request, now, effects)`.
    Without, it is `handle(peer, request, now, effects)`. It sends one answer that repeats `request.id`, or
    raises `Refusal` before it changes anything. If it makes or joins another match, it returns that match.
    The lobby then advances and saves both.
    """

    handle: Callable[..., LiveMatch | None]
    states: tuple[MatchState, ...] = ()  # in which the named match takes the request
    check_sender: Callable[[HostedMatch, Peer, Any], None] | None = None  # raises Refusal
    creates_match: bool = False  # it counts toward the address's limit on new matches
    read_only: bool = False  # it stores nothing, so it can be answered while the journal is failing
    reads_all_matches: bool = False  # its answer may tell of any match

    def check_allowed(self, match: HostedMatch, peer: Peer, request: wire.Request) -> None:
        """Raise `Refusal` unless the match takes this request from this peer now."""
        allowed = match.state in self.states
        if not allowed and match.state is MatchState.OVER:
            raise too_late(match, request)
        if self.check_sender:
            self.check_sender(match, peer, request)
        if allowed:
            return
        if self.states == OVER:
            raise not_over()
        if match.state is MatchState.WAITING:
            raise Refusal(ErrorCode.NOT_STARTED, "the match has not started")
        raise Refusal(ErrorCode.ALREADY_STARTED, "that can be done only before the match starts")


def handler_table(
    info: ServerInfo,
    matchmaker: Matchmaker,
    fly_again: FlyAgainMaker,
    quick: QuickMatches,
    ranked_queue: RankedQueue,
    catalogue: Catalogue,
    archive: ArchiveReader,
) -> dict[type[wire.Request], Handler]:
    """Return the handler of every type of request."""
    is_host = host_requests.check_sender
    return {
        wire.Hello: Handler(info.hello, read_only=True),
        wire.ListMatches: Handler(info.list_matches, read_only=True, reads_all_matches=True),
        wire.AskLadder: Handler(ranked_queue.standings, read_only=True, reads_all_matches=True),
        wire.Create: Handler(matchmaker.create, creates_match=True),
        wire.Quick: Handler(quick.join, creates_match=True),
        wire.Queue: Handler(ranked_queue.join, creates_match=True),
        wire.Rematch: Handler(matchmaker.rematch, OVER, creates_match=True),
        wire.FlyAgain: Handler(fly_again.fly_again, OVER, creates_match=True),
        wire.Join: Handler(membership.join, ANY),
        wire.Resume: Handler(membership.resume, ANY),
        wire.Watch: Handler(membership.watch, ANY, read_only=True),
        wire.Recall: Handler(partial(past_turns.recall, archive), PLAYING + OVER, read_only=True),
        wire.Peek: Handler(membership.peek, ANY, read_only=True),
        wire.Move: Handler(membership.move, WAITING, flies_either_seat),
        wire.Leave: Handler(leaving.leave, ANY),
        wire.SubmitOrder: Handler(orders.submit, PLAYING, flies_seat),
        wire.PreviewOrder: Handler(orders.preview, PLAYING, flies_seat, read_only=True),
        wire.AskHint: Handler(hints.ask, PLAYING, flies_seat, read_only=True),
        wire.GiveCommand: Handler(partial(radio.command, catalogue.obedient_pilots), PLAYING, flies_seat),
        wire.Chat: Handler(chat.say, ANY),
        wire.Start: Handler(host_requests.start, ANY, is_host),
        wire.Fill: Handler(partial(host_requests.fill, catalogue.check_pilot), OPEN, is_host),
        wire.Kick: Handler(host_requests.kick, OPEN, is_host),
        wire.Pause: Handler(host_requests.pause, PLAYING, is_host),
    }


def flies_seat(match: HostedMatch, peer: Peer, request: Any) -> None:
    """Refuse a request whose `seat` is not connected to the peer."""
    match.seating.flown_by(peer, request.seat)


def flies_either_seat(match: HostedMatch, peer: Peer, request: wire.Move) -> None:
    """Refuse a `move` unless the peer flies the old seat or, as after the same `move`, the new one."""
    if all(seat.id != request.to for seat in match.seating.seats_of(peer)):
        flies_seat(match, peer, request)


def too_late(match: HostedMatch, request: wire.Request) -> Refusal:
    """Return why a finished match does not take a request. A turn that was flown is the wrong turn."""
    if isinstance(request, wire.SubmitOrder) and request.turn < match.info().turn:
        return Refusal(ErrorCode.WRONG_TURN, f"turn {request.turn} has been flown, and the match is over")
    return match_over()


def not_over() -> Refusal:
    return Refusal(ErrorCode.NOT_OVER, "the match is not over")
