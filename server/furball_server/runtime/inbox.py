"""Collects the frames of one round of the event loop, and handles them as a batch.

Python runs faster while its code stays in the CPU's caches. So all the frames are decoded, then all are
handled, grouped by type of request, and then all their effects are applied.
"""

import asyncio
from collections import Counter
from operator import attrgetter

from msgspec import Struct

from furball.protocol import Codec, Error, ErrorCode, Refusal, Request
from furball.protocol.codec import InvalidRequest
from furball_server.effects import Effects
from furball_server.net.connection import Connection
from furball_server.net.session import Session
from furball_server.runtime.runtime import Runtime

BYTES_PER_MESSAGE = 1024  # a frame costs at least one message for each of these
PAUSE_PER_REFUSAL_SECONDS = 0.001  # of not reading the connection, so that refusing a flood is cheap
MAX_FRAMES_PER_SESSION = 32  # in one round, and then others get a turn; a long frame counts as all of them
MAX_FRAMES_PER_BATCH = 256  # bounds the memory that their answers take


class InboundFrame(Struct, gc=False):
    """A decoded frame, or the refusal of one that could not be decoded."""

    sort_key: (
        str  # the type of its session's first request, so that sorting keeps a session's frames in order
    )
    session: Session
    requests: list[Request | InvalidRequest] | Refusal
    size_bytes: int


class Inbox:
    """Decodes frames, applies their senders' rate limits, and passes the requests to the runtime."""

    def __init__(self, runtime: Runtime) -> None:
        self.closed = False
        self.message_count = 0
        self.received_bytes = 0
        self.refusals = Counter[str]()  # of frames, handshakes and messages past a rate limit, by reason
        self._runtime = runtime
        self._handlers = runtime.lobby.handlers
        self._loop = asyncio.get_running_loop()
        self._frames: list[tuple[Session, Codec, bytes]] = []

    def offer(self, session: Session, connection: Connection, frame: bytes) -> bool:
        """`put` a frame, unless it has to `wait_for_turn` first. Return whether it was put."""
        if (
            session.queued_frames >= MAX_FRAMES_PER_SESSION
            or connection.behind
            or session.paused_until > self._loop.time()
        ):
            return False
        self.put(session, connection.codec, frame)
        return True

    async def wait_for_turn(self, session: Session, connection: Connection) -> None:
        """Wait for the next round, for the pause after refusals, and for the client to read its answers."""
        if session.queued_frames >= MAX_FRAMES_PER_SESSION:
            await asyncio.sleep(0)
        if session.paused_until > self._loop.time():
            await asyncio.sleep(session.paused_until - self._loop.time())
        await connection.catch_up()

    def put(self, session: Session, codec: Codec, frame: bytes) -> None:
        """Queue a frame for the end of this round."""
        if not self._frames:
            self._loop.call_soon(self.flush)
        session.queued_frames += MAX_FRAMES_PER_SESSION if len(frame) > BYTES_PER_MESSAGE else 1
        self._frames.append((session, codec, frame))

    def flush(self) -> None:
        """Handle every queued frame."""
        frames, self._frames = self._frames, []
        for first in range(0, len(frames), MAX_FRAMES_PER_BATCH):
            self._handle_batch(self._decode(frames[first : first + MAX_FRAMES_PER_BATCH]))

    def close(self) -> None:
        """Ignore all frames from now on."""
        self.closed = True

    def _decode(self, frames: list[tuple[Session, Codec, bytes]]) -> list[InboundFrame]:
        decoded: list[InboundFrame] = []
        sort_keys: dict[Session, str] = {}
        for session, codec, frame in frames:
            session.queued_frames = 0
            if self.closed or session.closing:
                continue
            requests: list[Request | InvalidRequest] | Refusal
            try:
                requests = codec.decode_requests(frame)
                first_type = type(requests[0]).__name__ if requests else ""
            except Refusal as refusal:
                requests, first_type = refusal, ""
            except Exception as error:
                self._fail(session, error)
                continue
            decoded.append(
                InboundFrame(sort_keys.setdefault(session, first_type), session, requests, len(frame))
            )
        return sorted(decoded, key=attrgetter("sort_key"))

    def _handle_batch(self, frames: list[InboundFrame]) -> None:
        # Rate limits go by the event loop's clock, as the server's may stand still.
        effects, now, loop_now = Effects(), self._runtime.clock.now(), self._loop.time()
        for frame in frames:
            if frame.session.closing:
                continue
            rows, first_answer = len(effects.rows), len(effects.messages)
            try:
                self._handle_frame(frame, now, loop_now, effects)
            except Exception as error:
                self._fail(frame.session, error)
            if len(effects.rows) == rows:
                effects.without_rows.update(range(first_answer, len(effects.messages)))
        self._runtime.apply(effects)

    def _handle_frame(self, frame: InboundFrame, now: float, loop_now: float, effects: Effects) -> None:
        session, requests = frame.session, frame.requests
        if isinstance(requests, Refusal):
            self._refuse(session, None, requests, effects)
            requests = []
        refused = 0
        for request in requests:
            try:
                self._handle_request(session, request, now, loop_now, effects)
            except Refusal as refusal:
                refused += 1
                self._refuse(session, request, refusal, effects)
        self.message_count += len(requests)
        self.received_bytes += frame.size_bytes
        size_cost = frame.size_bytes // BYTES_PER_MESSAGE
        if not requests or refused:
            pause_seconds = max(refused, size_cost, 1) * PAUSE_PER_REFUSAL_SECONDS
            session.paused_until = max(session.paused_until, self._loop.time()) + pause_seconds
        elif size_cost > len(requests):
            session.messages.charge(size_cost - len(requests))

    def _handle_request(
        self,
        session: Session,
        request: Request | InvalidRequest,
        now: float,
        loop_now: float,
        effects: Effects,
    ) -> None:
        """Answer one request. Raise `Refusal` only if it is past a rate limit."""
        session.charge_message(loop_now)
        if isinstance(request, InvalidRequest):
            effects.send(session.peer, request.refusal.reply_to(request))
            return
        handler, first_answer = self._handlers[type(request)], len(effects.messages)
        tries_password = session.charge_extra(request, handler.cost, handler.creates_match, loop_now)
        self._runtime.receive(session.peer, request, now, effects)
        if tries_password:
            for _, answer in effects.messages[first_answer:]:
                if isinstance(answer, Error) and answer.code == ErrorCode.WRONG_PASSWORD:
                    session.usage.wrong_passwords.charge()

    def _fail(self, session: Session, error: Exception) -> None:
        session.closing = True
        self._runtime.connections[session.peer].fail(error)

    def _refuse(self, session: Session, request: object, refusal: Refusal, effects: Effects) -> None:
        self.refusals[refusal.code] += 1
        effects.send(session.peer, refusal.reply_to(request))
