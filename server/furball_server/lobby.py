"""All of a node's matches: it makes them, routes messages to them and forgets them. It does no I/O."""

import secrets
from collections.abc import Iterator
from itertools import chain, count, islice, repeat
from math import inf

from furball import RULES_VERSION, Game, IllegalOrder, Order
from furball import protocol as wire
from furball.protocol import ErrorCode, Refusal
from furball.protocol.requests import WEEK_SECONDS
from furball_server import door
from furball_server.catalogue import Catalogue
from furball_server.credentials import digest, new_token
from furball_server.errors import error_reply
from furball_server.match import Match, State, Terms
from furball_server.outbox import Outbox, Peer, Question
from furball_server.settings import MIN_TURN_SECONDS, Settings, clock_problem

MATCH_ID_BYTES = 6
MAX_LISTED = 64  # with the longest names, these still fit a frame


class Lobby:
    def __init__(self, settings: Settings, archive: object = None, admit: object = None) -> None:
        self.settings = settings
        self.catalogue = Catalogue(settings)
        self.matches: dict[str, Match] = {}
        self._finished: dict[str, float] = {}  # when each is forgotten, oldest first
        self._abandoned: dict[str, float] = {}
        self._seeds: Iterator[int | None] = repeat(None) if settings.seed is None else count(settings.seed)

    def receive(self, peer: Peer, data: object, now: float, out: Outbox) -> None:
        """Answer one decoded message, whatever it holds."""
        try:
            self._route(peer, wire.parse_request(data), now, out)
        except Refusal as refusal:
            out.send(peer, error_reply(data, refusal))
        except IllegalOrder as error:
            out.send(
                peer, error_reply(data, Refusal(ErrorCode.ILLEGAL_ORDER, str(error), error.rule or None))
            )
        except Exception as error:
            out.note("request failed", exc_info=error)
            out.send(
                peer, error_reply(data, Refusal(ErrorCode.INTERNAL, "the server failed; its log says why"))
            )

    def disconnect(self, peer: Peer, now: float, out: Outbox) -> None:
        for match in [self.matches[match_id] for match_id in peer.matches]:
            door.disconnect(match, peer, out)
            self._advance(match, now, out)

    def answer(self, question: Question, answer: Order | Exception, now: float, out: Outbox) -> None:
        if match := self.matches.get(question.match):
            match.answer(question, answer, out)
            self._advance(match, now, out)

    def alarm(self, match_id: str) -> float:
        """When the match next wants `wake`."""
        return min(self.matches[match_id].alarm, self._expiry(match_id))

    def wake(self, match_id: str, now: float, out: Outbox) -> None:
        if now >= self._expiry(match_id):
            self._forget(match_id, "expired", out)
        else:
            self._advance(self.matches[match_id], now, out)

    def _route(self, peer: Peer, request: wire.Request, now: float, out: Outbox) -> None:
        if isinstance(request, wire.Hello):
            self._greet(peer, request, out)
        elif isinstance(request, wire.ListMatches):
            out.send(peer, self._listing(request))
        elif isinstance(request, wire.Create):
            self._create(peer, request, now, out)
        else:
            match = self._find(request.match)
            _dispatch(match, peer, request, now, out)
            self._advance(match, now, out)

    def _greet(self, peer: Peer, hello: wire.Hello, out: Outbox) -> None:
        peer.name = hello.name
        peer.wants_events, peer.wants_ordered, peer.wants_batches = hello.events, hello.ordered, hello.batch
        limits = wire.Limits(
            frame_bytes=wire.MAX_FRAME_BYTES,
            frame_messages=wire.MAX_FRAME_MESSAGES,
            backlog_bytes=self.settings.backlog_bytes,
            matches=self.settings.max_matches,
            min_turn_seconds=MIN_TURN_SECONDS,
            max_turn_seconds=WEEK_SECONDS,
        )
        welcome = wire.Welcome(
            id=hello.id,
            version=wire.PROTOCOL_VERSION,
            rules_version=RULES_VERSION,
            node=self.settings.node,
            name=peer.name,
            may_create=peer.may_create,
            limits=limits,
            scenarios=self.catalogue.descriptions,
            pilots=list(self.catalogue.pilots),
            default_pilot=self.catalogue.default_pilot,
            turn_seconds=self.settings.turn_seconds,
        )
        out.send(peer, welcome)

    def _listing(self, request: wire.ListMatches) -> wire.Matches:
        waiting = (match for match in reversed(self.matches.values()) if match.state is State.WAITING)
        playing = (match for match in reversed(self.matches.values()) if match.state is State.PLAYING)
        listed = [_describe(match) for match in islice(chain(waiting, playing), MAX_LISTED)]
        return wire.Matches(id=request.id, matches=listed, total=len(self.matches) - len(self._finished))

    def _create(self, peer: Peer, request: wire.Create, now: float, out: Outbox) -> None:
        scenario = self.catalogue.scenario(request.scenario)
        turn_seconds = self.settings.turn_seconds if request.turn_seconds is None else request.turn_seconds
        if problem := clock_problem(turn_seconds):
            raise Refusal(ErrorCode.BAD_MESSAGE, problem)
        token = new_token()
        terms = Terms(
            scenario=request.scenario,
            turn_seconds=turn_seconds,
            pilot_seconds=self.settings.pilot_seconds,
            fill=self.catalogue.fill(scenario.seats, request.fill),
            creator_digest=digest(token),
            password_digest=digest(request.password) if request.password else None,
        )
        self._make_room(out)
        match = Match(self._new_id(), Game(scenario, next(self._seeds)), terms)
        self.matches[match.id] = match
        out.note("match created", match=match.id, scenario=request.scenario)
        out.send(peer, wire.Created(id=request.id, match=match.id, token=token, commitment=match.commitment))
        self._advance(match, now, out)

    def _new_id(self) -> str:
        while (match_id := f"{self.settings.node}-{secrets.token_hex(MATCH_ID_BYTES)}") in self.matches:
            pass
        return match_id

    def _make_room(self, out: Outbox) -> None:
        if len(self.matches) < self.settings.max_matches:
            return
        if not self._finished:
            raise Refusal(ErrorCode.SERVER_FULL, f"the server holds its limit of {len(self.matches)} matches")
        self._forget(next(iter(self._finished)), "expired", out)

    def _find(self, match_id: str) -> Match:
        if match := self.matches.get(match_id):
            return match
        node = match_id.rpartition("-")[0]
        if node.isdecimal() and node != self.settings.node:
            problem = f"match {match_id!r} would be on node {node}, and this is node {self.settings.node}"
            raise Refusal(ErrorCode.WRONG_NODE, problem)
        raise Refusal(ErrorCode.UNKNOWN_MATCH, f"no match {match_id!r}")

    def _advance(self, match: Match, now: float, out: Outbox) -> None:
        out.touched.add(match.id)
        try:
            match.advance(now, out)
        except Exception as error:
            # A turn that cannot resolve would fail again at every alarm.
            out.note("match failed", match=match.id, exc_info=error)
            self._forget(match.id, "failed", out)
            return
        if match.state is State.OVER:
            self._finished.setdefault(match.id, now + self.settings.linger_seconds)
        if match.alarm == inf and not match.seating.listeners():
            self._abandoned.setdefault(match.id, now + self.settings.idle_seconds)
        else:
            self._abandoned.pop(match.id, None)

    def _expiry(self, match_id: str) -> float:
        return self._finished.get(match_id, self._abandoned.get(match_id, inf))

    def _forget(self, match_id: str, reason: str, out: Outbox) -> None:
        door.close(self.matches.pop(match_id), reason, out)
        self._abandoned.pop(match_id, None)
        if self._finished.pop(match_id, None) is None:
            out.note("match dropped", match=match_id, reason=reason)
        out.touched.add(match_id)


def _dispatch(match: Match, peer: Peer, request: wire.MatchRequest, now: float, out: Outbox) -> None:
    match request:
        case wire.SubmitOrder():
            match.order(peer, request, out)
        case wire.PreviewOrder():
            match.preview(peer, request, out)
        case wire.Join():
            door.join(match, peer, request, now, out)
        case wire.Start():
            door.start(match, peer, request, now, out)
        case wire.Resume():
            door.resume(match, peer, request, now, out)
        case wire.Watch():
            door.watch(match, peer, request, now, out)
        case wire.Leave():
            door.leave(match, peer, request, out)


def _describe(match: Match) -> wire.MatchInfo:
    return wire.MatchInfo(
        match=match.id,
        scenario=match.terms.scenario,
        state=match.state,
        turn=match.turn.number,
        turn_seconds=match.terms.turn_seconds,
        seats=len(match.seating.seats),
        open_seats=match.seating.open_seats() if match.state is State.WAITING else [],
        locked=match.terms.password_digest is not None,
        names={seat.id: seat.name or seat.pilot for seat in match.seating.seats.values()},
    )
