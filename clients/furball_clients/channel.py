"""One websocket to a server: opening it, sending requests, and matching them with their answers."""

import asyncio
import os
import ssl
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from websockets import ConnectionClosed, InvalidStatus, ProxyError, Subprotocol, WebSocketException
from websockets.asyncio.client import ClientConnection, connect

from furball import FurballError
from furball import protocol as wire
from furball.text import printable
from furball_clients.backoff import Backoff
from furball_clients.errors import BUSY, Disconnected, SocketDropped, to_exception
from furball_clients.proxy import describe_route, find_proxy

CLOSE_SECONDS = 2
ANSWER_SECONDS = 1.0  # an order or a preview that takes longer puts the socket in doubt
PROBE_SECONDS = 4.0
MAX_ERROR_BODY_BYTES = 200

Answer = TypeVar("Answer", bound=wire.Message)
OnAnswer = Callable[[Answer], object] | None


@dataclass(frozen=True, kw_only=True)
class ConnectionOptions:
    """The options for every socket of one client."""

    codec: wire.Codec
    hello: wire.Hello
    tls: ssl.SSLContext | None
    reconnect_seconds: float


def tls_context(url: str, ca: str | Path | None) -> ssl.SSLContext | None:
    """Make the TLS context for a wss URL. Without `ca` it trusts the system's, or those in SSL_CERT_FILE."""
    if not url.startswith("wss:"):
        return None
    try:
        return ssl.create_default_context(cafile=ca)
    except OSError as error:
        raise FurballError(printable(f"cannot read certificates from {ca}: {error.strerror}")) from error


async def open_socket(url: str, options: ConnectionOptions) -> ClientConnection:
    """Open a websocket, or raise Dropped with the cause in plain words."""
    proxy = None
    try:
        proxy = find_proxy(url)
        return await connect(
            url,
            subprotocols=[Subprotocol(options.codec.subprotocol)],
            compression=None,
            proxy=True if proxy else None,
            ssl=options.tls,
            close_timeout=CLOSE_SECONDS,
        )
    except (OSError, ValueError, WebSocketException) as error:
        problem = f"cannot reach a Furball server at {url}{describe_route(proxy)}: {_describe_failure(error)}"
        raise SocketDropped(printable(problem)) from error


def _describe_failure(error: BaseException) -> str:
    if type(error) is ProxyError and error.__cause__:  # which itself says only that a SOCKS proxy failed
        return _describe_failure(error.__cause__)
    if isinstance(error, ConnectionError) and error.errno:
        # Windows has its own numbers for sockets' errors, which `strerror` does not know.
        return str(error.strerror) if sys.platform == "win32" else os.strerror(error.errno)
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"{error.verify_message}; to trust a private authority, set SSL_CERT_FILE"
    if isinstance(error, InvalidStatus):
        body = error.response.body[:MAX_ERROR_BODY_BYTES].decode(errors="replace").partition("\n")[0]
        return f"HTTP {error.response.status_code} {body or error.response.reason_phrase}"
    return str(error) or type(error).__name__


class PendingRequest(NamedTuple):
    reply: asyncio.Future[wire.Reply | None]
    kind: type[wire.Message]
    on_answer: Callable[..., object] | None


