"""Reads each websocket's requests, one at a time and in its client's turn."""

import asyncio
from collections import Counter
from collections.abc import Iterator

from furball.protocol import ErrorCode, Refusal, Request, SubmitOrder
from furball.protocol.codec import InvalidRequest
from furball_server.net.connection import Connection
from furball_server.net.room_limits import RoomLimits
from furball_server.net.session import Session
from furball_server.runtime.runtime import Runtime
from furball_server.scheduler import Job

MAX_ORDERS_IN_A_ROW = 64  # before the client's other connections; a run of like work stays in the CPU's cache


class Inbox:
    """Applies the senders' rate limits, passes their requests to the runtime, and counts them."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.closed = False
        self.message_count = 0
        self.received_bytes = 0
        self.refusals = Counter[str]()  # of frames, handshakes and messages past a rate limit, by reason
        self.room_limits = RoomLimits()
        self._handlers = runtime.lobby.handlers
        self._loop = asyncio.get_running_loop()

    def close(self) -> None:
        """Ignore all frames from now on."""
        self.closed = True

    def decode(
        self, session: Session, connection: Connection, frame: bytes
    ) -> Iterator[Request | InvalidRequest]:
        """Return a frame's requests. A frame that is broken as a whole is refused, and has none."""
        self.received_bytes += len(frame)
        try:
            return iter(connection.codec.decode_requests(frame))
        except Refusal as refusal:
            self._refuse(session, None, refusal)
            return iter(())

    def handle(self, session: Session, request: Request | InvalidRequest) -> None:
        """Answer one request."""
        self.message_count += 1
        now = self._loop.time()  # rate limits go by the event loop's clock, as the server's may stand still
        try:
            session.charge_message(now)
            if isinstance(request, InvalidRequest):
                self.runtime.send(session.peer, request.refusal.reply_to(request))
                return
            creates_match = self._handlers[type(request)].creates_match
            tries_password = session.check_address_limits(request, creates_match, now)
            room_key = self.room_limits.check(session.peer, request, now)
        except Refusal as refusal:
            self._refuse(session, request, refusal)
            return
        sent = self.runtime.receive(session.peer, request)
        if room_key:
            self.room_limits.charge(room_key, sent, now)
        if tries_password and any(getattr(one, "code", "") == ErrorCode.WRONG_PASSWORD for _, one in sent):
            session.usage.wrong_passwords.charge()

    def _refuse(self, session: Session, request: object, refusal: Refusal) -> None:
        self.refusals[refusal.code] += 1
        self.runtime.send(session.peer, refusal.reply_to(request))


class RequestReader:
    """Works through one websocket's input in short jobs: each parses a little, or answers a request.

    It stops while the connection is behind with its answers. The frames before a hang-up still count.
    """

    __slots__ = ("_connection", "_inbox", "_next", "_on_end", "_queued", "_rest", "_session")

    def __init__(self, inbox: Inbox, session: Session, connection: Connection, on_end: Job) -> None:
        self._on_end = on_end  # its last job, once the socket has closed and all its input is handled
        self._inbox, self._session, self._connection = inbox, session, connection
        self._next: Request | InvalidRequest | None = None
        self._rest: Iterator[Request | InvalidRequest] = iter(())  # of the same frame
        self._queued = False

    def wake(self) -> None:
        """Queue the next job, if there is one that may run."""
        if self._queued:
            return
        connection = self._connection
        if self._next is not None or connection.socket.has_input:
            if not connection.socket.closed and connection.behind:
                return
            job: Job = self._step
        elif connection.socket.closed:
            job = self._on_end
        else:
            return
        self._queued = True
        self._inbox.runtime.scheduler.add(connection.account.requests, job)

    def _step(self) -> None:
        try:
            if self._next is None:
                self._read()
            elif self._inbox.closed or self._session.closing:
                self._next = None
            else:
                self._answer()
        except Exception as error:
            self._next, self._session.closing = None, True
            self._connection.fail(error)
        self._queued = False
        self.wake()

    def _answer(self) -> None:
        """Answer the next request, and the orders that follow it while the turn lasts."""
        inbox, runtime = self._inbox, self._inbox.runtime
        for _ in range(MAX_ORDERS_IN_A_ROW):
            if self._next is None or runtime.prepare(self._next):
                return
            inbox.handle(self._session, self._next)
            self._next = next(self._rest, None)
            if (
                type(self._next) is not SubmitOrder
                or self._connection.behind
                or not runtime.scheduler.may_go_on()
            ):
                return

    def _read(self) -> None:
        frame = self._connection.socket.next_message()
        if frame is None:
            self._connection.count_unsent()  # the parser answers pings by itself
        elif not (self._inbox.closed or self._session.closing):
            self._rest = self._inbox.decode(self._session, self._connection, frame)
            self._next = next(self._rest, None)
