"""The listening socket: binding, TLS, and the limits on sockets that have not finished their handshake."""

import asyncio
import os
import ssl
import sys
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from structlog.typing import FilteringBoundLogger
from websockets import CloseCode, Request, Response, Subprotocol
from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import NegotiationError

from furball.protocol import CODECS
from furball_server.logs import websockets_logger
from furball_server.net.client_address import address_key, may_be_proxy
from furball_server.settings import ServerError, Settings

CLOSE_SECONDS = 1.0
OPEN_SECONDS = 10.0
SPARE_SOCKETS = 128  # beyond the limit, so that a full server can still say so and answer /healthz
OTHER_DESCRIPTORS = 128

OnWebsocket = Callable[[ServerConnection], Awaitable[None]]
OnRequest = Callable[[ServerConnection, Request], Awaitable[Response | None]]


class SocketListener:
    """Owns the port. `bind` is apart from `start`, so a busy port is reported before the rules compile."""

    _server: Server
    _on_websocket: OnWebsocket
    _on_request: OnRequest

    def __init__(self, settings: Settings, log: FilteringBoundLogger) -> None:
        self._settings = settings
        self._log = log
        self._sockets: set[ServerConnection] = set()
        self._handshaking: dict[ServerConnection, str] = {}  # each with its address
        self._handshaking_counts: Counter[str] = Counter()  # by address

    @property
    def port(self) -> int:
        port: int = next(iter(self._server.sockets)).getsockname()[1]
        return port

    async def bind(self) -> None:
        settings, accepted, closed = self._settings, self._accepted, self._closed
        tls = _tls_context(settings)

        class TrackedSocket(ServerConnection):
            """Reports every socket. websockets' own set leaves out those that never finish the handshake."""

            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                super().connection_made(transport)
                accepted(self)

            def connection_lost(self, exc: Exception | None) -> None:
                super().connection_lost(exc)
                closed(self)

        try:
            self._server = await serve(
                self._serve,
                settings.host,
                settings.port,
                ssl=tls,
                select_subprotocol=_select_subprotocol,
                process_request=lambda socket, request: self._on_request(socket, request),
                compression=None,  # it costs nearly half the throughput, and most of a connection's memory
                max_size=settings.frame_bytes,
                open_timeout=OPEN_SECONDS,
                server_header="Furball",
                logger=websockets_logger(self._log),
                create_connection=TrackedSocket,
                start_serving=False,
                backlog=1024,
            )
        except (OSError, UnicodeError) as error:
            raise self._cannot_listen(error) from error

    async def start(self, on_websocket: OnWebsocket, on_request: OnRequest) -> None:
        """Accept connections. `on_request` answers each HTTP request, or returns None to open a websocket."""
        self._on_websocket, self._on_request = on_websocket, on_request
        try:
            await self._server.start_serving()
        except OSError as error:
            raise self._cannot_listen(error) from error

    async def close(self) -> None:
        """Close every websocket with code 1012, and abort those that take too long."""
        self._server.close(code=CloseCode.SERVICE_RESTART, reason="the server is stopping; come back")
        try:
            await asyncio.wait_for(self._server.wait_closed(), CLOSE_SECONDS)
        except TimeoutError:
            for socket in list(self._sockets):
                socket.transport.abort()
            with suppress(TimeoutError):  # a socket that is stuck in its TLS handshake is not in `_sockets`
                await asyncio.wait_for(self._server.wait_closed(), CLOSE_SECONDS)

    async def _serve(self, socket: ServerConnection) -> None:
        self._end_handshake(socket)
        await self._on_websocket(socket)

    def _accepted(self, socket: ServerConnection) -> None:
        """Drop a new socket that is past a limit, so that silent ones cannot use up the descriptors."""
        settings, address = self._settings, remote_address(socket)
        self._sockets.add(socket)
        if len(self._sockets) > settings.max_connections + SPARE_SOCKETS:
            socket.transport.abort()
        elif settings.max_connections_per_address and not may_be_proxy(address, settings):
            key = self._handshaking[socket] = address_key(address)
            self._handshaking_counts[key] += 1
            if self._handshaking_counts[key] > max(settings.max_connections_per_address, SPARE_SOCKETS):
                socket.transport.abort()

    def _closed(self, socket: ServerConnection) -> None:
        self._sockets.discard(socket)
        self._end_handshake(socket)

    def _end_handshake(self, socket: ServerConnection) -> None:
        if key := self._handshaking.pop(socket, None):
            self._handshaking_counts[key] -= 1
            if not self._handshaking_counts[key]:
                del self._handshaking_counts[key]

    def _cannot_listen(self, error: Exception) -> ServerError:
        number = getattr(error, "errno", None) or 0
        why = os.strerror(number).lower() if number > 0 else "this machine has no such address"
        return ServerError(f"cannot listen on {self._settings.host} port {self._settings.port}: {why}")


def remote_address(socket: ServerConnection) -> str:
    return str(socket.remote_address[0]) if socket.remote_address else ""


def raise_descriptor_limit(connections: int) -> int:
    """Raise the limit on file descriptors to fit so many connections. Return how many it then fits."""
    if sys.platform == "win32":
        return connections
    import resource

    spare = SPARE_SOCKETS + OTHER_DESCRIPTORS
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return connections
    wanted = connections + spare if hard == resource.RLIM_INFINITY else min(connections + spare, hard)
    if wanted > soft:
        with suppress(ValueError, OSError):  # macOS has a ceiling below its hard limit
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            soft = wanted
    return min(connections, max(soft - spare, soft // 4))


def _tls_context(settings: Settings) -> ssl.SSLContext | None:
    if settings.tls_cert is None:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    files = " and ".join(str(path) for path in (settings.tls_cert, settings.tls_key) if path)
    try:
        context.load_cert_chain(settings.tls_cert, settings.tls_key, password="")  # never prompt
    except ssl.SSLError as error:
        why = "give a PEM certificate chain and its own key, with no passphrase"
        raise ServerError(f"cannot use {files} for TLS: {why}") from error
    except OSError as error:
        raise ServerError(f"cannot use {files} for TLS: {error.strerror}") from error
    return context


def _select_subprotocol(_: ServerConnection, offered: Sequence[Subprotocol]) -> Subprotocol | None:
    chosen = next((name for name in offered if name in CODECS), None)
    if offered and chosen is None:
        raise NegotiationError(f"offer one of {', '.join(CODECS)}")
    return chosen
