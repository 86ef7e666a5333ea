"""Takes each input to the match that it is for."""

from collections.abc import Callable

from furball import IllegalOrder, Order
from furball import protocol as wire
from furball.protocol import ErrorCode, Refusal
from furball_server.catalogue import Catalogue
from furball_server.errors import error_reply
from furball_server.ladder.book import Book
from furball_server.ladder.desk import Desk
from furball_server.lobby.gallery import Gallery
from furball_server.lobby.hangar import Hangar
from furball_server.lobby.listing import listing, welcome
from furball_server.lobby.making import Maker
from furball_server.match import Match, chat, creator, door, orders, pilots
from furball_server.match.finished import Finished
from furball_server.match.room import Room, match_over
from furball_server.outbox import Outbox, Peer, Question
from furball_server.rows import Archive, OpenMatch
from furball_server.settings import Settings

Admit = Callable[[Peer, wire.Hello], None]  # gives the peer its name and rights, or raises Refusal


def admit_anyone(peer: Peer, hello: wire.Hello) -> None:
    peer.name = hello.name


class Lobby:
    def __init__(self, settings: Settings, archive: Archive, admit: Admit = admit_anyone) -> None:
        self.settings = settings
        self.catalogue = Catalogue(settings)
        self.gallery = Gallery(archive)
        self.book = Book(settings, archive.ladder())
        self.hangar = Hangar(settings, self.catalogue, self.gallery, self.book)
        self.matches = self.hangar.matches
        self._maker = Maker(settings, self.catalogue, self.hangar, self.gallery)
        self._desk = Desk(settings, self.catalogue, self.hangar, self.book)
        self._admit = admit

    def restore(self, rows: OpenMatch, now: float, out: Outbox) -> None:
        """Never raises: a match that cannot be restored is noted, and its rows are left as they are."""
        if match := self.hangar.restore(rows, now, out):
            self._maker.adopt(match)
            self._desk.adopt(match)
            self.hangar.advance(match, now, out)

    def receive(self, peer: Peer, data: object, now: float, out: Outbox) -> None:
        """Answer one decoded message, whatever it holds."""
        try:
            self._route(peer, wire.parse_request(data), now, out)
        except Refusal as refusal:
            out.send(peer, error_reply(data, refusal))
        except IllegalOrder as error:
            illegal = Refusal(ErrorCode.ILLEGAL_ORDER, str(error), error.rule or None)
            out.send(peer, error_reply(data, illegal))
        except Exception as error:
            out.note("request failed", exc_info=error)
            failure = Refusal(ErrorCode.INTERNAL, "the server failed; its log says why")
            out.send(peer, error_reply(data, failure))

    def disconnect(self, peer: Peer, now: float, out: Outbox) -> None:
        for match in [self.matches[match_id] for match_id in sorted(peer.matches)]:
            door.disconnect(match, peer, now, out)
            self.hangar.advance(match, now, out)
        self.gallery.disconnect(peer)

    def answer(self, question: Question, answer: Order | Exception, now: float, out: Outbox) -> None:
        self.hangar.patience.cold.discard(question.pilot)
        if match := self.matches.get(question.match):
            pilots.take_answer(match, question, answer, out)
            self.hangar.advance(match, now, out)

    def alarm(self, match_id: str) -> float:
        """When the match next wants `wake`."""
        match = self.matches[match_id]
        return min(match.alarm, self.hangar.expiry(match))

    def wake(self, match_id: str, now: float, out: Outbox) -> None:
        match = self.matches[match_id]
        if now >= self.hangar.expiry(match):
            self.hangar.give_up(match, "expired", out)
        else:
            self.hangar.advance(match, now, out)

    def replay(self, match_id: str, password: str | None) -> bytes:
        """A replay holds the dice and every hidden fact, so there is none until the match is over."""
        room = self.matches.get(match_id) or self._finished(match_id, Outbox())
        room.check_password(password)
        if not isinstance(room, Finished):
            raise _not_over()
        return room.replay

    def _route(self, peer: Peer, request: wire.Request, now: float, out: Outbox) -> None:
        if type(request) is wire.SubmitOrder and (match := self.matches.get(request.match)):
            orders.submit(match, peer, request, now, out)
            self.hangar.advance(match, now, out)
        elif isinstance(request, wire.Hello):
            self._admit(peer, request)
            peer.wants_events, peer.wants_ordered = request.events, request.ordered
            peer.wants_batches = request.batch
            out.send(peer, welcome(peer, request, self.settings, self.catalogue))
        elif isinstance(request, wire.ListMatches):
            out.send(peer, listing(request, self.matches, self.gallery.archive))
        elif isinstance(request, wire.Create):
            self.hangar.advance(self._maker.create(peer, request, now, out), now, out)
        elif isinstance(request, wire.Quick):
            self.hangar.advance(self._maker.quick(peer, request, now, out), now, out)
        elif isinstance(request, wire.Queue):
            self.hangar.advance(self._desk.queue(peer, request, now, out), now, out)
        elif isinstance(request, wire.AskLadder):
            out.send(peer, self._desk.standings(request))
        elif match := self.matches.get(request.match):
            self._to_open(match, peer, request, now, out)
            self.hangar.advance(match, now, out)
        else:
            self._to_finished(self._finished(request.match, out), peer, request, now, out)

    def _to_open(self, match: Match, peer: Peer, request: wire.MatchRequest, now: float, out: Outbox) -> None:
        match request:
            case wire.PreviewOrder():
                orders.preview(match, peer, request, out)
            case wire.Start() | wire.Fill() | wire.Kick() | wire.Pause():
                creator.obey(match, peer, request, self.catalogue, now, out)
            case wire.Move():
                door.move(match, peer, request, now, out)
            case wire.Leave():
                door.leave(match, peer, request, now, out)
            case wire.Rematch():
                raise _not_over()
            case _:
                _to_either(match, peer, request, now, out)

    def _to_finished(
        self, finished: Finished, peer: Peer, request: wire.MatchRequest, now: float, out: Outbox
    ) -> None:
        match request:
            case wire.Leave():
                self.gallery.leave(peer, finished.id, request.seat)
                out.send(peer, wire.Left(id=request.id, match=finished.id, seat=request.seat))
                return
            case wire.Start():
                creator.check_token(finished, request)
                out.send(peer, wire.Started(id=request.id, match=finished.id))
            case wire.Rematch():
                self.hangar.advance(self._maker.rematch(finished, peer, request, now, out), now, out)
            case _:
                _to_either(finished, peer, request, now, out)
        self.gallery.remember(finished)
        if finished.changed:
            out.rows.append(finished.row())

    def _finished(self, match_id: str, out: Outbox) -> Finished:
        node = match_id.rpartition("-")[0]
        if finished := self.gallery.find(match_id, out):
            return finished
        if match_id in self.hangar.unrestored:
            raise Refusal(
                ErrorCode.UNKNOWN_MATCH, "the match could not be restored; the server's log says why"
            )
        if node.isdecimal() and node != self.settings.node:
            problem = f"match {match_id!r} would be on node {node}, and this is node {self.settings.node}"
            raise Refusal(ErrorCode.WRONG_NODE, problem)
        raise Refusal(ErrorCode.UNKNOWN_MATCH, f"no match {match_id!r}")


def _to_either(room: Room, peer: Peer, request: wire.MatchRequest, now: float, out: Outbox) -> None:
    """What open and finished matches answer alike. Anything else is left only for a finished one."""
    match request:
        case wire.Join():
            door.join(room, peer, request, now, out)
        case wire.Resume():
            door.resume(room, peer, request, now, out)
        case wire.Watch():
            door.watch(room, peer, request, now, out)
        case wire.Peek():
            out.send(peer, room.peek(room.seating.unlocked_by(request.token, request.seat), request.id, now))
        case wire.Chat():
            chat.say(room, peer, request, out)
        case _:
            raise match_over()


def _not_over() -> Refusal:
    return Refusal(ErrorCode.NOT_OVER, "the match is not over")