class RequestChannel:
    """Sends requests on one socket, in batches, and reads its replies in the background.

    Every reply goes to `on_reply` before the task that asked for it wakes.
    """

    def __init__(
        self, socket: ClientConnection, options: ConnectionOptions, on_reply: Callable[[wire.Reply], None]
    ) -> None:
        self.limits: wire.Limits | None = None
        self.close_error: Disconnected = SocketDropped("the connection to the server was lost")
        self._socket = socket
        self._options = options
        self._on_reply = on_reply
        self._ids = count(1)
        self._pending: dict[wire.RequestId | None, PendingRequest] = {}
        self._frames_read = 0
        self._unsent: list[bytes] = []
        self._has_unsent = asyncio.Event()
        self._expects_answer = asyncio.Event()
        self._prober = asyncio.create_task(self._probe())
        self._writer = asyncio.create_task(self._write())
        self._reader = asyncio.create_task(self._read())

    @property
    def is_open(self) -> bool:
        return not self._reader.done()

    async def ask(
        self, request: wire.Request, kind: type[Answer], on_answer: OnAnswer[Answer] = None
    ) -> Answer:
        """Send a request and return its answer, retrying while the server is busy.

        `on_answer` is called before any later reply is read.
        """
        backoff = Backoff(self._options.reconnect_seconds)
        while isinstance(reply := await self._exchange(request, kind, on_answer), wire.Error):
            if reply.code not in BUSY or not await backoff.wait():
                raise to_exception(reply)
        if not isinstance(reply, kind):
            raise FurballError(f"the server answered {type(request).__name__} with {type(reply).__name__}")
        return reply

    async def ended(self) -> Disconnected:
        """Wait until the socket closes, and return why it did."""
        await asyncio.shield(self._reader)
        return self.close_error

    async def close(self) -> None:
        await self._socket.close()
        await self._reader

    async def _exchange(
        self, request: wire.Request, kind: type[Answer], on_answer: OnAnswer[Answer]
    ) -> wire.Reply:
        if not self.is_open:
            raise self.close_error
        number = next(self._ids)
        self._unsent.append(self._encode(request, number))
        self._has_unsent.set()
        if isinstance(request, wire.SubmitOrder | wire.PreviewOrder):
            self._expects_answer.set()
        pending = self._pending[number] = PendingRequest(
            asyncio.get_running_loop().create_future(), kind, on_answer
        )
        try:
            reply = await pending.reply
        finally:
            del self._pending[number]
        if reply is None:
            raise self.close_error
        return reply

    def _encode(self, request: wire.Request, number: int) -> bytes:
        try:
            encoded = self._options.codec.encode(msgspec.structs.replace(request, id=number))
        except UnicodeError as error:
            raise wire.Refusal(
                wire.ErrorCode.BAD_MESSAGE, "the request holds text that is not Unicode"
            ) from error
        max_bytes = self.limits.frame_bytes if self.limits else wire.MAX_FRAME_BYTES
        if len(encoded) > max_bytes:  # the server would hang up, on every try
            problem = f"the request takes {len(encoded)} bytes, and the server allows {max_bytes}"
            raise wire.Refusal(wire.ErrorCode.BAD_FRAME, problem)
        return encoded

    async def _write(self) -> None:
        """Send queued requests. It wakes after every other ready task, so their requests share a frame."""
        codec, limiter = self._options.codec, SendRateLimiter()
        with suppress(ConnectionClosed):  # the reader reports it
            while True:
                await self._has_unsent.wait()
                allowed = await limiter.take(len(self._unsent), self.limits)
                batch, self._unsent = self._unsent[:allowed], self._unsent[allowed:]
                if not self._unsent:
                    self._has_unsent.clear()
                for frame in codec.frames(batch):
                    await self._socket.send(frame, text=codec.text)

    async def _probe(self) -> None:
        """Drop a socket that answers neither an order nor a ping. Keepalive alone would take up to 40 s."""
        with suppress(ConnectionClosed):  # the reader reports it
            while True:
                await self._expects_answer.wait()
                self._expects_answer.clear()
                await asyncio.sleep(ANSWER_SECONDS)
                if not self._pending:
                    continue
                frames_before = self._frames_read
                try:
                    async with asyncio.timeout(PROBE_SECONDS):
                        await (await self._socket.ping())
                except TimeoutError:
                    if self._frames_read == frames_before:  # or the pong is only behind other replies
                        self._socket.transport.abort()

    async def _read(self) -> None:
        try:
            async for frame in self._socket:
                self._frames_read += 1
                for data in self._options.codec.decode(frame):
                    if reply := wire.parse_reply(data):
                        self._deliver(reply)
        except ConnectionClosed:
            pass
        except (wire.Refusal, msgspec.ValidationError) as error:
            self.close_error = Disconnected(
                printable(f"the server sent something that this client cannot read: {error}")
            )
        finally:
            if reason := self._socket.close_reason:
                self.close_error = type(self.close_error)(printable(f"{self.close_error}: {reason}"))
            self._writer.cancel()
            self._prober.cancel()
            for pending in self._pending.values():
                if not pending.reply.done():
                    pending.reply.set_result(None)

    def _deliver(self, reply: wire.Reply) -> None:
        if (pending := self._pending.get(reply.id)) and not pending.reply.done():
            if pending.on_answer and isinstance(reply, pending.kind) and not isinstance(reply, wire.Error):
                pending.on_answer(reply)
            pending.reply.set_result(reply)
        self._on_reply(reply)


class SendRateLimiter:
    """Keeps to the server's message rate, allowing bursts of up to a second's worth."""

    def __init__(self) -> None:
        self._spent_until = 0.0

    async def take(self, wanted: int, limits: wire.Limits | None) -> int:
        """Wait until a message may be sent, and return how many of the wanted ones may."""
        if not limits or not (rate := limits.messages_per_second):
            return wanted
        if (early_seconds := self._spent_until + 1 / rate - time.monotonic()) > 0:
            await asyncio.sleep(early_seconds)
        now = time.monotonic()
        self._spent_until = max(self._spent_until, now - 1)
        allowed = min(wanted, max(int((now - self._spent_until) * rate), 1))
        self._spent_until += allowed / rate
        return allowed
