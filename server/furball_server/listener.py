"""The listening socket, with its TLS, and every socket that it accepts."""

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
from furball_server.callers import may_be_proxy, subscriber
from furball_server.logs import socket_logger
from furball_server.settings import ServerError, Settings
from furball_server.shortcut import Socket

CLOSE_SECONDS = 1.0
OPEN_SECONDS = 10.0
SPARE_SOCKETS = 128  # beyond the limit, so that a full server can still say so and answer /healthz
OTHER_DESCRIPTORS = 128

Attend = Callable[[Socket], Awaitable[None]]
Route = Callable[[ServerConnection, Request], Awaitable[Response | None]]


class Listener:
    """It binds first and answers later, so that a busy port is reported before the rules compile."""

    _server: Server
    _attend: Attend
    _route: Route

    def __init__(self, settings: Settings, log: FilteringBoundLogger) -> None:
        self._settings = settings
        self._log = log
        self._sockets: set[ServerConnection] = set()
        self._unopened: dict[ServerConnection, str] = {}  # strangers yet to be admitted, and their addresses
        self._unopened_counts: Counter[str] = Counter()

    @property
    def port(self) -> int:
        port: int = next(iter(self._server.sockets)).getsockname()[1]
        return port

    async def bind(self) -> None:
        settings, listener = self._settings, self
        tls = _tls(settings)

        class Tracked(Socket):
            """websockets' own set leaves out sockets that never finish the handshake."""

            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                super().connection_made(transport)
                listener._accept(self)

            def connection_lost(self, exc: Exception | None) -> None:
                super().connection_lost(exc)
                listener._sockets.discard(self)
                listener._opened(self)

        try:
            self._server = await serve(
                self._handle,
                settings.host,
                settings.port,
                ssl=tls,
                select_subprotocol=_select_subprotocol,
                process_request=lambda socket, request: self._route(socket, request),
                compression=None,  # it costs nearly half the throughput, and most of a connection's memory
                max_size=settings.frame_bytes,
                open_timeout=OPEN_SECONDS,
                server_header="Furball",
                logger=socket_logger(self._log),
                create_connection=Tracked,
                start_serving=False,
                backlog=1024,
            )
        except (OSError, UnicodeError) as error:
            raise self._cannot_listen(error) from error

    async def start(self, attend: Attend, route: Route) -> None:
        self._attend, self._route = attend, route
        try:
            await self._server.start_serving()
        except OSError as error:
            raise self._cannot_listen(error) from error

    async def close(self) -> None:
        self._server.close(code=CloseCode.SERVICE_RESTART, reason="the server is stopping; come back")
        try:
            await asyncio.wait_for(self._server.wait_closed(), CLOSE_SECONDS)
        except TimeoutError:
            for socket in list(self._sockets):
                socket.transport.abort()
            with suppress(TimeoutError):  # a TLS handshake that never ends is out of our reach
                await asyncio.wait_for(self._server.wait_closed(), CLOSE_SECONDS)

    async def _handle(self, socket: ServerConnection) -> None:
        assert isinstance(socket, Socket)
        self._opened(socket)
        await self._attend(socket)

    def _accept(self, socket: ServerConnection) -> None:
        """Sockets that say nothing must not use up the descriptors."""
        settings, address = self._settings, address_of(socket)
        self._sockets.add(socket)
        if len(self._sockets) > settings.max_connections + SPARE_SOCKETS:
            socket.transport.abort()
        elif settings.max_connections_per_address and not may_be_proxy(address, settings):
            key = self._unopened[socket] = subscriber(address)
            self._unopened_counts[key] += 1
            if self._unopened_counts[key] > max(settings.max_connections_per_address, SPARE_SOCKETS):
                socket.transport.abort()

    def _opened(self, socket: ServerConnection) -> None:
        if key := self._unopened.pop(socket, None):
            self._unopened_counts[key] -= 1
            if not self._unopened_counts[key]:
                del self._unopened_counts[key]

    def _cannot_listen(self, error: Exception) -> ServerError:
        number = getattr(error, "errno", None) or 0
        why = os.strerror(number).lower() if number > 0 else "this machine has no such address"
        return ServerError(f"cannot listen on {self._settings.host} port {self._settings.port}: {why}")


def address_of(socket: ServerConnection) -> str:
    return str(socket.remote_address[0]) if socket.remote_address else ""


def make_room_for(connections: int) -> int:
    """Raise the limit on descriptors toward what these need. Returns how many of them it then allows."""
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


def _tls(settings: Settings) -> ssl.SSLContext | None:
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
