"""The lobby's inputs: requests, disconnections, pilots' answers, alarms and restored matches."""

from collections.abc import Callable
from math import inf
from typing import Any

from furball import IllegalCommand, IllegalOrder
from furball.protocol import ErrorCode, Hello, Leave, Left, Refusal, Rematch, Request
from furball_server.effects import Effects, OrderRequest, Peer, PilotAnswers
from furball_server.journal.rows import ArchiveReader, MatchRows
from furball_server.ladder.results import LadderResults
from furball_server.lobby import expiry
from furball_server.lobby.catalogue import Catalogue
from furball_server.lobby.finished import FinishedMatches
from furball_server.lobby.fly_again import FlyAgainMaker
from furball_server.lobby.handlers import handler_table, not_over
from furball_server.lobby.idle import IdleMatches
from furball_server.lobby.matchmaker import Matchmaker
from furball_server.lobby.quick import QuickMatches
from furball_server.lobby.ranked_queue import RankedQueue
from furball_server.lobby.registry import MatchRegistry
from furball_server.lobby.revocation import Revocations
from furball_server.lobby.server_info import ServerInfo
from furball_server.match import ai_orders, leaving
from furball_server.match.base import check_password
from furball_server.match.finished_match import FinishedMatch
from furball_server.match.live_match import LiveMatch
from furball_server.match.recovery import Recovery
from furball_server.settings import Settings


def accept_any_name(peer: Peer, hello: Hello) -> None:
    peer.name = hello.name


class Lobby:
    """The state machine of a whole node. Each input takes the time, and adds its I/O to `effects`."""

    def __init__(self, settings: Settings, archive: ArchiveReader) -> None:
        self.settings = settings
        self._archive = archive
        self.authenticate: Callable[[Peer, Hello], None] = accept_any_name  # names a peer, or raises Refusal
        self.catalogue = Catalogue(settings)
        self.finished = FinishedMatches(archive)
        self.ladder = LadderResults(settings, archive.ladder())
        self.registry = MatchRegistry(settings, self.catalogue, archive, self.finished, self.ladder)
        self.matches = self.registry.matches
        self.revocations = Revocations(self.registry)
        self._idle = IdleMatches(settings, archive, self.registry, self.revocations)
        self._idle.on_load = self._index
        self._matchmaker = Matchmaker(settings, self.catalogue, self.registry, self.finished, self._idle)
        self._quick = QuickMatches(settings, self.catalogue, self.registry)
        self._ranked_queue = RankedQueue(settings, self.catalogue, self.registry, self.ladder)
        info = ServerInfo(
            settings,
            self.catalogue,
            self.matches,
            archive,
            lambda peer, hello: self.authenticate(peer, hello),
        )
        fly_again = FlyAgainMaker(self.catalogue, self.registry, archive)
        self.handlers = handler_table(
            info, self._matchmaker, fly_again, self._quick, self._ranked_queue, self.catalogue, archive
        )

    def prepare(self, request: object, now: float) -> bool:
        """Do a short step of loading the idle match that a request needs. Return whether there was one.

        Call it until it returns False, or `receive` does all that work at once.
        """
        match_id = getattr(request, "match", None)
        if match_id is None or match_id in self.matches:
            return False
        if isinstance(request, Rematch) and (finished := self.finished.find(match_id, Effects())):
            match_id = finished.rematch
        return match_id is not None and self._idle.prepare(match_id, now)

    def receive(self, peer: Peer, request: Request, now: float, effects: Effects) -> None:
        """Answer one request. It never raises: any failure is answered with `error`."""
        try:
            self._dispatch(peer, request, now, effects)
        except Refusal as refusal:
            effects.send(peer, refusal.reply_to(request))
        except IllegalOrder as error:
            effects.send(peer, Refusal.from_illegal_order(error).reply_to(request))
        except IllegalCommand as error:
            effects.send(peer, Refusal(ErrorCode.ILLEGAL_COMMAND, str(error)).reply_to(request))
        except Exception as error:
            effects.log("request failed", exc_info=error)
            failure = Refusal(ErrorCode.INTERNAL, "the server failed; its log says why")
            effects.send(peer, failure.reply_to(request))

    def disconnect(self, peer: Peer, now: float, effects: Effects) -> None:
        for match in [self.matches[match_id] for match_id in sorted(peer.matches)]:
            leaving.disconnect(match, peer, now, effects)
            self.registry.advance(match, now, effects)
        self.finished.disconnect(peer)

    def set_pilot_clock(self, request: OrderRequest, thinking: bool, now: float, effects: Effects) -> None:
        if match := self.matches.get(request.match):
            ai_orders.set_clock(match, request, thinking, now)
            effects.touched.add(match.id)

    def take_pilot_answers(self, answers: PilotAnswers, now: float, effects: Effects) -> None:
        match = self.matches.get(answers[0][0].match)
        for request, answer in answers:
            self.registry.pilot_timeouts.uncompiled.discard(request.pilot)
            if match:
                ai_orders.take_answer(match, request, answer, effects)
        if match:
            self.registry.advance(match, now, effects)

    def alarm(self, match_id: str) -> float:
        """Return when `wake` is next to be called for a match."""
        match = self.matches[match_id]
        if match.deserted_at == inf:  # it neither expires nor leaves memory
            return match.alarm
        return min(expiry.wake_time(match, self.settings.idle_seconds), match.unload_at)

    def wake(self, match_id: str, now: float, effects: Effects) -> None:
        """Do what the passing of time has made due in a match."""
        match = self.matches[match_id]
        if now >= expiry.expiry_time(match, self.settings.idle_seconds):
            self.registry.abort(match, "expired", effects)
            return
        self.registry.advance(match, now, effects)
        if match_id in self.matches and now >= match.unload_at:
            self._idle.unload(match, now, effects)

    def check(self, now: float, effects: Effects) -> None:
        """Apply any change to the access tokens. Call it often."""
        self.revocations.check(now, effects)
        self._idle.forget_prepared(now)

    def load_due(self, now: float, effects: Effects) -> bool:
        """Do a short step of loading the idle matches that are due. Call it until it returns False."""
        return self._idle.load_due(now, effects)

    def restore(self, rows: MatchRows, now: float, effects: Effects) -> None:
        """Bring back a live match after a restart.

        One that cannot be restored is logged, and keeps its rows.
        """
        if match := self.registry.restore(Recovery(rows, self.registry.pilot_timeouts), now, effects):
            self._index(match)
            self.registry.advance(match, now, effects)

    def check_replay_access(self, match_id: str, password: str | None) -> None:
        """Raise `Refusal` unless this password opens a match's replay, and so its debrief.

        A live match has neither: they would reveal the dice and hidden units.
        """
        if options := self._idle.options(match_id):
            check_password(options, password)
            raise not_over()
        match = self.matches.get(match_id) or self._find_finished(match_id, Effects())
        check_password(match.options, password)
        if not isinstance(match, FinishedMatch):
            raise not_over()

    def replay(self, match_id: str, password: str | None) -> bytes:
        """Return a finished match's replay, or raise `Refusal`."""
        self.check_replay_access(match_id, password)
        if (replay := self._archive.replay(match_id)) is None:
            raise Refusal(ErrorCode.UNKNOWN_MATCH, "the replay is damaged; the server's log says how")
        return replay

    def _index(self, match: LiveMatch) -> None:
        for maker in (self._matchmaker, self._quick, self._ranked_queue):
            maker.index_restored(match)

    def _dispatch(self, peer: Peer, request: Any, now: float, effects: Effects) -> None:
        handler = self.handlers[type(request)]
        if not handler.states:
            if other_match := handler.handle(peer, request, now, effects):
                self.registry.advance(other_match, now, effects)
            return
        live_match = self.matches.get(request.match) or self._idle.find(request.match, peer, now, effects)
        try:
            match = live_match or self._find_finished(request.match, effects)
        except Refusal as refusal:
            if not (isinstance(request, Leave) and refusal.code == ErrorCode.UNKNOWN_MATCH):
                raise
            # The same `leave` may have emptied the room, which then went.
            effects.send(peer, Left(id=request.id, match=request.match, seat=request.seat))
            return
        handler.check_allowed(match, peer, request)
        if other_match := handler.handle(match, peer, request, now, effects):
            self.registry.advance(other_match, now, effects)
        if live_match:
            self.registry.advance(live_match, now, effects)
        elif isinstance(match, FinishedMatch):
            self.finished.save(match, effects)

    def _find_finished(self, match_id: str, effects: Effects) -> FinishedMatch:
        """Return a finished match, or refuse with the reason why this node does not have it."""
        if match := self.finished.find(match_id, effects):
            self.revocations.apply_to_finished(match)
            return match
        if match_id in self.registry.unrestored or self._archive.is_set_aside(match_id):
            raise Refusal(
                ErrorCode.UNKNOWN_MATCH, "the match could not be restored; the server's log says why"
            )
        node = match_id.rpartition("-")[0]
        if node.isdecimal() and node != self.settings.node:
            problem = f"match {match_id!r} would be on node {node}, and this is node {self.settings.node}"
            raise Refusal(ErrorCode.WRONG_NODE, problem)
        raise Refusal(ErrorCode.UNKNOWN_MATCH, f"no match {match_id!r}")
